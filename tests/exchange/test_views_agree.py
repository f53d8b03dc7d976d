"""For every view, the page, the REST list, the count and each export hold the same pictures."""

import csv
import io
import json
import os
import re
import zipfile

import pytest

from morelike.cli import exporting
from morelike.exchange.export.contents import ExportOptions
from morelike.kinds.registry import KINDS, opened
from tests.support import digit_of, encoded, index, noise, put


def page_of(api, route, **view):
    """The page's text, and the ids in its results: all of them, and those above the line."""
    text = page = api.client.get(route, params=view).text
    while more := re.search(r'id="more-\d+" class="more" hx-get="(.*?)"', page):
        text += (page := api.client.get(more[1].replace("&amp;", "&")).text)
    tiles = [re.findall(r'id="result-(\d+)"', part) for part in (text, text.split('id="line"')[0])]
    return text, *([int(id) for id in some] for some in tiles)


@pytest.fixture
def exported(api, library, tmp_path_factory):
    """The paths in an export, once it has shown that all formats hold the same ones."""

    def paths_in_every_format(route, **view):
        root, (_, kind, id) = api.get("/collections/1")["folder"], route.split("/")

        def get(format):
            return api.download(f"{route}/export", format=format, **view)

        paths = [line["path"] for line in csv.DictReader(io.StringIO(get("csv").decode()))]
        document = json.loads(get("json"))
        assert [item["path"] for item in document["items"]] == paths and document["total"] == len(
            paths
        )
        for format, end in (("paths", "\n"), ("paths0", "\0")):
            assert get(format).decode() == "".join(os.path.join(root, p) + end for p in paths)
        assert zipfile.ZipFile(io.BytesIO(get("zip"))).namelist()[:-1] == paths
        for format in ("copies", "links"):
            out = tmp_path_factory.mktemp(format) / "out"
            with opened(library, KINDS[kind[:-1]].subject, int(id)) as subject:
                options = ExportOptions(**view)
                exporting.write(options.of_subject(subject, is_final=True), format, out)
            assert {file.relative_to(out).as_posix() for file in out.rglob("*.png")} == set(paths)
        return paths

    return paths_in_every_format


def sorted_by_a_scale(api, session):
    api.answer_pairs(api.attribute(1), digit_of)
    api("PATCH", session, {"sort": {"attribute_id": 1, "descending": False}})


def constrained(api, session):
    api.answer_pairs(api.attribute(1), digit_of)
    api.post(f"{session}/constraints", {"attribute_id": 1, "image_id": 1, "relation": "more"})


def placed_by_hand(api, session):
    api.client.post(f"{session}/line_count", data={"cutoff": 70})
    api.answer_batch(session, lambda image: digit_of(image) == 6)


VIEWS = {
    "plain": lambda api, session: None,
    "filtered": lambda api, session: api("PATCH", session, {"filters": {"folder": "0"}}),
    "with a count": lambda api, session: api("PATCH", session, {"cutoff": 70}),
    "placed by hand": placed_by_hand,
    "sorted": sorted_by_a_scale,
    "constrained": constrained,
    "sorted and placed": lambda *both: (sorted_by_a_scale(*both), placed_by_hand(*both)),
}


@pytest.mark.parametrize("view", VIEWS)
def test_a_search(api, digits, exported, view):
    VIEWS[view](api, session := api.taught(1, api.images(1)[0]))
    listed = api.get(f"{session}/results", limit=300)
    items, matches = listed["items"], listed["matches"]
    text, shown, above = page_of(api, session)
    assert shown == [item["id"] for item in items] and above == shown[:matches]
    assert matches > 5 and re.search(rf'id="matches">(About )?{matches} matches', text)
    assert exported(session) == [item["path"] for item in items[:matches]]
    assert [line["path"] for line in api.table(session, scope="all")] == [i["path"] for i in items]
    unanswered = api.items(f"{session}/results", hide_answered=True)
    assert page_of(api, session, show="unanswered")[1] == [item["id"] for item in unanswered]
    answered = [label["image_id"] for label in api.items(f"{session}/labels")]
    assert page_of(api, session, show="answers")[1] == answered[::-1]
    assert len(api.table(session, scope="answers")) == len(answered)


def test_a_folded_search(api, library, folder, exported):
    for seed in range(20):
        (
            put(folder, f"{seed:02}.png", seed),
            put(folder, f"{seed:02} small.png", encoded(noise(seed, (36, 27)))),
        )
    session = api.start(index(library, folder).id, 1, fold=True)
    api.client.post(f"{session}/line_count", data={"cutoff": 7})
    listed, (text, shown, above) = api.get(f"{session}/results"), page_of(api, session)
    assert shown == [item["id"] for item in listed["items"]] and above == shown[:4]
    assert (listed["matches"], listed["matching_files"]) == (4, 8)
    assert re.search(r"4 matches <span class=\"quiet\">in 8 files", text)
    fronts = [item["path"][:2] for item in listed["items"][:4]]
    assert [path[:2] for path in exported(session)] == [n for n in fronts for _ in "ab"]
    assert len(exported(session, scope="all")) == listed["total_files"] == 40


@pytest.mark.parametrize("show", ["most", "least"])
@pytest.mark.parametrize(("session_id", "total"), [(None, 300), (1, 25)])
def test_a_scale(api, digits, exported, show, session_id, total):
    api("PATCH", api.start(1, 1), {"cutoff": 25})
    attribute = api.attribute(1, session_id=session_id)
    api.answer_pairs(attribute, lambda image: image["id"])
    view = {"reverse": show == "least"}  # With no scope, each must default to what the page shows.
    items, (text, shown, _) = (
        api.items(f"{attribute}/ranking", **view),
        page_of(api, attribute, show=show),
    )
    assert shown == [item["id"] for item in items] and len(items) == total
    assert exported(attribute, **view) == [item["path"] for item in items]
    ranks = re.findall(r'class="badge">(\d+)<', text)
    assert [line["rank"] for line in api.table(attribute, **view)] == ranks
    assert len(api.table(attribute, scope="ranking")) == 300
