"""The fit of an attribute: the order that follows from its comparisons and grades."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from morelike.kinds.attributes.schemas import AttributeSettings
from morelike.lazy import lazy
from morelike.learning.geometry.sorting import first
from morelike.learning.ordering import diagnosis, thurstone
from morelike.learning.ordering.judgements import Judgements
from morelike.learning.ordering.looks import Looks
from morelike.learning.ordering.methods import LEARNERS
from morelike.learning.ordering.ranker import Ranker, fit
from morelike.learning.ordering.study import judges, learned
from morelike.learning.ordering.study.votes import Votes
from morelike.library import looks
from morelike.library.tables import Image
from morelike.library.vectors.catalog import NO_ROW
from morelike.media.measures import MEASURES
from morelike.teaching.agreement import JudgeAgreement
from morelike.teaching.answers import Answer
from morelike.teaching.fit import Fit

_FEWEST_TO_CORRELATE = 10


@dataclass(frozen=True, kw_only=True)
class Order(Fit):
    attribute_id: int
    options: AttributeSettings
    answers: Sequence[Answer]
    set_aside: Sequence[Answer]
    hint: np.ndarray | None
    is_name: bool  # The hint is only the name.

    @property
    def scores(self) -> np.ndarray:
        return self.ranker().scores

    @property
    def needed_ids(self) -> list[int]:
        return [id for answer in self.answers for id in answer.question]

    @property
    def exists(self) -> bool:
        return self.catalog is not None and (self.hint is not None or self.judgements.has_order)

    def agreement_by_judge(self) -> dict[str | None, JudgeAgreement]:
        """How far each judge agrees with the scores that the others give. None is the owner.

        A judge is left out while none of their votes can be checked. Votes that are set aside are
        checked too, but no one is checked against them.
        """
        if self.whole is None:
            return {}
        heeded = self.counted(grades=False)
        given = heeded + [a for a in self.set_aside if a.is_pair and a.value is not None]
        numbers = {name: at for at, name in enumerate(dict.fromkeys(a.annotator for a in given))}
        whose = np.array([numbers[answer.annotator] for answer in given], int)
        votes = votes_of(given)
        found = self.whole.space.cached(
            ("agreements", votes.key, whose.tobytes(), len(heeded)),
            lambda: judges.agreements(votes, whose, np.arange(len(given)) < len(heeded)),
        )
        return {
            name: JudgeAgreement(int(found.counted[at]), float(found.shares[at]))
            for name, at in numbers.items()
            if found.counted[at]
        }

    def ranker(self, learner: str | None = None, answers: int | None = None) -> Ranker:
        """The model of all the answers, or of the first few."""
        assert self.catalog is not None
        learn = LEARNERS[learner or self.options.learner]
        if self.options.best and learner is None:
            learn = thurstone.learn
        if self.options.study and learner is None:
            learn = learned.learn
        return fit(learn, self.catalog.space, self.judgements[:answers], self.attribute_id)

    def strip(self, number: int) -> list[Image]:
        """Images at even steps of the order, from least to most."""
        if self.catalog is None or not self.exists:
            return []
        fair = self.catalog.fair
        ids = self.catalog.ids[fair[first([-self.scores[self.catalog.rows[fair]]], None)]][::-1]
        steps = np.linspace(0, len(ids) - 1, min(number, len(ids))).round().astype(int)
        return self.images(ids[steps].tolist())

    def at_odds(self) -> list[tuple[Answer, float]]:
        """The answers that the others contradict, the worst first."""
        if self.catalog is None:
            return []
        space, judgements, answers = self.catalog.space, self.judgements, self._usable[0]
        # One judge's answers on the same bursts do not vouch for each other.
        bursts = np.sort(self.stacks.bursts(ids_of(answers).ravel()).reshape(-1, 2)).tolist()
        about = [(*pair, answer.annotator) for pair, answer in zip(bursts, answers, strict=True)]
        numbers = {each: number for number, each in enumerate(dict.fromkeys(about))}
        groups = np.array([numbers[each] for each in about], int)
        discord = space.cached(
            ("discord", judgements.key, hash(groups.tobytes())),
            lambda: diagnosis.discord(space, judgements, groups),
        )
        worst = np.argsort(-discord, kind="stable")
        return [(answers[at], float(discord[at])) for at in worst if discord[at] > 0]

    def counted(self, *, grades: bool) -> list[Answer]:
        """The grades or the comparisons, without skips. `batch_size` of them make a round."""
        return [a for a in self.answers if a.is_pair != grades and a.value is not None]

    def rows_of(self, answers: Sequence[Answer]) -> np.ndarray:
        """(len(answers), 2), with the row of the lower id first."""
        assert self.catalog is not None
        return self.catalog.rows_of([id for a in answers for id in a.question]).reshape(-1, 2)

    @lazy
    def judgements(self) -> Judgements:
        answers, rows = self._usable
        votes = Counter(questions := [answer.question for answer in answers])
        shares = np.array([1 / votes[question] for question in questions])
        values = np.array([answer.vote for answer in answers], float)
        return Judgements(rows, values, shares, self.hint, self.is_name, self._looks)

    @lazy
    def follows_measure(self) -> tuple[str, bool] | None:
        """The plain measure that the answers clearly follow, and whether more of it is more."""
        if not self._looks or self.options.learner != "auto" or not self.judgements.has_order:
            return None
        assert self.catalog is not None
        if len(rows := self.catalog.rows[self.catalog.fair]) < _FEWEST_TO_CORRELATE:
            return None
        found = diagnosis.measure_followed(self.catalog.space, self.judgements, self.scores, rows)
        return found and (MEASURES[found[0]], found[1])

    @lazy
    def _looks(self) -> Looks | None:
        if self.catalog is None:
            return None
        found = looks.of(self.snapshot.library, self.snapshot.db, self.collection, self.catalog)
        # The plain measures alone, with no layers beside them, lead a hunt for the best astray.
        return None if self.options.best and found and not found.groups else found

    @lazy
    def votes(self) -> Votes:
        """The comparisons by image id. Unlike `judgements`, they owe nothing to any vector."""
        return votes_of(self.counted(grades=False))

    @lazy
    def distinct_ids(self) -> np.ndarray:
        """The listed images, ascending, with one of each set of identical ones."""
        if (whole := self.whole) is None:
            return np.zeros(0, int)
        return np.sort(np.array(whole.images_of(whole.live_rows), int))

    @lazy
    def _usable(self) -> tuple[list[Answer], np.ndarray]:
        """The answers that can teach, and their rows. A picture against its own copy cannot."""
        answers = [answer for answer in self.answers if answer.value is not None]
        rows = self.rows_of(answers)
        is_pair = np.array([answer.is_pair for answer in answers], bool)
        usable = (rows != NO_ROW).all(axis=1) & (~is_pair | (rows[:, 0] != rows[:, 1]))
        return [answers[at] for at in np.flatnonzero(usable)], rows[usable]


def votes_of(comparisons: Sequence[Answer]) -> Votes:
    return Votes(ids_of(comparisons), np.array([answer.value for answer in comparisons], float))


def ids_of(answers: Sequence[Answer]) -> np.ndarray:
    """(len(answers), 2), the left picture first."""
    return np.array([[a.left_id for a in answers], [a.right_id for a in answers]], int).T
