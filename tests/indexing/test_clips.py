"""Clips in a collection: how they are stored, found, stacked and exported."""

import io
import shutil
import sys
import zipfile

import numpy as np
import pytest
import sqlalchemy as sa
from PIL import Image, ImageDraw

from morelike.exchange import backup
from morelike.indexing.indexer import Indexer
from morelike.indexing.manage import upkeep
from morelike.indexing.steps.adding_extras import ExtrasAdder
from morelike.learning.geometry import neighbours, preparation
from morelike.library import frames, picture_files
from morelike.library.library import Library
from morelike.library.vectors import working_set
from morelike.settings import Settings
from tests import quarters
from tests.clips import BLACK, write_clip
from tests.colours import draw_stripes
from tests.indexing.test_left_out import opened  # noqa: F401
from tests.judges.support import Visitor, link
from tests.media.support import exif
from tests.promises.test_stored_data import FORMATS
from tests.support import encoded, images_of, index, noise, put

RED, GREEN, BLUE, YELLOW = (Image.new("RGB", (8, 8), c) for c in ("red", "lime", "blue", "yellow"))


@pytest.fixture
def mixed(api, library, folder, colours):
    """The ids by path of stripes with at most half red, and of clips. One has a second of red."""
    for file in draw_stripes(folder).glob("[456]-*"):
        file.unlink()
    write_clip(folder / "red.mp4", [BLUE, BLUE, GREEN, BLUE, RED, BLUE])
    write_clip(folder / "other.mp4", [YELLOW, BLUE, GREEN])
    index(library, folder, encoder=colours)
    return ids_by_path(api)


def ids_by_path(api):
    return {image["path"]: image["id"] for image in api.images(1)}


def best(api, session):
    first = api.get(f"{session}/results", hide_answered=True)["items"][0]
    return first["path"], first["at"] and int(first["at"])


def colour_at(api, url):
    return int(np.mean(Image.open(io.BytesIO(api.client.get(url).content)), axis=(0, 1)).argmax())


def seconds_of(library):
    images = (library.image(each.id) for each in images_of(library, library.collection(1)))
    return {each.path: frames.seconds_in(library, each) for each in images if each.duration}


@pytest.mark.database
def test_a_clip_matches_words_by_its_best_frame_and_shows_it(api, mixed):
    session = api.start(1, query={"text": "red"})
    results = {each["path"]: each for each in api.items(f"{session}/results")}
    clip, picture = results["red.mp4"], results["3-3-0.png"]
    assert (int(clip["at"]), clip["duration"]) == (4, 6) and clip["score"] > picture["score"]
    assert (picture["at"], picture["duration"]) == (None, None)
    assert colour_at(api, clip["thumbnail_url"]) == colour_at(api, clip["preview_url"]) == 0
    plain = api.get(f"/images/{clip['id']}")
    assert plain["at"] is None and colour_at(api, plain["thumbnail_url"]) == 1
    assert "at" in api.refusal(422, "GET", f"/images/{clip['id']}/preview", at="nan")


@pytest.mark.parametrize("learner", ["auto", "paper"])
def test_a_clip_matches_a_picture_by_its_best_frame(api, mixed, learner):
    query = {"upload_ids": [api.upload(encoded(RED)).json()["id"]]}
    session = api.start(1, query=query, learner=learner, batch_size=30)
    assert best(api, session) == ("red.mp4", 4)
    asked = {each["path"]: each["at"] for each in api.items(f"{session}/batch")}
    assert asked.keys() == mixed.keys() and int(asked["red.mp4"]) == 4


def test_answers_move_a_clips_frame_and_a_yes_teaches_by_that_frame(api, library, folder, mixed):
    write_clip(folder / "again.mp4", [GREEN, GREEN, GREEN, RED])
    index(library, folder, encoder=None)
    session = api.start(1, mixed["2-2-2.png"])
    no = ("0-6-0.png", "0-0-6.png", "0-3-3.png")
    api.label(session, {mixed[p]: p not in no for p in (*no, "3-2-1.png", "3-1-2.png")})
    before = {each["path"]: each for each in api.items(f"{session}/results")}
    assert int(before["red.mp4"]["at"]) == 4
    api.label(session, {mixed["red.mp4"]: True})
    after = {each["path"]: each for each in api.items(f"{session}/results")}
    assert int(after["again.mp4"]["at"]) == 3 and after["again.mp4"]["score"] > 0.7
    assert after["again.mp4"]["score"] > before["again.mp4"]["score"]
    assert after["0-1-5.png"]["score"] < 0  # Though most of that clip is blue.


