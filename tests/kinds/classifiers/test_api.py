from collections import Counter

import pytest

from tests.colours import COLOURS, stripes_of
from tests.kinds.classifiers.support import accuracy, class_ids, classifier, give, teach
from tests.support import class_of, encoded, ids, index, noise, put


def labels(api, route):
    return {each["image_id"]: each["class"] for each in api.items(f"{route}/labels")}


def test_a_few_answers_sort_the_collection_better_than_random_ones(api, digits):
    chosen, drawn = (classifier(api, digits, selector=name) for name in ("auto", "random"))
    assert accuracy(api, teach(api, chosen, 3)) > max(0.85, accuracy(api, teach(api, drawn, 3)))


def test_names_give_a_first_sorting(api, stripes):
    route = classifier(api, stripes, COLOURS)
    for image in api.items(f"{route}/results"):
        assert stripes_of(image, image["class"]) == max(stripes_of(image, c) for c in COLOURS)
    assert not api("PATCH", route, {"names_as_words": False})["uses_words"]
    assert "sorted nothing" in api.refusal(409, "GET", f"{route}/export")


def test_each_picture_is_in_one_class_and_the_counts_agree(api, digits):
    route = teach(api, classifier(api, digits), 2)
    results, given = api.items(f"{route}/results"), labels(api, route)
    assert {each["id"]: each["class"] for each in results[:20]} == given
    assert [each["answered"] for each in results] == [True] * 20 + [False] * 280
    confidences = [each["confidence"] for each in results]
    assert confidences == sorted(confidences, reverse=True) and confidences[-1] >= 0
    for each in api.items(f"{route}/classes"):
        own = [image for image in results if image["class"] == each["name"]]
        assert api.items(f"{route}/results", **{"class": each["name"].upper()}) == own
        assert (each["pictures"], each["answered"]) == (len(own), sum(i["answered"] for i in own))
    assert not set(ids(api.items(f"{route}/batch"))) & set(given)


def test_classes_can_be_renamed_merged_and_removed_and_each_is_undone(api, digits):
    route = teach(api, classifier(api, digits), 3)
    id_of, states = class_ids(api, route), [labels(api, route)]
    for method, path, body, renamed in [
        ("PATCH", id_of["1"], {"name": "one"}, {"1": "one"}),
        ("POST", f"{id_of['7']}/merge", {"into": id_of["1"]}, {"7": "one"}),
        ("POST", f"{id_of['1']}/merge", {"into": id_of["2"]}, {"one": "2"}),
        ("POST", f"{id_of['3']}/merge", {"into": 0}, {"3": "none of these"}),
        ("DELETE", id_of["2"], None, {"2": None}),
    ]:
        api(method, f"{route}/classes/{path}", body)
        after = {id: renamed.get(name, name) for id, name in states[-1].items()}
        assert after != states[-1]
        states.append({id: name for id, name in after.items() if name})
        assert labels(api, route) == states[-1]
    deeds = ("removing the class “2”", "merging “3”", "merging “one”", "merging “7”", "renaming")
    for state, deed in zip(reversed(states[:-1]), deeds, strict=True):
        assert deed in api("POST", f"{route}/undo?any=true")["undone"]
        assert labels(api, route) == state


def test_a_new_class_does_not_inherit_the_votes_of_an_undone_one(api, digits):
    route = classifier(api, digits, ["a"])
    api("POST", f"{route}/classes", {"name": "b"})
    give(api, route, {1: "b"}, annotator="Colleague")
    api("POST", f"{route}/undo?any=true")
    api("POST", f"{route}/classes", {"name": "c"})
    assert labels(api, route) == {}


def test_the_class_with_the_most_votes_stands(api, digits):
    route = classifier(api, digits)
    for annotator, name in zip("abc", "443", strict=True):
        give(api, route, {1: name, 2: None}, annotator=annotator)
    answered = [each for each in api.items(f"{route}/results") if each["answered"]]
    assert [(each["id"], each["class"]) for each in answered] == [(1, "4")]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({}, "either"),
        ({"classes": [{"name": "a"}], "from_folders": True}, "either"),
        ({"classes": []}, "at least one"),
        ({"classes": [{"name": "Cat"}, {"name": " cat"}]}, "Two classes"),
        ({"classes": [{"name": "None of these"}]}, "always among"),
        ({"from_folders": True, "below": "3"}, "No picture lies in a subfolder"),
    ],
)
def test_bad_classes_are_refused(api, digits, body, words):
    body = {"collection_id": digits, "name": "x"} | body
    assert words in api.refusal(422, "POST", "/classifiers", body)


def test_an_unknown_class_stores_no_answer(api, digits):
    route = classifier(api, digits, ["cat"])
    body = {"labels": [{"image_id": 1, "class": "CAT"}, {"image_id": 2, "class": "dog"}]}
    assert "cat, none of these" in api.refusal(422, "POST", f"{route}/labels", body)
    assert labels(api, route) == {}


def test_subfolders_supply_classes_and_answers(api, library, folder):
    paths = ["loose", "Cat/a", "Cat/deep/b", "cat/c", "dog/d", "none of these/e"]
    for seed, path in enumerate(paths):
        put(folder, f"{path}.png", encoded(noise(seed)))
    route = classifier(api, index(library, folder).id, from_folders=True)
    assert Counter(labels(api, route).values()) == {"Cat": 3, "dog": 1, "none of these": 1}
    assert [image["path"] for image in api.items(f"{route}/batch")] == ["loose.png"]
    assert api("POST", f"{route}/undo")["undone"] == "Undid: an import of 5 answers"


def test_wrong_labels_lead_the_list_of_those_at_odds(api, digits):
    route = classifier(api, digits, from_folders=True)
    images = api.items(f"/collections/{digits}/images")[::50]
    give(api, route, {image["id"]: str((int(class_of(image)) + 5) % 10) for image in images})
    worst = api.items(f"{route}/at-odds")[: 2 * len(images)]
    assert {each["id"]: each["likeliest"] for each in worst}.items() >= {
        image["id"]: class_of(image) for image in images
    }.items()


def test_a_check_reports_the_accuracy_as_it_was_when_it_began(api, digits):
    route = teach(api, classifier(api, digits))
    before = accuracy(api, route)
    right = {
        each["id"] for each in api.items(f"{route}/results") if each["class"] == class_of(each)
    }
    drawn = api("POST", f"{route}/check?size=150")["questions"]
    give(api, route, {image["id"]: class_of(image) for image in drawn})
    report = api.get(f"{route}/check")
    assert (report["answered"], report["questions"]) == (150, [])
    assert report["right"] == len(right & set(ids(drawn)))
    assert report["accuracy"]["low"] < before < report["accuracy"]["high"] < accuracy(api, route)


def test_an_album_confines_questions_and_results(api, digits):
    held = list(range(1, 300, 15))
    album = api("POST", "/albums", {"collection_id": digits, "name": "few", "image_ids": held})
    route = teach(api, classifier(api, digits, album_id=album["id"]), 3)
    assert sorted(labels(api, route)) == sorted(ids(api.items(f"{route}/results"))) == held
