"""Sidecars that are written beside the pictures, and the undoing of that."""

import io
import os
import random
import subprocess
import sys
import time
import zipfile

import pytest

from morelike.exchange import backup
from morelike.exchange.in_place import files, writings
from morelike.library.library import Library
from morelike.media.xmp_editing import Packet
from morelike.settings import Settings
from tests.indexing.test_ratings import JUNE, MAY, dated
from tests.kinds.classifiers.support import classifier, give
from tests.media.support import edited, editors_xmp, jpeg, keyword_list, put_in_order
from tests.support import env_of, ids, images_of, index, printed, put, run

EDITS = editors_xmp('crs:Exposure2012="+0.35" xap:Rating="2"', keyword_list("coast"))
UNDO = "/collections/1/sidecars/undo"


def album_of(api, library, folder, *paths):
    """The route for the sidecars of a new album of those pictures, or of all."""
    id = index(library, folder).id
    chosen = [image for image in api.images(id) if image["path"] in paths or not paths]
    album = api.post("/albums", {"collection_id": id, "name": "Best", "image_ids": ids(chosen)})
    return f"/albums/{album['id']}/sidecars"


def state(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in found}


def shown(api):
    return {each["path"]: (each["rating"], each["keywords"]) for each in api.images(1)}


def own_ratings(folder):
    found = {path.name: Packet(path.read_bytes()).tags.rating() for path in folder.glob("*.xmp")}
    return {name: stars for name, stars in found.items() if stars is not None}


def left_alone(outcome):
    return {each["path"]: each["reason"] for each in outcome["left_alone"]}


def test_it_merges_with_the_disk_shows_at_once_and_can_be_undone(api, library, folder):
    put(folder, "day/a.jpg", jpeg()), put(folder, "b.png", 2)
    route = album_of(api, library, folder)
    put(folder, "day/a.XMP", EDITS).chmod(0o640)  # Since the last scan.
    before = state(folder)
    outcome = api.post(route, {"keyword": ["gulls"], "rating": 5})
    assert set(outcome["written"]) == {"day/a.XMP", "day/a.jpg.xmp", "b.xmp", "b.png.xmp"}
    assert "Read from sidecar files" in outcome["next_steps"]["digiKam"]
    assert b'Exposure2012="+0.35"' in (folder / "day/a.XMP").read_bytes()
    assert (folder / "day/a.XMP").stat().st_mode & 0o777 == 0o640
    assert shown(api) == {"day/a.jpg": (5, ["coast", "gulls"]), "b.png": (5, ["gulls"])}
    assert [path for path in before if before[path] != state(folder)[path]] == [
        folder / "day/a.XMP"
    ]

    after = state(folder)
    again = api.post(route, {"keyword": ["gulls"], "rating": 5})
    assert (again["id"], again["written"], state(folder)) == (None, [], after)
    api.post(route, {"rating": 1})
    assert [each["marks"] for each in api.items("/collections/1/sidecars")] == [
        "1 star",
        "the keyword “gulls” and 5 stars",
    ]
    api.post(UNDO)
    assert state(folder) == after
    assert len(api.post(UNDO)["written"]) == 4 and state(folder) == before
    assert shown(api) == {"day/a.jpg": (2, ["coast"]), "b.png": (None, [])}
    assert "no written sidecars" in api.refusal(409, "POST", UNDO)


def test_an_undo_leaves_alone_what_an_editor_has_changed_since(api, library, folder):
    put(folder, "a.jpg", jpeg()), put(folder, "a.xmp", EDITS)
    api.post(album_of(api, library, folder), {})
    later = edited((folder / "a.xmp").read_bytes(), ["later"], None)
    put(folder, "a.xmp", later)
    outcome = api.post(UNDO)
    assert (outcome["written"], [*left_alone(outcome)]) == (["a.jpg.xmp"], ["a.xmp"])
    assert (folder / "a.xmp").read_bytes() == later


def test_an_edit_during_the_writing_is_not_overwritten(api, library, folder, monkeypatch):
    put(folder, "a.jpg", jpeg())
    route = album_of(api, library, folder)
    monkeypatch.setattr(files, "flush", lambda _: put(folder, "a.xmp", EDITS))
    assert "Another program" in left_alone(api.post(route, {}))["a.xmp"]
    assert (folder / "a.xmp").read_bytes() == EDITS


