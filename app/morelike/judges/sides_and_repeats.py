"""Chooses the side that each picture is shown on, and the questions that are shown twice."""

import random
from collections import Counter
from collections.abc import Sequence

from morelike.judges.asked_so_far import AskedQuestions, LinkQuestions, Shown
from morelike.teaching.answers import Question

_GAP = 5  # A repeat comes at least so many places after its first showing.


def with_sides(
    own: LinkQuestions, questions: Sequence[Question], so_far: AskedQuestions, start: int
) -> list[Shown]:
    """The picture that has been on the right more often goes on the left. Chance settles a tie."""
    ids, leaning = {id for question in questions for id in question}, Counter[int]()
    for shown in (each.shown for each in so_far.entries if not ids.isdisjoint(each.question)):
        if not shown.is_repeat:
            leaning[shown.left_id] += 1
            leaning[shown.right_id] -= 1
    placed = []
    for number, question in enumerate(questions, start):
        left, right = sorted(_chance(own, number).sample(question, 2), key=leaning.__getitem__)
        leaning[left] += 1
        leaning[right] -= 1
        placed.append(Shown(number, left, right, is_repeat=False))
    return placed


def repeats(own: LinkQuestions, due: int, most: int) -> list[Shown]:
    """Up to `most` answered questions, with their sides swapped, until the link has `due` such."""
    repeated = {each.question for each in own.shown if each.is_repeat}
    if (wanted := min(due - len(repeated), most)) <= 0:
        return []
    latest = own.next_number - min(_GAP, own.link.questions)
    earlier = [
        each
        for each in own.shown
        if each.number <= latest and each.question not in repeated
        if (answer := own.answer_to(each)) and answer.value is not None
    ]
    askable = own.subject.askable({each.question for each in earlier})
    earlier = [each for each in earlier if each.question in askable]
    chosen = _chance(own, own.next_number).sample(earlier, min(wanted, len(earlier)))
    return [
        Shown(number, each.right_id, each.left_id, is_repeat=True)
        for number, each in enumerate(chosen, own.next_number)
    ]


def _chance(own: LinkQuestions, number: int) -> random.Random:
    return random.Random(f"{own.link.digest} {number}")
