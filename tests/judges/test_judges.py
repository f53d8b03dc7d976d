"""Sides, times and repeats; what they say of a judge; and setting one aside."""

import itertools
import re
from collections import Counter

import pytest
import sqlalchemy as sa

from morelike.kinds.attributes.attribute import Attribute
from tests.judges.support import Visitor, judges, link, small_scale, trials
from tests.support import ids


def pair_of(trial):
    return frozenset((trial["left"], trial["right"]))


def test_repeats_come_later_with_swapped_sides_and_count_only_for_consistency(api, digits):
    scale, digit = small_scale(api, 10)
    careful, lazy = (Visitor(api, link(api, scale, n, questions=10, repeats=2)) for n in "ab")
    while not careful.is_done:
        careful.answer(
            "left" if digit[careful.sees("left")] > digit[careful.sees("right")] else "right"
        )
    assert "12 of 12" in lazy.answer(*["left"] * 12).page and lazy.is_done
    own = [trial for trial in trials(api, scale) if trial["judge"] == "b"]
    repeats = [at for at, trial in enumerate(own) if trial["repeat"] == "yes"]
    assert len(repeats) == 2 and repeats[0] < 10
    for at in repeats:
        first = [*map(pair_of, own)].index(pair_of(own[at]))
        assert at - first >= 5 and own[first]["left"] == own[at]["right"]
    table = judges(api, scale)
    assert [(table[n]["answers"], table[n]["consistency"]) for n in "ab"] == [(10, 1), (10, 0)]
    assert table["b"]["sides"] == {
        "left": 10, "right": 0, "p": pytest.approx(2 / 2**10), "beyond_chance": True
    }  # fmt: skip
    stood = [c for c in api.table(scale, scope="answers") if c["annotator"] == "b"]
    assert [c["left"] for c in stood] == [t["left"] for t in own if t["repeat"] == "no"]
    assert api.get(scale)["comparisons"] == 20
    assert "favours the left" in api.client.get(f"/colleagues{scale}").text
    # Undo takes back the repeat alone, and a stale skip leaves it alone.
    assert own[-1]["repeat"] == "yes"
    assert "your answer stands" in lazy.post("answer", question=12, choice="skip").page
    assert lazy.post("undo").number == "12" and api.get(scale)["comparisons"] == 20


def test_when_the_pairs_run_out_each_judge_has_had_them_all_on_balanced_sides(api, digits):
    scale, _ = small_scale(api, 4)
    url = link(api, scale, "class", judges=4, repeats=1)
    visitors = [Visitor(api, url).start() for _ in range(4)]
    while waiting := [each for each in visitors if not each.is_done]:
        for each in waiting:
            each.answer("left")
    given = trials(api, scale)
    assert Counter(trial["repeat"] for trial in given) == {"no": 24, "yes": 4}
    firsts = [trial for trial in given if trial["repeat"] == "no"]
    assert set(Counter(map(pair_of, firsts)).values()) == {4}
    assert set(Counter(trial["left"] for trial in firsts).values()) <= {5, 6, 7}


def test_too_many_repeats_are_refused(api, digits):
    terms = {"name": "one", "questions": 9, "repeats": 5}
    assert "which is 4" in api.refusal(422, "POST", f"{api.attribute(1)}/links", terms)


def test_times_are_kept_unless_they_are_absurd(api, digits):
    visitor = Visitor(api, link(api, scale := api.attribute(1), "one"))
    for seconds in ("1.5", "-3", "nan", "inf", "601", "", "2"):
        visitor.answer("left", seconds=seconds, stacked=seconds == "2")
    api.compare(scale, (1, 2, "left"), annotator="one", seconds=40)
    given = trials(api, scale)
    assert [trial["seconds"] for trial in given] == ["1.5", "", "", "", "", "", "2.0", "40.0"]
    assert [trial["stacked"] for trial in given[-3:]] == ["no", "yes", "no"]
    assert judges(api, scale)["one"]["median_seconds"] == 2
    api.label(session := api.start(1, 1), {2: True}, seconds=0.8)
    assert api.items(f"{session}/labels")[0]["seconds"] == 0.8


def set_judge_aside(api, taught, name, set_aside=True, status=204):
    return api("PATCH", f"{taught}/judges", {"name": name, "set_aside": set_aside}, status)


def aside(api, scale):
    return [each["annotator"] for each in api.items(f"{scale}/comparisons") if each["set_aside"]]


