"""“This, but not that.”"""

import os

import pytest

from morelike.bench import data
from morelike.bench.searches import but_not
from morelike.cli.search import search
from morelike.indexing.indexer import Indexer
from morelike.kinds.sessions.negation import split_negation
from tests.colours import COLOURS, stripes_of
from tests.support import env_of, put

QUERY = {"text": "red", "not_text": "green"}


@pytest.mark.parametrize(
    "joint",
    [", but not ", " BUT NO ", " without ", " except ", ", except for ", " with no ", ",not "],
)
def test_the_search_box_is_split_at_a_negation(joint):
    assert split_negation(f"red boats{joint}people") == ("red boats", "people")


def test_all_that_is_unwanted_is_gathered():
    assert split_negation("boats, no people and no cars") == ("boats", "people, cars")
    assert split_negation("but not people") == ("", "people")


@pytest.mark.parametrize(
    "text",
    ["a no parking sign", "exceptional knots", "boats without ", '"man without a hat"', "", "no"],
)
def test_other_words_stay_whole(text):
    assert split_negation(text) == (text, None)


def test_unwanted_words_push_their_pictures_down(api, library, stripes, capsys, monkeypatch):
    def green_in_the_top(query):
        results = api.get(f"{api.start(stripes, query=query)}/results", limit=8)["items"]
        return sum(stripes_of(image, "green") for image in results), results

    fewer, results = green_in_the_top(QUERY)
    mixes = " ".join(image["path"].removesuffix(".png") for image in results)
    assert mixes == "6-0-0 5-0-1 5-1-0 4-0-2 4-1-1 4-2-0 3-0-3 3-1-2"
    # A program's text is never split.
    assert fewer < green_in_the_top({"text": "red but not green"})[0]
    monkeypatch.setattr(os, "environ", env_of(library.settings.data_dir))  # It names the database.
    search("pictures", **QUERY, limit=8, data_dir=library.settings.data_dir)
    assert capsys.readouterr().out.split()[1::2] == [image["path"] for image in results]
    body = {"collection_id": stripes, "query": {"not_text": "green"}}
    assert "what to look for" in api.refusal(422, "POST", "/sessions", body)


def test_both_parts_are_shown_and_outlast_a_crop(api, stripes):
    session = api.start(stripes, query=QUERY | {"image_ids": [1]})
    assert "“red”, but not “green”" in api.client.get(session).text
    link = api.post(f"{session}/links", {"name": "Ann"})["url"]
    assert "<mark>red</mark>, but not <mark>green</mark>?" in api.client.get(link).text
    part = {"percent": [0, 0, 100, 100]}
    api.client.post(f"/collections/{stripes}/crop?image_id=1&session_id=1", data=part)
    query = api.get(session)["query"]
    assert query["upload_ids"] and QUERY.items() <= query.items()


def test_the_benchmark_compares_three_ways_to_ask(library, stripes, folder, colours, tmp_path):
    def line(path):
        shown = (colour for colour in COLOURS if stripes_of({"path": path.name}, colour))
        return f"{path.name},{' '.join(shown)}\n"

    table = "path,keywords\n" + "".join(map(line, folder.iterdir()))
    source = data.Source(folder, put(tmp_path, "table.csv", table.encode()), colours)
    found = data.load(library.settings, source, library, lambda *both: Indexer(*both).run())
    outcome = but_not.measure(found, but_not.ButNot())
    alone, plain, split = (figure.right.mean for figure in outcome.figures)
    assert split >= alone > plain and (outcome.tuning_pairs, outcome.reported_pairs) == (4, 2)
    # These pictures have no noise, so the more the unwanted colour weighs, the better.
    assert outcome.best_weight > 0.5
