"""Learning curves with 95% confidence bands, as SVG."""

import numpy as np

from morelike.bench.report import Z_95, Report
from morelike.web.templating import render_text

_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 560, 48, 348
# Okabe and Ito's colours. Past the first, dashes tell the lines apart too.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
_DASHES = ("none", "7 3", "2 3", "9 3 2 3")


def draw(report: Report) -> str:
    curves = [series.measures[report.headline] for series in report.series]
    bands = [np.array(c.mean) + Z_95 * np.outer([-1, 1], c.error) for c in curves]
    y_ticks = _ticks(max(min(b.min() for b in bands), 0), min(max(b.max() for b in bands), 1))
    answers = [count for series in report.series for count in series.answers]
    x_ticks = _ticks(min(answers), max(*answers, min(answers) + 5))

    def x(values: object) -> np.ndarray:
        return np.interp(np.asarray(values), x_ticks[[0, -1]], [_LEFT, _RIGHT]).round(1)

    def y(values: object) -> np.ndarray:
        return np.interp(np.asarray(values), y_ticks[[0, -1]], [_BOTTOM, _TOP]).round(1)

    def points(xs: object, ys: object) -> str:
        return " ".join(f"{a},{b}" for a, b in zip(x(xs), y(ys), strict=True))

    lines = [
        {
            "name": series.name,
            "line": points(series.answers, curve.mean),
            "band": points(series.answers + series.answers[::-1], [*band[0], *band[1][::-1]]),
            "colour": _COLOURS[index % len(_COLOURS)],
            "dashes": _DASHES[index % len(_DASHES)],
        }
        for index, (series, curve, band) in enumerate(
            zip(report.series, curves, bands, strict=True)
        )
    ]
    return render_text(
        "curves.svg",
        report=report,
        lines=lines,
        x_ticks=zip(x_ticks, x(x_ticks), strict=True),
        y_ticks=zip(y_ticks, y(y_ticks), strict=True),
        box=(_LEFT, _RIGHT, _TOP, _BOTTOM),
    )


def _ticks(low: float, high: float) -> np.ndarray:
    """Round numbers that cover the range."""
    steps = np.outer(10.0 ** np.arange(-3, 7), [1, 2, 5]).ravel()
    step = steps[np.searchsorted(steps, (high - low) / 8)]
    first = np.floor(low / step)
    return (np.arange(first, max(np.ceil(high / step), first + 1) + 1) * step).round(6)