def test_a_judge_who_is_set_aside_is_still_measured_but_is_no_part_of_the_rest(api, digits):
    def agreements():
        return [(name, each["agreement"]) for name, each in judges(api, session).items()]

    session = api.start(1, 1)
    for name in ("odd", "ann", "ben"):
        api.label(session, dict.fromkeys((2, 3), name == "odd"), annotator=name)
    assert agreements() == [("ann", 0.5), ("ben", 0.5), ("odd", 0)]
    set_judge_aside(api, session, "odd")
    assert agreements() == [("ann", 1), ("ben", 1), ("odd", 0)]
    assert api.get(f"{session}/agreement")["agreement"] == 1


def test_a_judge_who_is_set_aside_teaches_nothing_later_either_and_files_say_so(api, digits):
    panel, alone = api.attribute(1), api.attribute(1)
    for scale, name, side in (
        (panel, "odd", "right"),
        (panel, "ann", "left"),
        (alone, "ann", "left"),
    ):
        api.compare(scale, *((id, id + 100, side) for id in (1, 2, 3)), annotator=name)
    set_judge_aside(api, panel, "odd")
    api.compare(panel, (4, 104, "right"), annotator="odd")
    assert ids(api.items(f"{panel}/ranking")) == ids(api.items(f"{alone}/ranking"))
    loaded = api.send_file("/collections/1/models", api.download(f"{panel}/model"), 201)
    assert aside(api, panel) == aside(api, f"/attributes/{loaded['attributes'][0]['id']}")
    for table in (trials(api, panel), api.table(panel, scope="answers")):
        assert Counter(line["set_aside"] for line in table) == {"yes": 4, "no": 3}
    assert "no judge" in set_judge_aside(api, panel, "od", status=422)["error"]["message"]


def test_setting_aside_is_one_step_and_leaves_rulings_on_single_votes_alone(api, digits):
    api.label(session := api.start(1, 1), {5: True, 6: True}, annotator="odd")

    def flags():
        return [label["set_aside"] for label in api.items(f"{session}/labels")]

    def rule(image, set_aside):
        form = {"image_id": image, "annotator": "odd", "set_aside": set_aside}
        return api.client.post(f"{session}/rule", data=form)

    rule(5, True), set_judge_aside(api, session, "odd"), set_judge_aside(api, session, "odd")
    assert flags() == [True, True] and "set aside as a judge" in rule(6, False).text
    assert api.post(f"{session}/undo")["undone"] == "Undid: setting aside the judge “odd”"
    assert flags() == [True, False]
    api.post(f"{session}/redo")
    assert flags() == [True, True]
    api.client.post(f"/colleagues{session}/judges", data={"name": "odd", "set_aside": False})
    assert flags() == [True, False]


def test_a_judge_who_is_set_aside_goes_on_with_new_questions(api, digits):
    visitor = Visitor(api, link(api, session := api.start(1, 1, batch_size=2), "odd", questions=6))
    set_judge_aside(api, session, "odd")
    assert visitor.answer(*["no"] * 6).is_done and "aside" not in visitor.page
    assert len({trial["path"] for trial in trials(api, session)}) == 6


def test_a_subject_is_told_who_draws_and_may_give_everyone_the_same(api, digits, monkeypatch):
    def for_everyone(_, draw):
        drawn.add(draw.judge)
        return [*itertools.combinations((1, 2, 3), 2)]

    drawn, scale = set(), api.attribute(1)
    monkeypatch.setattr(Attribute, "questions_for", for_everyone)
    for name in "ab":
        assert Visitor(api, link(api, scale, name)).answer("left", "left", "left").is_done
    assert drawn == {"a", "b"} and api.get(f"{scale}/agreement")["shared"] == 3


def test_more_judges_take_no_more_queries(api, digits):
    url = link(api, scale := api.attribute(1), "class", judges=9, overlap=0)
    visitor = Visitor(api, url).start().answer("left")

    def queries():
        def note(*details):
            found.extend(re.findall(r"FROM (?:links|questions)", details[2]))

        found = []
        sa.event.listen(sa.Engine, "before_cursor_execute", note)
        visitor.answer("left"), api.get(f"{scale}/links")
        sa.event.remove(sa.Engine, "before_cursor_execute", note)
        return len(found)

    alone = queries()
    for _ in range(3):
        Visitor(api, url).start()
    assert queries() == alone > 0
