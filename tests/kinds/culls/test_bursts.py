"""A cull of a shoot: its stacks, its verdicts, and what it learns."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFilter

from morelike.bench.culls.shoot import as_jpeg
from morelike.learning.frames import faults
from morelike.media.shots import SHOT
from tests.kinds.culls.support import Cull, lit, take
from tests.media.support import dng, editors_xmp, exif
from tests.shoots import frames_in, scene
from tests.support import encoded, index, put

WORDS = {"soft": "blurred", "shaken": "shaken", "dark": "too dark", "blown": "blown"}


def soft(picture, radius=2):
    return picture.filter(ImageFilter.GaussianBlur(radius))


@pytest.fixture
def made(library, folder):
    frames = frames_in(folder, map(scene, range(8)), hurried=0.6)
    index(library, folder)
    return frames


@pytest.fixture
def burst(folder):
    """a is sharp, b nearly so, and c blurred. Index it when the test has added its own."""
    for second, (name, radius) in enumerate({"c": 3, "a": 0, "b": 0.5}.items()):
        take(folder, f"{name}.jpg", soft(scene(1), radius), second)


def test_it_starts_finished(api, made):
    cull = Cull(api)
    bursts = {frozenset(p for p in made if made[p].burst == n) for n in range(8)}
    assert cull.stacks() == bursts
    assert cull.having("keep") == {path for path in made if made[path].fault == "good"}
    assert {p: each["faults"] for p, each in cull.results(verdict="reject").items()} == {
        path: [WORDS[frame.fault]] for path, frame in made.items() if frame.fault != "good"
    }
    assert not any(each["answered"] for each in cull.results().values())
    reply = api.get(cull.route)
    assert (reply["keep"], reply["stacks_left"], reply["unmeasured"]) == (8, 8, 0)


def test_blur_that_shows_only_at_full_size_is_found(api, library, folder):
    large = scene(1, (3200, 2400))
    take(folder, "1.jpg", soft(large, 2), 0), take(folder, "2.jpg", large, 0)
    cull = Cull(api, index(library, folder).id)
    assert cull.having("keep") == {"2.jpg"} and cull.results()["1.jpg"]["faults"] == ["blurred"]


def test_the_least_certain_stack_is_asked_first(api, library, folder):
    for number, radius in enumerate([3, 0.3, 1]):
        take(folder, f"{number}a.jpg", scene(number), 60 * number)
        take(folder, f"{number}b.jpg", soft(scene(number), radius), 60 * number + 1)
    take(folder, "alone.jpg", scene(9), 600)
    cull = Cull(api, index(library, folder).id)
    assert "".join(each["path"][0] for each in api.items(f"{cull.route}/batch")) == "112200a"


def test_a_lone_picture_is_rejected_only_beyond_dispute(api, library, folder):
    night, page = Image.new("RGB", (320, 240), (4, 4, 8)), Image.new("RGB", (320, 240), "white")
    ImageDraw.Draw(night).ellipse((99, 99, 102, 102), "white")
    ImageDraw.Draw(page).text((20, 20), "A page with a little print\n" * 4, "black")
    pictures = {
        "dim": lit(scene(1), 0.3),
        "bright": lit(scene(2), 2),
        "soft": soft(scene(3), 1),
        "night": night,
        "page": page,
        "black": lit(scene(4), 0.05),
        "white": Image.new("RGB", (320, 240), "white"),
        "smear": soft(scene(5), 5),
        "sky": Image.linear_gradient("L")
        .resize((320, 240))
        .point(lambda level: 60 + level // 2)
        .convert("RGB"),
    }
    for number, (name, picture) in enumerate(pictures.items()):
        take(folder, f"{name}.jpg", picture, 60 * number)
    rejects = Cull(api, index(library, folder).id).results(verdict="reject")
    assert {path: each["faults"] for path, each in rejects.items()} == {
        "black.jpg": ["too dark"],
        "white.jpg": ["blown"],
        "smear.jpg": ["blurred"],
    }


@pytest.mark.parametrize(
    ("tag", "values", "is_bracket"),
    [
        ("ExposureBiasValue", (0.0, -2.0, 2.0), True),
        ("ExposureTime", (1 / 100, 1 / 400, 1 / 25), True),
        ("ExposureMode", (2, 2, 2), True),
        ("ExposureTime", (1 / 100, 1 / 25, 1 / 400), False),  # The light changed, not the plan.
        ("ExposureBiasValue", (-1.0, -1.0, -1.0), False),
    ],
)
def test_a_bracket_is_kept_whole(api, library, folder, tag, values, is_bracket):
    for number, (gain, value) in enumerate(zip((1, 0.45, 1.9), values, strict=True)):
        take(folder, f"{number}.jpg", lit(scene(1), gain), number, **{tag: value})
    cull = Cull(api, index(library, folder).id)
    assert len(cull.stacks()) == 1 and len(cull.having("keep")) == (3 if is_bracket else 1)


def test_a_shoot_keeps_the_original_and_asks_about_real_bursts_first(api, library, folder, burst):
    whole = soft(scene(50, (640, 480)), 1)
    put(folder, "backup/x copy.jpg", as_jpeg(whole)), put(folder, "x.jpg", as_jpeg(whole))
    put(folder, "mail/x.jpg", as_jpeg(whole.reduce(2)))
    cull = Cull(api, index(library, folder).id)
    assert cull.having("keep") == {"a.jpg", "x.jpg"} and cull.having("reject") == {"c.jpg"}
    assert api.items(f"{cull.route}/batch")[0]["path"] in ("a.jpg", "b.jpg", "c.jpg")


def test_files_with_no_time_are_stacked_by_their_order(api, library, folder):
    for number in range(9):
        put(folder, f"scan {number + 5}.jpg", as_jpeg(soft(scene(number // 3), number % 3)))
    cull = Cull(api, index(library, folder).id)
    assert cull.having("keep") == {"scan 5.jpg", "scan 8.jpg", "scan 11.jpg"}


def test_an_answer_moves_the_keeper(api, library, folder, burst):
    cull = Cull(api, index(library, folder).id)
    assert [cull.having(v) for v in ("keep", "spare", "reject")] == [
        {"a.jpg"},
        {"b.jpg"},
        {"c.jpg"},
    ]
    cull.say("reject", "a.jpg")
    assert cull.having("keep") == {"b.jpg"}
    cull.say("keep", "c.jpg", rating=4), cull.say("keep", "c.jpg")
    kept = cull.results(verdict="keep")
    assert [(p, each["rating"], each["faults"]) for p, each in kept.items()] == [("c.jpg", 4, [])]
    assert cull.say("spare", "b.jpg")["stacks_left"] == 0
    cull.say("keep", "c.jpg", rating=None)
    assert cull.results()["c.jpg"]["rating"] is None


def test_choosing_other_frames_changes_the_stacks_to_come_but_one_exception_does_not(
    api, library, folder
):
    for number in range(12):
        take(folder, f"{number} plain.jpg", scene(number), 60 * number)
        take(folder, f"{number} moody.jpg", lit(scene(number), 0.45), 60 * number + 1)
    cull = Cull(api, index(library, folder).id)
    cull.say("keep", "0 moody.jpg")
    assert cull.having("keep") == {"0 moody.jpg", *(f"{n} plain.jpg" for n in range(1, 12))}
    cull.say("keep", *(f"{number} moody.jpg" for number in range(5)))
    assert cull.having("keep") == {f"{number} moody.jpg" for number in range(12)}

    other = folder.with_name("other")
    take(other, "plain.jpg", scene(99), 0), take(other, "moody.jpg", lit(scene(99), 0.45), 1)
    models = f"/collections/{index(library, other).id}/models"
    loaded = api.send_file(models, api.download(f"{cull.route}/model"), 201)["cull"]
    kept = api.items(f"/culls/{loaded['id']}/results", verdict="keep")
    assert [each["path"] for each in kept] == ["moody.jpg"]


@pytest.mark.parametrize(
    ("marks", "kept", "rejected"),
    [
        ({"a": 'xap:Rating="-1"'}, "b", "ac"),
        ({"c": 'xap:Rating="3"'}, "c", ""),
        ({"b": 'xmpDM:pick="1"'}, "b", "c"),
        (dict.fromkeys("abc", 'xap:Rating="1"'), "a", "c"),  # As darktable imports them.
        (dict.fromkeys("abc", 'xap:Rating="2"'), "abc", ""),
    ],
)
def test_it_starts_from_an_editors_marks(api, library, folder, burst, marks, kept, rejected):
    for name, mark in marks.items():
        put(folder, f"{name}.jpg.xmp", editors_xmp(mark))
    cull = Cull(api, index(library, folder).id)
    assert cull.having("keep") == {f"{name}.jpg" for name in kept}
    assert cull.having("reject") == {f"{name}.jpg" for name in rejected}


def test_a_raw_file_shares_the_verdict_of_its_jpeg(api, library, folder):
    for number in range(2):
        picture, tags = (
            soft(scene(1), 3 * number),
            exif(DateTimeOriginal=f"2026:05:01 12:00:0{number}"),
        )
        put(folder, f"{number}.jpg", encoded(picture, "JPEG", exif=tags, quality=90))
        put(folder, f"{number}.dng", dng(picture, exif=tags))
    cull = Cull(api, index(library, folder).id)
    assert cull.having("keep") == {"0.jpg", "0.dng"} and api.get(cull.route)["keep"] == 1
    cull.say("keep", "1.dng")
    assert cull.having("keep") == {"1.jpg", "1.dng"}


def test_stacks_are_split_and_joined(api, library, folder, burst):
    take(folder, "d.jpg", scene(2), 60)
    cull = Cull(api, index(library, folder).id)
    before = cull.stacks()
    api.post(f"{cull.route}/stacks", {"image_ids": cull.ids("b.jpg")})
    assert cull.having("keep") == {"a.jpg", "b.jpg", "d.jpg"}
    api.post(f"{cull.route}/stacks", {"image_ids": cull.ids("b.jpg", "d.jpg")})
    assert cull.stacks() == {frozenset({"a.jpg", "c.jpg"}), frozenset({"b.jpg", "d.jpg"})}
    assert "stack of 2 pictures" in api.post(f"{cull.route}/undo", any=True)["undone"]
    api.post(f"{cull.route}/undo", any=True)
    assert cull.stacks() == before
    confined = Cull(api, filters={"file_name": "a"})
    for ids, words in ([], "at least one"), ([99], "no image 99"), (cull.ids("d.jpg"), "d.jpg"):
        assert words in api.refusal(422, "POST", f"{confined.route}/stacks", {"image_ids": ids})


def test_the_keepers_are_a_selection(api, made):
    cull = Cull(api)
    keepers, among = cull.having("keep"), {"among": "culls/1"}
    scale = api.attribute(1, best=3, filters=among)
    search = api.start(1, *cull.ids(min(keepers)), filters=among)
    album = api.post("/albums", {"collection_id": 1, "name": "kept", "cull_id": 1})
    for route in (f"{scale}/ranking", f"{search}/results", f"/albums/{album['id']}/images"):
        assert {each["path"] for each in api.items(route)} == keepers


def test_a_burst_is_one_tile_until_it_is_opened(api, client, made):
    def shown(address):
        return re.findall(r'<img [^>]*alt="(IMG[^"]*)"', client.get(address).text)

    good = [path for path in made if made[path].fault == "good"]
    assert shown("/collections/1") == good == shown("/collections/1?sort=newest")[::-1]
    assert shown("/collections/1/tiles?offset=6") == good[6:]
    assert shown("/collections/1?bursts=open") == [*made]
    assert len(shown("/collections/1?sort=blurriest")) == len(made)
    first = api.get("/collections/1/images", path=good[0])["items"][0]["id"]
    assert shown(f"/collections/1/burst?image_id={first}") == [
        p for p in made if made[p].burst == 0
    ]


def test_zoom_starts_at_the_same_thing_in_every_frame(api, client, library, folder):
    ground = soft(scene(1, (900, 700)), 4)
    ground.paste(scene(2, (120, 120)), (560, 200))
    for number, (left, top) in enumerate([(0, 0), (80, 50)]):
        take(folder, f"{number}.jpg", ground.crop((left, top, left + 800, top + 600)), number)
    cull = Cull(api, index(library, folder).id)
    one, other = (
        np.array(s) * (800, 600) for s in client.get(f"{cull.route}/spots/1").json().values()
    )
    assert abs(one - (620, 260)).max() < 60 and abs(one - other - (80, 50)).max() < 5


@settings(max_examples=40)
@given(st.lists(st.integers(0, 3), min_size=1, max_size=12), st.integers(0, 999))
def test_a_stack_is_judged_by_its_own_frames_in_any_order(numbers, seed):
    random = np.random.default_rng(seed)
    shots, numbers = np.zeros(len(numbers), SHOT), np.array(numbers)
    for name in ("mean", "contrast", "highlight"):
        shots[name] = random.uniform(0, 255, len(numbers))
    shots["detail"], shots["clipped"] = random.normal(size=shots["detail"].shape), random.random()
    shots[random.random(len(numbers)) < 0.2] = np.nan

    def amounts(at):
        _, firsts, which = np.unique(numbers[at], return_index=True, return_inverse=True)
        return faults.amounts(shots[at], firsts[which])

    whole, own = amounts(np.arange(len(numbers))), np.flatnonzero(numbers == numbers[0])[::-1]
    assert (whole >= 0).all() and np.allclose(whole[own], amounts(own))