def test_a_small_thing_in_a_frame_is_found_by_its_regions(api, library, folder, monkeypatch):
    for seed in range(20):
        put(folder, f"{seed}.png", quarters.scene(seed))
    shots = [quarters.scene(1), quarters.scene(1, red_quarter=2)]
    write_clip(folder / "a.mp4", [Image.open(io.BytesIO(each)) for each in shots])
    index(library, folder, encoder=quarters.register(monkeypatch))
    session = api.start(1, query={"text": "red"})
    assert best(api, session) == ("a.mp4", 1)
    box = {"image_id": ids_by_path(api)["a.mp4"], "box": [0, 0, 0.5, 0.5]}
    assert "A clip takes no box" in api.refusal(409, "POST", f"{session}/boxes", box)


def test_a_working_set_holds_every_clip(api, library, folder, colours, monkeypatch):
    monkeypatch.setattr(neighbours, "CELL_SIZE", 10)
    monkeypatch.setattr(preparation, "EXACT_NEIGHBOURS_UP_TO", 20)
    monkeypatch.setattr(preparation, "SAMPLE", 10)
    for name, value in {"EXACT_UP_TO": 20, "CELLS": 1, "HOME_CELLS": 1, "SCORED_WHOLE": 5}.items():
        monkeypatch.setattr(working_set, name, value)
    for seed, colour in enumerate(np.random.default_rng(0).integers(0, 200, (80, 3)).tolist()):
        put(folder, f"{seed}.png", encoded(Image.new("RGB", (4, 4), tuple(colour))))
    write_clip(folder / "a.mp4", [BLUE] * 7 + [RED])
    index(library, folder, encoder=colours)
    page = api.get(f"{api.start(1, query={'text': 'red'})}/results", limit=1)
    assert not page["matches_exact"] and int(page["items"][0]["at"]) == 7


def test_a_clip_is_served_in_ranges_and_a_link_gets_only_clips(api, folder, mixed):
    whole, part = (folder / "red.mp4").read_bytes(), {"Range": "bytes=10-99"}
    reply = api.client.get(f"/api/v1/images/{mixed['red.mp4']}/file", headers=part)
    assert (reply.status_code, reply.content) == (206, whole[10:100])
    for name, status in (("red.mp4", 206), ("2-2-2.png", 404)):
        album = api.post("/albums", {"collection_id": 1, "name": name, "image_ids": [mixed[name]]})
        session = api.start(1, query={"text": "red"}, album_id=album["id"])
        visitor = Visitor(api, link(api, session, "Ann"))
        url = f"{visitor.own_url}/questions/{visitor.number}/left/clip"
        reply = visitor.client.get(url, headers=part)
        assert reply.status_code == status and (url in visitor.page) == (status == 206)
        assert name not in str(reply.headers) + visitor.page
        if status == 206:
            assert (reply.content, reply.headers["content-type"]) == (whole[10:100], "video/mp4")
            assert Image.open(io.BytesIO(visitor.sees("left"))).size == (196, 132)  # Three frames.


def test_frames_outlast_a_backup_a_lost_store_and_a_change_of_encoder(
    library, folder, mixed, tmp_path
):
    stored = seconds_of(library)
    assert [*map(len, stored.values())] == [3, 3]
    backup.back_up(library, tmp_path / "copy")
    copy = Library(Settings(data_dir=tmp_path / "copy"))
    assert seconds_of(copy) == stored
    clip, second = mixed["red.mp4"], stored["red.mp4"][-1]
    one, other = (
        picture_files.thumbnail(each, each.image(clip), second) for each in (library, copy)
    )
    assert one == other
    copy.database.close()

    library.store_files(library.collection(1), "frames").paths[0].unlink()
    assert index(library, folder, encoder=None).stores["frames"].lacking == 2
    ExtrasAdder(library, 1).run()
    assert seconds_of(library) == stored and library.collection(1).stores["frames"].lacking == 0

    upkeep.change_encoder(library, 1, "pixels")
    Indexer(library, 1).run()
    assert library.collection(1).encoder == "pixels"
    assert seconds_of(library) == stored


