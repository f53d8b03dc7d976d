"""A cull in a saved model."""

from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import Field

from morelike.exchange.models.saved_pictures import Examples, Index
from morelike.exchange.models.saved_subjects import (
    Loading,
    SavedAnswer,
    SavedList,
    SavedOptions,
    SavedSubject,
)
from morelike.kinds.culls import merit
from morelike.kinds.culls.cull import Cull, CullLabel
from morelike.kinds.culls.schemas import NO_STARS, StackedBy, Verdict
from morelike.learning.frames import taste
from morelike.library import images
from morelike.library.filters import MOST_STARS
from morelike.library.tables import Collection
from morelike.selection.snapshot import Snapshot
from morelike.teaching.answers import Answer
from morelike.teaching.settings import Changes

_Weight = Annotated[float, Field(ge=-1000, le=1000)]
_Taste = Annotated[list[_Weight], Field(min_length=len(taste.USUAL), max_length=len(taste.USUAL))]


class SavedVerdict(SavedAnswer):
    picture: Index
    verdict: Verdict | None  # None is a skip.
    rating: Annotated[int, Field(ge=0, le=MOST_STARS)] | None

    def answer(self, subject: Cull, *image_ids: int) -> Answer:
        if self.verdict is None:
            return Answer(image_ids[0], image_ids[0], None)
        stars = NO_STARS if self.rating is None else self.rating
        return subject.label(image_ids[0], self.verdict, stars)


class SavedCull(SavedSubject):
    kind = Cull

    stacks: StackedBy
    labels: SavedList[SavedVerdict]
    by_hand: SavedList[SavedList[Index]]
    taste: _Taste | None

    @classmethod
    def of(cls, subject: Cull, held: Examples) -> Self:
        labels = [
            SavedVerdict.of(answer, picture=picture, **CullLabel.fields_of(subject, answer))
            for answer, picture, _ in held.with_indices(subject.answers)
        ]
        settings, table = subject.settings, subject.fit.table
        lessons = table.lessons if table else None
        by_hand = [[Answer(id, id, None) for id in stack] for stack in settings.by_hand]
        return cls(
            options=SavedOptions.of(subject),
            stacks=settings.stacks,
            labels=labels,
            by_hand=[[at for _, at, _ in held.with_indices(stack)] for stack in by_hand],
            taste=None if lessons is None else merit.to_take_along(lessons, settings.taste),
        )

    @property
    def saved_answers(self) -> Sequence[SavedAnswer]:
        return self.labels

    @property
    def pictures(self) -> list[int]:
        return [*super().pictures, *(index for stack in self.by_hand for index in stack)]

    def prepared(self, snapshot: Snapshot, collection: Collection) -> Changes:
        return Cull.prepare(snapshot, collection, {"stacks": self.stacks})

    def placed(self, prepared: Changes, loading: Loading) -> Changes:
        """Where its pictures are at hand, their answers teach the taste again."""
        found = images.with_ids(loading.snapshot.db, loading.collection.id, loading.image_ids)
        is_elsewhere = not found or any(image.guest for image in found)
        by_hand = [[loading.image_ids[index] for index in stack] for stack in self.by_hand]
        return prepared | {"by_hand": by_hand, "taste": self.taste if is_elsewhere else None}
