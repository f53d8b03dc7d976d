"""The parts that requests and replies of the REST API have in common."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Generic, TypeVar

from fastapi import Depends, Form, Query, Request
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from morelike.errors import TooLarge
from morelike.library.filters import Filters
from morelike.selection.snapshot import Snapshot
from morelike.storage.database import LARGEST_ID
from morelike.teaching import editing
from morelike.teaching.subject import AnySubject

API = "/api/v1"
LONGEST_LIST = 10_000

Id = Annotated[int, Field(ge=0, le=LARGEST_ID)]
ManyIds = Annotated[list[Id], Field(fail_fast=True)]
Seed = Annotated[int, Field(ge=0, le=LARGEST_ID)]
Text = Annotated[str, Field(min_length=0)]  # Any constraint makes pydantic refuse lone surrogates.
Second = Annotated[float, Field(ge=0, le=10**7)]  # Of a clip.
# One field holds them all, with spaces between, since a form may have only so many fields.
SPACED = BeforeValidator(lambda texts: " ".join(texts).split())
Numbers = Annotated[ManyIds, SPACED]
FormText = Annotated[str, Form()]

_Item = TypeVar("_Item")
_Reply = TypeVar("_Reply")


def _not_too_many(entries: Any) -> Any:
    """Pydantic describes every bad entry, in a thousand times the memory that the entry took."""
    if isinstance(entries, list | dict) and len(entries) > LONGEST_LIST:
        raise TooLarge(
            f"The request has a list or an object with {len(entries):,} entries, and the limit is "
            f"{LONGEST_LIST:,}. Send fewer."
        )
    return entries


async def _count_answers(request: Request) -> None:
    with suppress(ValueError, RecursionError):  # FastAPI explains a body that is not JSON.
        body = await request.json()
        for answers in body.values() if isinstance(body, dict) else ():
            if isinstance(answers, list):
                request.app.state.library.settings.check_answer_count(len(answers))


Ids = Annotated[list[Id], Field(fail_fast=True), BeforeValidator(_not_too_many)]
# For a route that takes answers. A dependency runs before the body is validated.
ANSWER_LIMIT = [Depends(_count_answers)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    @model_validator(mode="before")
    @classmethod
    def _has_not_too_many_fields(cls, given: Any) -> Any:
        objects = [given] if isinstance(given, dict) else []
        for each in objects:
            objects += [value for value in _not_too_many(each).values() if isinstance(value, dict)]
        return given


class OptionsBody(Body):
    can_be_empty: ClassVar[tuple[str, ...]] = ("filters",)

    name: Text | None = None
    learner: Text | None = Field(None, description="auto or paper", examples=["auto"])
    selector: Text | None = Field(None, description="By default, the learner's", examples=["auto"])
    batch_size: int | None = Field(None, examples=[5])
    seed: Seed | None = None
    filters: Filters | None = Field(None, description="It works on the pictures that meet them all")

    def changes(self) -> dict[str, Any]:
        """Null empties a setting that can be empty, and leaves any other as it is."""
        given = self.model_dump(include=self.model_fields_set)
        return {name: v for name, v in given.items() if v is not None or name in self.can_be_empty}


class NewSubject(OptionsBody):
    collection_id: Id
    album_id: Annotated[int, Field(ge=1, le=LARGEST_ID)] | None = Field(
        None, description="The same as `album_id` in its `filters`"
    )

    @property
    def within(self) -> Filters:
        return (self.filters or Filters()).in_album(self.album_id)

    def changes(self) -> dict[str, Any]:
        changes = super().changes() | {"filters": self.within}
        return {n: value for n, value in changes.items() if n not in ("collection_id", "album_id")}

    def create(self, snapshot: Snapshot, kind: type[AnySubject]) -> AnySubject:
        return editing.create(snapshot, kind, self.collection_id, self.changes())


class NamesChange(OptionsBody):
    """Of a classifier or a tagger."""

    learner: Text | None = Field(None, description="Only auto", examples=["auto"])
    names_as_words: bool | None = Field(None, description="False learns from the answers alone")


class NewEntry(Body):
    """A class or a tag."""

    name: Text
    text: Text | None = Field(None, description="Words that describe it better than its name")


class EntryChange(Body):
    name: Text | None = None
    text: Text | None = Field(None, description="Null goes by the name again")

    def changes(self) -> dict[str, Any]:
        given = self.model_fields_set - ({"name"} if self.name is None else set())
        return self.model_dump(include=given)


class FromTable(BaseModel):
    """The settings of a subject that is made from a table."""

    name: str | None = Field(None, description="By default, the file's")
    album_id: Annotated[int, Field(ge=1, le=LARGEST_ID)] | None = None

    def changes(self) -> dict[str, Any]:
        named = {} if self.name is None else {"name": self.name}
        return named | {"filters": Filters(album_id=self.album_id)}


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
        return Listing(total=len(items), items=[*map(describe, self.part_of(items))])

    def part_of(self, items: Sequence[_Item]) -> Sequence[_Item]:
        return items[self.offset :][: self.limit]


Stretch = Annotated[_Stretch, Depends()]
