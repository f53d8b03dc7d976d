"""Exposures, copies and bursts, and what follows from them wherever pictures are listed."""

import re
from collections import Counter

import numpy as np
import pytest
from PIL import Image

from morelike.bench.culls.shoot import COPIES
from morelike.library.stacks import copies
from tests.kinds.classifiers.support import classifier, give
from tests.media.support import dng, exif
from tests.shoots import shoot
from tests.support import class_of, encoded, ids, index, noise, put

SIZE = (320, 240)


def by_path(api, collection=1):
    return {image["path"]: image["id"] for image in api.images(collection)}


def groups(api, level):
    paths = {id: path for path, id in by_path(api).items()}
    return {frozenset(map(paths.get, api.get(f"/images/{id}/stacks")[level])) for id in paths}


def sides(api, route, **options):
    return {line["path"]: line["split"] for line in api.table(route, **options)}


@pytest.fixture
def bursts(library, folder):
    """The number of each path's burst, in collection 1."""
    made = shoot(folder, [noise(seed, SIZE) for seed in range(20)], shift=0.05)
    index(library, folder)
    return made


def test_each_level_holds_the_one_below(api, library, folder):
    first, second = sorted(shoot(folder, [noise(1, SIZE)], shift=0.05))[:2]
    taken = {"DateTimeOriginal": "2012:02:02 12:00:00"}
    put(folder, "a.jpg", encoded(noise(2, SIZE), "JPEG", exif=exif(**taken)))
    put(folder, "a.dng", dng(noise(2, SIZE), exif=exif(**taken)))
    put(folder, "small.jpg", COPIES["halved"](noise(2, SIZE)))
    index(library, folder)
    id = by_path(api)
    raw, frame = (api.get(f"/images/{id[path]}/stacks") for path in ("a.dng", first))
    assert set(raw["exposure"]) == {id["a.jpg"], id["a.dng"]}
    assert set(raw["copies"]) == set(raw["burst"]) == {*raw["exposure"], id["small.jpg"]}
    assert frame["exposure"] == [id[first]] and id[second] in frame["burst"]


def test_copies_are_found_also_among_earlier_pictures_with_nothing_encoded(api, library, folder):
    for seed in range(12):
        put(folder, f"{seed}/original.png", encoded(noise(seed, SIZE)))
    collection = index(library, folder)
    for seed in range(12):
        for name, make in COPIES.items():
            put(folder, f"{seed}/{name}.jpg", make(noise(seed, SIZE)))
    index(library, folder)
    wanted = {frozenset(p for p in by_path(api) if p.startswith(f"{n}/")) for n in range(12)}
    assert groups(api, "copies") == wanted
    copies.file_of(library, collection).unlink()  # As in a collection of an earlier release.
    assert index(library, folder).encoded == 0 and groups(api, "copies") == wanted


def test_bursts_hold_their_faulty_frames_and_no_other_scene(api, bursts):
    wanted = {frozenset(p for p in bursts if bursts[p] == number) for number in bursts.values()}
    assert groups(api, "burst") == wanted


def test_a_burst_gives_one_pick_and_can_be_thrown_out_whole(api, client, bursts):
    scale = api.attribute(1, best=12)
    for _ in range(25):
        api.answer_pairs(scale, lambda image: bursts[image["path"]])
    picks = api.items(f"{scale}/best")
    assert len(picks) == len({bursts[image["path"]] for image in picks}) == 12
    assert "The picks have settled" in client.get(scale).text
    client.post(f"{scale}/throw_out_burst", data={"image_id": picks[0]["id"]}).raise_for_status()
    after = {bursts[image["path"]] for image in api.items(f"{scale}/best")}
    assert len(after) == 12 and bursts[picks[0]["path"]] not in after
    api.post(f"{scale}/undo", any=True)
    assert ids(api.items(f"{scale}/best")) == ids(picks)


def test_a_split_parts_no_burst_and_no_turned_copy(api, library, folder, bursts):
    for seed in range(20, 30):
        put(folder, f"{seed}.png", encoded(noise(seed, SIZE)))
        put(folder, f"{seed} turned.jpg", COPIES["turned"](noise(seed, SIZE)))
        bursts |= {f"{seed}.png": seed, f"{seed} turned.jpg": seed}
    index(library, folder)
    route = classifier(api, 1, ["a", "b"])
    give(api, route, {id: "ab"[bursts[path] % 2] for path, id in by_path(api).items()})
    for seed in range(3):
        side = sides(api, route, split="70,30", seed=seed)
        assert len({(bursts[path], side[path]) for path in bursts}) == 30
        assert 0.25 < Counter(side.values())["test"] / len(side) < 0.35


