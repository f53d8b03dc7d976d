"""An attribute in a saved model."""

from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import Field

from morelike.exchange.models.saved_pictures import Examples, Index, SavedText
from morelike.exchange.models.saved_subjects import (
    SavedAnswer,
    SavedList,
    SavedOptions,
    SavedSubject,
)
from morelike.kinds.attributes.attribute import (
    HIGHEST_LEVEL,
    MOST_PICKS,
    SIDES,
    Attribute,
    Side,
    comparison,
    grade,
)
from morelike.library.status import reads_words
from morelike.library.tables import Collection
from morelike.selection.snapshot import Snapshot
from morelike.teaching.answers import Answer
from morelike.teaching.settings import Changes


class SavedComparison(SavedAnswer):
    left: Index
    right: Index
    side: Side = Field(alias="answer")

    def answer(self, subject: Attribute, *image_ids: int) -> Answer:
        return comparison(image_ids[0], image_ids[1], self.side)


class SavedGrade(SavedAnswer):
    picture: Index
    level: Annotated[int, Field(ge=1, le=HIGHEST_LEVEL)] | None

    def answer(self, subject: Attribute, *image_ids: int) -> Answer:
        return grade(image_ids[0], self.level)


class SavedAttribute(SavedSubject):
    kind, can_help = Attribute, True

    hint: tuple[SavedText, SavedText] | None  # More, and less.
    answers: SavedList[SavedComparison | SavedGrade]
    best: int | None = Field(None, ge=1, le=MOST_PICKS)
    variety: float = Field(0, ge=0, le=1)

    @classmethod
    def of(cls, subject: Attribute, held: Examples) -> Self:
        settings = subject.settings
        held.add_looks(subject.answers)
        return cls(
            options=SavedOptions.of(subject),
            hint=(settings.hint.more, settings.hint.less) if settings.hint else None,
            answers=[
                SavedComparison.of(answer, left=left, right=right, answer=SIDES[answer.value])
                if answer.is_pair
                else SavedGrade.of(answer, picture=left, level=answer.value)
                for answer, left, right in held.with_indices(subject.answers)
            ],
            best=settings.best,
            variety=settings.variety,
        )

    @property
    def saved_answers(self) -> Sequence[SavedAnswer]:
        return self.answers

    def prepared(self, snapshot: Snapshot, collection: Collection) -> Changes:
        hint = {"more": self.hint[0], "less": self.hint[1]} if self.hint else None
        settings = {"best": self.best, "variety": self.variety}
        if hint and not reads_words(collection):  # It was unused when it was saved, too.
            return settings | {"hint": hint | {"cut": False}}
        return Attribute.prepare(snapshot, collection, settings | {"hint": hint})
