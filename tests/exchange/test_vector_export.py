import io
import itertools
import os
import sys

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from morelike.encoders import ENCODERS
from morelike.errors import Conflict, TooLarge, UserError
from morelike.exchange.vectors import vector_export, vector_import
from morelike.indexing.indexer import Indexer
from tests.exchange.support import within_megabytes
from tests.support import ids, images_of, index, printed, put, run

ALWAYS_ALLOWED = "morelike.exchange.vectors.files.contents.ALWAYS_ALLOWED_MB"
NUMBERS = itertools.count()
# Any text that a database holds, and the spellings that an import of other files would tidy up.
PATHS = st.text(
    st.characters(codec="utf-8", exclude_characters="\0"), min_size=1
) | st.sampled_from(
    ["a\\b.png", "a/b.png", "\\xff.png", " a", "a ", "é", "e\u0301", "./a", "/a", "=1", "0"]
)
FLOATS = st.floats(width=32, allow_nan=False, allow_infinity=False) | st.sampled_from([0.0, -0.0])


def stored(library, vectors, paths, encoder=None):
    images = [{"path": path} for path in paths]
    return vector_import.store(library, f"v{next(NUMBERS)}", vectors, images, encoder)


def exported(library, collection):
    file = library.settings.data_dir.parent / f"{next(NUMBERS)}.npz"
    with library.database.read() as db:
        pieces = vector_export.download(library, db, collection).pieces
    with file.open("wb") as target:
        target.writelines(pieces)
    return file


def imported(library, file, **options):
    return vector_import.import_vectors(library, file, f"v{next(NUMBERS)}", **options)


def contents(file):
    """All but the ids, to the bit."""
    with np.load(file, allow_pickle=False) as found:
        vectors, paths = found["vectors"], found["paths"].tolist()
        return vectors.shape, vectors.tobytes(), paths, found["encoder"], found["encoder_revision"]


@st.composite
def vectors_and_paths(draw):
    paths = draw(st.lists(PATHS, min_size=1, max_size=6, unique=True))
    distinct = draw(arrays(np.float32, (3, draw(st.integers(1, 4))), elements=FLOATS))
    return distinct[[draw(st.integers(0, 2)) for _ in paths]], paths


@settings(max_examples=15)
@given(vectors_and_paths())
@example((np.float32([[0.0], [-0.0], [1e-45], [0.0]]), ["a\\b", "a/b", "\\xff", "\U0001f600\n"]))
def test_an_export_that_is_imported_and_exported_again_is_the_same(library, case):
    vectors, paths = case
    first = exported(library, stored(library, vectors, paths))
    assert contents(first)[:3] == (vectors.shape, vectors.tobytes(), paths)
    assert contents(exported(library, imported(library, first))) == contents(first)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_folders_pictures_come_back_with_their_names_and_no_others(api, library, folder):
    names = ["a.png", "copy/a.png", "b\\c.png", os.fsdecode(b"\xff.png"), "\\xfe.png", "x\ny .png"]
    for seed, name in zip([0, 0, 1, 2, 3, 4, 5, 6], [*names, "gone.png", "later.png"], strict=True):
        put(folder, name, seed)
    index(library, folder)
    (folder / "gone.png").unlink()
    collection = index(library, folder)
    file = put(folder.parent, "v.npz", api.download(f"/collections/{collection.id}/vectors"))
    listed, found = api.images(collection.id), np.load(file)
    assert found["ids"].tolist() == ids(listed) and len(listed) == 7
    assert found["paths"].tolist() == [image["path"] for image in listed]
    rows = [image.row for image in images_of(library, collection)]
    assert (found["vectors"] == library.vector_file(collection).read(collection.rows)[rows]).all()

    put(folder, "other/later.png", 7), (folder / "later.png").unlink()
    for root in (None, folder):
        again = imported(library, file, root=root)
        assert contents(exported(library, again)) == contents(file) and again.rows == 6
    without = [(i.path, i.details) for i in images_of(library, again) if not i.has_picture]
    assert without == [("later.png", None)]


