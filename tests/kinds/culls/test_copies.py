"""A cull of copies. Someone deletes what it lists, so the list must never hold a last copy."""

import os

import pytest
from PIL import Image, ImageDraw, ImageFont

from morelike.bench.culls.shoot import COPIES, as_jpeg
from tests.clips import write_clip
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


def test_pages_that_differ_only_in_small_print_are_no_copies(api, library, folder):
    def invoice(total):
        page = Image.new("RGB", (1240, 1754), "white")
        draw, font = ImageDraw.Draw(page), ImageFont.load_default(22)
        draw.rectangle((80, 60, 1160, 200), fill="navy")
        for line in range(20):
            draw.text((90, 420 + 45 * line), f"{line}: it is due in thirty days", "black", font)
        draw.text((90, 310), f"Total {total}", "black", font)
        return page

    put(folder, "1.jpg", as_jpeg(invoice(120))), put(folder, "2.jpg", as_jpeg(invoice(170)))
    copies = {f"{name}.jpg": COPIES[name](invoice(120)) for name in ("halved", "compressed")}
    for path, content in copies.items():
        put(folder, path, content)
    cull = Cull(api, index(library, folder).id, stacks="copies")
    assert to_delete(cull) == dict.fromkeys(copies, "1.jpg")


def test_a_live_photos_only_clip_is_never_listed(api, client, library, folder):
    take(folder, "a/IMG_1.jpg", scene(1), 0), take(folder, "z/IMG_1.jpg", scene(1), 0)
    write_clip(folder / "z/IMG_1.mov", [scene(1)], seconds=2)
    cull = Cull(api, index(library, folder).id, stacks="copies")
    assert to_delete(cull) == {"a/IMG_1.jpg": "z/IMG_1.jpg"}
    assert "IMG_1.jpg + clip" in client.get(cull.route).text
    cull.say("keep", "a/IMG_1.jpg"), cull.say("spare", "z/IMG_1.jpg")
    assert to_delete(cull) == {}


def test_a_file_that_was_saved_again_does_not_replace_its_original(api, library, folder):
    put(folder, "photo.jpg", as_jpeg(scene(1)))
    Image.open(folder / "photo.jpg").save(folder / "photo copy.png")
    cull = Cull(api, index(library, folder).id, stacks="copies")
    assert to_delete(cull) == {"photo copy.png": "photo.jpg"}


@pytest.mark.parametrize("scope", ["rest", "all"])
def test_no_list_marks_a_file_that_has_no_keeper(api, folder, twice, scope):
    twice.say("reject", "a/0.jpg", "b/0.jpg")
    assert "no copy of it is kept" in api.refusal(409, "GET", f"{twice.route}/export", scope=scope)
    twice.say("keep", "a/0.jpg"), (folder / "a/0.jpg").unlink()
    assert "may be the last" in api.refusal(409, "GET", f"{twice.route}/export", scope=scope)
