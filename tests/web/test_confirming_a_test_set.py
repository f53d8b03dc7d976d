"""An export counts the guesses in val and test, and the page asks about exactly those."""

import html
from collections import Counter
from urllib.parse import urlencode

import pytest

from morelike.indexing.manage import folders
from tests.kinds.classifiers.support import class_ids, classifier, teach
from tests.support import class_of, run
from tests.web.test_classifier_pages import image_of, post, questions

SPLIT = {"split": "80,10,10", "seed": 3}


@pytest.fixture
def route(api, digits):
    return teach(api, classifier(api, digits), rounds=3)


def guessed(lines):
    return {
        line["path"] for line in lines if line["split"] != "train" and line["answered"] == "false"
    }


def grids_of(**export):
    return "?" + urlencode({"mode": "grid", "export": urlencode(export, doseq=True)})


def confirm_all(api, route, query):
    """Gives each picture that is shown its true class. Returns their paths, and the last page."""
    images, id_of = {each["id"]: each for each in api.images(1)}, class_ids(api, route)
    page, seen = html.unescape(api.client.get(route + query).text), []
    while keys := questions(page):
        assert len({key.split("-")[1] for key in keys}) == 1
        shown = [images[image_of(key)] for key in keys]
        seen += [each["path"] for each in shown]
        given = [f"{each['id']}-{id_of[class_of(each)]}" for each in shown]
        page = post(api.client, f"{route}/answer{query}", given=given, keep=keys)
    return seen, page


def test_the_count_and_the_command_say_how_many_are_guesses(api, library, route):
    count, lines = api.get(f"{route}/export/count", **SPLIT), api.table(route, **SPLIT)
    wanted = Counter(line["split"] for line in lines if line["path"] in guessed(lines))
    assert count["guesses"] == wanted and 0 < wanted.total() < 60
    said = f"Only guessed: {wanted['val']} of 30 in val and {wanted['test']} of 30 in test."
    assert count["notes"][1].startswith(said)
    command = ("export", "--classifier", 1, "--split", "80,10,10", "--seed", 3)
    assert said in run(*command, data_dir=library.settings.data_dir).stderr
    assert "guesses" not in api.get(f"{route}/export/count", scope="answered", **SPLIT)


def test_grids_show_exactly_those_guesses_and_no_answer_moves_a_picture(api, digits, route):
    twin = teach(api, classifier(api, digits), rounds=3)  # Its export leaves `route` untouched.
    before = api.table(twin, **SPLIT)
    seen, page = confirm_all(api, route, grids_of(**SPLIT))
    assert sorted(seen) == sorted(guessed(before)) and "No guess is left in val and test" in page
    after = api.table(route, **SPLIT)
    sides, classes = (
        [{line["path"]: line[column] for line in lines} for lines in (before, after)]
        for column in ("split", "class")
    )
    assert sides[0] == sides[1] and classes[0] != classes[1]
    assert "guesses" not in api.get(f"{route}/export/count", **SPLIT)


@pytest.mark.parametrize("more", [{"class": ["3", "8"]}, {"first": 100}, {"min_confidence": 0.5}])
def test_a_narrowed_export_has_no_guess_left_either(api, route, more):
    options = {"split": "70,30", "format": "zip", **more}
    guesses = api.get(f"{route}/export/count", **options)["guesses"]["test"]
    assert f"<strong>{guesses} guesses" in api.client.get(route + grids_of(**options)).text
    confirm_all(api, route, grids_of(**options))
    assert "guesses" not in api.get(f"{route}/export/count", **options)


def test_a_skipped_picture_is_said_to_stay_a_guess(api, route):
    query = grids_of(**SPLIT)
    post(
        api.client, f"{route}/answer{query}", skip=questions(api.client.get(route + query).text)[0]
    )
    assert "still only guessed: 1 picture in" in confirm_all(api, route, query)[1]


def test_an_export_that_cannot_be_made_is_explained_and_no_other_picture_is_shown(
    api, library, route
):
    def page(**export):
        reply = api.client.get(route + grids_of(**export))
        assert reply.status_code == 200 and not questions(reply.text)
        return reply.text

    assert "adds up to 110" in page(split="80,30") and "cannot be read" in page(seed="x")
    assert "has no val or test" in page(format="csv")
    folders.request_scan(library, 1)
    assert "still being indexed" in page(**SPLIT)
