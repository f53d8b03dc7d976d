"""The line, the advice to stop, the check, filters, folding and cropping."""

import numpy as np
import pytest
from PIL import Image

from morelike.ingest import folders
from tests.support import class_of, encoded, ids, import_array, index, noise, put


@pytest.fixture
def zeros(api, digits):
    return api.taught(1, api.images(1)[0])


def test_the_line_can_be_moved_and_put_back_and_the_export_follows(api, zeros):
    own = api.get(f"{zeros}/results")["matches"]
    assert 25 <= own <= 35
    for cutoff, matches in (
        (50, 50),
        (10**9, 300 - api.get(zeros)["labels"]["not_relevant"]),
        (None, own),
    ):
        api("PATCH", zeros, {"cutoff": cutoff})
        results = api.get(f"{zeros}/results", limit=matches)
        assert results["matches"] == matches
        assert [row["path"] for row in api.table(zeros)] == [i["path"] for i in results["items"]]


def test_it_settles_late_and_never_while_indexing(api, library, zeros):
    assert not api.get(f"{zeros}/settling")["settled"]
    for _ in range(3):
        api.answer_batch(zeros, lambda image: class_of(image) == "0")
    assert api.get(f"{zeros}/settling")["settled"]
    with library.lock(1):
        folders.request_scan(library, 1)
        assert not api.get(f"{zeros}/settling")["settled"]


def test_the_check_asks_on_both_sides_and_finds_a_line_that_is_too_low(api, zeros):
    api.refusal(404, "GET", f"{zeros}/check")
    api("PATCH", zeros, {"cutoff": 100})
    above = api.get(f"{zeros}/results")["items"]
    asked = api.post(f"{zeros}/check", status=201)["questions"]
    assert len(set(ids(asked)) & set(ids(above))) == 20 == len(asked) - 20
    api.label(zeros, {image["id"]: class_of(image) == "0" for image in asked})
    report, truth = api.get(f"{zeros}/check"), np.mean([class_of(i) == "0" for i in above])
    assert report["precision"]["low"] <= truth <= report["precision"]["high"] < 0.6
    assert report["misses"]["low"] == 0 and report["questions"] == []


def shot(seed, camera, moment):
    exif = Image.Exif()
    exif.update({0x010F: "Maker", 0x0110: camera})
    exif.get_ifd(0x8769)[0x9003] = moment
    return encoded(noise(seed), "JPEG", exif=exif)


@pytest.mark.parametrize(
    ("filters", "kept"),
    [
        ({"folder": "trip\\"}, {"trip/a.jpg", "trip/day/b.jpg"}),
        ({"camera": "maker one"}, {"trip/a.jpg", "trips/c.jpg"}),
        ({"taken_from": "2021-01-01", "taken_to": "2021-06-30"}, {"trip/day/b.jpg"}),
        ({"folder": "%"}, set()),
    ],
)
def test_batch_results_count_and_export_obey_a_filter(api, library, folder, filters, kept):
    put(folder, "query.png", 0)
    put(folder, "trip/a.jpg", shot(1, "One", "2020:05:01 10:00:00"))
    put(folder, "trip/day/b.jpg", shot(2, "Two", "2021:06:30 23:59:59"))
    put(folder, "trips/c.jpg", shot(3, "One", "0000:00:00 00:00:00"))
    session = api.start(index(library, folder).id, 1, filters=filters)
    api("PATCH", session, {"cutoff": 9})
    for listed in (
        api.items(f"{session}/batch"),
        api.items(f"{session}/results"),
        api.table(session),
    ):
        assert {image["path"] for image in listed} == kept
    assert api.get(f"{session}/results")["matches"] == len(kept)
    assert api.get("/collections/1/facets")["cameras"] == {"Maker One": 2, "Maker Two": 1}


def test_a_column_of_an_imported_table_filters(api, library, tmp_path):
    table = put(tmp_path, "t.csv", b"Path;Place\na;Oslo\nb;Rome\nc;oslo\n")
    session = api.start(
        import_array(library, np.eye(3), table=table), 2, filters={"columns": {"Place": "OSLO"}}
    )
    assert {image["path"] for image in api.items(f"{session}/results")} == {"a", "c"}


def test_near_duplicates_share_a_tile_and_the_export_holds_every_file(api, library, folder):
    for seed in range(20):
        put(folder, f"{seed:02}.png", seed)
    put(folder, "copy.png", 0), put(folder, "smaller.jpg", encoded(noise(0, (32, 24)), "JPEG"))
    session = api.start(index(library, folder).id, 1, fold=True)
    api("PATCH", session, {"cutoff": 4})
    results = api.get(f"{session}/results")
    assert [results[key] for key in ("total", "total_files", "matches", "matching_files")] == [
        20,
        22,
        2,
        4,
    ]
    assert results["items"][0]["files"] == 3
    assert {row["path"] for row in api.table(session)} > {"00.png", "copy.png", "smaller.jpg"}


def test_a_crop_finds_the_part_and_not_the_whole(api, library, folder):
    both = Image.new("RGB", (80, 30))
    both.paste(noise(1)), both.paste(noise(2), (40, 0))
    put(folder, "both.png", encoded(both)), put(folder, "left.png", 1), put(folder, "right.png", 2)
    index(library, folder)
    upload = api.post("/crops", {"image_id": 1, "box": [0.5, 0, 1, 1]})["id"]
    session = api.start(1, query={"upload_ids": [upload]})
    assert api.items(f"{session}/results")[0]["path"] == "right.png"
    assert "empty" in api.refusal(422, "POST", "/crops", {"image_id": 1, "box": [0.5, 0, 0.5, 1]})
