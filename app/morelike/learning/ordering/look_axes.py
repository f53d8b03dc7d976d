"""Turns layer statistics and measures into the compact features of looks.py.

A group of layers has thousands of numbers, too many to score at every step. So each is reduced to
the principal axes of a sample of the collection, and each feature is kept in one byte.
"""

from dataclasses import dataclass

import numpy as np

AXES = 192  # For each group of layers.
_CODES_A_DEVIATION = 20
_FURTHEST_LAYER, _FURTHEST_MEASURE = 4, 3  # Standard deviations. One odd picture must not lead.
# An axis weighs its variance to this power. Above 1, broad differences count for more than details.
_POWER = 1.3


@dataclass(frozen=True)
class Raw:
    layers: np.ndarray  # (n, groups, numbers)
    measures: np.ndarray  # (n, measures)

    def standardised(self, sample: "Raw") -> "Raw":
        def scaled(own: np.ndarray, usual: np.ndarray, furthest: float) -> np.ndarray:
            # A number that never varies must not be blown up by its rounding errors.
            found = (own - usual.mean(axis=0)) / np.maximum(usual.std(axis=0), 1e-3)
            return found.clip(-furthest, furthest)

        return Raw(
            scaled(self.layers, sample.layers, _FURTHEST_LAYER),
            scaled(self.measures, sample.measures, _FURTHEST_MEASURE),
        )


def fit(sample: Raw) -> tuple[np.ndarray, np.ndarray]:
    """The sample's codes, of shape (n, width), and what a code of 1 stands for in each column."""
    own, columns, units = sample.standardised(sample), [], []
    for group in own.layers.transpose(1, 0, 2):
        group = group - group.mean(axis=0)
        squares, directions = np.linalg.eigh(group @ group.T)
        kept = np.flatnonzero(squares > 1e-4 * max(squares[-1], 1))[::-1][:AXES]
        weights, lacking = squares[kept] ** _POWER, (0, AXES - len(kept))
        columns.append(np.pad(directions[:, kept] * np.sqrt(len(group)), [(0, 0), lacking]))
        units.append(np.pad(np.sqrt(weights / weights.sum()), lacking))
    unit = np.concatenate([*units, np.ones(own.measures.shape[1])]) / _CODES_A_DEVIATION
    return _as_codes(np.hstack([*columns, own.measures])), unit.astype(np.float32)


def are_units(units: np.ndarray) -> bool:
    """Whether `fit` could have given them."""
    in_deviations = units * _CODES_A_DEVIATION
    return bool(
        ((in_deviations >= 0) & (in_deviations < 1.001)).all() and in_deviations[-1] > 0.999
    )


class Projection:
    """Gives other pictures their codes. The axes follow from the sample's, so none is stored."""

    def __init__(self, sample: Raw, codes: np.ndarray) -> None:
        self._sample, self._axes = sample, []
        for at, group in enumerate(sample.standardised(sample).layers.transpose(1, 0, 2)):
            columns = codes[:, at * AXES : (at + 1) * AXES].astype(np.float32)
            axes = (group - (centre := group.mean(axis=0))).T @ columns
            # Scaled so that the sample's own pictures would get their own codes again.
            spread = np.square(columns).sum(axis=0) / _CODES_A_DEVIATION
            self._axes.append((centre, axes * spread / np.maximum(np.square(axes).sum(axis=0), 1)))

    def codes(self, raw: Raw) -> np.ndarray:
        own = raw.standardised(self._sample)
        columns = [
            (own.layers[:, at] - centre) @ axes for at, (centre, axes) in enumerate(self._axes)
        ]
        return _as_codes(np.hstack([*columns, own.measures]))


def _as_codes(deviations: np.ndarray) -> np.ndarray:
    return np.round(deviations * _CODES_A_DEVIATION).clip(-127, 127).astype(np.int8)
