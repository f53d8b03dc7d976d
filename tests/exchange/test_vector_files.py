import os
import sys
import unicodedata

import numpy as np
import pytest

from morelike.errors import UserError
from morelike.exchange.vectors import vector_import
from tests.exchange.support import workbook
from tests.support import images_of, printed, put

VECTORS = np.arange(12, dtype=np.float32).reshape(3, 4)
PATHS = ["a.png", "b/é.png", "c.png"]


def npz(tmp_path, save=np.savez, **arrays):
    save(tmp_path / "v.npz", **arrays)
    return tmp_path / "v.npz"


def parquet(tmp_path, columns):
    pa, pq = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    pq.write_table(pa.table(columns(pa)), tmp_path / "v.parquet", row_group_size=2)
    return tmp_path / "v.parquet"


def imported(library, file, operation=vector_import.import_vectors, **options):
    """The paths, the vectors and the details."""
    collection = operation(library, file, "v", **options)
    images = images_of(library, collection)
    vectors = library.vector_file(collection).read(collection.rows)[[i.row for i in images]]
    return [i.path for i in images], vectors.tolist(), [i.details for i in images]


@pytest.mark.parametrize("shape", [(3, 1, 4), (3, 4, 1, 1)])
def test_axes_of_length_one_are_dropped(library, tmp_path, shape):
    np.save(tmp_path / "v.npy", VECTORS.reshape(shape))
    assert imported(library, tmp_path / "v.npy")[1] == VECTORS.tolist()


@pytest.mark.parametrize(
    "arrays",
    [
        {"vectors": VECTORS, "paths": PATHS},
        {"arr_0": np.asfortranarray(VECTORS, ">f8"), "arr_1": PATHS, "model": "clip"},
        {"X": VECTORS[:, None].astype(np.float16), "Filenames": np.char.encode(PATHS)},
        {"boxes": np.ones((3, 4)), "embeddings": VECTORS, "image_paths": PATHS, "meta": {"a": 1}},
    ],
)
def test_an_npz_gives_its_vectors_and_its_paths(library, tmp_path, arrays):
    file = npz(tmp_path, np.savez_compressed, **arrays)
    assert imported(library, file) == (PATHS, VECTORS.tolist(), [None] * 3)


@pytest.mark.parametrize(
    "columns",
    [
        lambda pa: {"path": PATHS, "embedding": VECTORS.tolist()},
        lambda pa: {"v": pa.FixedSizeListArray.from_arrays(VECTORS.ravel(), 4), "key": PATHS},
        lambda pa: {
            "file_name": pa.array(PATHS, pa.large_string()),
            "e": VECTORS[:, None].tolist(),
        },
        lambda pa: {"image": PATHS, "e": pa.FixedShapeTensorArray.from_numpy_ndarray(VECTORS)},
        lambda pa: {"path": PATHS, **{f"dim_{n}": VECTORS[:, n] for n in range(4)}},
        lambda pa: {
            "path": pa.array(PATHS).dictionary_encode(),
            "e": pa.array(VECTORS.astype(int).tolist(), pa.large_list(pa.int8())),
            "bytes": [b"", b"", b""],
            "__index_level_0__": [5, 6, 7],
        },
    ],
)
def test_parquet_gives_its_vectors_and_its_paths(library, tmp_path, columns):
    assert imported(library, parquet(tmp_path, columns)) == (PATHS, VECTORS.tolist(), [None] * 3)


def test_other_columns_become_details_and_are_not_taken_for_paths(library, tmp_path):
    file = parquet(
        tmp_path, lambda _: {"e": VECTORS.tolist(), "Kind": ["x", None, "y"], "n": [1, 2, 3]}
    )
    paths, _, details = imported(library, file)
    assert paths == ["0", "1", "2"]
    assert details == [{"kind": "x", "n": "1"}, {"n": "2"}, {"kind": "y", "n": "3"}]


def test_a_table_with_the_files_own_paths_may_have_another_order(library, tmp_path):
    table = put(
        tmp_path,
        "t.xlsx",
        workbook(["file_name", "n"], *zip(PATHS[::-1], [3, 2.5, 1], strict=True)),
    )
    found = imported(library, npz(tmp_path, v=VECTORS, paths=PATHS), table=table)
    assert found == (PATHS, VECTORS.tolist(), [{"n": "1"}, {"n": "2.5"}, {"n": "3"}])