def test_another_collection_takes_a_clips_frames_and_encodes_nothing(
    library, folder, mixed, colours
):
    other = index(library, folder.parent, "other", colours)
    assert other.encoded == 0 and other.stores["frames"][1:] == (6, 0, True)


def test_a_moved_clip_keeps_its_id_and_is_not_read_again(api, library, folder, mixed):
    (folder / "red.mp4").rename(folder / "moved.mp4")
    assert index(library, folder, encoder=None).encoded == 0
    assert ids_by_path(api)["moved.mp4"] == mixed["red.mp4"]


def test_exports_and_saved_models_take_clips(api, library, folder, mixed, tmp_path, colours):
    clip, session = mixed["red.mp4"], api.start(1, query={"text": "red"})
    api.label(session, {clip: True, mixed["0-0-6.png"]: False})
    files = zipfile.ZipFile(io.BytesIO(api.download(f"{session}/export", format="zip")))
    assert files.read("red.mp4") == (folder / "red.mp4").read_bytes()
    marked = api.download(f"{session}/export", format="xmp", rating=4)
    assert "red.xmp" in zipfile.ZipFile(io.BytesIO(marked)).namelist()
    album = api.post("/albums", {"collection_id": 1, "name": "clip", "image_ids": [clip]})
    assert api.post(f"/albums/{album['id']}/sidecars", {"rating": 4})["written"]
    api.settled(1)
    assert api.get(f"/images/{clip}")["rating"] == 4

    other = index(library, shutil.copytree(folder, tmp_path / "other"), encoder=colours)
    model = api.download(f"{session}/model")
    applied = api.send_file(f"/collections/{other.id}/models", model, status=201)
    first = api.items(f"/sessions/{applied['session']['id']}/results")[0]
    assert (first["path"], first["label"], int(first["at"])) == ("red.mp4", "relevant", 4)

    body = {"collection_id": 1, "name": "kinds", "classes": [{"name": "a"}, {"name": "b"}]}
    classifier = f"/classifiers/{api.post('/classifiers', body)['id']}"
    labels = [{"image_id": clip, "class": "a"}, {"image_id": mixed["0-0-6.png"], "class": "b"}]
    api.post(f"{classifier}/labels", {"labels": labels})
    tree = zipfile.ZipFile(io.BytesIO(api.download(f"{classifier}/export", format="zip")))
    assert tree.read("a/red.mp4") == files.read("red.mp4")


def walking(start):
    """A view from a tripod, through which something small passes."""
    shots = [noise(7, (96, 64)) for _ in range(4)]
    for step, shot in enumerate(shots):
        ImageDraw.Draw(shot).rectangle((start + 9 * step, 30, start + 9 * step + 8, 44), "white")
    return shots


@pytest.mark.database
def test_clips_are_copies_only_when_they_are_and_never_a_burst(api, library, folder):
    title, a, b = noise(0), noise(1), noise(2)
    said = {"com.apple.quicktime.creationdate": "2021-06-05T14:30:00+0200"}
    for name, shots in {
        "a.mp4": [BLACK, BLACK, BLACK, a],
        "b.mp4": [BLACK, BLACK, BLACK, b],
        "title-a.mp4": [title, title, title, a],
        "title-b.mp4": [title, title, title, b],
        "title-a-longer.mp4": [title, title, title, a, a],
        "dark.mp4": [BLACK] * 4,
        "dark.mkv": [BLACK] * 4,
        "tripod-1.mp4": walking(5),
        "tripod-2.mp4": walking(45),
    }.items():
        write_clip(folder / name, shots, said=said)
    write_clip(folder / "a-small.webm", [BLACK, BLACK, BLACK, a], size=(48, 32), rate=10)
    shutil.copy(folder / "b.mp4", folder / "b-again.mp4")
    put(folder, "title.png", encoded(title.resize((96, 64))))
    index(library, folder)
    ids = ids_by_path(api)
    paths = {id: path for path, id in ids.items()}
    for level in ("copies", "burst"):
        stacks = {frozenset(map(paths.get, api.get(f"/images/{i}/stacks")[level])) for i in paths}
        assert {each for each in stacks if len(each) > 1} == {
            frozenset({"a.mp4", "a-small.webm"}),
            frozenset({"b.mp4", "b-again.mp4"}),
        }


