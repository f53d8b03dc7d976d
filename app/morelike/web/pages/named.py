"""What the pages of classes and of tags have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, Self, TypeVar

from fastapi import UploadFile
from pydantic import BaseModel

from morelike.errors import UserError
from morelike.library.tables import Image
from morelike.teaching import editing, named
from morelike.teaching.answers import Answer
from morelike.teaching.named import AnyWithNames
from morelike.teaching.subject import AnySubject
from morelike.web.downloads import content_and_name
from morelike.web.pages.workspace import Methods, Screen
from morelike.web.schemas import Id

METHODS: Methods = {"fewest": ("Fewest answers", "auto", "auto")}
DECK = 10
GRID = 8  # Two rows of four, so that each picture is large enough to judge.
AT_EACH_END = 4

_Tally = TypeVar("_Tally")


def read_key(key: str) -> list[int]:
    """A question's key has the image's id, and then numbers that say what was guessed."""
    if not all(part.isdecimal() and len(part) < 19 for part in key.split("-")):
        raise UserError("The page sent a question that cannot be read. Reload it.")
    return [*map(int, key.split("-"))]


@dataclass(frozen=True)
class Summary(Generic[_Tally]):
    tally: _Tally
    surest: Sequence[Image] = ()
    least_sure: Sequence[Image] = ()

    @classmethod
    def of(
        cls,
        subject: AnySubject,
        tallies: Sequence[_Tally],
        ends: Sequence[tuple[list[int], list[int]]],
    ) -> list[Self]:
        images = iter(subject.images([id for both in ends for end in both for id in end]))
        return [
            cls(tally, *([next(images) for _ in end] for end in both))
            for tally, both in zip(tallies, ends, strict=True)
        ]


class NamesScreen(Screen):
    methods = METHODS
    keep: list[str] = []
    marked: list[str] = []
    entry_id: Id = 0  # The class or the tag that is meant.
    name: str = ""
    text: str = ""
    names_as_words: bool = False

    def on_add_entry(self, subject: AnyWithNames) -> None:
        named.add(subject, [{"name": self.name, "text": self.text}])

    def on_change_entry(self, subject: AnyWithNames) -> None:
        given = self.model_dump(include={"name", "text"} & self.model_fields_set)
        named.change(subject, self.entry_id, given)

    def on_words(self, subject: AnyWithNames) -> None:
        editing.change(subject, {"names_as_words": self.names_as_words})

    def in_screen_order(self, answers: Sequence[Answer]) -> list[Answer]:
        """So that Undo brings a grid back as it was."""
        places = {read_key(key)[0]: place for place, key in enumerate(self.keep)}
        return sorted(answers, key=lambda answer: places.get(answer.left_id, 0))


class NewNames(BaseModel):
    """The form that starts classes or tags."""

    names: str = ""
    name: str = ""
    file: UploadFile | None = None

    def table(self) -> tuple[bytes, str]:
        if not (self.file and self.file.filename):
            raise UserError("No table has been chosen. Choose a CSV, .xlsx or JSON file.")
        return content_and_name(self.file)
