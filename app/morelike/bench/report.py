"""A benchmark's figures, and their JSON and their table."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from morelike import __version__

# One simulated user's figures: for each measure, a value at each checkpoint.
Run = dict[str, list[float]]
Z_95 = 1.96
_ANSWERS = "“At” counts answers, and ms is the mean time of one. ± is a standard error."
_ROUNDS = "Round 0 is the query's nearest neighbours. ± is a standard error."


@dataclass(frozen=True)
class Curve:
    mean: list[float]
    error: list[float]  # The standard error of each mean.
    median: list[float]


@dataclass(frozen=True)
class Series:
    name: str
    learner: str
    runs: int
    answers: list[int]  # The checkpoints.
    measures: dict[str, Curve]


def summarise(name: str, learner: str, answers: Sequence[int], runs: Sequence[Run]) -> Series:
    measures = {}
    for measure in dict.fromkeys(measure for run in runs for measure in run):
        values = np.array([run[measure] for run in runs if measure in run], float)
        error = values.std(axis=0) / np.sqrt(max(len(values) - 1, 1))
        parts = (values.mean(axis=0), error, np.median(values, axis=0))
        measures[measure] = Curve(*(part.round(5).tolist() for part in parts))
    return Series(name, learner, len(runs), list(answers), measures)


@dataclass(frozen=True)
class Report:
    title: str
    settings: dict[str, Any]
    series: list[Series]
    columns: list[tuple[str, int]]  # Of the table: a measure, and after how many answers.
    by_round: bool = False  # The columns count checkpoints instead, from round 0 at the second.

    @property
    def headline(self) -> str:
        """The measure that the curves show."""
        return self.columns[0][0]

    def as_json(self) -> dict[str, Any]:
        series = [asdict(series) for series in self.series]
        return {
            "title": self.title,
            "version": __version__,
            "settings": self.settings,
            "series": series,
        }

    def as_table(self) -> str:
        heading = "{}, round {}" if self.by_round else "{} at {}"
        rows = [["", "Learner", "Runs", *(heading.format(*column) for column in self.columns)]]
        for series in self.series:
            cells = (self._cell(series, *column) for column in self.columns)
            rows.append([series.name, series.learner, str(series.runs), *cells])
        return f"{self.title}\n\n{markdown(rows)}\n\n{_ROUNDS if self.by_round else _ANSWERS}"

    def _cell(self, series: Series, measure: str, count: int) -> str:
        if measure not in series.measures:
            return ""
        at = count + 1 if self.by_round else series.answers.index(count)
        curve, digits = series.measures[measure], 1 if measure.endswith("ms") else 3
        error = f" ± {curve.error[at]:.{digits}f}" if series.runs > 1 else ""
        return f"{curve.mean[at]:.{digits}f}{error}"


@dataclass(frozen=True)
class Output:
    """What a benchmark gives to be printed and stored."""

    document: dict[str, Any]
    table: str
    curves: str | None = None  # As SVG.
    cut_short_by: BaseException | None = None


def markdown(rows: list[list[str]]) -> str:
    """Lined up for a terminal too."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    ruled = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in ruled)