def test_an_update_goes_by_the_files_paths_however_their_accents_are_written(library, tmp_path):
    table = put(tmp_path, "t.csv", "path,n\na.png,1\nb/é.png,2\nc.png,3".encode())
    imported(library, npz(tmp_path, v=VECTORS), table=table)
    again = npz(tmp_path, v=-VECTORS[:2], paths=[unicodedata.normalize("NFD", PATHS[1]), "d.png"])
    paths, vectors, details = imported(library, again, vector_import.update)
    assert [unicodedata.normalize("NFC", path) for path in paths] == [*PATHS, "d.png"]
    assert vectors == np.array([VECTORS[0], -VECTORS[0], VECTORS[2], -VECTORS[1]]).tolist()
    assert details == [{"n": "1"}, {"n": "2"}, {"n": "3"}, None]


def test_below_a_root_paths_of_another_machine_find_their_pictures(library, tmp_path, folder):
    on_disk = ["a.png", unicodedata.normalize("NFD", "b/é.png"), "b/c.png"]
    for seed, name in enumerate(on_disk):
        put(folder, name, seed)
    file = npz(tmp_path, v=VECTORS, paths=["/content/set/a.png", "b/é.png", "D:\\set\\b\\c.png"])
    assert imported(library, file, root=folder)[0] == on_disk


def test_an_update_takes_note_of_pictures_that_came_and_went(api, library, tmp_path, folder):
    file = npz(tmp_path, v=VECTORS, paths=PATHS)
    put(folder, PATHS[0], 0), put(folder, PATHS[1], 1)
    imported(library, file, root=folder)
    (folder / PATHS[1]).unlink(), put(folder, PATHS[2], 2)
    imported(library, file, vector_import.update)
    assert [(i["id"], i["width"]) for i in api.images(1)] == [(1, 40), (2, None), (3, 40)]
    assert [each["path"] for each in api.items("/collections/1/skipped")] == [PATHS[1]]


def test_an_absent_picture_does_not_take_the_file_of_another_row(library, tmp_path, folder):
    put(folder, "b/a.png", 1)
    paths = ["a.png", "b/a.png", "c.png"]
    assert imported(library, npz(tmp_path, v=VECTORS, paths=paths), root=folder)[0] == paths


def test_the_command_takes_a_column_and_an_encoding(library, tmp_path):
    file = npz(tmp_path, text=-VECTORS, picture=VECTORS)
    table = put(tmp_path, "t.csv", "\n".join(["image_path", *PATHS]).encode("cp1252"))
    options = ("--name", "v", "--column", "picture", "--table", table, "--encoding", "cp1252")
    id = printed("import", file, *options, data_dir=library.settings.data_dir)["id"]
    assert [image.path for image in images_of(library, library.collection(id))] == PATHS
    assert library.vector_file(library.collection(id)).read(3).tolist() == VECTORS.tolist()


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.mark.parametrize("pickled", ["paths", "vectors"])
def test_nothing_is_unpickled(library, tmp_path, pickled):
    arrays = {"vectors": VECTORS, pickled: np.array([Trap(tmp_path / "sprung")] * 3)}
    with pytest.raises(UserError, match="pickled"):
        imported(library, npz(tmp_path, **arrays))
    assert not (tmp_path / "sprung").exists()


def cut(file):
    return put(file.parent, file.name, file.read_bytes()[:-30])


def lists(*rows):
    return lambda place: parquet(place, lambda _: {"e": rows})


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda place: npz(place, a=VECTORS, b=VECTORS), "“a” and “b”. Choose with --column"),
        (lambda place: npz(place, paths=PATHS), "holds no vectors"),
        (lambda place: npz(place, v=np.ones((3, 2, 4))), "two dimensions"),
        (lambda place: npz(place, v=np.ones((0, 4))), "two dimensions"),
        (lambda place: npz(place, v=VECTORS, paths=PATHS[:2]), "2 paths.* 3 vectors"),
        (lambda place: npz(place, v=VECTORS, paths=["a", "b", "a"]), "Row 2 .* repeats 'a'"),
        (lambda place: cut(npz(place, v=VECTORS)), "not a whole .npz"),
        (lambda place: cut(lists([1.0])(place)), "not a whole Parquet"),
        (lists([1.0, 2.0], [1.0]), "Row 1 .* another length"),
        (lists([1.0], [1.0], None), "Row 2 .* another length"),
        (lists([1.0, 2.0], [1.0, None]), "Row 1 .* NaN"),
        (lists("[1, 2]"), "holds no vectors"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(library, tmp_path, make, cause):
    with pytest.raises(UserError, match=cause):
        imported(library, make(tmp_path))
    assert not library.collections()


def test_without_pyarrow_the_refusal_names_the_extra(library, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(UserError, match="parquet extra"):
        imported(library, put(tmp_path, "v.parquet", b"PAR1"))
