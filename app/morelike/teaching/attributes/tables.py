"""The tables of attributes and their answers."""

from typing import Literal

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from morelike.collections.tables import image_key
from morelike.storage.answer_log import AnswerLog, Entry
from morelike.storage.database import IDS_NEVER_REUSED, Transaction
from morelike.teaching.options import Taught

HIGHEST_LEVEL = 1_000_000
Side = Literal["left", "right", "same", "skip"]
_SIGNS: dict[Side, int | None] = {"left": 1, "right": -1, "same": 0, "skip": None}


class Attribute(Taught):
    __tablename__ = "attributes"
    __table_args__ = IDS_NEVER_REUSED

    # The session whose results it orders. Sessions refer to attributes, so this has no key back.
    session_id: Mapped[int | None] = mapped_column(index=True)
    hint_more: Mapped[str | None]
    hint_less: Mapped[str | None]
    hint_cut: Mapped[bool] = mapped_column(default=False)


def attribute_key() -> sa.ForeignKey:
    return sa.ForeignKey("attributes.id", ondelete="CASCADE")


class Judgement(Entry):
    """A comparison of two images or, where both ids are the same, a grade of one."""

    __tablename__ = "judgements"
    __table_args__ = IDS_NEVER_REUSED

    attribute_id: Mapped[int] = mapped_column(attribute_key(), index=True)
    low_id: Mapped[int] = mapped_column(image_key(), index=True)
    high_id: Mapped[int] = mapped_column(image_key(), index=True)
    low_on_left: Mapped[bool]
    # +1 if the low id is more, −1 if it is less, 0 if the same; or a level. None is a skip.
    value: Mapped[int | None]
    # Of a check: whether the order had it right beforehand.
    foreseen: Mapped[bool | None]
    # Of an answer that closes one of DEGAL's rounds: the ids that its balancing set aside.
    set_aside: Mapped[list[int] | None] = mapped_column(sa.JSON(none_as_null=True))

    @property
    def is_grade(self) -> bool:
        return self.low_id == self.high_id

    @property
    def shown(self) -> tuple[int, int]:
        """The ids, as left and right."""
        return (self.low_id, self.high_id) if self.low_on_left else (self.high_id, self.low_id)

    @property
    def side(self) -> Side:
        sign = self.value if self.low_on_left or self.value is None else -self.value
        return next(side for side, its_sign in _SIGNS.items() if its_sign == sign)


def comparison(left_id: int, right_id: int, side: Side, annotator: str | None) -> Judgement:
    sign, low_on_left = _SIGNS[side], left_id < right_id
    return Judgement(
        low_id=min(left_id, right_id),
        high_id=max(left_id, right_id),
        low_on_left=low_on_left,
        value=sign if low_on_left or sign is None else -sign,
        annotator=annotator,
    )


def grade(image_id: int, level: int | None, annotator: str | None) -> Judgement:
    return Judgement(
        low_id=image_id, high_id=image_id, low_on_left=True, value=level, annotator=annotator
    )


def log_of(db: Transaction, attribute_id: int) -> AnswerLog[Judgement]:
    owned = Judgement.attribute_id == attribute_id
    return AnswerLog(db, Judgement, owned, (Judgement.low_id, Judgement.high_id))