def test_the_commands_round_trip_and_never_overwrite(library, digits, digits_folder, tmp_path):
    here, there = library.settings.data_dir, tmp_path / "elsewhere"
    export = ("collections", "vectors", digits_folder.name, "--out", file := tmp_path / "v.npz")
    assert printed(*export, data_dir=here) == {"total": 300, "out": str(file)}
    assert contents(file) == contents(exported(library, library.collection(digits)))
    assert printed("import", file, "--name", "copy", data_dir=there)["encoder"] == "pixels"
    assert "already exists" in run(*export, data_dir=here).stderr


def test_words_still_work_and_vectors_are_not_scaled_again(api, library, stripes, monkeypatch):
    monkeypatch.setattr(ENCODERS["colours"], "has_unit_length", True)
    file = exported(library, library.collection(stripes))
    again = imported(library, file)
    assert contents(exported(library, again)) == contents(file)
    Indexer(library, again.id).run()
    assert (
        api.items(f"{api.start(again.id, query={'text': 'red'})}/results")[0]["path"] == "6-0-0.png"
    )
    again = vector_import.update(library, file, again.name)
    assert contents(exported(library, again)) == contents(file)


def test_the_vectors_of_two_encoders_or_revisions_are_never_mixed(
    api, library, colours, monkeypatch
):
    file = exported(library, stored(library, np.eye(3), "abc", colours))
    with pytest.raises(UserError, match="made by colours, not pixels"):
        imported(library, file, encoder="pixels")
    np.savez(cut := file.with_name("cut.npz"), **dict(np.load(file), vectors=np.eye(3, 2)))
    with pytest.raises(UserError, match="colours did not make them"):
        imported(library, cut)
    monkeypatch.setattr(ENCODERS[colours], "revision", "2")
    with pytest.raises(Conflict, match="revision 1 of colours"):
        vector_import.update(library, file, stored(library, np.eye(3), "abc", colours).name)
    body = {"collection_id": imported(library, file).id, "query": {"text": "red"}}
    assert "revision 1 of colours" in api.refusal(409, "POST", "/sessions", body)


def test_one_long_path_swells_neither_the_export_nor_its_memory(library, monkeypatch):
    vectors = np.random.default_rng(0).random((2_100, 1), np.float32)
    collection = stored(library, vectors, paths := [*map(str, range(2_099)), "long" * 500])
    with within_megabytes(10):  # Padded, the paths take 17 MB.
        file = exported(library, collection)
    monkeypatch.setattr(ALWAYS_ALLOWED, 2)
    again = imported(library, file)
    assert file.stat().st_size < 100_000
    assert [image.path for image in images_of(library, again)] == paths
    monkeypatch.setattr(vector_export, "MOST_GB_OF_PATHS", 0.01)
    with pytest.raises(TooLarge, match=r"begins 'longlong.* 2,000 characters"):
        exported(library, collection)


def test_texts_that_unpack_to_too_much_are_still_refused(library, tmp_path, monkeypatch):
    monkeypatch.setattr(ALWAYS_ALLOWED, 2)
    np.savez_compressed(tmp_path / "v.npz", vectors=np.eye(100), notes=[b"a" * 100_000] * 100)
    with within_megabytes(8), pytest.raises(TooLarge, match="100 times its size"):
        imported(library, tmp_path / "v.npz")


def test_the_vectors_are_never_all_in_memory(library):
    vectors = np.random.default_rng(0).random((500, 10_000), np.float32)
    collection = stored(library, vectors, map(str, range(500)))
    with within_megabytes(8):  # They take 20.
        file = exported(library, collection)
    assert (np.load(file)["vectors"] == vectors).all()


def test_the_page_links_to_them_and_a_collection_with_none_says_so(client, api, library, folder):
    id = index(library, folder).id
    assert "no pictures" in api.refusal(409, "GET", f"/collections/{id}/vectors")
    api.refusal(404, "GET", "/collections/99/vectors")
    put(folder, "a.png", 1), index(library, folder)
    assert f'href="/collections/{id}/vectors"' in client.get(f"/collections/{id}").text
    reply = client.get(f"/collections/{id}/vectors")
    assert "pictures-vectors.npz" in reply.headers["Content-Disposition"]
    assert np.load(io.BytesIO(reply.content))["paths"].tolist() == ["a.png"]
