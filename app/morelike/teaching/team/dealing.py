"""Chooses a link's next questions: mostly new ones, and a share that someone else has too."""

from collections import Counter, defaultdict

from morelike.lazy import lazy
from morelike.teaching.answers import Draw, Question
from morelike.teaching.subject import AnySubject
from morelike.teaching.team import links
from morelike.teaching.team.hands import Dealt
from morelike.teaching.team.tables import Link


class Dealer:
    """It deals once. Its work grows in step with the answers, however many links there are."""

    def __init__(self, subject: AnySubject, link: Link, dealt: Dealt) -> None:
        self._subject, self._link, self._shape = subject, link, subject.shape_named(link.asks)
        asks = {self._shape.name, None} if self._shape is subject.shapes[0] else {self._shape.name}
        self._live = [each for each in links.live(subject) if each.asks in asks]
        self._hands = {
            each.id: [shown.question for shown in dealt[each.id] if not shown.is_repeat]
            for each in [link, *self._live]
        }
        # The names of those who have answered each question, or have been given it.
        self._holders: dict[Question, set[str | None]] = defaultdict(set)
        for answer in self._shape.among(subject.answers):
            self._holders[answer.question].add(answer.annotator)
        answered, self._waiting = set(self._holders), set[Question]()
        for each in [link, *self._live]:
            for question in self._hands[each.id]:
                if each.name not in self._holders[question]:
                    self._holders[question].add(each.name)
                    self._waiting.add(question)
        self._unanswered = self._waiting - answered

    def deal(self, wanted: int) -> list[Question]:
        """Up to `wanted` questions. If it finds fewer, the link's next turn draws more."""
        link, dealt = self._link, list[Question]()
        given, shared = len(self._hands[link.id]), self._shared_by(link)
        for number in range(given, given + wanted):
            # One is due at every so many questions, unless others have taken enough of this link's.
            is_due = int((number + 1) * link.overlap) > max(int(number * link.overlap), shared)
            question = None
            if is_due or not self._fresh:
                question = next((each for each in self._theirs if each not in dealt), None)
            if question := question or next((q for q in self._fresh if q not in dealt), None):
                dealt.append(question)
                shared += question in self._holders
        return dealt

    @lazy
    def _fresh(self) -> list[Question]:
        name = self._link.name
        own = {question for question, holders in self._holders.items() if name in holders}
        # A question whose votes are all set aside is open again, but not to those who cast them.
        untaught = own.difference(answer.question for answer in self._subject.heeded)
        draw = Draw(name, self._shape, own, self._waiting | untaught)
        return [each for each in self._subject.questions_for(draw) if each not in own]

    @lazy
    def _theirs(self) -> list[Question]:
        """Those with the fewest votes come first, unless they put another link over its share."""
        holders, name = self._holders, self._link.name
        votes = self._shape.among(self._subject.heeded)
        counts = Counter(vote.question for vote in votes if vote.value is not None)
        theirs = [*sorted(counts, key=counts.__getitem__), *sorted(self._unanswered)]
        askable = self._subject.askable({each for each in theirs if name not in holders[each]})
        full = {
            each.name
            for each in self._live
            if self._shared_by(each) >= each.overlap * len(self._hands[each.id])
        }
        theirs = [each for each in theirs if each in askable]
        return sorted(theirs, key=lambda each: len(holders[each]) == 1 and holders[each] <= full)

    def _shared_by(self, link: Link) -> int:
        """A question is shared by both who have it, whichever of them was given it first."""
        return sum(len(self._holders[question]) > 1 for question in self._hands[link.id])
