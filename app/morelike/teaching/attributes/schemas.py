"""Attributes as the API gives them."""

from collections.abc import Sequence

from pydantic import BaseModel, Field
from scipy.special import betaincinv

from morelike.index.library import Library
from morelike.teaching.attributes import answers
from morelike.teaching.attributes.order import MOVEMENT_OVER
from morelike.teaching.attributes.questions import Questions
from morelike.teaching.attributes.tables import Attribute, Judgement
from morelike.web.shapes import Moment

CHECKS_COUNTED = 20


class HintReply(BaseModel):
    more: str
    less: str
    cut: bool = Field(description="The encoder read only the start of the words")


class AttributeReply(BaseModel):
    id: int
    collection_id: int
    session_id: int | None
    name: str
    hint: HintReply | None
    learner: str
    selector: str
    batch_size: int
    seed: int
    comparisons: int = Field(description="How many there are, skips included")
    grades: int
    created_at: Moment
    updated_at: Moment


class CheckReply(BaseModel):
    asked: int = Field(description=f"The last checks that named a side, up to {CHECKS_COUNTED}")
    foreseen: int = Field(description="How many of them the order had right beforehand")
    low: float = Field(description="With `high`, a 90% interval for the share that it has right")
    high: float


class SettlingReply(BaseModel):
    movement: float | None = Field(
        description=f"The share of pairs that the last {MOVEMENT_OVER} answers reordered"
    )
    check: CheckReply | None


def describe_attribute(library: Library, attribute: Attribute) -> AttributeReply:
    given = answers.listed(library, attribute.id)
    grades = sum(answer.is_grade for answer in given)
    hint = None
    if attribute.hint_more and attribute.hint_less:
        hint = HintReply(more=attribute.hint_more, less=attribute.hint_less, cut=attribute.hint_cut)
    derived = {"hint": hint, "grades": grades, "comparisons": len(given) - grades}
    return AttributeReply.model_validate(attribute.values() | derived)


def describe_settling(questions: Questions) -> SettlingReply:
    order = questions.order
    return SettlingReply(movement=order.movement(), check=_check(order.answers))


def _check(given: Sequence[Judgement]) -> CheckReply | None:
    checks = [answer.foreseen for answer in given if answer.foreseen is not None][-CHECKS_COUNTED:]
    if not checks:
        return None
    right, wrong = sum(checks), len(checks) - sum(checks)
    low, high = betaincinv(right + 0.5, wrong + 0.5, [0.05, 0.95])  # Jeffreys's interval.
    return CheckReply(
        asked=len(checks), foreseen=right, low=low if right else 0, high=high if wrong else 1
    )
