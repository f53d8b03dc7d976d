import csv
import io
import itertools
import re
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest

from morelike.kinds.attributes.attribute import COMPARISON, Attribute
from morelike.kinds.registry import opened
from morelike.learning.ordering.study.sample_size import answers_for
from morelike.teaching import editing
from morelike.teaching.answers import Draw
from tests.judges.support import Visitor, judges, link
from tests.support import digit_of, ids, import_array, index, judged, put

SVG = "{http://www.w3.org/2000/svg}"


def album_of(api, collection, image_ids):
    body = {"collection_id": collection, "name": "stimuli", "image_ids": image_ids}
    return api.post("/albums", body)["id"]


@pytest.fixture
def ten(api, digits):
    """The ids of a 0, a 1 and so on."""
    by_digit = {digit_of(image): image["id"] for image in api.images(digits)}
    return [by_digit[digit] for digit in range(10)]


@pytest.fixture
def study(api, digits, ten):
    return api.attribute(digits, album_id=album_of(api, digits, ten), study={})


def all_pairs(api, attribute, ten, annotator=None, side="right"):
    pairs = itertools.combinations(ten, 2)
    api.compare(attribute, *((a, b, side) for a, b in pairs), annotator=annotator)


def width(estimate):
    return estimate["high"] - estimate["low"]


@pytest.mark.parametrize("options", [{}, {"learner": "paper"}, {"best": 5}])
def test_any_scale_has_scores_in_the_order_of_its_ranking(api, digits, options):
    attribute = api.attribute(digits, **options)
    assert {item["score"] for item in api.get(f"{attribute}/scores")["items"]} == {0}
    asked = [pair for _ in range(2) for pair in api.answer_pairs(attribute, digit_of)]
    counts = Counter(pair[side]["id"] for pair in asked for side in pair)
    reply = api.get(f"{attribute}/scores", limit=300)
    items = reply["items"]
    assert ids(items) == ids(api.items(f"{attribute}/ranking"))
    assert (np.diff([item["score"] for item in items]) <= 0).all()
    assert all(item["low"] < item["score"] < item["high"] for item in items)
    assert [item["comparisons"] for item in items] == [counts[id] for id in ids(items)]
    assert {item["id"] for item in items if item["votes_only"]} == set(counts)
    assert (reply["connected"], reply["never_compared"]) == (False, 300 - len(counts))
    page = api.get(f"{attribute}/scores", limit=3, offset=7)
    assert page["total"] == 300
    assert [i["low"] for i in page["items"]] == pytest.approx([i["low"] for i in items[7:10]], 1e-4)


def test_grades_narrow_the_learned_intervals_but_are_no_votes(api, digits, ten):
    attribute = api.attribute(digits, album_id=album_of(api, digits, ten))
    before = np.mean([*map(width, api.items(f"{attribute}/scores"))])
    api.grade(attribute, {id: level for level, id in enumerate(ten, 1)})
    items = api.items(f"{attribute}/scores")
    assert np.mean([*map(width, items)]) < 0.8 * before
    assert [item["votes_only"] for item in items] == [None] * 10


def test_a_hint_alone_gives_scores(api, stripes):
    items = api.items(f"{api.attribute(stripes, hint={'more': 'red', 'less': 'blue'})}/scores")
    assert items[0]["score"] > 0 > items[-1]["score"] and items[0]["low"] < 0


def test_each_judges_vote_is_a_trial(api, study, ten):
    all_pairs(api, study, ten, "Ann")
    before = api.items(f"{study}/scores")
    all_pairs(api, study, ten, "Bob")
    reply = api.get(f"{study}/scores", by="votes")
    assert ids(reply["items"]) == ten[::-1] and (reply["votes"], reply["connected"]) == (90, True)
    assert {item["comparisons"] for item in reply["items"]} == {18}
    assert width(reply["items"][4]["votes_only"]) < 0.9 * width(before[4]["votes_only"])


