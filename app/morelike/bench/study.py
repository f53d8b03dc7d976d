"""Simulated judges in a pairwise study, through the operations that links and pages call."""

import importlib.util
import itertools
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import scipy

from morelike.bench.data import Labelled
from morelike.bench.orders import Scales
from morelike.bench.report import Report, Run
from morelike.bench.runner import Runner, User
from morelike.errors import UserError
from morelike.kinds.attributes import questions, scores
from morelike.kinds.attributes.attribute import Attribute
from morelike.kinds.attributes.order import Order
from morelike.kinds.attributes.study import USUAL_PRECISION
from morelike.kinds.registry import opened, reading
from morelike.learning.ordering.study.sample_size import answers_for
from morelike.library import albums
from morelike.library.library import Library
from morelike.teaching import editing
from morelike.teaching.answers import Answer, Question, question_about

CHECKPOINTS = [60, 100, 200, 300, 400]
FEWEST_PICTURES = 29  # They make more pairs than the last checkpoint needs.
_NOISES = (0.25, 0.5, 1.0)
_JUDGES = ("a", "b", "c", "d", "e")  # They take turns, so at 300 answers each has given 60.
_FIRST_BATCHES, _LATER_BATCHES, _LATER_FROM = 5, 20, 100
_CHOIX_ALPHA = 0.01  # Without some, its scores are infinite for a picture that always wins.


@dataclass(frozen=True)
class Trial:
    collection_id: int
    levels: dict[int, float]  # By image id.
    pictures: int
    pairs: str  # "study", "random" or "ordinary"
    noise: float  # Of each difference that a judge sees, in standard deviations of the levels.
    seed: int
    with_choix: bool
    careless: str | None = None  # The judge who answers at random.
    learner: str = "auto"

    @property
    def checkpoints(self) -> list[int]:
        return CHECKPOINTS

    def run(self, library: Library) -> Run:
        random = np.random.default_rng(self.seed)
        ids = np.sort(random.choice([*self.levels], self.pictures, replace=False)).tolist()
        truth = dict(zip(ids, scipy.stats.zscore([self.levels[id] for id in ids]), strict=True))
        id, given, figures = self._start(library, ids), 0, defaultdict(list)
        shuffled = random.permutation([*itertools.combinations(ids, 2)]).tolist()
        for checkpoint in CHECKPOINTS:
            while given < checkpoint:
                with opened(library, Attribute, id) as attribute:
                    pairs = shuffled[given:checkpoint]
                    if self.pairs != "random":
                        pairs = _drawn(
                            attribute, _FIRST_BATCHES if given < _LATER_FROM else _LATER_BATCHES
                        )
                    turns = enumerate(pairs, given)
                    editing.give(attribute, [self._answer(*each, truth, random) for each in turns])
                given += len(pairs) or checkpoint - given
            with opened(library, Attribute, id) as attribute:
                for name, figure in self._figures(attribute.fit, truth).items():
                    figures[name].append(figure)
        with opened(library, Attribute, id) as attribute:
            editing.remove(attribute)
        return dict(figures)

    def _start(self, library: Library, ids: list[int]) -> int:
        with library.database.write() as db:
            album_id = albums.create(db, self.collection_id, "bench", ids).id
        design = {"precision": USUAL_PRECISION, "all_pairs": False}
        settings = {"name": "bench", "filters": {"album_id": album_id}, "seed": self.seed}
        settings |= {"study": None if self.pairs == "ordinary" else design}
        with reading(library) as snapshot:
            return editing.create(snapshot, Attribute, self.collection_id, settings).id

    def _answer(
        self, turn: int, pair: Question, truth: dict[int, float], random: np.random.Generator
    ) -> Answer:
        judge = _JUDGES[turn % len(_JUDGES)]
        gap = 0 if judge == self.careless else truth[pair[0]] - truth[pair[1]]
        return Answer(*pair, 1 if gap + random.normal(0, self.noise) > 0 else -1, judge)

    def _figures(self, order: Order, truth: dict[int, float]) -> dict[str, float]:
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
        if self.with_choix:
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


def require_choix() -> None:
    if importlib.util.find_spec("choix") is None:
        raise UserError(
            "choix is not installed. Install morelike's bench extra, or give --no-choix."
        )


def compare_designs(
    runner: Runner,
    data: Labelled,
    scales: Scales,
    pictures: int,
    trials: int,
    seed: int,
    *,
    with_choix: bool,
) -> Report:
    """`learned` and `votes` are Spearman's correlations with the truth, and `held` is coverage.

    `planned` is the estimate of the answers for the precision that was reached, over the answers
    that it took. `found` is whether the judge who answers at random agreed least with the rest.
    """
    if pictures > len(data.ids):
        raise UserError(f"There are only {len(data.ids):,} pictures. Lower --pictures.")

    def group(pairs: str, noise: float, careless: str | None = None) -> list[User]:
        return [
            Trial(data.collection_id, levels, pictures, pairs, noise, number, with_choix, careless)
            for number, levels in enumerate([*scales.values()] * trials, seed)
        ]

    groups = {f"{p} pairs, noise {n:g}": group(p, n) for p in ("study", "random") for n in _NOISES}
    groups["an ordinary scale, noise 0.5"] = group("ordinary", 0.5)
    groups["study pairs, one judge at random"] = group("study", 0.5, careless=_JUDGES[-1])
    columns = [
        *((name, 100) for name in ["learned", "votes", *["choix"] * with_choix]),
        *((name, at) for name in ("learned held", "votes held") for at in (60, 100, 200, 400)),
        *(("planned", at) for at in (100, 400)),
        ("found", 300),
    ]
    settings = {"attributes": list(scales), "pictures": pictures, "seed": seed}
    title = f"A study of {pictures} pictures of {data.name}"
    return Report(title, settings, runner.run({**groups}), columns)
