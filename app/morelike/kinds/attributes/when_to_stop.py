"""When to stop: how much an attribute's order still moves, and how it does on random pairs."""

from collections.abc import Sequence

import scipy
from pydantic import BaseModel, Field

from morelike.kinds.attributes.order import Order
from morelike.kinds.attributes.schemas import FORESEEN
from morelike.learning.ordering import diagnosis
from morelike.teaching.answers import Answer

MOVEMENT_OVER = 5  # Answers.
CHECKS_COUNTED = 20


class CheckReply(BaseModel):
    asked: int = Field(description=f"The last checks that named a side, up to {CHECKS_COUNTED}")
    foreseen: int = Field(description="How many of them the order had right beforehand")
    low: float = Field(description="With `high`, a 90% interval for the share that it has right")
    high: float


class FollowsReply(BaseModel):
    measure: str = Field(description="Such as brightness or sharpness")
    rising: bool = Field(description="False if less of it is more of the attribute")


class SettlingReply(BaseModel):
    movement: float | None = Field(
        description=f"The share of pairs that the last {MOVEMENT_OVER} answers reordered"
    )
    check: CheckReply | None
    follows: FollowsReply | None = Field(description="A plain measure that it clearly follows")


def settling(order: Order) -> SettlingReply:
    found = order.follows_measure
    follows = None if found is None else FollowsReply(measure=found[0], rising=found[1])
    return SettlingReply(movement=movement(order), check=_check(order.answers), follows=follows)


def movement(order: Order) -> float | None:
    """None while there are too few answers to tell."""
    earlier = len(order.judgements) - MOVEMENT_OVER if order.catalog else 0
    if order.catalog is None or earlier < 1 or not order.judgements[:earlier].has_order:
        return None
    rows = order.catalog.rows[order.catalog.fair]
    return diagnosis.share_reordered(order.ranker(answers=earlier).scores[rows], order.scores[rows])


def _check(answers: Sequence[Answer]) -> CheckReply | None:
    notes = (answer.note(FORESEEN) for answer in answers)
    if not (checks := [foreseen for foreseen in notes if foreseen is not None][-CHECKS_COUNTED:]):
        return None
    right, wrong = sum(checks), len(checks) - sum(checks)
    # Jeffreys's interval.
    low, high = scipy.special.betaincinv(right + 0.5, wrong + 0.5, [0.05, 0.95])
    return CheckReply(
        asked=len(checks), foreseen=right, low=low if right else 0, high=high if wrong else 1
    )