def test_a_studys_pairs_and_votes_only_scores_owe_nothing_to_the_vectors(api, library):
    found = []
    for seed in range(2):
        vectors = np.random.default_rng(seed).normal(size=(12, 8))
        collection = import_array(library, vectors, f"vectors {seed}")
        album = album_of(api, collection, ids(api.images(collection)))
        study = api.attribute(collection, album_id=album, study={})
        for _ in range(4):
            api.answer_pairs(study, lambda image: int(image["path"]) // 2)
        items = api.items(f"{study}/scores", by="votes")
        found.append([(item["path"], item["votes_only"]) for item in items])
    assert found[0] == found[1]


def test_groups_that_no_vote_joins_are_reported(api, study, ten):
    api.compare(study, *((a, b, "left") for a, b in zip(ten[:5], ten[5:], strict=True)))
    reply = api.get(f"{study}/scores")
    assert (reply["connected"], reply["groups"], reply["never_compared"]) == (False, 5, 0)
    assert "5 groups that no vote joins" in api.client.get(f"{study}/scores").text
    assert "5 groups" in " ".join(api.download(f"{study}/method.txt").decode().split())


def test_judges_who_draw_at_once_join_all_pictures_with_the_fewest_pairs(api, library, study):
    api("PATCH", study, {"batch_size": 3})
    taken = set()
    with opened(library, Attribute, 1) as attribute:
        for _ in range(3):
            taken |= set(attribute.questions_for(Draw("Ann", COMPARISON, taken)))
    api.compare(study, *((a, b, "left") for a, b in taken))
    progress = api.get(f"{study}/study")
    assert progress["connected"] and progress["answers"] == 9 and progress["most_comparisons"] <= 3


def test_a_picture_that_is_always_skipped_is_not_asked_more_than_others(api, study, ten):
    shown = Counter()
    for _ in range(4):
        answers = [judged(pair, digit_of) for pair in api.items(f"{study}/pairs")]
        api.compare(study, *((a, b, "skip" if ten[0] in (a, b) else s) for a, b, s in answers))
        shown.update(id for answer in answers for id in answer[:2])
    assert max(shown.values()) - min(shown.values()) <= 2


def test_progress_starts_at_the_plan_and_ends_at_the_wanted_precision(api, study):
    plan = api.get("/attributes/study-plan", pictures=10)
    assert api.get(f"{study}/study")["answers_left"] == plan["answers"]
    noisier = api.get("/attributes/study-plan", pictures=10, noise=1)
    assert noisier["answers"] == answers_for(0.5, 10, 1) > plan["answers"]
    for _ in range(9):
        api.answer_pairs(study, digit_of)
        progress = api.get(f"{study}/study")
        assert progress["is_done"] == (progress["precision"] <= 0.5) == (progress["share"] == 1)
    assert progress["is_done"] and "has enough answers" in api.client.get(study).text


def test_all_pairs_are_asked_once_and_then_again_of_another_judge(api, digits, ten):
    album = album_of(api, digits, ten[:5])
    study = api.attribute(digits, album_id=album, study={"all_pairs": True})
    assert api.get(f"{study}/study")["answers_left"] == 10
    for judge in ("Ann", "Bob"):
        asked = [len(api.answer_pairs(study, digit_of, annotator=judge)) for _ in range(2)]
        assert asked == [5, 5] and api.items(f"{study}/pairs", annotator=judge) == []
    progress = api.get(f"{study}/study")
    assert (progress["answers"], progress["pairs"], progress["is_done"]) == (20, 10, True)
    assert "Every pair has been asked" in api.client.get(study).text


def test_what_a_study_cannot_be_is_refused_with_the_reason(api, digits, study):
    new = {"collection_id": digits, "name": "other", "study": {"all_pairs": True}}
    assert "needs an album" in api.refusal(422, "POST", "/attributes", new)
    new["album_id"] = album_of(api, digits, ids(api.images(digits)))
    assert "44,850 pairs" in api.refusal(422, "POST", "/attributes", new)
    assert "pick the best" in api.refusal(422, "PATCH", study, {"best": 3})
    assert "auto learner" in api.refusal(422, "PATCH", study, {"learner": "paper"})
    assert "precision" in api.refusal(422, "PATCH", study, {"study": {"precision": 0}})
    assert "its own pairs" in api.refusal(422, "GET", "/attributes/pairs", attribute_id=1)
    assert "no comparisons" in api.refusal(409, "GET", f"{study}/method.txt")
    assert api("PATCH", study, {"study": None})["study"] is None
    assert "not a study" in api.refusal(409, "GET", f"{study}/study")
    assert api.post(f"{study}/undo", any=True)["study"] == {"precision": 0.5, "all_pairs": False}


def test_a_study_still_offers_grades_and_outlives_its_album(api, study, ten):
    all_pairs(api, study, ten)
    assert len(api.items(f"{study}/batch")) == 5
    scores = api.items(f"{study}/scores")
    api("DELETE", "/albums/1")
    assert api.get(study)["study"] and api.items(f"{study}/scores") == scores
    assert "a removed album" in api.client.get(study).text
    assert "10 pictures" in api.client.get(f"{study}/study-plan?precision=0.5").text


def test_a_judge_who_is_set_aside_is_still_checked_but_checks_no_one(api, library, study, ten):
    api.compare(study, (*ten[:2], "left"), annotator="Cy")
    all_pairs(api, study, ten, "Ann")
    with opened(library, Attribute, 1) as attribute:
        editing.rule_on(attribute, tuple(sorted(ten[:2])), "Cy", set_aside=True)
    with opened(library, Attribute, 1) as attribute:
        found = attribute.fit.agreement_by_judge()
    assert [(name, each.share, each.votes) for name, each in found.items()] == [("Cy", 0, 1)]
    assert api.get(f"{study}/scores")["votes"] == 45


def test_the_table_and_the_method_say_what_the_api_says(api, study, ten):
    all_pairs(api, study, ten[1:], "Ann")
    api.compare(study, (*ten[1:3], "same"), (*ten[:2], "skip"))
    lines = [*csv.DictReader(io.StringIO(api.download(f"{study}/scores.csv").decode()))]
    items = api.items(f"{study}/scores", by="votes")
    assert [line["path"] for line in lines] == [item["path"] for item in items]
    for name in ("score", "low", "high"):
        assert float(lines[0][name]) == pytest.approx(items[0]["votes_only"][name], abs=1e-5)
        assert float(lines[0][f"learned_{name}"]) == pytest.approx(items[0][name], abs=1e-5)
    reported = [float(line["score"]) for line in lines[:-1]]
    assert reported == sorted(reported, reverse=True) and lines[0]["rank"] == "1"
    assert (lines[-1]["comparisons"], lines[-1]["score"]) == ("0", "")
    method = " ".join(api.client.get(f"{study}/method.txt").text.split())
    assert "2 judges gave 37 votes on 36 different pairs; 1 of" in method
    assert "Left out: 1 skip" in method and "Never compared: 1 picture" in method


def test_a_judge_who_is_set_aside_and_repeats_are_left_out_of_the_scores_and_accounted_for(
    api, study, ten
):
    all_pairs(api, study, ten, "Ann")
    Visitor(api, link(api, study, "Bob", questions=2, repeats=1)).answer(*["same"] * 3, seconds=2)
    before = api.get(f"{study}/scores")
    api.compare(study, (*ten[:2], "left"), (*ten[2:4], "skip"), annotator="Cy")
    assert judges(api, study)["Cy"]["agreement"] == 0
    api("PATCH", f"{study}/judges", {"name": "Cy", "set_aside": True})
    assert api.get(f"{study}/scores") == before and before["votes"] == 47
    method = " ".join(api.client.get(f"{study}/method.txt").text.split())
    assert "2 judges gave 47 votes" in method and "2.0 s, of 2 timed votes" in method
    assert "Left out: 1 judge set aside, with 2 answers. [Give" in method
    assert "1 pair a second time" in method and "same answer to 100%" in method
    page = api.client.get(f"{study}/scores").text
    trials = api.client.get(re.search('href="(.*/trials)"', page)[1]).text
    assert "not counted: 2 answers" in page and len(trials.splitlines()) == 1 + 45 + 3 + 2


def test_the_pairs_of_a_judge_who_is_set_aside_are_asked_again(api, digits, ten):
    study = api.attribute(
        digits, album_id=album_of(api, digits, ten[:3]), study={"all_pairs": True}
    )
    all_pairs(api, study, ten[:3], "Cy")
    api("PATCH", f"{study}/judges", {"name": "Cy", "set_aside": True})
    assert api.get(f"{study}/study")["answers_left"] == len(api.items(f"{study}/pairs")) == 3
    assert api.items(f"{study}/pairs", annotator="Cy") == []


def test_a_picture_that_has_been_on_the_left_goes_on_the_right(api, study, ten):
    given = [(a, b, "same") for a, b in zip(ten[:5], ten[5:], strict=True)]
    api.compare(study, *given)
    pairs = [pair for name in "abcd" for pair in api.items(f"{study}/pairs", annotator=name)]
    was_left = {(pair["left"]["id"] in ten[:5], pair["right"]["id"] in ten[:5]) for pair in pairs}
    assert (False, True) in was_left and (True, False) not in was_left


def test_the_plot_stands_alone_and_marks_which_neighbours_differ(api, library, folder):
    for number, name in enumerate(["<b>&\x01.png", "b.png", "c.png"]):
        put(folder, name, number)
    study = api.attribute(index(library, folder).id, name="<i>")
    a, b, c = ids(api.images(1))
    for judge in "abcdefgh":
        api.compare(study, (a, b, "left"), (a, c, "left"), (b, c, "same"), annotator=judge)
    apart = [item["apart_from_next"] for item in api.items(f"{study}/scores", by="votes")]
    assert apart == [True, False, None]
    plot = ElementTree.fromstring(api.download(f"{study}/scores.svg", by="votes"))
    assert [p.get("class") for p in plot.findall(f"{SVG}path[@class]")][1:] == ["apart", "alike"]
    assert plot.find(f"{SVG}title").text == "<i>"
    sources = [value for image in plot.iter(f"{SVG}image") for value in image.attrib.values()]
    assert sum(source.startswith("data:image/jpeg") for source in sources) == 3
    page = api.client.get(f"{study}/scores").text
    assert "<i>" not in page and "<b>" not in page and " style=" not in page


def test_the_plot_makes_the_thumbnails_that_are_missing(api, digits, library):
    assert not [*library.settings.data_dir.rglob("thumbnails")]  # As after a backup is restored.
    plot = api.download(f"{api.attribute(digits)}/scores.svg", limit=2)
    assert plot.count(b"data:image/jpeg") == 2


def test_a_study_is_started_from_an_album_with_an_estimate(api, digits, ten):
    album, place = album_of(api, digits, ten), f"/collections/{digits}"
    start = f"{place}/studies?album_id={album}"
    assert f'hx-post="{start}"' in api.client.get(f"/albums/{album}").text
    planned = api.get("/attributes/study-plan", pictures=10, precision=0.4)["answers"]
    plan = api.client.get(f"{place}/study-plan?album_id={album}&precision=0.4&first=").text
    assert f"{planned} answers" in plan
    page = api.client.post(start, data={"name": "large", "precision": 0.4, "first": ""}).text
    assert api.get("/albums")["total"] == 1
    assert f"about {planned} to go" in page
    assert "No scores yet" in api.client.get("/attributes/1/scores").text
    api.client.post("/attributes/1/study", data={"precision": 1, "all_pairs": True})
    assert api.get("/attributes/1")["study"] == {"precision": 1, "all_pairs": True}


def test_a_study_of_any_other_list_keeps_its_pictures_as_an_album(api, digits, ten):
    search = api.collection(digits).new_search(like=ten[0])
    page = api.client.get(f"/sessions/{search.id}").text
    (start,) = re.findall(r'hx-post="([^"]*/studies[^"]*)"', page)
    refused = api.client.post(start, data={"name": "round", "precision": 0.5, "all_pairs": True})
    assert "let the study choose pairs" in refused.text and api.get("/albums")["total"] == 0
    api.client.post(start, data={"name": "round", "precision": 0.5, "first": 12})
    album = api.collection(digits).open_album("Study: round")
    assert ids(album.pictures()) == ids(search.results()[:12])
    assert api.get("/attributes/1")["album_id"] == album.id
    live = search.keep("live", scope="all", live=True)
    form = {"name": "thin", "precision": 0.5}
    api.client.post(f"/collections/{digits}/studies?album_id={live.id}", data=form)
    assert (
        api.get("/attributes/2")["album_id"] == api.collection(digits).open_album("Study: thin").id
    )


def test_a_links_number_of_questions_follows_from_the_plan(api, digits, study):
    def questions(subject, name, **terms):
        return api.post(f"{subject}/links", {"name": name, **terms})["questions"]

    planned = api.get("/attributes/study-plan", pictures=10)["answers"]
    assert questions(study, "Ann") == planned
    assert f'max="10000" value="{planned}"' in api.client.get(f"/colleagues{study}").text
    assert questions(study, "two", judges=2) == -(-planned // 2) > 10
    assert api.client.get(f"/colleagues{study}/questions?judges=2").json() == -(-planned // 2)
    assert (questions(study, "crowd", judges=500), questions(study, "Bo", questions=7)) == (10, 7)
    api("PATCH", study, {"study": {"all_pairs": True}})
    assert questions(study, "all", judges=3) == 45
    assert questions(api.attribute(digits), "Ann") == 100


def test_a_figure_has_one_series_and_no_names_at_a_columns_width(api, study):
    assert "Answer some pairs" in api.refusal(409, "GET", f"{study}/figure.svg")
    for _ in range(4):
        api.answer_pairs(study, digit_of)

    def figure(**options):
        text = api.download(f"{study}/figure.svg", **options).decode()
        root = ElementTree.fromstring(text)
        bars = [(g.get("class"), g[0].get("d")) for g in root.findall(f"{SVG}g[@class]")]
        ticks = [float(each.get("x")) for each in root.find(f"{SVG}g")[:2]]
        ends = [(name, re.fullmatch(r"M(.*) .*H(.*)", d).groups()) for name, d in bars]
        unit = ticks[1] - ticks[0]
        return text, root, [(name, (float(b) - float(a)) / unit) for name, (a, b) in ends]

    text, root, bars = figure()
    assert root.get("width") == "85mm" and ".png" not in text and "90% intervals" in text
    usual, wide = (api.items(f"{study}/scores", by="votes", interval=n) for n in (90, 95))
    lengths = [[i["votes_only"]["high"] - i["votes_only"]["low"] for i in s] for s in (usual, wide)]
    assert np.allclose(np.divide(lengths[1], lengths[0]), 1.96 / 1.6449)
    assert bars == [("votes", pytest.approx(length, abs=0.01)) for length in lengths[0]]
    text, root, bars = figure(interval=95, width=175, names=True, series="both", limit=4)
    assert root.get("width") == "175mm" and text.count(".png<") == 4 and "first 4 of 10" in text
    assert bars[::2] == [("votes", pytest.approx(length, abs=0.01)) for length in lengths[1][:4]]
    assert {name for name, _ in bars[1::2]} == {"learned"}
    assert b"95% credible" in b" ".join(api.download(f"{study}/method.txt", interval=95).split())
    assert (
        f"{wide[0]['votes_only']['low']:.4f}"[:-1]
        in api.download(f"{study}/scores.csv", interval=95).decode()
    )
    assert "90 or 95" in api.refusal(422, "GET", f"{study}/figure.svg", interval=99)


def test_the_scores_page_shows_a_long_list_a_stretch_at_a_time(api, digits):
    attribute = api.attribute(digits)
    api.answer_pairs(attribute, digit_of)
    ranked, page = (
        ids(api.items(f"{attribute}/ranking")),
        api.client.get(f"{attribute}/scores?start=51"),
    )
    assert [*map(int, re.findall(r'data-view="(\d+)"', page.text))][:50] == ranked[50:100]
    assert "start=101" in page.text
