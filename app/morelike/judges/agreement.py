"""How well annotators agree, on the questions that several of them answered."""

from collections import Counter

from pydantic import BaseModel, Field

from morelike.teaching.answers import Answer, Shape
from morelike.teaching.backing import on_shared_questions
from morelike.teaching.subject import AnySubject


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


def agreement_on(subject: AnySubject, shape: Shape) -> Agreement:
    """Among the judges who are not set aside."""
    aside = subject.judges_set_aside
    return agreement(shape, [a for a in shape.among(subject.answers) if a.annotator not in aside])


def agreement(shape: Shape, given: list[Answer]) -> Agreement:
    """Skips are not votes. Krippendorff, "Computing Krippendorff's alpha-reliability", 2011."""
    votes = [(answer.question, vote) for answer in given if (vote := answer.vote) is not None]
    sizes = Counter(question for question, _ in votes)
    totals = Counter(vote for question, vote in votes if sizes[question] > 1)
    backing, observed, alpha = on_shared_questions(shape, given, ()), None, None
    if size := totals.total():
        observed = sum(each.votes * each.share for each in backing.values()) / size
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
                shared=backing[name].votes if name in backing else 0,
                agreement=backing[name].share if name in backing else None,
            )
            for name, answers in Counter(answer.annotator for answer in given).items()
        ],
    )
