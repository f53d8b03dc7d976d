"""Tables of classes: into a classifier, or as the start of one."""

import pytest

from tests.exchange.support import workbook
from tests.kinds.classifiers.support import class_ids, classifier, give, teach

A, B, C, D = "0/0000.png", "1/0001.png", "2/0002.png", "3/0003.png"


def table(*lines):
    return "\n".join(lines).encode()


def given(api, route):
    return {line["path"]: line["class"] for line in api.table(route, scope="answers")}


def refusal(api, route, content, **options):
    return api.send_file(f"{route}/import", content, 422, **options)["error"]["message"]


def test_classes_are_found_in_any_case_and_numbers_as_spreadsheets_write_them(api, digits):
    route = classifier(api, digits, ["Big_Cat", "skip", "007", "1.5", "2"])
    lines = (f"{A};BIG_CAT", f"{B};Skip", f"{C};7", f"{D};2.0", "0004.png;None of these")
    api.send_file(f"{route}/import", table("File;Label", *lines, "0005.png;(skipped)"))
    wanted = ["Big_Cat", "skip", "007", "2", "none of these", "(skipped)"]
    assert list(given(api, route).values()) == wanted
    api.send_file(f"{route}/import", workbook(["path", "class"], [A, 1.5], [B, 2]))
    assert (given(api, route)[A], given(api, route)[B]) == ("1.5", "2")


def test_our_own_answers_come_back_with_their_annotators_and_skips(api, digits):
    names = ["=sum", "-1", 'a, "b"', "'quoted'"]
    first, second = classifier(api, digits, names), classifier(api, digits, names)
    give(api, first, dict(enumerate([*names, "none of these", None], 1)))
    give(api, first, {1: "-1"}, annotator="Ann")
    answers = api.download(f"{first}/export", scope="answers")
    api.send_file(f"{second}/import", answers)
    third = f"/classifiers/{api.send_file('/collections/1/classifiers', answers, 201)['id']}"
    labels = [
        [(each["image_id"], each["class"], each["annotator"]) for each in api.items(f"{r}/labels")]
        for r in (first, second, third)
    ]
    assert labels[0] == labels[1] == labels[2] and len(labels[0]) == 7


def test_the_guesses_in_an_export_of_results_become_answers_only_if_asked_for(api, digits):
    first, second = teach(api, classifier(api, digits), rounds=2), classifier(api, digits)
    results = api.download(f"{first}/export", split="80,20")
    outcome = api.send_file(f"{second}/import", results)
    assert (outcome["imported"], outcome["guesses"]) == (20, 280)
    assert given(api, second) == given(api, first)
    assert "only guesses" in refusal(api, second, results.replace(b",true,", b",FALSE,"))
    assert "Line 2" in refusal(api, second, results.replace(b",true,", b",maybe,"))
    assert api.send_file(f"{second}/import", results, with_guesses=True)["imported"] == 300


def test_new_classes_are_refused_by_name_or_added_with_their_answers_in_one_step(api, digits):
    route = classifier(api, digits, ["cat"])
    content = table("path,class", f"{A},Cat", f"{B},no 10", f"{C},No 9", f"{D},NO 10")
    assert "2 classes that “sorting” lacks: “No 9”, “no 10”" in refusal(api, route, content)
    assert "absent.png" in refusal(api, route, content + b"\nabsent.png,cow", add_classes=True)
    assert list(class_ids(api, route)) == ["cat", "none of these"] and not given(api, route)

    outcome = api.send_file(f"{route}/import", content, add_classes=True)
    assert outcome["added_classes"] == ["No 9", "no 10"]
    assert given(api, route) == (wanted := {A: "cat", B: "no 10", C: "No 9", D: "no 10"})
    undone = api.post(f"{route}/undo")
    assert undone["undone"] == "Undid: an import of 4 answers, which changed the classes"
    assert (undone["labels"], len(undone["classes"])) == (0, 1)
    api.post(f"{route}/redo")
    assert given(api, route) == wanted


def test_the_page_imports_with_the_same_options_and_says_what_it_did(api, digits):
    route = classifier(api, digits, ["cat"])
    content = table("path,class,answered", f"{A},<b>,true", f"{B},cat,false")
    reply = api.client.post(
        f"{route}/import", files={"file": ("t.csv", content)}, data={"add_classes": "true"}
    )
    assert "1 class added: “&lt;b&gt;”." in reply.text and "1 guess left out" in reply.text


def test_a_table_alone_starts_a_classifier(api, digits):
    content = table("path,class", f"{A},dog", f"{B},Cat", f"{C},none of these", "absent.png,cow")
    made = api.send_file("/collections/1/classifiers", content, 201, skip_unmatched=True)
    assert [each["name"] for each in made["classes"]] == ["Cat", "dog"]
    assert (made["name"], made["labels"], made["unmatched"][0]["line"]) == ("answers", 3, 5)
    assert given(api, "/classifiers/1") == {A: "dog", B: "Cat", C: "none of these"}


@pytest.mark.parametrize(
    ("lines", "options", "cause"),
    [
        ([f"{A},none of these"], {}, "puts a picture of this collection in a class"),
        ([f"{A},cat", f"{A},dog"], {}, "Lines 2 and 3"),
        ([f"{A},{'x' * 201}"], {}, "Line 2"),
        ([f"{A},cat"], {"album_id": 9}, "9"),
    ],
)
def test_a_table_that_is_refused_starts_nothing(api, digits, lines, options, cause):
    content = table("path,class", *lines)
    reply = api.send_file("/collections/1/classifiers", content, 422, **options)
    assert cause in reply["error"]["message"] and api.get("/classifiers")["total"] == 0
