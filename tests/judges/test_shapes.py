"""Links that ask for grades, and for classes."""

import re

from tests.judges.support import Visitor, judges, link, trials
from tests.kinds.classifiers.support import class_ids, classifier, teach


def test_a_link_asks_for_grades_beside_one_that_asks_for_pairs(api, digits):
    scale = api.attribute(1)
    Visitor(api, link(api, scale, "pairs", overlap=1)).answer("left")
    first, second = (
        Visitor(api, link(api, scale, name, asks="grades", overlap=overlap, questions=4))
        for name, overlap in (("one", 0), ("two", 1))
    )
    assert "How <mark>large</mark> is this?" in first.page
    first.answer("1", "5", "9", "skip"), second.answer("2", "5", "3")
    assert "Undid: your answer “3”" in second.post("undo").page
    second.answer("3")
    given = trials(api, scale, asks="grades")
    assert [trial["grade"] for trial in given] == ["1", "5", "9", "skip", "2", "5", "3"]
    assert len({trial["path"] for trial in given}) == 4
    assert (api.get(scale)["grades"], api.get(scale)["comparisons"]) == (7, 1)
    assert [*judges(api, scale)] == ["pairs"]
    message = api.refusal(422, "POST", f"{scale}/links", {"name": "x", "asks": "classes"})
    assert "pairs, grades" in message


def test_grades_that_differ_by_one_agree(api, digits):
    api.grade(scale := api.attribute(1), {1: 1, 2: 5, 3: 9, 4: 9}, annotator="one")
    api.grade(scale, {1: 2, 2: 5, 3: 7, 4: 8}, annotator="two")
    assert judges(api, scale, asks="grades")["two"]["agreement"] == 0.75


def keys(visitor):
    return re.findall(r'data-say="(.*?)" data-key="(.)"', visitor.page)


def test_a_link_asks_for_classes_in_their_own_order_whatever_the_guess(api, digits):
    def truth(image):
        return "skip" if image["path"][0] == "0" else "left"

    route = teach(api, classifier(api, 1, ["skip", "left"]), truth=truth)
    visitor = Visitor(api, link(api, route, "one", overlap=0))
    for choice in ("skip", "left", "none of these", "(skipped)"):
        assert keys(visitor) == [
            ("skip", "1"), ("left", "2"), ("none of these", "0"), ("(skipped)", " ")
        ]  # fmt: skip
        visitor.answer(choice)
    given = [each["class"] for each in api.items(f"{route}/labels") if each["annotator"]]
    assert given == ["skip", "left", "none of these", None]
    assert "“Skip”" in visitor.post("undo").page
    assert "“none of these”" in visitor.post("undo").page
    assert "“left”" in visitor.post("undo").page


def test_a_class_that_was_renamed_or_removed_meanwhile_is_explained(api, digits):
    route = classifier(api, 1, ["cat", "dog", "owl"])
    visitor, ids = Visitor(api, link(api, route, "one")), class_ids(api, route)
    api("PATCH", f"{route}/classes/{ids['cat']}", {"name": "lynx"})
    assert "“cat” was renamed or removed" in visitor.answer("cat").page
    assert (visitor.number, keys(visitor)[0], trials(api, route)) == ("1", ("lynx", "1"), [])
    assert "changed the classes" not in visitor.answer("dog").page
    api("DELETE", f"{route}/classes/{ids['dog']}")
    assert "changed the classes" in visitor.answer("owl").page
    assert [trial["class"] for trial in trials(api, route)] == ["owl"]
    assert visitor.number == "1"  # Its answer went with the class, so it is asked again.
