"""How well annotators agree, on the questions that several of them answered."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from pydantic import BaseModel, Field

from morelike.teaching.answers import Answer, Question


class Annotator(BaseModel):
    name: str | None = Field(description="Null for answers given with no name")
    answers: int
    shared: int = Field(description="How many of their questions someone else answered too")
    agreement: float | None = Field(description="The share of those others who said the same")


class Agreement(BaseModel):
    shared: int = Field(description="How many questions have two votes or more")
    agreement: float | None = Field(description="The chance that two votes on one of them agree")
    alpha: float | None = Field(description="Krippendorff's α: 1 is perfect, and 0 is chance")
    annotators: list[Annotator]


def agreement(given: Sequence[Answer]) -> Agreement:
    """Skips are not votes. Krippendorff, "Computing Krippendorff's alpha-reliability", 2011."""
    tallies: dict[Question, Counter[int | None]] = defaultdict(Counter)
    for answer in given:
        if answer.value is not None:
            tallies[answer.question][answer.vote] += 1
    backing: dict[str | None, list[float]] = {answer.annotator: [] for answer in given}
    totals = Counter[int | None]()
    for answer in given:
        if answer.value is not None and (others := tallies[answer.question].total() - 1):
            backing[answer.annotator].append((tallies[answer.question][answer.vote] - 1) / others)
            totals[answer.vote] += 1
    observed, size = (
        _mean([share for shares in backing.values() for share in shares]),
        totals.total(),
    )
    alpha = None
    if observed is not None and len(totals) > 1:
        by_chance = sum(count * (count - 1) for count in totals.values()) / (size * (size - 1))
        alpha = (observed - by_chance) / (1 - by_chance)
    answers = Counter(answer.annotator for answer in given)
    return Agreement(
        shared=sum(tally.total() > 1 for tally in tallies.values()),
        agreement=observed,
        alpha=alpha,
        annotators=[
            Annotator(name=name, answers=answers[name], shared=len(shares), agreement=_mean(shares))
            for name, shares in backing.items()
        ],
    )


def _mean(values: Sequence[float]) -> float | None:
    return sum(values) / len(values) if values else None
