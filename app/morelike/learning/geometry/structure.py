"""What is worked out once for a collection: its centre, spread, density and smoothed vectors."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from morelike.lazy import lazy
from morelike.learning.geometry.codes import Codes

NEIGHBOURS = 10
OWN_SHARE = 0.1  # A vector's own weight when it is smoothed. Its neighbours give the rest.
PLAIN_WEIGHT, SMOOTH_WEIGHT = 0.8, 0.6  # Their squares add up to 1.
CHUNK = 4096
_LANDMARKS = 1000
_CELLS_SEARCHED = 6
_DENSITY_SAMPLE = 20_000
# The default learners compare directions from the mean. With so few numbers a direction says too
# little: on a line there are only two. So such vectors are *lifted*: each gets one more, constant
# coordinate. Their distances stay as they are, and each place now has a direction of its own.
_LIFTED_BELOW = 4
_LIFT = 1.5  # In units of `Structure.scale`.


@dataclass(frozen=True)
class Points:
    """m pictures, centred on the collection's mean and independent of the raw vectors' scale."""

    unit: np.ndarray  # (m, d) direction, X
    smooth: np.ndarray  # (m, d) direction after smoothing over the graph, Z
    radius: np.ndarray  # (m,) length, scaled so that the mean squared distance of pictures is 1

    def __len__(self) -> int:
        return len(self.radius)

    def __getitem__(self, which: slice | np.ndarray) -> "Points":
        return Points(self.unit[which], self.smooth[which], self.radius[which])

    def __add__(self, other: "Points") -> "Points":
        return Points(
            np.concatenate([self.unit, other.unit]),
            np.concatenate([self.smooth, other.smooth]),
            np.concatenate([self.radius, other.radius]),
        )

    @property
    def nbytes(self) -> int:
        return self.unit.nbytes * (1 if self.smooth is self.unit else 2) + self.radius.nbytes

    @property
    def coordinates(self) -> np.ndarray:
        return self.unit * self.radius[:, None]

    def cosines(self, others: "Points") -> np.ndarray:
        return self.unit @ others.unit.T

    def smooth_cosines(self, others: "Points") -> np.ndarray:
        return self.smooth @ others.smooth.T


@dataclass(frozen=True)
class CodedPoints(Points):
    """The points of one tile, whose cosines come from their codes."""

    codes: tuple[Codes, ...]
    tile: int

    def cosines(self, others: Points) -> np.ndarray:
        return self.codes[0].cosines(self.tile, others.unit).T[: len(self)]

    def smooth_cosines(self, others: Points) -> np.ndarray:
        return self.codes[1].cosines(self.tile, others.smooth).T[: len(self)]


@dataclass(frozen=True)
class Cells:
    """The layout of a large collection's points: a random sample first, then each cluster."""

    starts: np.ndarray  # (c + 1,): the sample ends where the first cell starts.
    centres: Points  # (c,)
    homes: np.ndarray  # The cell of each point in the graph, including the points of the sample.

    @property
    def sample(self) -> slice:
        return slice(0, int(self.starts[0]))

    def span(self, cell: int) -> slice:
        return slice(int(self.starts[cell]), int(self.starts[cell + 1]))


