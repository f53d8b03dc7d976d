import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import pytest
from filelock import Timeout
from hypothesis import given
from hypothesis import strategies as st

from morelike.encoders.pixels import Pixels
from morelike.errors import Conflict, Unavailable
from morelike.indexing import indexer
from morelike.indexing.indexer import Indexer, Stopped
from morelike.indexing.manage import folders
from morelike.library import unlisted
from morelike.library.library import Library
from morelike.media import decoding
from morelike.names import escape, unescape
from tests.safety.support import check_vectors
from tests.support import COMMAND, draw_digits, encoded, env_of, images_of, index, noise, put


def listed(library, collection):
    return {image.path: image.id for image in images_of(library, collection)}


def skipped(library, collection):
    with library.database.read() as db:
        return {file.path: file.reason for file in unlisted.skipped(db, collection.id, 100)[1]}


def assert_vectors_belong_to_their_pictures(library, collection):
    vectors = library.vector_file(collection).read(collection.rows)
    encoder = library.encoder(collection.encoder)
    for image in images_of(library, collection):
        with collection.file(image.path).open("rb") as file:
            expected = encoder.encode(decoding.decode(file, 500).picture)
        assert np.array_equal(vectors[image.row], expected), image.path


def fill(folder, number):
    for seed in range(number):
        put(folder, f"{seed:02}.png", seed)


def test_broken_files_are_skipped_others_counted_apart_and_clutter_ignored(library, folder):
    whole = encoded(noise(9, (400, 300)), "JPEG")
    good = ["a/same.png", "b/same.png", "UPPER.JPG", "no extension", "wrong.txt"]
    for seed, name in enumerate(good):
        put(folder, name, seed)
    for name, content in {"a/cut.jpg": whole[:2000], "empty.png": b"", "text.jpg": b"hi"}.items():
        put(folder, name, content)
    for name in ("notes.pdf", "film.mts", "a/same.xmp"):
        put(folder, name, b"something else")
    for name in ("._x.jpg", "@eaDir/t.png", ".thumbnails/t.png", "$RECYCLE.BIN/t.png"):
        put(folder, name, 7)
    for _ in range(2):
        collection = index(library, folder)
        assert set(listed(library, collection)) == set(good)
        assert set(skipped(library, collection)) == {"a/cut.jpg", "empty.png", "text.jpg"}
        with library.database.read() as db:
            assert unlisted.counts(db, collection.id)["other_files"] == 3
    assert_vectors_belong_to_their_pictures(library, collection)


def test_our_own_data_folder_is_not_indexed(library, tmp_path):
    put(tmp_path, "a.png", 1)
    index(library, tmp_path)
    assert list(listed(library, index(library, tmp_path))) == ["a.png"]


def test_links_are_followed_once_and_dangling_ones_skipped(library, folder, tmp_path):
    put(folder, "real/a.png", 1)
    put(tmp_path, "elsewhere/b.png", 2)
    put(tmp_path, "sibling.png", 3)
    links = {"alias": "real", "out": "../elsewhere", "real/loop": "..", "up": "..", "x.png": "gone"}
    for link, target in links.items():
        (folder / link).symlink_to(target)
    (tmp_path / "door").symlink_to(folder)
    collection = index(library, tmp_path / "door")
    assert set(listed(library, collection)) == {"real/a.png", "out/b.png"}
    assert set(skipped(library, collection)) == {"alias", "real/loop", "up", "x.png"}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse some of these names")
def test_odd_names_are_indexed_and_served(library, api, folder):
    names = ["é ü.png", "100%41#?.png", "\"'<b>.png", "a\nb.png", "caf\udce9.png", r"caf\xe9.png"]
    files = {escape(name): put(folder, name, seed) for seed, name in enumerate(names)}
    collection = index(library, folder)
    assert len(files) == len(names)
    for path, file in files.items():
        (image,) = api.items(f"/collections/{collection.id}/images", path=path)
        assert api.client.get(image["file_url"]).content == file.read_bytes()
    assert "<b>" not in api.client.get(f"/collections/{collection.id}").text


@given(st.lists(st.sampled_from([b"\\", b"x", b"5c", b"e9", b"\xe9", "é".encode(), b"%", b"a"])))
def test_the_escape_is_reversible_and_always_valid_text(parts):
    name = os.fsdecode(b"".join(parts))
    assert unescape(escape(name).encode().decode()) == name