@pytest.mark.database
def test_a_live_photos_clip_belongs_to_its_picture(api, library, folder):
    for name, shot, seconds, taken in (
        ("live", 1, 3, "2021-06-05T14:29:59+0200"),
        ("zone", 2, 3, "2021-06-05T12:30:00+0000"),
        ("long", 3, 9, "2021-06-05T14:30:00+0200"),
        ("reused", 4, 3, "2019-01-01T10:00:00+0200"),
    ):
        said = {"com.apple.quicktime.creationdate": taken}
        write_clip(folder / f"{name}.MOV", [noise(shot)], seconds, said=said)
        tags = exif(DateTimeOriginal="2021:06:05 14:30:00")
        put(folder, f"{name}.JPG", encoded(noise(shot % 4, (96, 64)), "JPEG", exif=tags))
    index(library, folder)
    assert api.get("/collections/1").items() >= {"images": 8, "pictures": 6}.items()
    ids = ids_by_path(api)
    session = api.start(1, ids["long.JPG"])
    assert {"live.MOV", "zone.MOV"} == ids.keys() - {
        r["path"] for r in api.items(f"{session}/results")
    }
    api.label(session, {ids["live.JPG"]: True})
    assert {"live.JPG", "live.MOV"} <= {row["path"] for row in api.table(session)}
    (folder / "live.JPG").unlink()
    index(library, folder)
    assert len(seconds_of(library)["live.MOV"]) == 1


@pytest.mark.database
def test_without_the_extra_clips_are_counted_and_not_opened(
    api,
    library,
    folder,
    monkeypatch,
    opened,  # noqa: F811
):
    put(folder, "a.png", 1), write_clip(folder / "a.mp4", [RED]), put(folder, "cut.mov", b"\0" * 9)
    write_clip(folder / "cloud.mp4", [BLUE]).chmod(0o755)
    opened.clear()
    with monkeypatch.context() as without:
        without.setitem(sys.modules, "av", None)
        index(library, folder)
    assert api.get("/collections/1").items() >= {"images": 1, "unread_clips": 2}.items()
    assert set(opened) == {"a.png"} and "pip install av" in api.client.get("/collections/1").text
    index(library, folder)
    counts = {"images": 2, "unread_clips": 0, "skipped": 1, "left_out": 1, "other_files": 0}
    assert api.get("/collections/1").items() >= counts.items() and "cloud.mp4" not in opened
    assert "not an MP4" in api.items("/collections/1/skipped")[0]["reason"]


def test_clips_that_an_earlier_release_passed_over_are_forgotten_so_that_scans_read_them(tmp_path):
    data_dir = shutil.copytree(FORMATS[3] / "data", tmp_path / "data")
    engine = sa.create_engine(f"sqlite:///{data_dir}/morelike.sqlite")
    with engine.begin() as old:
        old.execute(sa.text("DELETE FROM passed_over"))
        for path in ("a.MOV", "b/c.mp4", "mp4.txt", "d.mts"):
            old.execute(
                sa.text(f"INSERT INTO passed_over (collection_id, path) VALUES (1, '{path}')")
            )
    Library(Settings(data_dir=data_dir)).database.close()
    with engine.begin() as new:
        assert set(new.scalars(sa.text("SELECT path FROM passed_over"))) == {"mp4.txt", "d.mts"}
    engine.dispose()
