"""How well annotators agree: each one with the rest, and all of them together."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass

from pydantic import BaseModel, Field

from morelike.teaching.answers import Answer, Question, Shape


@dataclass(frozen=True)
class JudgeAgreement:
    votes: int  # How many of the annotator's votes could be compared with the rest.
    share: float  # From 0 to 1: how far the rest agree with those.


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


def on_shared_questions(
    shape: Shape, answers: Sequence[Answer], left_out: Container[str | None]
) -> dict[str | None, JudgeAgreement]:
    """Over the questions that others answered too, the mean share of them who said the same.

    Those who are `left_out` are measured against the rest, but are no part of it.
    """
    votes = [(a, vote) for a in shape.among(answers) if (vote := a.vote) is not None]
    tallies: dict[Question, Counter[int]] = defaultdict(Counter)
    for answer, vote in votes:
        if answer.annotator not in left_out:
            tallies[answer.question][vote] += 1
    shares: dict[str | None, list[float]] = defaultdict(list)
    for answer, vote in votes:
        tally, own = tallies[answer.question], answer.annotator not in left_out
        if others := tally.total() - own:
            alike = sum(count for other, count in tally.items() if shape.agree(vote, other))
            shares[answer.annotator].append((alike - own) / others)
    return {name: JudgeAgreement(len(each), sum(each) / len(each)) for name, each in shares.items()}


def overall(shape: Shape, given: list[Answer]) -> Agreement:
    """Skips are not votes. Krippendorff, "Computing Krippendorff's alpha-reliability", 2011."""
    votes = [(answer.question, vote) for answer in given if (vote := answer.vote) is not None]
    sizes = Counter(question for question, _ in votes)
    totals = Counter(vote for question, vote in votes if sizes[question] > 1)
    own, observed, alpha = on_shared_questions(shape, given, ()), None, None
    if size := totals.total():
        observed = sum(each.votes * each.share for each in own.values()) / size
        alike = sum(totals[a] * totals[b] for a in totals for b in totals if shape.agree(a, b))
        if (by_chance := (alike - size) / (size * (size - 1))) < 1:
            alpha = (observed - by_chance) / (1 - by_chance)
    return Agreement(
        shared=sum(count > 1 for count in sizes.values()),
        agreement=observed,
        alpha=alpha,
        annotators=[
            Annotator(
                name=name,
                answers=answers,
                shared=own[name].votes if name in own else 0,
                agreement=own[name].share if name in own else None,
            )
            for name, answers in Counter(answer.annotator for answer in given).items()
        ],
    )
