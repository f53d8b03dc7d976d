"""A benchmark's figures, and their JSON and their table."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from morelike import __version__

# One simulated user's figures: for each measure, a value at each checkpoint.
Run = dict[str, list[float]]
Z_95 = 1.96


@dataclass(frozen=True)
class Curve:
    mean: list[float]
    error: list[float]  # The standard error of each mean.
    median: list[float]


@dataclass(frozen=True)
class Series:
    name: str
    runs: int
    answers: list[int]  # The checkpoints.
    measures: dict[str, Curve]


def summarise(name: str, answers: Sequence[int], runs: Sequence[Run]) -> Series:
    measures = {}
    for measure in dict.fromkeys(measure for run in runs for measure in run):
        values = np.array([run[measure] for run in runs if measure in run], float)
        error = values.std(axis=0) / np.sqrt(max(len(values) - 1, 1))
        parts = (values.mean(axis=0), error, np.median(values, axis=0))
        measures[measure] = Curve(*(part.round(5).tolist() for part in parts))
    return Series(name, len(runs), list(answers), measures)


@dataclass(frozen=True)
class Report:
    title: str
    settings: dict[str, Any]
    series: list[Series]
    columns: list[tuple[str, int]]  # Of the table: a measure, and after how many answers.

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
        rows = [["", "Runs", *(f"{measure} at {answers}" for measure, answers in self.columns)]]
        for series in self.series:
            cells = (_cell(series, *column) for column in self.columns)
            rows.append([series.name, str(series.runs), *cells])
        return f"{self.title}\n\n{markdown(rows)}\n\n“At” counts answers. ± is a standard error."


def markdown(rows: list[list[str]]) -> str:
    """Lined up for a terminal too."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    ruled = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in ruled)


def _cell(series: Series, measure: str, answers: int) -> str:
    if measure not in series.measures or answers not in series.answers:
        return ""
    curve, at = series.measures[measure], series.answers.index(answers)
    digits = 1 if measure == "ms" else 3
    return f"{curve.mean[at]:.{digits}f} ± {curve.error[at]:.{digits}f}"
