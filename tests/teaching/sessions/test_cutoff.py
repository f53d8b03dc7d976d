import numpy as np
import pytest

from morelike.ingest import folders
from tests.support import class_of, ids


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