def test_a_picture_keeps_its_side_as_answers_change_the_classes(api, digits):
    route, images = classifier(api, digits), api.images(digits)
    give(api, route, {image["id"]: class_of(image) for image in images[::30]})
    sure = sides(api, route, split="70,30", scope="answered")
    first = sides(api, route, split="70,30")
    give(api, route, {image["id"]: class_of(image) for image in images[::2]})
    assert sides(api, route, split="70,30") == first and sure.items() <= first.items()
    assert sides(api, route, split="70,30", seed=1) != first


def test_a_misfiled_picture_and_its_copy_do_not_vouch_for_each_other(api, library, folder):
    random = np.random.default_rng(0)

    def picture(of):
        other = noise(int(random.integers(10**6)), SIZE)
        return Image.blend(noise(of, SIZE), other, 0.4)

    for number in range(45):
        put(folder, f"{number % 3}/{number}.png", encoded(picture(number % 3)))
    stray = picture(0)
    misfiled = {"1/stray.png", "1/same.png", "1/small.jpg"}
    put(folder, "1/stray.png", encoded(stray)), put(folder, "1/same.png", encoded(stray))
    put(folder, "1/small.jpg", COPIES["halved"](stray))
    route = classifier(api, index(library, folder).id, from_folders=True)
    assert {image["path"] for image in api.items(f"{route}/at-odds")} == misfiled
    api.post(f"{route}/labels/{by_path(api)['1/stray.png']}/confirm")
    assert [image["path"] for image in api.items(f"{route}/at-odds")] == ["1/small.jpg"]


def test_a_no_takes_an_identical_copy_out_of_the_matches_too(api, client, library, folder):
    for seed in range(20):
        put(folder, f"{seed}.png", seed), put(folder, f"copies/{seed}.png", seed)
    search = api.start(index(library, folder).id, 1)
    results = api.items(f"{search}/results")
    client.post(f"{search}/line_after", data={"line_after": results[11]["id"]}).raise_for_status()
    before = {line["path"] for line in api.table(search)}
    api.label(search, {results[6]["id"]: False})
    name = results[6]["path"].rpartition("/")[2]
    assert {line["path"] for line in api.table(search)} == before - {name, f"copies/{name}"}
    assert len(before) == 12


def test_raw_files_count_with_their_jpegs(api, client, library, folder):
    for seed in range(12):
        tags = exif(DateTimeOriginal=f"2012:02:02 12:{seed:02}:00")
        put(folder, f"{seed}.jpg", encoded(noise(seed, SIZE), "JPEG", exif=tags))
        if seed < 2:
            put(folder, f"{seed}.dng", dng(noise(seed, SIZE), exif=tags))
    scale = api.attribute(index(library, folder).id, best=12)
    api.answer_pairs(scale, lambda image: image["id"])
    album = api.post("/albums", {"collection_id": 1, "name": "best", "attribute_id": 1})
    assert (album["pictures"], album["images"]) == (12, 14)
    for page in ("/collections/1", "/albums/1"):
        assert "12 pictures, in 14 files" in client.get(page).text
    for route in (scale, "/albums/1"):
        assert "12 pictures" in api.get(f"{route}/export/count")["summary"]
        assert max(int(line["rank"]) for line in api.table(route)) == 12
    id = by_path(api)
    api.post("/albums/1/images/move", {"image_ids": [id["5.jpg"]], "before_id": id["0.dng"]})
    assert "5.jpg 0.jpg 0.dng" in " ".join(line["path"] for line in api.table("/albums/1"))
    for page in ("/", scale, f"{scale}/scores", "/collections/1/albums"):
        assert not re.search(r"\b14 pictures", client.get(page).text), page


@pytest.fixture
def twice(library, folder):
    """Twelve pictures with the ids 1 to 12, and an identical copy of each with an id 12 higher."""
    files = [put(folder, f"a/{seed:02}.png", seed) for seed in range(12)]
    for file in files:
        put(folder, f"b/{file.name}", file.read_bytes())
    index(library, folder)
    return files


def test_verdicts_on_a_file_outlast_it_whatever_its_copy_had(api, library, folder, twice):
    search, scale = api.start(1, 1), api.attribute(1, best=3, pinned=[2], thrown_out=[14])
    api.label(search, {2: True}), api.label(search, {14: None})
    twice[1].unlink(), index(library, folder)
    assert [(a["image_id"], a["relevant"]) for a in api.items(f"{search}/labels")] == [(14, True)]
    api.client.post(f"{scale}/pin", data={"image_id": 3}).raise_for_status()
    assert (api.get(scale)["pinned"], api.get(scale)["thrown_out"]) == ([14, 3], [])


def test_a_check_asks_about_one_of_identical_files(api, twice):
    search, classes = api.start(1, 1), classifier(api, 1, ["a", "b"])
    api.label(search, {2: True, 3: False}), give(api, classes, {1: "a", 2: "a", 3: "b"})
    for route in (search, classes):
        asked = [image["id"] % 12 for image in api.post(f"{route}/check")["questions"]]
        assert len(asked) == len(set(asked)) == 9