def test_only_what_changed_is_encoded_and_ids_follow_their_pictures(library, folder):
    fill(folder, 6)
    before = listed(library, index(library, folder))
    assert index(library, folder).encoded == 0
    (folder / "sub").mkdir()
    (folder / "00.png").rename(folder / "sub/moved.png")
    put(folder, "00.png", 50)  # A new picture takes the old name.
    put(folder, "01.png", encoded(noise(1).convert("L")))  # Edited.
    put(folder, "02.png", 3), put(folder, "03.png", 2)  # Swapped.
    shutil.copy(folder / "04.png", folder / "04 copy.png")
    os.utime(folder / "04.png", (1, 1))
    (folder / "05.png").unlink()
    collection = index(library, folder)
    after = listed(library, collection)
    assert collection.encoded == 2
    kept = {"sub/moved": "00", "01": "01", "02": "03", "03": "02", "04": "04"}
    assert {new: after[f"{new}.png"] for new in kept} == {
        new: before[f"{old}.png"] for new, old in kept.items()
    }
    assert min(after["00.png"], after["04 copy.png"]) > max(before.values())
    assert_vectors_belong_to_their_pictures(library, collection)
    put(folder, "back.png", 5)
    assert listed(library, index(library, folder))["back.png"] == before["05.png"]


def test_a_moved_folder_keeps_its_ids_and_a_copied_one_is_new(library, folder, tmp_path):
    fill(folder, 4)
    first = index(library, folder)
    before = listed(library, first)
    moved = index(library, folder.rename(tmp_path / "renamed"))
    assert (moved.id, moved.encoded, listed(library, moved)) == (first.id, 0, before)
    assert index(library, shutil.copytree(tmp_path / "renamed", tmp_path / "copy")).id != first.id


def test_another_folder_cannot_take_a_name(library, folder, tmp_path):
    fill(folder, 2)
    index(library, folder)
    other = put(tmp_path, "other/pictures/a.png", 9).parent
    with pytest.raises(Conflict, match="already holds"):
        index(library, other, "pictures")
    assert index(library, other).name == index(library, other).name == "pictures (2)"


def test_an_unplugged_drive_loses_nothing(library, api, folder, tmp_path):
    fill(folder, 4)
    collection = index(library, folder)
    before = listed(library, collection)
    session = api.start(collection.id, before["00.png"])
    api.label(session, {before["01.png"]: False})
    folder.rename(tmp_path / "away")
    for message in ("cannot be read", "is empty now"):
        api.post(f"/collections/{collection.id}/scan")
        assert message in api.settled(collection.id)["failure"]
        assert "plug that in" in api.refusal(404, "GET", f"/images/{before['00.png']}/file")
        folder.mkdir(exist_ok=True)
    folder.rmdir()
    back = index(library, (tmp_path / "away").rename(folder))
    assert (back.state, back.encoded, listed(library, back)) == ("ready", 0, before)
    assert api.items(f"{session}/results")[-1]["label"] == "not_relevant"


def test_another_encoder_replaces_every_vector_and_keeps_the_answers(library, api, folder):
    fill(folder, 5)
    before = listed(library, collection := index(library, folder))
    session = api.start(collection.id, before["00.png"])
    api.label(session, {before["03.png"]: True})
    with pytest.raises(Conflict, match="encoded with pixels"):
        index(library, folder, encoder="classic")
    collection = index(library, folder, encoder="classic", may_encode_again=True)
    assert (collection.encoded, listed(library, collection)) == (5, before)
    assert_vectors_belong_to_their_pictures(library, collection)
    assert api.items(f"{session}/results")[1]["path"] == "03.png"


def test_lost_vectors_generations_and_thumbnails_are_rebuilt(library, api, folder):
    fill(folder, 5)
    collection = index(library, folder)
    shutil.rmtree(library.home(collection.id))
    assert api.client.get(api.images(collection.id)[0]["thumbnail_url"]).status_code == 200
    assert_vectors_belong_to_their_pictures(library, index(library, folder))


def test_excludes_are_remembered(library, folder):
    for seed, name in enumerate(["a.png", "raw/b.png", "sub/raw/c.png", "sub/d.GIF"]):
        put(folder, name, seed)
    index(library, folder, excludes=["raw/", "*.gif"])
    assert list(listed(library, index(library, folder))) == ["a.png"]


