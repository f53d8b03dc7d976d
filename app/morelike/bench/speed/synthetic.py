"""Large collections for the timed experiments: mixes of real vectors."""

import os
from dataclasses import dataclass

import numpy as np

from morelike.bench.speed.timing import seconds_of, watching
from morelike.bench.speed.workspace import Workspace
from morelike.client import Client
from morelike.encoders.siglip2 import Siglip2
from morelike.exchange.vectors import vector_import
from morelike.indexing.indexer import Indexer
from morelike.indexing.manage import folders
from morelike.indexing.steps import derived_files
from morelike.indexing.steps.recording import store_extras
from morelike.learning.geometry.structure import in_chunks, to_unit_length
from morelike.library import extras
from morelike.library.library import Library
from morelike.library.tables import Collection, Store

_SHARES = (0.55, 0.3, 0.15)  # Of a real vector, another of its class, and any third.


@dataclass(frozen=True)
class Synthetic:
    id: int
    vectors: np.ndarray
    classes: np.ndarray  # An image's file name is its index here.
    seconds_to_prepare: float
    memory: dict[str, float]  # While preparing.

    def class_of(self, image: dict[str, str]) -> int:
        return int(self.classes[int(image["path"].rpartition("/")[2])])


def synthetic(workspace: Workspace, library: Library, size: int, name: str = "") -> Synthetic:
    workspace.say(f"Making and preparing {size:,} synthetic vectors")
    real, random = workspace.vectors(), np.random.default_rng(size)
    file, by_class = workspace.settings.data_dir / f"{size}.npy", np.argsort(workspace.classes)
    vectors = np.lib.format.open_memmap(file, "w+", np.float32, (size, real.shape[1]))
    parents, counts = random.integers(len(real), size=size), np.bincount(workspace.classes)
    classes = workspace.classes[parents]
    for rows in in_chunks(np.arange(size)):
        own = classes[rows]
        alike = by_class[counts.cumsum()[own] - 1 - random.integers(counts[own])]
        parts = (parents[rows], alike, random.integers(len(real), size=len(rows)))
        shares = random.dirichlet(20 * np.array(_SHARES), len(rows)).astype(np.float32)
        vectors[rows] = to_unit_length(np.einsum("nk,knd->nd", shares, real[np.array(parts)]))
    # With the encoder named, searches weigh its vocabulary, as they do on photographs.
    encoder = Siglip2.name if real.shape[1] == Siglip2.dimensions else None
    id = vector_import.import_vectors(library, file, name or str(size), encoder=encoder).id
    del vectors
    file.unlink()
    with watching(os.getpid()) as memory:
        seconds = seconds_of(Indexer(library, id).run)
    collection = library.collection(id)
    stored = library.vector_file(collection).read(collection.rows)
    return Synthetic(id, stored, classes, seconds, memory)


def add_looks(library: Library, data: Synthetic) -> None:
    """Random ones, which cost a step as much as real ones do."""
    random = np.random.default_rng(0)
    with library.database.write() as db:
        collection = db.get_one(Collection, data.id)
        collection.set_store("looks", Store(folders.new_store()))
        for rows in in_chunks(np.arange(collection.rows)):
            records = np.zeros(len(rows), extras.record_type("looks", collection.encoder))
            records["measures"] = random.normal(size=records["measures"].shape)
            records["layers"] = random.integers(256, size=records["layers"].shape, dtype=np.uint8)
            packed = zip(rows.tolist(), records, strict=True)
            store_extras(library, collection, {row: {"looks": r.tobytes()} for row, r in packed})
    derived_files.renew(library, data.id)


def start_search(
    server: Client, data: Synthetic, index: int, **settings: object
) -> tuple[int, int]:
    """A session from that image, and the image's class."""
    image = server.get(f"/collections/{data.id}/images?path={index}")["items"][0]
    body = {"collection_id": data.id, "query": {"image_ids": [image["id"]]}, **settings}
    return server.post("/sessions", body)["id"], data.class_of(image)
