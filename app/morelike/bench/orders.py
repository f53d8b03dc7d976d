"""Experiments on attributes: methods side by side, and the DEGAL paper's."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from morelike.bench.data import CLASS, Labelled
from morelike.bench.orderer import Hint, Orderer, Split
from morelike.bench.report import Report
from morelike.bench.runner import Runner, User
from morelike.bench.searcher import Habits
from morelike.errors import UserError
from morelike.exchange.tables.spreadsheet import read_table

Scales = Mapping[str, dict[int, float]]  # For each attribute, each image's level.
DEGAL_METHODS = (
    *("degal", "mvs-kba", "ms-kba", "entropy-qbc", "egl-kba"),
    *("balanced-random", "random-c"),
)
_BATCH_SIZE = 5
_SWEEPS: dict[str, tuple[int, dict[str, float]]] = {
    **{f"K = {size}": (size, {}) for size in (10, 20)},
    **{f"α = π/{part}": (_BATCH_SIZE, {"alpha": math.pi / part}) for part in (12, 3)},
    **{f"κ = {kappa}": (_BATCH_SIZE, {"kappa": kappa}) for kappa in (10, 20, 40)},
}


def scales_of(
    data: Labelled, levels: Path | None, columns: Sequence[str], encoding: str | None = None
) -> Scales:
    """From a table with a row for each class, or from columns of the pictures' own table."""
    if levels is None:
        cells = {name.lower(): data.column(name) for name in columns or [CLASS]}
    else:
        records = read_table(levels, CLASS, encoding)
        rows = {record.cells[CLASS]: record.cells for record in records}
        if unknown := sorted(set(data.column(CLASS)) - set(rows)):
            raise UserError(f"{levels} has no row for the class {unknown[0]!r}. Add one.")
        known = [name for name in next(iter(rows.values())) if name != CLASS]
        names = [name.lower() for name in columns] or known
        if not names or not set(names) <= set(known):
            raise UserError(f"{levels} has the attributes {known}. Name some of those.")
        cells = {name: [rows[value][name] for value in data.column(CLASS)] for name in names}
    return {
        name: {id: _number(name, cell) for id, cell in zip(data.ids.tolist(), column, strict=True)}
        for name, column in cells.items()
    }


def _number(attribute: str, cell: str) -> float:
    try:
        if math.isfinite(level := float(cell)):
            return level
    except ValueError:
        pass
    raise UserError(
        f"The level {cell!r} of “{attribute}” is not a number such as 2 or 0.5. "
        "Mend it, or name the levels with --levels or --column."
    )


def read_hints(texts: Sequence[str], scales: Scales) -> dict[str, Hint]:
    hints = {}
    for text in texts:
        name, _, ends = text.partition("=")
        if name.lower() not in scales or ends.count("/") != 1:
            raise UserError(
                f"The hint {text!r} cannot be used. Write it as NAME=MORE/LESS, "
                f"where NAME is one of: {', '.join(scales)}."
            )
        hints[name.lower()] = dict(zip(("more", "less"), ends.split("/"), strict=True))
    return hints


def compare_methods(
    runner: Runner,
    data: Labelled,
    methods: Sequence[str],
    scales: Scales,
    hints: Mapping[str, Hint],
    habits: Habits,
    trials: int,
    seed: int,
) -> Report:
    """Comparisons, and accuracy over all the collection's pairs of different levels."""
    asked = [
        (levels, habits, seed + trial * len(scales) + index, hints.get(name))
        for trial in range(trials)
        for index, (name, levels) in enumerate(scales.items())
    ]
    series = runner.run(
        {method: [Orderer(data.collection_id, method, *a) for a in asked] for method in methods}
    )
    counts = [count for count in sorted({0, 10, 30, habits.answers}) if count in habits.checkpoints]
    columns = [*(("accuracy", count) for count in counts), ("ms", habits.answers)]
    settings = asdict(habits) | {"attributes": list(scales), "hints": hints, "seed": seed}
    return Report(f"Ordering {data.name} by comparisons", settings, series, columns)


def degal_paper(
    runner: Runner,
    data: Labelled,
    methods: Sequence[str],
    scales: Scales,
    grades: int,
    trials: int,
    seed: int,
    *,
    sweeps: bool,
) -> Report:
    classes = list(data.groups(CLASS).values())
    splits = {seed + trial: Split.draw(classes, seed + trial) for trial in range(trials)}

    def users(method: str, size: int, settings: dict[str, float]) -> list[User]:
        habits = Habits(grades, size, size, every=20)
        return [
            Orderer(data.collection_id, method, levels, habits, its_seed, None, split, settings)
            for its_seed, split in splits.items()
            for levels in scales.values()
        ]

    groups: dict[str, Sequence[User]] = {m: users(m, _BATCH_SIZE, {}) for m in methods}
    if sweeps:
        groups |= {f"degal, {name}": users("degal", *sweep) for name, sweep in _SWEEPS.items()}
    series = runner.run(groups)
    columns = [("accuracy", count) for count in series[0].answers]
    settings = {"attributes": list(scales), "trials": trials, "seed": seed}
    return Report(f"DEGAL's experiment on {data.name}", settings, series, columns)
