"""The part of a saved model that holds one subject. Each kind extends these with its own fields."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import AwareDatetime, Field

from morelike.exchange.models.saved_pictures import Examples, Saved, SavedText
from morelike.library.tables import Collection
from morelike.names import printable_name
from morelike.selection.snapshot import Snapshot
from morelike.storage.database import LARGEST_ID
from morelike.teaching.answers import Answer
from morelike.teaching.settings import Changes, Options
from morelike.teaching.subject import AnySubject

_Item = TypeVar("_Item")
# Describing every fault of a long, damaged list would take far more memory than the file does.
SavedList = Annotated[list[_Item], Field(fail_fast=True)]


class SavedOptions(Saved):
    name: SavedText
    learner: SavedText
    selector: SavedText
    batch_size: int
    seed: Annotated[int, Field(ge=0, le=LARGEST_ID)]

    @classmethod
    def of(cls, subject: AnySubject) -> Self:
        options = subject.settings.model_dump(include=set(Options.model_fields))
        return cls(**options | {"name": options["name"] or printable_name(subject.title)})


class SavedAnswer(Saved):
    """It has the index of its `picture`, or those of its `left` and its `right` one."""

    annotator: SavedText | None
    time: Annotated[
        AwareDatetime,
        Field(gt=datetime(1970, 1, 1, tzinfo=UTC), lt=datetime(9999, 1, 1, tzinfo=UTC)),
    ]
    set_aside: bool = False

    @classmethod
    def of(cls, answer: Answer, /, **own_fields: Any) -> Self:
        time = answer.created_at.replace(tzinfo=UTC)
        return cls(
            annotator=answer.annotator, time=time, set_aside=answer.is_set_aside, **own_fields
        )

    @property
    def pictures(self) -> list[int]:
        return [index for name, index in self if name in ("picture", "left", "right")]

    def answer(self, subject: Any, *image_ids: int) -> Answer | None:
        """None if it would teach nothing."""
        raise NotImplementedError


@dataclass(frozen=True)
class Loading:
    """What the indices of a model stand for, in the collection that it is opened in."""

    snapshot: Snapshot
    collection: Collection
    image_ids: Sequence[int]
    helpers: Sequence[AnySubject]
    dimensions: int


class SavedSubject(Saved):
    """A model is for other pictures, so it holds no album, source, pin or check."""

    kind: ClassVar[type[AnySubject]]
    can_help: ClassVar[bool] = False  # Whether it can be among another subject's `helpers`.

    options: SavedOptions

    @classmethod
    def of(cls, subject: Any, held: Examples) -> Self:
        raise NotImplementedError

    @property
    def saved_answers(self) -> Sequence[SavedAnswer]:
        raise NotImplementedError

    def prepared(self, snapshot: Snapshot, collection: Collection) -> Changes:
        """Its settings, but for the options. Slow checks belong here, where no writer waits."""
        raise NotImplementedError

    # What a kind may change.

    @property
    def pictures(self) -> list[int]:
        """The indices of all that it refers to."""
        return [index for answer in self.saved_answers for index in answer.pictures]

    @property
    def helpers(self) -> list[int]:
        return []

    def placed(self, prepared: Changes, loading: Loading) -> Changes:
        """The settings, with those that name pictures or helpers."""
        return prepared

    def finish(self, subject: Any) -> None:
        """What can be done only once the subject is stored, because it needs the fit."""

    @classmethod
    def field(cls) -> str:
        """Its name in the file, which has a list of those that can help, and one of any other."""
        return f"{cls.kind.kind}s" if cls.can_help else cls.kind.kind
