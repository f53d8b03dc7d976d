"""A cull of copies. Someone deletes what it lists, so the list must never hold a last copy."""

import os

import pytest
from PIL import ImageDraw

from morelike.bench.culls.shoot import COPIES, as_jpeg
from tests.kinds.culls.support import Cull, take
from tests.media.support import dng, exif
from tests.shoots import scene
from tests.support import encoded, index, put


def to_delete(cull):
    return {line["path"]: line["kept_instead"] for line in cull.api.table(cull.route)}


@pytest.fixture
def twice(api, library, folder):
    for number in range(3):
        put(folder, f"a/{number}.jpg", content := as_jpeg(scene(number)))
        put(folder, f"b/{number}.jpg", content)
    return Cull(api, index(library, folder).id, stacks="copies")


def test_it_keeps_the_largest_and_most_original_file(api, client, library, folder):
    original = take(folder, "trip/IMG_1.jpg", scene(1), 0).read_bytes()
    rest = {f"{name}.jpg": make(scene(1)) for name, make in COPIES.items()}
    rest |= dict.fromkeys(["Backup/IMG_1.jpg", "trip/IMG_1 (1).jpg", "a copy.jpg"], original)
    for path, content in rest.items():
        put(folder, path, content)
    put(folder, "other.jpg", as_jpeg(scene(2)))
    cull = Cull(api, index(library, folder).id, stacks="copies")
    assert to_delete(cull) == dict.fromkeys(rest, "trip/IMG_1.jpg")
    assert api.get(cull.route)["bytes_freed"] == sum(map(len, rest.values()))
    listed = api.download(f"{cull.route}/export", format="paths").decode().splitlines()
    assert set(listed) == {str(folder / path) for path in rest}
    assert "other.jpg" not in [each["path"] for each in api.items(f"{cull.route}/batch")]
    named = client.get(f"/pictures/{cull.ids('halved.jpg')[0]}/more").text
    assert "8 copies" in named and "trip/IMG_1.jpg" in named and "other.jpg" not in named


def test_a_picture_with_its_raw_file_is_kept(api, library, folder):
    tags = exif(DateTimeOriginal="2026:05:01 12:00:00")
    for path in ("a/1.jpg", "z/1.jpg"):
        put(folder, path, encoded(scene(1), "JPEG", exif=tags))
    put(folder, "z/1.dng", dng(scene(1), exif=tags))
    assert to_delete(Cull(api, index(library, folder).id, stacks="copies")) == {
        "a/1.jpg": "z/1.jpg"
    }


def test_frames_from_a_tripod_and_small_edits_are_no_copies(api, library, folder):
    def changed(seed, side):
        ImageDraw.Draw(picture := scene(seed)).rectangle((99, 99, 99 + side, 99 + side), "black")
        return picture

    take(folder, "1a.jpg", scene(1), 0), take(folder, "1b.jpg", changed(1, 1), 1)
    take(folder, "2a.jpg", scene(2), 60), take(folder, "2b.jpg", changed(2, 1), 60)
    take(folder, "3a.jpg", scene(3), 120, SubsecTimeOriginal="10")
    take(folder, "3b.jpg", changed(3, 1), 120, SubsecTimeOriginal="35")
    put(folder, "4a.jpg", as_jpeg(scene(4))), put(folder, "4b.jpg", as_jpeg(changed(4, 9)))
    assert to_delete(Cull(api, index(library, folder).id, stacks="copies")) == {}


def test_it_learns_which_folder_to_keep(twice):
    assert set(to_delete(twice)) == {"b/0.jpg", "b/1.jpg", "b/2.jpg"}
    twice.say("spare", "a/0.jpg"), twice.say("keep", "b/0.jpg")
    assert to_delete(twice) == {f"a/{n}.jpg": f"b/{n}.jpg" for n in range(3)}


@pytest.mark.parametrize("deleted", ["a/0.jpg", "b/0.jpg"])
def test_the_last_copy_is_never_listed(api, library, folder, twice, deleted):
    twice.say("keep", "a/0.jpg"), twice.say("spare", "b/0.jpg")
    (folder / deleted).unlink()
    if deleted == "a/0.jpg":
        assert "may be the last" in api.refusal(409, "GET", f"{twice.route}/export")
    index(library, folder)
    assert set(to_delete(twice)) == {"b/1.jpg", "b/2.jpg"}


def test_a_link_is_not_kept_in_place_of_its_file(api, library, folder):
    os.symlink(put(folder, "z/real.jpg", as_jpeg(scene(1))), folder / "a.jpg")
    cull = Cull(api, index(library, folder).id, stacks="copies")
    assert to_delete(cull) == {"a.jpg": "z/real.jpg"}
    cull.say("keep", "a.jpg")
    assert "only a link" in api.refusal(409, "GET", f"{cull.route}/export")