def test_interrupted_indexing_is_searchable_and_resumes(library, api, folder, monkeypatch):
    fill(folder, 40)
    stop, record = threading.Event(), indexer.record_results
    monkeypatch.setattr(indexer, "LARGEST_COMMIT", 10)
    monkeypatch.setattr(indexer, "record_results", lambda *a: (record(*a), stop.set()))
    id = folders.add_folder(library, folder, encoder="pixels").id
    with pytest.raises(Stopped):
        Indexer(library, id, stop).run()
    done = api.images(id)
    assert 1 <= len(done) <= 10 and api.get(f"/collections/{id}")["state"] == "indexing"
    assert len(api.items(f"{api.start(id, done[0]['id'])}/results")) == len(done)
    with library.vector_file(library.collection(id)).path.open("ab") as file:
        file.write(b"what a crash leaves")
    collection = index(library, folder)
    assert collection.encoded == 40 - len(done)
    assert_vectors_belong_to_their_pictures(library, collection)


def test_a_failed_write_is_reported_and_the_next_scan_mends_it(library, folder, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    fill(folder, 3)
    with monkeypatch.context() as patch, pytest.raises(Unavailable, match="No space left"):
        patch.setattr("morelike.library.vectors.file.VectorFile.append", full)
        index(library, folder)
    assert library.collection_named("pictures").state == "failed"
    assert_vectors_belong_to_their_pictures(library, index(library, folder))


def test_indexing_stops_while_the_disk_has_room_for_answers_and_says_so(
    api, library, folder, monkeypatch
):
    fill(folder, 3)
    nearly_full = shutil.disk_usage(folder)._replace(free=10_000_000)
    with monkeypatch.context() as patch:
        patch.setattr("shutil.disk_usage", lambda _: nearly_full)
        # It is said even before the indexer has been able to store anything.
        id = folders.add_folder(library, folder, encoder="pixels").id
        reply = api.get(f"/collections/{id}")
        assert (reply["state"], reply["progress"]) == ("failed", None)
        assert "is full" in reply["failure"]
        with pytest.raises(Unavailable, match="is full"):
            index(library, folder)
    assert_vectors_belong_to_their_pictures(library, index(library, folder))


def test_a_second_indexer_waits_for_the_first_and_repeats_none_of_its_work(
    library, folder, monkeypatch
):
    fill(folder, 30)
    id = folders.add_folder(library, folder, encoder="pixels").id
    first, second = Indexer(library, id), Indexer(Library(library.settings), id)
    began, may_go_on, calls, encode = threading.Event(), threading.Event(), [], Pixels.encode

    def encode_when_allowed(encoder, picture):
        calls.append(picture)
        if encoder is library.encoder("pixels"):  # Only the first indexer is held up.
            began.set()
            may_go_on.wait()
        return encode(encoder, picture)

    monkeypatch.setattr(Pixels, "encode", encode_when_allowed)
    with ThreadPoolExecutor() as pool:
        try:
            working = pool.submit(first.run)
            assert began.wait(30)
            with pytest.raises(Timeout):
                second.run(wait=False)
            waiting = pool.submit(second.run)
            assert not wait([waiting], timeout=0.1).done
        finally:
            may_go_on.set()
        working.result(), waiting.result()
    assert (first.encoded, second.encoded, len(calls)) == (30, 0, 30)
    assert check_vectors(library, "pixels") == 30


@pytest.mark.parametrize("year", [1601, 1960, 2300])
def test_a_file_of_any_date_is_indexed(library, folder, year):
    os.utime(put(folder, "a.png", 1), (0, (year - 1970) * 31_556_952))
    assert [index(library, folder).encoded for _ in range(2)] == [1, 0]


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_a_broken_exif_block_does_no_harm(library, folder, format):
    put(folder, "a", encoded(noise(1), format, exif=b"Exif\0\0II*\0"))
    assert index(library, folder).encoded == 1


def test_the_encoder_is_not_changed_while_the_pictures_are_away(api, library, folder):
    file = put(folder, "a.png", 1)
    index(library, folder), file.unlink()
    assert "plug" in api.refusal(409, "PATCH", "/collections/1", {"encoder": "classic"})
    assert api.get("/collections/1")["encoder"] == "pixels" and len(api.images(1)) == 1


def test_a_disk_that_fills_while_indexing_is_named_and_loses_nothing(library, folder):
    resource = pytest.importorskip("resource")
    data_dir = library.settings.data_dir
    command = ["index", draw_digits(folder, 600), "--encoder", "pixels"]
    done = subprocess.run(
        [*COMMAND, *command, "--data-dir", data_dir],
        capture_output=True,
        text=True,
        env=env_of(data_dir),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000)),
    )
    assert done.returncode == 1 and "has room" in done.stderr and "Traceback" not in done.stderr
    assert index(library, folder).state == "ready" and check_vectors(library, "pixels") == 600