def test_it_says_what_it_could_not_write_and_writes_the_rest(api, library, folder, tmp_path):
    for seed, name in enumerate(("fine", "damaged", "locked", "link", "out", "gone", "sub/a")):
        put(folder, f"{name}.png", seed)
    route = album_of(api, library, folder)
    put(folder, "damaged.xmp", EDITS[:-60])
    put(folder, "locked.xmp", EDITS).chmod(0o444)
    (folder / "link.xmp").symlink_to("link.png")
    (folder / "out.png.xmp").symlink_to(put(tmp_path, "outside/a.xmp", EDITS))
    (folder / "gone.png").unlink()
    (folder / "sub").symlink_to((folder / "sub").rename(tmp_path / "outside/sub"))
    before, outside = state(folder), state(tmp_path / "outside")
    outcome = api.post(route, {"rating": 5})
    assert set(outcome["written"]) == {"fine.xmp", "fine.png.xmp"}
    causes = {"damaged.xmp": "damaged", "locked.xmp": "read-only", "link.xmp": "damaged"}
    causes |= {"out.png.xmp": "a link", "gone.png": "gone"}
    causes |= dict.fromkeys(("sub/a.xmp", "sub/a.png.xmp"), "leads out")
    assert left_alone(outcome).keys() == causes.keys()
    assert all(causes[path] in reason for path, reason in left_alone(outcome).items())
    assert state(tmp_path / "outside") == outside and before.items() < state(folder).items()
    assert len(state(folder)) == len(before) + 2


def test_a_read_only_folder_is_named_and_leaves_nothing_to_undo(api, library, folder, monkeypatch):
    def refuse(_):  # A folder's rights would not stop root.
        raise OSError(30, "Read-only file system")

    put(folder, "a.jpg", jpeg())
    route = album_of(api, library, folder)
    monkeypatch.setattr(files, "flush", refuse)
    outcome = api.post(route, {})
    assert "Read-only file system" in left_alone(outcome)["a.jpg.xmp"] and outcome["id"] is None
    assert os.listdir(folder) == ["a.jpg"] and api.items("/collections/1/sidecars") == []


def test_a_request_that_is_not_meant_writes_nothing(api, library, folder, tmp_path):
    put(folder, "a.jpg", jpeg())
    route = album_of(api, library, folder)
    assert "stars" in api.refusal(422, "POST", route, {"stars": 5})
    api.refusal(422, "POST", route, {"format": "zip"})
    assert "table" in api.refusal(422, "POST", f"{api.start(1, 1)}/sidecars", {"scope": "answers"})
    foreign = {"Origin": "http://example.invalid"}
    assert api.client.post(route, data={"rating": 5}, headers=foreign).status_code == 403
    link = api.post("/sessions/1/links", {"name": "Ann"})["url"]
    assert api.client.post(f"{link}/sidecars", data={"rating": 5}).status_code >= 400
    confined = {"data_dir": library.settings.data_dir, "env": {"MORELIKE_ROOTS": f"{tmp_path}/x"}}
    assert "outside MORELIKE_ROOTS" in run("sidecars", "--album", 1, **confined).stderr
    assert os.listdir(folder) == ["a.jpg"]


CRASH = """
import os, sys
from morelike import cli
from morelike.exchange.in_place import files, writings
writings.PICTURES_A_COMMIT, drafts = 1, []
files.flush = lambda draft: os._exit(9) if len(drafts) == 5 else drafts.append(draft)
sys.argv = ["morelike", "sidecars", "--album", "1", "--rating", "5", "--data-dir", sys.argv[1]]
cli.main()
"""


def test_a_crash_halfway_can_be_undone_even_from_a_backup(api, library, folder, tmp_path):
    for seed in range(5):
        put(folder, f"{seed}.png", seed), put(folder, f"{seed}.xmp", EDITS)
    album_of(api, library, folder)
    before, data_dir = state(folder), library.settings.data_dir
    crashed = subprocess.run([sys.executable, "-c", CRASH, data_dir], env=env_of(data_dir))
    assert crashed.returncode == 9
    assert [image.rating for image in images_of(library, index(library, folder))] == [5, 5, 5, 2, 2]
    backup.back_up(library, tmp_path / "backup")
    copy = Library(Settings(data_dir=tmp_path / "backup"))
    outcome = writings.undo(copy, copy.collection(1))
    copy.database.close()
    assert (len(outcome.written), outcome.left_alone, state(folder)) == (5, [], before)


def test_the_command_and_the_client_do_the_same(api, library, folder):
    put(folder, "a.png", 1), put(folder, "b.png", 2)
    name, data_dir = index(library, folder).name, library.settings.data_dir
    give(api, classifier(api, 1, ["tench, Tinca", "dog"]), {1: "tench, Tinca", 2: "dog"})
    options = ("--classifier", 1, "--class", "tench, Tinca", "--rating", 3)
    outcome = printed("sidecars", *options, data_dir=data_dir)
    assert shown(api) == {"a.png": (3, ["tench Tinca"]), "b.png": (None, [])}
    contents = [content for content, _ in state(folder).values()]
    undone = run("sidecars", "--undo", name, data_dir=data_dir)
    assert "2 sidecars" in undone.stdout and len(os.listdir(folder)) == 2

    collection = api.collection(1)
    again = collection.open_classifier(1).write_sidecars(class_name="tench, Tinca", rating=3)
    assert again | {"id": 1} == outcome
    assert sorted(content for content, _ in state(folder).values()) == sorted(contents)
    collection.new_album("Best", "b.png").write_sidecars(keyword="pet")
    assert shown(api)["b.png"] == (None, ["pet"])
    assert collection.undo_sidecars(again["id"])["written"] == again["written"]

    put(folder, "b.xmp", b"<cut")
    failed = run("sidecars", "--album", "Best", data_dir=data_dir)
    assert failed.returncode == 1 and "Left b.xmp alone. Its XMP is damaged" in failed.stderr


