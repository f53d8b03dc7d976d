"""Clusters pictures into cells, and finds nearest neighbours by searching only nearby cells.

This is an inverted file (IVF). faiss's own would hold a second copy of the vectors in memory.
"""

from collections.abc import Callable

import numpy as np

from morelike.learning.geometry.structure import in_chunks, sample_of, to_unit_length

CELL_SIZE = 700
_CELLS_SEARCHED = 5
_CELLS_CONSIDERED = 48
_TRAINING_ROWS_PER_CELL = 80

Read = Callable[[np.ndarray], np.ndarray]  # Returns the unit-length vectors of the given rows.


def cluster(rows: np.ndarray, read: Read) -> np.ndarray:
    """Return each row's cell. k-means runs at two levels, to keep the cost per row nearly flat."""
    homes, count = np.zeros(len(rows), np.int32), 0
    for region in members_of(_k_means(rows, read, round((len(rows) / CELL_SIZE) ** 0.5))):
        for cell in members_of(_k_means(rows[region], read, round(len(region) / CELL_SIZE))):
            # k-means cannot separate a mass of near-duplicates, so cut oversized cells into parts.
            for part in np.array_split(cell, -(-len(cell) // (2 * CELL_SIZE))):
                homes[region[part]] = count
                count += 1
    return homes


def members_of(homes: np.ndarray) -> list[np.ndarray]:
    """Group the indices by their cell in `homes`. Empty cells are left out."""
    order = np.argsort(homes, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(homes[order])) + 1)


def nearest(
    unit: np.ndarray, homes: np.ndarray | None, count: int, report: Callable[[float], None]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the cosines and indices of each vector's neighbours. Exact if `homes` is None."""
    if homes is None:
        return _search(unit, unit, count)
    cells = members_of(homes)
    centres = to_unit_length(np.array([unit[members].mean(axis=0) for members in cells]))
    probes = np.empty((len(unit), min(_CELLS_SEARCHED, len(cells))), np.int32)
    for cell, members in enumerate(cells):
        near = np.argsort(-(centres @ centres[cell]), kind="stable")[:_CELLS_CONSIDERED]
        near = np.union1d(near, cell)
        # Adding 2, the whole range of a cosine, makes each vector search its own cell.
        similarity = unit[members] @ centres[near].T + 2 * (near == cell)
        probes[members] = near[np.argsort(-similarity, axis=1)[:, : probes.shape[1]]]

    cosines = np.full((len(unit), count), -np.inf, np.float32)
    found = np.full((len(unit), count), -1, np.int32)
    for cell, visits in enumerate(members_of(probes.ravel())):
        inside = unit[cells[cell]]
        for searchers in in_chunks(visits // probes.shape[1]):
            new_cosines, new = _search(unit[searchers], inside, count)
            both = np.hstack([cosines[searchers], new_cosines])
            rows = np.hstack([found[searchers], np.where(new < 0, -1, cells[cell][new])])
            best = np.argsort(-both, axis=1, kind="stable")[:, :count]
            cosines[searchers] = np.take_along_axis(both, best, axis=1)
            found[searchers] = np.take_along_axis(rows, best, axis=1)
        report(cell / len(cells))
    return cosines, found


def _search(queries: np.ndarray, among: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    import faiss  # Slow to import, and only preparing needs it.

    return faiss.knn(queries, among, count, faiss.METRIC_INNER_PRODUCT)


def _k_means(rows: np.ndarray, read: Read, cells: int) -> np.ndarray:
    import faiss

    if cells < 2:
        return np.zeros(len(rows), int)
    training = read(sample_of(rows, cells * _TRAINING_ROWS_PER_CELL))
    kmeans = faiss.Kmeans(
        training.shape[1], cells, niter=10, spherical=True, min_points_per_centroid=1
    )
    kmeans.train(training)
    return np.concatenate([(read(part) @ kmeans.centroids.T).argmax(1) for part in in_chunks(rows)])
