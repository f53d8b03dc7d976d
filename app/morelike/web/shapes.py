"""The parts that requests and replies of the REST API have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Depends, Form, Query
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from morelike.storage.database import LARGEST_ID

API = "/api/v1"
LONGEST_LIST = 10_000

Id = Annotated[int, Field(ge=0, le=LARGEST_ID)]
Seed = Annotated[int, Field(ge=0, le=LARGEST_ID)]
Text = Annotated[str, Field(min_length=0)]  # Any constraint makes pydantic refuse lone surrogates.
FormText = Annotated[str, Form()]
Moment = Annotated[datetime, AfterValidator(lambda moment: moment.replace(tzinfo=UTC))]

_Item = TypeVar("_Item")


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class OptionsBody(Body):
    name: Text | None = None
    learner: Text | None = Field(None, description="auto or paper", examples=["auto"])
    selector: Text | None = Field(None, description="By default, the learner's", examples=["auto"])
    batch_size: int | None = Field(None, examples=[5])
    seed: Seed | None = None

    def options(self) -> dict[str, Any]:
        return self.model_dump(include=set(OptionsBody.model_fields))


class Listing(BaseModel, Generic[_Item]):
    total: int
    items: list[_Item]


class Fault(BaseModel):
    code: str
    message: str


class ErrorReply(BaseModel):
    error: Fault


@dataclass(frozen=True)
class _Stretch:
    limit: Annotated[int, Query(ge=0, le=LONGEST_LIST)] = 100
    offset: Annotated[int, Query(ge=0, le=LARGEST_ID)] = 0

    def of(self, items: Sequence[_Item]) -> Sequence[_Item]:
        return items[self.offset :][: self.limit]


Stretch = Annotated[_Stretch, Depends()]
