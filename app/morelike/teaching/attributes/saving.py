"""An attribute, as a part of a saved model."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated

from pydantic import AwareDatetime, Field

from morelike.collections.tables import Collection
from morelike.exchange.saved_pictures import Examples, Index, Saved, SavedText
from morelike.index.library import Library
from morelike.names import checked_annotator
from morelike.storage.answer_log import Entry
from morelike.storage.database import LARGEST_ID, Transaction
from morelike.teaching.attributes import operations
from morelike.teaching.attributes.order import Order
from morelike.teaching.attributes.tables import HIGHEST_LEVEL, Attribute, Side, comparison, grade
from morelike.teaching.options import Options, Taught


class SavedOptions(Saved):
    name: SavedText
    learner: SavedText
    selector: SavedText
    batch_size: int
    seed: Annotated[int, Field(ge=0, le=LARGEST_ID)]

    @classmethod
    def of(cls, taught: Taught, name: str) -> "SavedOptions":
        return cls(**{field: getattr(taught, field) for field in cls.model_fields} | {"name": name})

    def options(self) -> Options:
        return Options(**self.model_dump())


class SavedAnswer(Saved):
    annotator: SavedText | None
    time: Annotated[
        AwareDatetime,
        Field(gt=datetime(1970, 1, 1, tzinfo=UTC), lt=datetime(9999, 1, 1, tzinfo=UTC)),
    ]

    def stamp(self, entry: Entry, step: int) -> None:
        entry.annotator, entry.step = checked_annotator(self.annotator), step
        entry.created_at = self.time.astimezone(UTC).replace(tzinfo=None)


class SavedComparison(SavedAnswer):
    left: Index
    right: Index
    answer: Side


class SavedGrade(SavedAnswer):
    picture: Index
    level: Annotated[int, Field(ge=1, le=HIGHEST_LEVEL)] | None


class SavedAttribute(Saved):
    options: SavedOptions
    hint: tuple[SavedText, SavedText] | None  # More, and less.
    answers: list[SavedComparison | SavedGrade]

    def pictures(self) -> list[int]:
        return [
            index
            for a in self.answers
            for index in ([a.picture] if isinstance(a, SavedGrade) else [a.left, a.right])
        ]


def save(order: Order, examples: Examples) -> SavedAttribute:
    attribute, answers = order.attribute, list[SavedComparison | SavedGrade]()
    indices = examples.indices([id for answer in order.answers for id in answer.shown])
    for answer, left, right in zip(order.answers, indices[::2], indices[1::2], strict=True):
        who, time = answer.annotator, answer.created_at.replace(tzinfo=UTC)
        answers.append(
            SavedGrade(picture=left, level=answer.value, annotator=who, time=time)
            if answer.is_grade
            else SavedComparison(
                left=left, right=right, answer=answer.side, annotator=who, time=time
            )
        )
    more, less = attribute.hint_more, attribute.hint_less
    options = SavedOptions.of(attribute, attribute.name or "")
    return SavedAttribute(
        options=options, hint=(more, less) if more and less else None, answers=answers
    )


def draft(library: Library, collection: Collection, saved: SavedAttribute) -> Attribute:
    """Checked, but not yet stored."""
    hint = operations.Hint(*saved.hint) if saved.hint else None
    return operations.draft(library, collection, saved.options.options(), hint)


def store(db: Transaction, attribute: Attribute, saved: SavedAttribute, ids: Sequence[int]) -> None:
    db.add(attribute)
    db.flush()
    for step, answer in enumerate(saved.answers, 1):
        if isinstance(answer, SavedGrade):
            judgement = grade(ids[answer.picture], answer.level, None)
        elif ids[answer.left] != ids[answer.right]:
            judgement = comparison(ids[answer.left], ids[answer.right], answer.answer, None)
        else:
            continue  # Two copies of one picture: it taught nothing where it was given, either.
        answer.stamp(judgement, step)
        judgement.attribute_id = attribute.id
        db.add(judgement)
