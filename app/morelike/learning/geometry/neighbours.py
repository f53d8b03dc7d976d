"""Cells of alike pictures, and nearest neighbours: an inverted file, from faiss's parts.

faiss's own IVF index would hold a second copy of the vectors in memory.
"""

from collections.abc import Callable

import numpy as np

from morelike.learning.geometry.structure import in_chunks, sample_of, to_unit_length

CELL_SIZE = 700
_PROBES = 5
_CELLS_CONSIDERED = 48
_TRAINING_ROWS_A_CELL = 80

Read = Callable[[np.ndarray], np.ndarray]  # From rows to their vectors, of unit length.


def cluster(rows: np.ndarray, read: Read) -> np.ndarray:
    """Each row's cell. Two levels of k-means keep the cost of a row nearly constant."""
    homes, count = np.zeros(len(rows), np.int32), 0
    for region in members_of(_k_means(rows, read, round((len(rows) / CELL_SIZE) ** 0.5))):
        for cell in members_of(_k_means(rows[region], read, round(len(region) / CELL_SIZE))):
            # k-means cannot part a heap of near-duplicates.
            for part in np.array_split(cell, -(-len(cell) // (2 * CELL_SIZE))):
                homes[region[part]] = count
                count += 1
    return homes


def members_of(homes: np.ndarray) -> list[np.ndarray]:
    """The indices in each cell that has any."""
    order = np.argsort(homes, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(homes[order])) + 1)


def nearest(
    unit: np.ndarray, homes: np.ndarray | None, count: int, report: Callable[[float], None]
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's cosines to its nearest rows, and those rows. Exact if there are no `homes`."""
    if homes is None:
        return _search(unit, unit, count)
    cells = members_of(homes)
    centres = to_unit_length(np.array([unit[members].mean(axis=0) for members in cells]))
    probes = np.empty((len(unit), min(_PROBES, len(cells))), np.int32)
    for cell, members in enumerate(cells):
        near = np.argsort(-(centres @ centres[cell]), kind="stable")[:_CELLS_CONSIDERED]
        near = np.union1d(near, cell)
        likeness = unit[members] @ centres[near].T + 2 * (near == cell)
        probes[members] = near[np.argsort(-likeness, axis=1)[:, : probes.shape[1]]]

    cosines = np.full((len(unit), count), -np.inf, np.float32)
    found = np.full((len(unit), count), -1, np.int32)
    for cell, visits in enumerate(members_of(probes.ravel())):
        inside = unit[cells[cell]]
        for visitors in in_chunks(visits // probes.shape[1]):
            new_cosines, new = _search(unit[visitors], inside, count)
            both = np.hstack([cosines[visitors], new_cosines])
            rows = np.hstack([found[visitors], np.where(new < 0, -1, cells[cell][new])])
            best = np.argsort(-both, axis=1, kind="stable")[:, :count]
            cosines[visitors] = np.take_along_axis(both, best, axis=1)
            found[visitors] = np.take_along_axis(rows, best, axis=1)
        report(cell / len(cells))
    return cosines, found


def _search(queries: np.ndarray, among: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    import faiss  # Slow to import, and only preparing needs it.

    return faiss.knn(queries, among, count, faiss.METRIC_INNER_PRODUCT)


def _k_means(rows: np.ndarray, read: Read, cells: int) -> np.ndarray:
    import faiss

    if cells < 2:
        return np.zeros(len(rows), int)
    training = read(sample_of(rows, cells * _TRAINING_ROWS_A_CELL))
    means = faiss.Kmeans(
        training.shape[1], cells, niter=10, spherical=True, min_points_per_centroid=1
    )
    means.train(training)
    return np.concatenate([(read(part) @ means.centroids.T).argmax(1) for part in in_chunks(rows)])
