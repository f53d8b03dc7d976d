"""Lays vectors out on a plane, so that alike ones lie together.

It is scikit-learn's t-SNE (van der Maaten, "Accelerating t-SNE using tree-based algorithms", 2014).
Of many vectors a sample is laid out, and the others are placed by their neighbours in it, after
Kobak and Berens, "The art of using t-SNE for single-cell transcriptomics", 2019.
"""

import numpy as np

from morelike.learning.geometry.structure import in_chunks, sample_of

SAMPLE = 3000
_PERPLEXITY = 15
_STEPS = 500
_AXES = 96  # The principal axes along which neighbours in the sample are sought.
_ANCHORS = 5
_REACH = 0.02  # Of the map's side: how far the others can pull a picture from its nearest anchor.


def lay_out(vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A place for each of these different rows, in the middle of the square from 0 to 1."""
    if len(rows) < 3:
        return _framed(np.outer(np.arange(len(rows)), [1.0, 0.0]))
    chosen = sample_of(np.arange(len(rows)), SAMPLE)
    mean = vectors[rows[chosen]].mean(axis=0, dtype=float)
    scale = np.abs(vectors[rows[chosen]] - mean).max() or 1

    def read(at: np.ndarray) -> np.ndarray:
        return ((vectors[rows[at]] - mean) / scale).astype(np.float32)

    sample, places = read(chosen), np.empty((len(rows), 2))
    axes = _principal_axes(sample)
    reduced = sample @ axes
    places[chosen] = anchors = _framed(_t_sne(sample, reduced))
    if len(others := np.setdiff1d(np.arange(len(rows)), chosen)):
        for part in in_chunks(others):
            places[part] = _among(read(part) @ axes, reduced, anchors)
    return _framed(places)


def _principal_axes(sample: np.ndarray) -> np.ndarray:
    from sklearn.utils.extmath import randomized_svd

    return randomized_svd(sample, min(_AXES, *sample.shape), n_iter=2, random_state=0)[2].T


def _t_sne(sample: np.ndarray, reduced: np.ndarray) -> np.ndarray:
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    # Starting from the two main axes keeps the large shapes. The noise parts equal vectors.
    start = np.random.default_rng(0).normal(0, 1e-6, (len(sample), 2))
    start[:, : reduced.shape[1]] += 1e-4 * reduced[:, :2] / (reduced[:, 0].std() or 1)
    perplexity = min(_PERPLEXITY, len(sample) / 3)
    # scikit-learn's own step is at least 50, which throws a few points apart at random.
    rate = min(max(len(sample) / 48, 50), len(sample) / 4)
    # Threads would round the sums in their own ways, and each way ends in another map.
    with threadpool_limits(1, user_api="openmp"):
        t_sne = TSNE(perplexity=perplexity, learning_rate=rate, max_iter=_STEPS, init=start)
        # It refuses vectors of one number.
        return t_sne.fit_transform(np.pad(sample, [(0, 0), (0, 1)]))


def _among(vectors: np.ndarray, sample: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """A plain mean of the nearest would put a picture in the void between two groups."""
    import faiss

    squares, nearest = faiss.knn(vectors, sample, _ANCHORS)
    pulls = anchors[nearest] - anchors[nearest[:, :1]]
    pulls *= _REACH / np.maximum(np.linalg.norm(pulls, axis=2, keepdims=True), _REACH)
    weights = np.maximum(squares, 1e-9, dtype=float) ** -2
    weights /= weights.sum(axis=1, keepdims=True)
    return anchors[nearest[:, 0]] + np.einsum("na,nad->nd", weights, pulls)


def _framed(places: np.ndarray) -> np.ndarray:
    if len(places) == 0:
        return places
    low, high = places.min(axis=0), places.max(axis=0)
    return 0.5 + (places - (low + high) / 2) / ((high - low).max() or 1)
