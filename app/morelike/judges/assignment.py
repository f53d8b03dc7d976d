"""Chooses a link's next questions: mostly new ones, and a share that someone else has too."""

from collections import Counter, defaultdict

from morelike.judges import links
from morelike.judges.asked_so_far import AskedQuestions
from morelike.judges.tables import Link
from morelike.lazy import lazy
from morelike.teaching.answers import Draw, Question
from morelike.teaching.subject import AnySubject


class Assigner:
    """It assigns once. Its work grows in step with the answers, however many links there are."""

    def __init__(self, subject: AnySubject, link: Link, so_far: AskedQuestions) -> None:
        self._subject, self._link, self._shape = subject, link, subject.shape_named(link.asks)
        self._live = [each for each in links.live(subject) if each.asks == link.asks]
        self._given = {each.id: so_far.firsts.get(each.id, []) for each in [link, *self._live]}
        # By name, the questions that someone has answered, or has been given.
        self._held: dict[str | None, set[Question]] = defaultdict(set)
        for answer in self._shape.among(subject.answers):
            self._held[answer.annotator].add(answer.question)
        self._waiting = set[Question]()
        for each in [link, *self._live]:
            unanswered = set(self._given[each.id]) - self._held[each.name]
            self._held[each.name] |= unanswered
            self._waiting |= unanswered
        self._anyones, self._shared = set[Question](), set[Question]()  # Held by one, and by two.
        for questions in self._held.values():
            self._shared |= self._anyones & questions
            self._anyones |= questions

    def assign(self, wanted: int) -> list[Question]:
        """Up to `wanted` questions. If it finds fewer, the link's next turn draws more."""
        link, so_far = self._link, list[Question]()
        given, shared = len(self._given[link.id]), self._shared_by(link)
        for number in range(given, given + wanted):
            # One is due at every so many questions, unless others have taken enough of this link's.
            is_due = int((number + 1) * link.overlap) > max(int(number * link.overlap), shared)
            question = None
            if is_due or not self._fresh:
                question = next((each for each in self._theirs if each not in so_far), None)
            if question := question or next((q for q in self._fresh if q not in so_far), None):
                so_far.append(question)
                shared += question in self._anyones
        return so_far

    @lazy
    def _fresh(self) -> list[Question]:
        name, own = self._link.name, self._held[self._link.name]
        # A question whose votes are all set aside is open again, but not to those who cast them.
        untaught = own.difference([answer.question for answer in self._subject.heeded])
        draw = Draw(name, self._shape, self._waiting | untaught)
        return [each for each in self._subject.questions_for(draw) if each not in own]

    @lazy
    def _theirs(self) -> list[Question]:
        """Those with the fewest votes come first, unless they put another link over its share."""
        subject = self._subject
        votes = self._shape.among(subject.heeded)
        counts = Counter([vote.question for vote in votes if vote.value is not None])
        unanswered = self._waiting.difference([answer.question for answer in subject.answers])
        theirs = [*sorted(counts, key=counts.__getitem__), *sorted(unanswered)]
        askable = subject.askable(self._anyones - self._held[self._link.name])
        full = [self._held[each.name] for each in self._live if self._has_its_share(each)]
        spared = set[Question]().union(*full) - self._shared
        return sorted(filter(askable.__contains__, theirs), key=spared.__contains__)

    def _shared_by(self, link: Link) -> int:
        """A question is shared by both who have it, whichever of them was given it first."""
        return len(self._shared.intersection(self._given[link.id]))

    def _has_its_share(self, link: Link) -> bool:
        return self._shared_by(link) >= link.overlap * len(self._given[link.id])
