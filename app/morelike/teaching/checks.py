"""A check draws pictures at random, and their answers say how good a subject's result is.

The answers are ordinary ones, so they teach too. The sample is therefore stored, as the setting
`check`, and the report is about the result as it stood when the sample was drawn.
"""

from collections.abc import Container, Sequence
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from pydantic import BaseModel, Field

from morelike.learning.geometry.sorting import first_of_each
from morelike.library.tables import Image
from morelike.library.vectors.catalog import Ids
from morelike.teaching import editing
from morelike.teaching.subject import AnySubject

SIZE, LARGEST_SIZE = 40, 1000

_Subject = TypeVar("_Subject", bound=AnySubject)


class Interval(BaseModel):
    """`low` to `high` is a 90% interval."""

    low: float
    likely: float
    high: float


class Report(BaseModel):
    asked: int
    answered: int = Field(description="Skips included")


class Check(Generic[_Subject]):
    reply: ClassVar[type[Report]]

    def __init__(self, subject: _Subject) -> None:
        self.subject = subject

    # What a kind must supply.

    def draw(self, size: int) -> BaseModel:
        raise NotImplementedError

    def drawn(self, sample: Any) -> Sequence[int]:
        """The ids of its pictures, in the order in which they are asked."""
        raise NotImplementedError

    def figures(self, sample: Any) -> dict[str, object]:
        """The kind's own fields of the report."""
        raise NotImplementedError

    # What all kinds share.

    def begin(self, size: int = SIZE) -> None:
        """Replaces any earlier check."""
        editing.change(self.subject, {"check": self.draw(size)})

    def questions(self) -> list[Image]:
        return self.subject.images(self._still_to_ask())

    def report(self) -> Any:
        """An instance of its `reply`, or None if no check has begun."""
        if (sample := self.subject.settings.check) is None:
            return None
        answered = sum(map(self._answered().__contains__, self.drawn(sample)))
        counts = {"asked": answered + len(self._still_to_ask()), "answered": answered}
        return self.reply.model_validate(self.figures(sample) | counts)

    def once_each(self, ids: Ids) -> np.ndarray:
        """The places in `ids` that leave out identical copies, which one answer would cover."""
        assert self.subject.catalog is not None
        return first_of_each(self.subject.catalog.rows_of(ids))

    def _answered(self) -> Container[int]:
        return {answer.left_id for answer in self.subject.heeded}

    def _still_to_ask(self) -> list[int]:
        """A picture whose file has gone, or that has left the album, leaves the check too."""
        drawn = self.drawn(sample) if (sample := self.subject.settings.check) else []
        answered = self._answered()
        askable = self.subject.askable({(id, id) for id in drawn if id not in answered})
        return [id for id in drawn if (id, id) in askable]
