"""Chooses a link's next questions: mostly new ones, and a share that someone else has too."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from morelike.teaching.answers import Question
from morelike.teaching.subject import AnySubject
from morelike.teaching.team.tables import Link

Hands = dict[int, list[Question]]  # The questions that each live link has been given, by its id.


def deal(
    subject: AnySubject, link: Link, live: Sequence[Link], hands: Hands, wanted: int
) -> list[Question]:
    """Up to `wanted` questions. If it finds fewer, the link's next turn draws more."""
    votes = subject.shapes[0].among(subject.answers)
    # The names of those who have answered each question, or have been given it.
    holders: dict[Question, set[str | None]] = defaultdict(set)
    for vote in votes:
        holders[vote.question].add(vote.annotator)
    answered = set(holders)
    for each in live:
        for question in hands[each.id]:
            holders[question].add(each.name)
    unanswered = set(holders) - answered
    fresh = subject.fresh_questions(unanswered)

    def shared_by(each: Link) -> int:
        """A question is shared by both who have it, whichever of them was given it first."""
        return sum(len(holders[question]) > 1 for question in hands[each.id])

    counts = Counter(vote.question for vote in votes if vote.value is not None)
    askable = subject.askable(set(holders))
    theirs = [*sorted(counts, key=counts.__getitem__), *sorted(unanswered)]
    theirs = [each for each in theirs if each in askable and link.name not in holders[each]]
    # Those with the fewest votes come first, unless they would put another link over its share.
    full = {each.name for each in live if shared_by(each) >= each.overlap * len(hands[each.id])}
    theirs.sort(key=lambda question: len(holders[question]) == 1 and holders[question] <= full)

    dealt, given, shared, nothing_new = [], len(hands[link.id]), shared_by(link), not fresh
    for number in range(given, given + wanted):
        # One is due at every so many questions, unless others have taken enough of this link's.
        is_due = int((number + 1) * link.overlap) > max(int(number * link.overlap), shared)
        if theirs and (is_due or nothing_new):
            dealt.append(theirs.pop(0))
            shared += 1
        elif fresh:
            dealt.append(fresh.pop(0))
    return dealt
