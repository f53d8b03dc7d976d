"""The parts that requests and replies of the REST API have in common."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Depends, Form, Query
from pydantic import BaseModel, ConfigDict, Field

from morelike.storage.database import LARGEST_ID
from morelike.teaching.answers import Answer

API = "/api/v1"
LONGEST_LIST = 10_000

Id = Annotated[int, Field(ge=0, le=LARGEST_ID)]
Seed = Annotated[int, Field(ge=0, le=LARGEST_ID)]
Text = Annotated[str, Field(min_length=0)]  # Any constraint makes pydantic refuse lone surrogates.
FormText = Annotated[str, Form()]

_Item = TypeVar("_Item")
_Reply = TypeVar("_Reply")


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class OptionsBody(Body):
    name: Text | None = None
    learner: Text | None = Field(None, description="auto or paper", examples=["auto"])
    selector: Text | None = Field(None, description="By default, the learner's", examples=["auto"])
    batch_size: int | None = Field(None, examples=[5])
    seed: Seed | None = None

    def changes(self) -> dict[str, Any]:
        """Null empties a setting that can be empty, and leaves any other as it is."""
        given = self.model_dump(include=self.model_fields_set - {"collection_id"})
        can_be_empty = ("sort", "filters", "cutoff", "hint")
        return {name: v for name, v in given.items() if v is not None or name in can_be_empty}


class AnswersBody(Body):
    annotator: Text | None = Field(None, description="For the answers that name none")

    def signed(self, answers: list[Answer]) -> tuple[list[Answer], str | None]:
        """The answers, each with its annotator, and who sends them: theirs, if all have one."""
        for answer in answers:
            answer.annotator = answer.annotator or self.annotator
        names = {answer.annotator for answer in answers}
        return answers, names.pop() if len(names) == 1 else self.annotator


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

    def of(self, items: Sequence[_Item], describe: Callable[[_Item], _Reply]) -> Listing[_Reply]:
        some = items[self.offset :][: self.limit]
        return Listing(total=len(items), items=[*map(describe, some)])


Stretch = Annotated[_Stretch, Depends()]