def unpack(api, route, folder, **options):
    archive = api.download(route.replace("sidecars", "export"), format="xmp", **options)
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        for entry in opened.infolist():
            written = time.mktime((*entry.date_time, 0, 0, -1))
            os.utime(opened.extract(entry, folder), (written, written))


@pytest.mark.parametrize("as_zip", [False, True])
def test_any_mix_of_namesakes_gains_the_marks_and_nothing_else_changes(
    api, library, folder, as_zip
):
    chance, chosen = random.Random(0), []
    for number in range(80):
        suffixes = chance.sample(["jpg", "png", "dng"], chance.randint(1, 3))
        # Each has a day of its own, so that none is another's exposure.
        days = dict(zip(suffixes, (MAY, JUNE, "2001:01:01 10:00:00"), strict=False))
        made = {f"{number}.{suffix}": dated(suffix, day) for suffix, day in days.items()}
        chosen += chance.sample([*made], chance.randint(0, len(made)))
        names = [f"{number}.xmp", *(f"{name}.xmp" for name in made)]
        for name in chance.sample(names, chance.randint(0, len(names))):
            owner = chance.choice(["", f'photoshop:SidecarForExtension="{suffixes[0]}"'])
            stars = chance.choice([None, -1, 0, 1, 4])
            made[name] = edited(editors_xmp(owner), chance.sample("abc", number % 3), stars)
        put_in_order(folder, made)
    route = album_of(api, library, folder, *chosen)

    def facts():
        images = images_of(library, index(library, folder))
        return {i.path: (i.rating or 0, {*(i.keywords or ())}, i.taken_at) for i in images}

    rated = own_ratings(folder)
    for options in ({"keyword": ["new"]}, {"keyword": ["newer"], "rating": 3}):
        wanted = facts()
        for path in chosen:
            stars, keywords, day = wanted[path]
            wanted[path] = (options.get("rating", stars), {*keywords, *options["keyword"]}, day)
        unpack(api, route, folder, **options) if as_zip else api.post(route, options)
        assert facts() == wanted
        if "rating" not in options:
            assert rated.items() <= own_ratings(folder).items()


@pytest.mark.parametrize("as_zip", [False, True])
def test_a_keyword_alone_changes_no_stars_and_no_flag(api, library, folder, as_zip):
    four = editors_xmp('xap:Rating="4" darktable:xmp_version="5"')
    developed, reject = editors_xmp('crs:Version="15"'), editors_xmp('xap:Rating="-1"')
    picked = editors_xmp('xap:Rating="3" xmpDM:pick="1" crs:Version="15"')
    made = {"a.jpg": jpeg(), "a.jpg.xmp": four, "a.xmp": developed}
    made |= {"b.jpg": jpeg(), "b.xmp": picked, "b.jpg.xmp": reject}
    made |= {"c.dng": dated("dng", MAY), "c.jpg": dated("jpg", MAY), "c.dng.xmp": four}
    put_in_order(folder, made)
    route, before = album_of(api, library, folder), own_ratings(folder)
    unpack(api, route, folder, keyword="new") if as_zip else api.post(route, {"keyword": ["new"]})
    assert before.items() <= own_ratings(folder).items()
    assert b'pick="1"' in (folder / "b.xmp").read_bytes()

    def marks():
        return {i.path: (i.rating, i.keywords) for i in images_of(library, index(library, folder))}

    stars = {"a.jpg": None, "b.jpg": -1, "c.dng": 4, "c.jpg": None}
    assert marks() == {path: (each, ["new"]) for path, each in stars.items()}
    assert api.post(route, {"keyword": ["new"]})["written"] == []
    api.post(route, {"rating": 4})
    assert {rating for rating, _ in marks().values()} == {4}


def test_a_video_keeps_its_sidecar_and_gets_no_new_one(api, library, folder):
    for stem in "ab":
        put(folder, f"{stem}.jpg", jpeg()), put(folder, f"{stem}.mp4", b"film")
    put(folder, "a.xmp", EDITS)
    outcome = api.post(album_of(api, library, folder), {})
    assert outcome["written"] == ["a.jpg.xmp", "b.jpg.xmp"]
    assert shown(api)["a.jpg"] == (None, ["Best"])


def test_an_undo_never_takes_back_a_later_writing(api, library, folder):
    put(folder, "a.jpg", jpeg())
    route = album_of(api, library, folder)
    first = api.post(route, {"rating": 5})["id"]
    api.post(UNDO)
    second, *_ = (api.post(route, {"rating": stars})["id"] for stars in (5, 1, 5))
    after = state(folder)
    assert "already undone" in api.post(f"{UNDO}?id={first}")["summary"]
    assert "Undo that writing first" in left_alone(api.post(f"{UNDO}?id={second}"))["a.xmp"]
    assert state(folder) == after
    for _ in range(3):
        api.post(UNDO)
    assert os.listdir(folder) == ["a.jpg"]
