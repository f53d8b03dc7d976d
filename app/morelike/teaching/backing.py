"""How far the other annotators back each one's votes."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass

from morelike.teaching.answers import Answer, Question, Shape


@dataclass(frozen=True)
class Backing:
    votes: int  # How many of the annotator's votes could be compared with the rest.
    share: float  # From 0 to 1: how far the rest agree with those.


def on_shared_questions(
    shape: Shape, answers: Sequence[Answer], left_out: Container[str | None]
) -> dict[str | None, Backing]:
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
    return {name: Backing(len(each), sum(each) / len(each)) for name, each in shares.items()}
