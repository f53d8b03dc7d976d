"""A collection is prepared again when enough of its vectors change, and only then."""

import os
import shutil

import numpy as np
import pytest

from morelike.exchange.vectors import vector_import
from morelike.indexing.indexer import Indexer
from morelike.learning.geometry import neighbours, preparation
from tests.support import import_array, index, put

CHANGES = {
    "touched": (lambda file: os.utime(file, (1, 1)), False),
    "renamed": (lambda file: file.rename(file.with_name("other.png")), False),
    "copied": (lambda file: shutil.copy(file, file.with_name("other.png")), False),
    "edited": (lambda file: put(file.parent, file.name, 99), True),
    "deleted": (lambda file: file.unlink(), True),
}


@pytest.mark.parametrize(("change", "prepares"), CHANGES.values(), ids=CHANGES)
def test_only_a_change_of_the_vectors_prepares_again(library, folder, change, prepares):
    files = [put(folder, f"{seed}.png", seed) for seed in range(5)]
    before = index(library, folder).generation
    change(files[0])
    after = index(library, folder).generation
    assert before and after and (after != before) == prepares


@pytest.fixture(params=["exact", "in cells"])
def vectors(request, monkeypatch):
    """600 vectors in 20 classes, of which row i has class i % 20."""
    if request.param == "in cells":
        monkeypatch.setattr(preparation, "EXACT_NEIGHBOURS_UP_TO", 100)
        monkeypatch.setattr(preparation, "SAMPLE", 50)
        monkeypatch.setattr(neighbours, "CELL_SIZE", 30)
    random = np.random.default_rng(0)
    return np.float32(
        np.tile(random.normal(size=(20, 64)), (30, 1)) + random.normal(size=(600, 64))
    )


def add(library, **vectors):
    file, table = (library.settings.data_dir.parent / name for name in ("new.npy", "new.csv"))
    np.save(file, np.array([*vectors.values()])), table.write_text("\n".join(["path", *vectors]))
    vector_import.update(library, file, "vectors", table)
    Indexer(library, 1).run()
    return library.collection(1).generation


def test_a_few_new_pictures_are_found_and_folded_without_preparing_again(api, library, vectors):
    before = library.collection(import_array(library, vectors[:580])).generation
    session = api.start(1, 1)
    api.get(f"{session}/results")
    assert add(library, kin=vectors[580], copy=vectors[20] + 0.01) == before
    assert add(library, **{"copy of kin": vectors[580] + 0.01}) == before
    first = [image["path"] for image in api.get(f"{session}/results", limit=32)["items"]]
    assert {"kin", "copy", "copy of kin"} <= set(first)
    assert abs(first.index("copy") - first.index("20")) <= 3
    api("PATCH", session, {"fold": True})
    folded = {image["path"] for image in api.items(f"{session}/results") if image["files"] == 2}
    assert len(folded) == 2 and folded & {"20", "copy"} and folded & {"kin", "copy of kin"}
    assert add(library, **{f"more {row}": vectors[row] for row in range(581, 584)}) != before


def test_a_few_deletions_do_not_prepare_again(api, library, folder):
    files = [put(folder, f"{seed:03}.png", seed) for seed in range(101)]
    before = index(library, folder).generation
    files[5].unlink()
    assert index(library, folder).generation == before
    assert api.get(f"{api.start(1, 1)}/results")["total"] == 100
    files[6].unlink()
    assert index(library, folder).generation != before
