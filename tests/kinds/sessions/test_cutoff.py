import numpy as np
import pytest

from morelike.indexing.manage import folders
from tests.support import class_of, ids, import_array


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


def test_it_settles_once_little_doubt_remains_but_never_while_indexing(api, library, zeros):
    assert api.get(f"{zeros}/settling")["settled"]
    eight = next(image for image in api.images(1) if class_of(image) == "8")
    unsure = api.get(f"{api.taught(1, eight, rounds=1)}/settling")
    assert not unsure["settled"] and unsure["doubt"] > api.get(f"{zeros}/settling")["doubt"]
    with library.lock(1):
        folders.request_scan(library, 1)
        assert not api.get(f"{zeros}/settling")["settled"]


def test_a_learner_that_knows_no_doubt_settles_when_its_matches_stop_changing(api, zeros):
    api("PATCH", zeros, {"learner": "paper"})
    unknown = {"change": None, "settled": False, "doubt": None, "newcomers": 0}
    assert api.get(f"{zeros}/settling") == unknown
    for _ in range(4):
        api.answer_batch(zeros, lambda image: class_of(image) == "0")
    assert api.get(f"{zeros}/settling")["settled"]


def test_a_rare_kind_that_stands_well_apart_settles_early(api, library):
    random, kinds = np.random.default_rng(0), np.digitize(np.arange(600), [12, 200, 400])
    vectors = random.normal(size=(4, 64))[kinds] + 0.2 * random.normal(size=(600, 64))
    session = api.start(import_array(library, vectors), 1)
    for _ in range(2):
        api.answer_batch(session, lambda image: image["id"] <= 12)
    assert api.get(f"{session}/results")["matches"] == 12
    assert api.get(f"{session}/settling")["settled"]


def test_a_search_that_has_found_nothing_settles_late(api, digits):
    session = api.start(1, api.images(1)[0]["id"], batch_size=50)
    api.answer_batch(session, lambda image: False)
    early = api.get(f"{session}/settling")
    assert early["change"] == 0 and not early["settled"]
    api.answer_batch(session, lambda image: False)
    assert api.get(f"{session}/settling")["settled"]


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


def matching(api, session):
    results = api.get(f"{session}/results", limit=300)
    return set(ids(results["items"][: results["matches"]]))


def place_by_hand(api, session, count):
    last = api.items(f"{session}/results")[count - 1]["id"]
    assert api.client.post(f"{session}/line_after", data={"line_after": last}).status_code == 200
    return matching(api, session)


def test_pictures_stay_on_their_side_of_a_line_placed_by_hand(api, zeros):
    kept = place_by_hand(api, zeros, 60)
    assert len(kept) == 60 == api.get(zeros)["cutoff"]
    asked = api.post(f"{zeros}/check")["questions"]
    answers = {image["id"]: class_of(image) in "07" for image in asked + api.images(1)[-90:-80]}
    api.label(zeros, answers)
    yes, no = ({id for id in answers if answers[id] is said} for said in (True, False))
    assert yes - kept and no & kept and matching(api, zeros) == kept - no | yes

    # The same number over REST is a count, which the best pictures fill.
    api("PATCH", zeros, {"cutoff": 60})
    assert len(matching(api, zeros)) == 60 and matching(api, zeros) - kept - yes


def test_a_line_placed_by_hand_can_be_moved_again_in_the_order_that_is_shown(api, zeros):
    place_by_hand(api, zeros, 60)
    api.answer_batch(zeros, lambda image: class_of(image) == "7")
    for count in (80, 45):
        shown = ids(api.items(f"{zeros}/results"))
        assert place_by_hand(api, zeros, count) == set(shown[:count])


@pytest.mark.parametrize(
    ("change", "words"),
    [({"query": {"image_ids": [200]}}, "the query"), ({"filters": {"folder": "3"}}, "the filter")],
)
def test_a_new_query_or_filter_clears_the_line_and_the_check_until_undo(api, zeros, change, words):
    kept, check = place_by_hand(api, zeros, 60), api.post(f"{zeros}/check")
    assert api("PATCH", zeros, change)["cutoff"] is None
    api.refusal(404, "GET", f"{zeros}/check")
    assert f"Changing {words} cleared the check and the cut-off" in api.client.get(zeros).text
    api.post(f"{zeros}/undo", any=True)
    assert matching(api, zeros) == kept and api.get(f"{zeros}/check") == check


def test_a_number_cuts_a_sorted_list_as_it_is_shown_and_a_scale_gets_just_those(api, digits):
    session, attribute = api.start(digits, 1), api.attribute(digits, session_id=1)
    api.answer_pairs(attribute, lambda image: image["id"])
    shown = ids(api.items(f"{session}/results"))
    api.client.post(f"{session}/line_count", data={"cutoff": 4})
    assert matching(api, session) == {1, *shown[:4]}
    assert set(ids(api.items(f"{attribute}/ranking", scope="pool"))) == {1, *shown[:4]}