@dataclass(frozen=True)
class Structure:
    mean: np.ndarray  # (d,)
    scale: float  # Root of the mean squared distance between the raw vectors.
    width: float  # Mean squared distance between the features [0.8 X, 0.6 Z].
    landmarks: np.ndarray  # (s, d) coordinates of the fixed sample that density is taken over.
    peak_density: float
    points: Points  # The vectors that existed at preparation. More may have been added since.
    places: np.ndarray  # For each of those rows of the vector file, its index in `points`.
    # The points in the graph come first. For each of them, the first of its near-duplicates.
    twins: np.ndarray
    cells: Cells | None = None
    codes: tuple[Codes, ...] = ()  # If any, those of X and those of Z.

    def __post_init__(self) -> None:
        if self.dimensions != _dimensions(self.mean):
            raise ValueError("These points are not lifted, so they must be prepared again.")

    @property
    def dimensions(self) -> int:
        """Of its points: one more than the vectors have, if they are lifted."""
        return self.points.unit.shape[1]

    @property
    def is_lifted(self) -> bool:
        return self.dimensions > len(self.mean)

    def coded_points(self) -> list[CodedPoints]:
        """All its points in turn, or none if it has no codes."""
        parts = [self.points[span] for span in self.codes[0].spans] if self.codes else []
        return [CodedPoints(p.unit, p.smooth, p.radius, self.codes, n) for n, p in enumerate(parts)]

    def direction(self, words: np.ndarray) -> np.ndarray:
        """Vectors of shape (..., d), such as those of words, as directions among the points."""
        return _padded(words, self.dimensions, 0)

    def plain_points(self, vectors: np.ndarray) -> Points:
        """Make points without smoothing, for vectors that are not in the graph."""
        return plain_points(vectors, self.mean, self.scale)

    def density(self, points: Points) -> np.ndarray:
        """The density around each point, in (0, 1]. This is equation 8 of the APAL paper."""
        return np.clip(self._sums_around(points) / self.peak_density, 1e-12, 1)

    @lazy
    def _sums_around(self) -> Callable[[Points], np.ndarray]:
        return _kernel_sums(self.landmarks, self.dimensions)

    def cosines_around(self, unit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The points of the graph that may be near a direction, and their cosines with it."""
        spans = [slice(0, len(self.twins))]
        if cells := self.cells:
            similarity = to_unit_length(cells.centres.unit) @ unit
            spans = [cells.sample, *map(cells.span, np.argsort(-similarity)[:_CELLS_SEARCHED])]
        rows = np.concatenate([np.arange(span.start, span.stop) for span in spans])
        return rows, np.concatenate([self.points.unit[span] @ unit for span in spans])

    def rows_of(self, vector_rows: np.ndarray) -> np.ndarray:
        """Convert rows of the vector file to rows of a Space, which orders them differently."""
        rows, prepared = vector_rows.copy(), vector_rows < len(self.places)
        rows[prepared] = self.places[vector_rows[prepared]]
        return rows


def rough_structure(vectors: np.ndarray) -> Structure:
    """A quick stand-in for a prepared structure, from a sample and with no graph."""
    return summarise(vectors, sample_of(np.arange(len(vectors)), _LANDMARKS))


def summarise(vectors: np.ndarray, live: np.ndarray) -> Structure:
    """Compute the mean, scale and density of the `live` rows, as a structure with no points."""
    chunks = in_chunks(live)
    mean = np.sum([vectors[rows].sum(axis=0, dtype=float) for rows in chunks], axis=0) / len(live)
    variance = sum(np.square(vectors[rows] - mean).sum() for rows in chunks) / len(live)
    scale = float(np.sqrt(2 * variance)) or 1.0
    typical = plain_points(vectors[sample_of(live, _LANDMARKS)], mean, scale)
    landmarks = typical.coordinates[:, : len(mean)]
    sums_around = _kernel_sums(landmarks, _dimensions(mean))
    peak = max(
        sums_around(plain_points(vectors[rows], mean, scale)).max()
        for rows in in_chunks(sample_of(live, _DENSITY_SAMPLE))
    )
    width, none = feature_width(typical), np.zeros(0, int)
    empty = typical[none]
    return Structure(mean, scale, width, landmarks, float(peak), empty, none, none)


def to_unit_length(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def in_chunks(rows: np.ndarray) -> list[np.ndarray]:
    return np.split(rows, range(CHUNK, len(rows), CHUNK))


def sample_of(rows: np.ndarray, most: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).choice(rows, min(len(rows), most), replace=False))


def plain_points(vectors: np.ndarray, mean: np.ndarray, scale: float) -> Points:
    unit = np.empty((len(vectors), _dimensions(mean)), np.float32)
    centred, unit[:, len(mean) :] = unit[:, : len(mean)], _LIFT
    for start in range(0, len(vectors), CHUNK):
        # Scale in float64, so that very large or very small values do not overflow or underflow.
        centred[start : start + CHUNK] = (vectors[start : start + CHUNK] - mean) * (1 / scale)
    radius = np.sqrt(np.einsum("nd,nd->n", unit, unit))
    unit /= np.where(radius > 0, radius, 1)[:, None]
    return Points(unit, unit, radius)


def feature_width(points: Points) -> float:
    # For vectors of unit length, the mean squared distance is 2 − 2 ‖mean‖².
    centre = [
        PLAIN_WEIGHT * points.unit.mean(axis=0, dtype=float),
        SMOOTH_WEIGHT * points.smooth.mean(axis=0, dtype=float),
    ]
    return max(2 - 2 * float(np.square(centre).sum()), 0.1)


def _dimensions(mean: np.ndarray) -> int:
    return len(mean) + (len(mean) < _LIFTED_BELOW)


def _padded(vectors: np.ndarray, size: int, value: float) -> np.ndarray:
    padding = np.full((*vectors.shape[:-1], size - vectors.shape[-1]), value, vectors.dtype)
    return np.concatenate([vectors, padding], axis=-1)


def _kernel_sums(landmarks: np.ndarray, dimensions: int) -> Callable[[Points], np.ndarray]:
    landmarks = _padded(landmarks, dimensions, _LIFT)
    own = np.square(landmarks).sum(axis=1)

    def around(points: Points) -> np.ndarray:
        squares = points.radius[:, None] ** 2 + own
        return np.exp(-np.maximum(squares - 2 * points.coordinates @ landmarks.T, 0)).sum(axis=1)

    return around
