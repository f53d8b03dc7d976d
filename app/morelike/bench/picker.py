"""A simulated judge who picks the best few, through the operations that the pages call."""

import time
from collections import defaultdict
from dataclasses import asdict, dataclass

import numpy as np

from morelike.bench.data import Labelled
from morelike.bench.orders import Scales
from morelike.bench.report import Report, Run
from morelike.bench.runner import Runner
from morelike.bench.searcher import Habits
from morelike.errors import UserError
from morelike.kinds.attributes import questions
from morelike.kinds.attributes.attribute import Attribute, Side, comparison
from morelike.kinds.registry import opened, reading
from morelike.library.library import Library
from morelike.teaching import editing

_METHODS = {"aimed at the top": True, "the whole order": False}


@dataclass(frozen=True)
class Picker:
    collection_id: int
    is_aimed: bool
    levels: dict[int, float]  # By image id.
    count: int
    noise: float  # Of each difference that it sees, in standard deviations of the levels.
    habits: Habits
    seed: int
    learner: str = "auto"

    @property
    def checkpoints(self) -> list[int]:
        return self.habits.checkpoints

    def run(self, library: Library) -> Run:
        settings = {"name": "bench", "batch_size": self.habits.batch_size, "seed": self.seed}
        # The true top is of the scores alone, so variety would count against the picks.
        settings |= {"best": self.count if self.is_aimed else None, "variety": 0}
        with reading(library) as snapshot:
            id = editing.create(snapshot, Attribute, self.collection_id, settings).id
        random, figures = np.random.default_rng(self.seed), defaultdict(list)
        levels, given, seconds = np.array([*self.levels.values()]), 0, 0.0
        # Chance breaks ties, so that the true top holds exactly twice as many as are picked.
        ranked = np.array([*self.levels])[np.lexsort([random.random(len(levels)), -levels])]
        for checkpoint in self.checkpoints:
            while given < checkpoint:
                began, most = time.perf_counter(), min(self.habits.at_once, checkpoint - given)
                with opened(library, Attribute, id) as attribute:
                    errors = random.normal(0, self.noise * levels.std(), most)
                    given += self._answer(attribute, errors) or checkpoint - given
                seconds += time.perf_counter() - began
            with opened(library, Attribute, id) as attribute:
                picks = attribute.picks(self.count)
            figures["hits"].append(float(np.isin(picks, ranked[: 2 * self.count]).mean()))
            figures["ms"].append(1000 * seconds / max(given, 1))
        with opened(library, Attribute, id) as attribute:
            editing.remove(attribute)
        return dict(figures)

    def _answer(self, attribute: Attribute, errors: np.ndarray) -> int:
        answers = []
        for (left, right), error in zip(questions.pairs(attribute.fit), errors, strict=False):
            seen = self.levels[left.id] - self.levels[right.id] + error
            side: Side = "left" if seen > 0 else "right" if seen < 0 else "same"
            answers.append(comparison(left.id, right.id, side))
        editing.give(attribute, answers)
        return len(answers)


def compare_questions(
    runner: Runner,
    data: Labelled,
    scales: Scales,
    count: int,
    noise: float,
    habits: Habits,
    trials: int,
    seed: int,
) -> Report:
    """`hits` is the share of the picks that lie in the true top of twice their number."""
    if 2 * count >= len(data.ids):
        raise UserError(
            f"Any {count} of {len(data.ids)} pictures lie in the top {2 * count}. Lower --count."
        )
    asked = [
        (levels, count, noise, habits, seed + trial * len(scales) + index)
        for trial in range(trials)
        for index, levels in enumerate(scales.values())
    ]
    series = runner.run(
        {
            name: [Picker(data.collection_id, is_aimed, *each) for each in asked]
            for name, is_aimed in _METHODS.items()
        }
    )
    shown = [at for at in sorted({20, 40, habits.answers}) if at in habits.checkpoints]
    columns = [*(("hits", at) for at in shown), ("ms", habits.answers)]
    settings = asdict(habits) | {"attributes": list(scales), "count": count, "noise": noise}
    title = f"Picking the best {count} of {data.name}: the share in the true top {2 * count}"
    return Report(title, settings | {"seed": seed}, series, columns)
