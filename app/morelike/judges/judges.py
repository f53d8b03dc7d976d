"""What the answers say of each judge: their agreement, consistency, bias to one side and pace."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import median

from pydantic import BaseModel, Field

from morelike.errors import UserError
from morelike.judges import links
from morelike.names import checked_name
from morelike.teaching import editing
from morelike.teaching.agreement import JudgeAgreement
from morelike.teaching.answers import NO_SIDES, Answer, Shape
from morelike.teaching.subject import AnySubject

_UNLIKELY = 0.01  # It is strict, since every judge of a large panel is tested.


class Sides(BaseModel):
    left: int = Field(description="How often they chose the left picture, or the upper one")
    right: int
    p: float = Field(description="The chance of so uneven a split from a fair coin")
    beyond_chance: bool = Field(description=f"Whether p is below {_UNLIKELY}")


class Judge(BaseModel):
    name: str | None = Field(description="Null for answers given with no name")
    answers: int = Field(description="Skips included, repeats not")
    skipped: int
    compared: int = Field(description="How many of their votes `agreement` rests on")
    agreement: float | None = Field(description="With the other judges who are not set aside")
    repeats: int = Field(description="How many questions they answered twice, skipping neither")
    consistency: float | None = Field(description="The share of those that they answered alike")
    sides: Sides | None = Field(description="Null until they have chosen one picture of a pair")
    median_seconds: float | None
    set_aside: bool


def judges_of(subject: AnySubject, shape: Shape) -> list[Judge]:
    """All who have answered questions of that shape. Those who agree least come last."""
    given: dict[str | None, list[Answer]] = defaultdict(list)
    for answer in shape.among([*subject.answers, *subject.repeats]):
        given[answer.annotator].append(answer)
    agreed, aside = subject.agreement_by_judge(shape), subject.judges_set_aside
    judges = [
        _judge(name, shape, answers, agreed.get(name), set_aside=name in aside)
        for name, answers in given.items()
    ]
    return sorted(judges, key=lambda judge: (judge.agreement is not None, -(judge.agreement or 0)))


def set_judge_aside(subject: AnySubject, name: str, *, set_aside: bool) -> None:
    """Set a judge aside or bring them back. A mistyped name is refused, or it would do nothing."""
    name = checked_name(name, "judge's name")
    known = {link.name for link in links.every(subject) if not link.is_open}
    if name not in known | subject.judges_set_aside | {a.annotator for a in subject.answers}:
        raise UserError(f"There is no judge “{name}” here. Use a name from the list of judges.")
    editing.set_judge_aside(subject, name, set_aside=set_aside)


def _judge(
    name: str | None,
    shape: Shape,
    given: list[Answer],
    agreed: JudgeAgreement | None,
    *,
    set_aside: bool,
) -> Judge:
    firsts = [answer for answer in given if not answer.is_repeat]
    votes = {a.question: vote for a in firsts if (vote := a.vote) is not None}
    alike = [
        shape.agree(vote, votes[each.question])
        for each in given
        if each.is_repeat and each.question in votes and (vote := each.vote) is not None
    ]
    seconds = [answer.seconds for answer in given if answer.seconds is not None]
    return Judge(
        name=name,
        answers=len(firsts),
        skipped=len(firsts) - len(votes),
        compared=agreed.votes if agreed else 0,
        agreement=agreed.share if agreed else None,
        repeats=len(alike),
        consistency=sum(alike) / len(alike) if alike else None,
        sides=_sides(firsts) if shape.is_pair else None,
        median_seconds=median(seconds) if seconds else None,
        set_aside=set_aside,
    )


def _sides(answers: Sequence[Answer]) -> Sides | None:
    """The exact, two-sided binomial test."""
    from scipy.special import bdtr  # Slow to import, and few requests need it.

    answers = [answer for answer in answers if not answer.note(NO_SIDES)]
    left, right = (sum(answer.value == side for answer in answers) for side in (1, -1))
    if left + right == 0:
        return None
    p = min(1.0, 2 * float(bdtr(min(left, right), left + right, 0.5)))
    return Sides(left=left, right=right, p=p, beyond_chance=p < _UNLIKELY)
