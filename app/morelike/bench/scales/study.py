"""morelike bench study"""

import itertools
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import scipy
from typer import Option

from morelike.bench.benchmark import Plan, Trials
from morelike.bench.data import Labelled
from morelike.bench.loop import Pace, User
from morelike.bench.methods.names import require_extra
from morelike.bench.scales.levels import Levels, OnScales
from morelike.errors import UserError
from morelike.kinds.attributes import questions, scores
from morelike.kinds.attributes.attribute import Attribute
from morelike.kinds.attributes.order import Order
from morelike.kinds.attributes.study import USUAL_PRECISION
from morelike.learning.ordering.study.sample_size import answers_for
from morelike.library import albums
from morelike.library.library import Library
from morelike.teaching import editing
from morelike.teaching.answers import Answer, Question, question_about
from morelike.teaching.settings import Changes

_PACE = Pace([60, 100, 200, 300, 400], at_once=100)
_FEWEST_PICTURES = 29  # They make more pairs than the last checkpoint needs.
_NOISES = (0.25, 0.5, 1.0)
_JUDGES = ("a", "b", "c", "d", "e")  # They take turns, so at 300 answers each has given 60.
_FIRST_BATCHES, _LATER_BATCHES, _LATER_FROM = 5, 20, 100
_CHOIX_ALPHA = 0.01  # Without some, its scores are infinite for a picture that always wins.


@dataclass
class Judges(User[Attribute]):
    kind = Attribute

    options: "Study"
    levels: Levels
    pairs: str  # "study", "random" or "ordinary"
    noise: float  # Of each difference that a judge sees, in standard deviations of the levels.
    careless: str | None  # The judge who answers at random.

    def settings(self, library: Library, collection_id: int) -> Changes:
        """Draws the trial's pictures, and puts them in an album."""
        drawn = self.random.choice([*self.levels], self.options.pictures, replace=False)
        ids = np.sort(drawn).tolist()
        self._truth = dict(zip(ids, scipy.stats.zscore([self.levels[i] for i in ids]), strict=True))
        self._shuffled = self.random.permutation([*itertools.combinations(ids, 2)]).tolist()
        with library.database.write() as db:
            filters = {"album_id": albums.create(db, collection_id, "bench", ids).id}
        design = {"precision": USUAL_PRECISION, "all_pairs": False}
        return {"filters": filters, "study": None if self.pairs == "ordinary" else design}

    def answer(self, attribute: Attribute, given: int, most: int) -> int:
        if self.pairs == "random":
            pairs = self._shuffled[given : given + most]
        else:
            size = _FIRST_BATCHES if given < _LATER_FROM else _LATER_BATCHES
            pairs = _drawn(attribute, min(size, most))
        editing.give(attribute, [self._vote(*each) for each in enumerate(pairs, given)])
        return len(pairs)

    def _vote(self, turn: int, pair: Question) -> Answer:
        judge = _JUDGES[turn % len(_JUDGES)]
        gap = 0 if judge == self.careless else self._truth[pair[0]] - self._truth[pair[1]]
        return Answer(*pair, 1 if gap + self.random.normal(0, self.noise) > 0 else -1, judge)

    def measure(self, attribute: Attribute, given: int) -> dict[str, float]:
        """`learned` and `votes` are Spearman's correlations with the truth; `held` is coverage.

        `planned` is the estimate of the answers for the precision that was reached, over the
        answers that it took. `found` is whether the careless judge agreed least with the rest.
        """
        order, truth = attribute.fit, self._truth
        table, figures = scores.table(order), {}
        learned = {line.image_id: line.learned for line in table.lines}
        alone = {line.image_id: line.votes_only for line in table.lines if line.votes_only}
        for name, found in (("learned", learned), ("votes", alone)):
            # A picture with no score counts as average, so that leaving some out is no gain.
            estimates = [found[id].score if id in found else 0 for id in truth]
            figures[name] = _spearman([*truth.values()], estimates)
            held = [each.low <= truth[id] <= each.high for id, each in found.items()]
            figures[f"{name} held"] = float(np.mean(held))
        if self.careless:
            shares = {k: v.share for k, v in order.agreement_by_judge().items()}
            worst = [name for name, share in shares.items() if share == min(shares.values())]
            return figures | {"found": float(worst == [self.careless])}
        if self.pairs != "ordinary":
            reached = float(np.mean([each.high - each.score for each in alone.values()]))
            planned = answers_for(reached, len(truth), self.noise, at_random=self.pairs == "random")
            figures["planned"] = planned / table.summary.votes
        if self.options.choix:
            ours = [alone[id].score for id in sorted(alone)]
            figures["choix"] = _spearman(_by_choix(order), ours)
        return figures


def _drawn(attribute: Attribute, count: int) -> list[Question]:
    """As links draw them: each batch while the earlier ones still wait for their answers."""
    taken: list[Question] = []
    while len(taken) < count and (fresh := questions.pairs(attribute.fit, sorted(taken))):
        taken += [question_about(left.id, right.id) for left, right in fresh]
    return taken[:count]


def _by_choix(order: Order) -> list[float]:
    """Bradley and Terry's scores of the compared pictures, by ascending id."""
    import choix

    ids, ends = np.unique(order.votes.pairs, return_inverse=True)
    winners_first = np.where(order.votes.values[:, None] > 0, ends, ends[:, ::-1]).tolist()
    return choix.ilsr_pairwise(
        len(ids), winners_first, alpha=_CHOIX_ALPHA, max_iter=10_000
    ).tolist()


def _spearman(a: list[float], b: list[float]) -> float:
    return float(scipy.stats.spearmanr(a, b).statistic)


@dataclass(frozen=True)
class Study(OnScales):
    """A pairwise study: its scores, their intervals, and a judge who answers at random."""

    pictures: Annotated[
        int, Option(min=_FEWEST_PICTURES, max=1000, help="How many each trial draws.")
    ] = 40
    choix: Annotated[bool, Option(help="Compare the scores with choix's.")] = True
    trials: Trials = 30

    def check(self) -> None:
        if self.choix:
            require_extra("choix", "choix", ", or give --no-choix")

    def plan(self, data: Labelled) -> Plan:
        scales = self.scales(data)
        if self.pictures > len(data.ids):
            raise UserError(f"There are only {len(data.ids):,} pictures. Lower --pictures.")

        def group(pairs: str, noise: float, careless: str | None = None) -> list[Judges]:
            return [
                Judges(_PACE, seed, self, scales[name], pairs, noise, careless)
                for seed, name in self.turns(scales)
            ]

        groups = {
            f"{pairs} pairs, noise {noise:g}": group(pairs, noise)
            for pairs in ("study", "random")
            for noise in _NOISES
        }
        groups["an ordinary scale, noise 0.5"] = group("ordinary", 0.5)
        groups["study pairs, one judge at random"] = group("study", 0.5, careless=_JUDGES[-1])
        columns = [(name, 100) for name in ["learned", "votes", *["choix"] * self.choix]]
        columns += _PACE.columns("learned held", 60, 100, 200)
        columns += _PACE.columns("votes held", 60, 100, 200)
        columns += [*_PACE.columns("planned", 100), ("found", 300)]
        title = f"A study of {self.pictures} pictures of {data.name}"
        return Plan(title, groups, columns, {"attributes": [*scales]})
