"""What is worked out once for a collection: its centre, spread, density and neighbour graph.

Smoothing over the graph follows Zhou et al., "Learning with local and global consistency", 2003,
applied to the vectors and not to labels.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

NEIGHBOURS = 10
OWN_SHARE = 0.1  # Of a smoothed vector; its neighbours give the rest.
PLAIN_WEIGHT, SMOOTH_WEIGHT = 0.8, 0.6  # Their squares add up to 1.
_SMOOTHING_STEPS = 15
_LANDMARKS = 1000
_EXACT_NEIGHBOURS_UP_TO = 20_000
_CHUNK = 4096


@dataclass(frozen=True)
class Points:
    """m pictures, centred on the collection's mean. Nothing here has the vectors' own unit."""

    unit: np.ndarray  # (m, d) direction, X
    smooth: np.ndarray  # (m, d) direction after smoothing over the graph, Z
    radius: np.ndarray  # (m,) length, where the mean squared distance between pictures is 1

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
    def coordinates(self) -> np.ndarray:
        return self.unit * self.radius[:, None]


@dataclass(frozen=True)
class Structure:
    mean: np.ndarray  # (d,)
    scale: float  # Root of the mean squared distance between the raw vectors.
    width: float  # Mean squared distance between the features [0.8 X, 0.6 Z].
    landmarks: np.ndarray  # (s, d) coordinates of the fixed sample that density is taken over.
    peak_density: float
    points: Points  # The first rows of the collection; there may be newer ones.

    def plain_points(self, vectors: np.ndarray) -> Points:
        """Points for vectors that the graph does not know."""
        return _plain_points(vectors, self.mean, self.scale)

    def density(self, points: Points) -> np.ndarray:
        """APAL's equation 8, in (0, 1]."""
        return np.clip(_kernel_sums(points, self.landmarks) / self.peak_density, 1e-12, 1)


def outline(vectors: np.ndarray, live: np.ndarray) -> Structure:
    """A quick stand-in for `prepare`, from a sample and with no graph."""
    sample = vectors[_sample(live)]
    rough = _measure(sample, np.arange(len(sample)))
    return replace(rough, points=rough.points[:0])


def prepare(vectors: np.ndarray, live: np.ndarray) -> Structure:
    """The structure of `vectors`, shape (n, d). Rows that are not in `live` have no say."""
    plain = _measure(vectors, live)
    smooth = plain.points.unit.copy()
    smooth[live] = _smooth(plain.points.unit[live])
    points = replace(plain.points, smooth=smooth)
    return replace(plain, points=points, width=_feature_width(points, live))


def to_unit_length(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def _measure(vectors: np.ndarray, live: np.ndarray) -> Structure:
    chunks = np.split(live, range(_CHUNK, len(live), _CHUNK))
    mean = np.sum([vectors[rows].sum(axis=0, dtype=float) for rows in chunks], axis=0) / len(live)
    variance = sum(np.square(vectors[rows] - mean).sum() for rows in chunks) / len(live)
    scale = float(np.sqrt(2 * variance)) or 1.0
    points = _plain_points(vectors, mean, scale)
    landmarks = points[_sample(live)].coordinates
    peak = max(_kernel_sums(points[rows], landmarks).max() for rows in chunks)
    return Structure(mean, scale, _feature_width(points, live), landmarks, float(peak), points)


def _sample(live: np.ndarray) -> np.ndarray:
    size = min(len(live), _LANDMARKS)
    return np.sort(np.random.default_rng(0).choice(live, size, replace=False))


def _plain_points(vectors: np.ndarray, mean: np.ndarray, scale: float) -> Points:
    unit = np.empty(vectors.shape, np.float32)
    radius = np.empty(len(vectors), np.float32)
    for start in range(0, len(vectors), _CHUNK):
        rows = slice(start, start + _CHUNK)
        centred = (vectors[rows] - mean) / scale  # In float64, so that any unit is safe.
        unit[rows] = to_unit_length(centred)
        radius[rows] = np.linalg.norm(centred, axis=1)
    return Points(unit, unit, radius)


def _kernel_sums(points: Points, landmarks: np.ndarray) -> np.ndarray:
    squares = points.radius[:, None] ** 2 + np.square(landmarks).sum(axis=1)
    return np.exp(-np.maximum(squares - 2 * points.coordinates @ landmarks.T, 0)).sum(axis=1)


def _feature_width(points: Points, live: np.ndarray) -> float:
    # For vectors of unit length, the mean squared distance is 2 − 2 ‖mean‖².
    centre = [
        PLAIN_WEIGHT * points.unit[live].mean(axis=0, dtype=float),
        SMOOTH_WEIGHT * points.smooth[live].mean(axis=0, dtype=float),
    ]
    return max(2 - 2 * float(np.square(centre).sum()), 0.1)


def _smooth(unit: np.ndarray) -> np.ndarray:
    # In a tiny collection, ten neighbours would join everything to everything.
    links = _neighbour_links(unit, min(NEIGHBOURS, len(unit) // 5))
    weights = 0.8 * links.multiply(links.T) + 0.1 * (links + links.T)
    balance = sparse.diags_array(1 / np.sqrt(np.maximum(weights.sum(axis=1), 1e-6)))
    spread = ((1 - OWN_SHARE) * balance @ weights @ balance).astype(np.float32).tocsr()
    own, smooth = OWN_SHARE * unit, unit
    for _ in range(_SMOOTHING_STEPS):
        smooth = spread @ smooth
        smooth += own
    return to_unit_length(smooth)


def _neighbour_links(unit: np.ndarray, neighbours: int) -> sparse.csr_array:
    import faiss  # Slow to import, and only preparing needs it.

    size, dimensions = unit.shape
    index = faiss.IndexFlatIP(dimensions)
    if size > _EXACT_NEIGHBOURS_UP_TO:
        index = faiss.IndexIVFFlat(index, dimensions, int(size**0.5), faiss.METRIC_INNER_PRODUCT)
        index.train(unit)
        index.nprobe = 12
    index.add(unit)
    found = index.search(unit, neighbours + 1)[1]
    sources = np.broadcast_to(np.arange(size)[:, None], found.shape)
    real = (found >= 0) & (found != sources)  # faiss pads short results with −1.
    ones = np.ones(real.sum(), np.float32)
    return sparse.csr_array((ones, (sources[real], found[real])), shape=(size, size))
