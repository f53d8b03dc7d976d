"""The speed of adding one picture to a large collection."""

import statistics

import numpy as np

from morelike.bench.speed.synthetic import synthetic
from morelike.bench.speed.timing import Comparison, seconds_of
from morelike.bench.speed.workspace import Workspace
from morelike.exchange.vectors import vector_import
from morelike.indexing.indexer import Indexer

_TIMES = 3


def adding(workspace: Workspace) -> list[Comparison]:
    library = workspace.library("added")
    data = synthetic(workspace, library, workspace.size(100_000))
    file, table = (workspace.settings.data_dir / name for name in ("added.npy", "added.csv"))
    name, storing, preparing = library.collection(data.id).name, [], []
    for number in range(_TIMES):
        np.save(file, data.vectors[number : number + 2].mean(axis=0, keepdims=True))
        table.write_text(f"path\nadded-{number}\n")
        storing.append(seconds_of(lambda: vector_import.update(library, file, name, table)))
        preparing.append(seconds_of(Indexer(library, data.id).run))
    return [
        Comparison(
            f"Adding one picture to {len(data.classes):,}",
            statistics.median(np.add(storing, preparing)),
            "Preparing from nothing",
            data.seconds_to_prepare,
            {"seconds to store it": statistics.median(storing)},
        )
    ]
