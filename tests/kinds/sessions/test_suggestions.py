"""Suggested words, and accepting or refusing them."""

import numpy as np
import pytest

from morelike.encoders import Siglip2
from morelike.encoders.vocabulary import listed_words, vocabulary_of
from tests.colours import give_vocabulary, stripes_of
from tests.support import ids


@pytest.fixture
def pictures(api, stripes, monkeypatch, tmp_path):
    """The stripes' ids by name. Their encoder has a vocabulary."""
    give_vocabulary(monkeypatch, tmp_path)
    return {image["path"].removesuffix(".png"): image["id"] for image in api.images(stripes)}


@pytest.fixture
def session(api, pictures):
    """Its picture is as red as it is green."""
    return api.start(1, pictures["3-3-0"])


def suggested(api, session):
    return [item["text"] for item in api.items(f"{session}/suggestions")]


def judge(api, session, text, accepted):
    reply = api.post(f"{session}/suggestions", {"text": text, "accepted": accepted})
    return reply["accepted_words"], reply["refused_words"]


def test_the_shipped_vectors_are_those_of_the_listed_words_and_of_this_revision():
    vocabulary = vocabulary_of(Siglip2.name, Siglip2.revision)
    assert vocabulary.words == listed_words() == list(dict.fromkeys(vocabulary.words))
    near_sea = np.array(vocabulary.words)[vocabulary.synonyms_of(vocabulary.places_of(["sea"]))]
    assert "ocean" in near_sea and "beach" not in near_sea
    assert vocabulary_of(Siglip2.name, "another") is None


@pytest.mark.parametrize(
    ("yes", "no", "best"), [("4-0-2", "0-5-1", "red"), ("0-4-2", "5-0-1", "green")]
)
def test_answers_choose_the_word_and_synonyms_are_left_out(api, pictures, session, yes, no, best):
    api.label(session, {pictures[yes]: True, pictures[no]: False})
    words = suggested(api, session)
    assert words[0] == best and sorted(words) == ["blue", "green", "red"]


def test_words_of_the_query_are_not_suggested(api, pictures):
    query = {"image_ids": [pictures["3-3-0"]], "text": "Reds", "not_text": "green"}
    assert suggested(api, api.start(1, query=query)) == ["blue"]


def test_nothing_is_suggested_beside_a_word_that_fits_far_better(api, pictures):
    session = api.start(1, pictures["6-0-0"])
    api.label(session, {pictures["5-1-0"]: True, pictures["0-3-3"]: False})
    assert len(suggested(api, session)) == 3
    api("PATCH", session, {"query": {"image_ids": [pictures["6-0-0"]], "text": "red"}})
    assert (
        suggested(api, session) == []
        and "after a yes" not in api.client.get(f"{session}?mode=grid").text
    )


def test_an_accepted_word_changes_the_results_until_it_is_undone(api, session):
    def green_in_the_top():
        return sum(stripes_of(image, "green") for image in api.items(f"{session}/results")[:6])

    before = green_in_the_top()
    assert judge(api, session, "green", True) == judge(api, session, "green", True)
    assert green_in_the_top() > before and "green" not in suggested(api, session)
    reply = api.post(f"{session}/undo", any=True)
    assert reply["undone"] == "Undid: accepting the word “green”" and reply["accepted_words"] == []
    assert green_in_the_top() == before


def test_a_refused_word_and_its_synonym_lose_their_weight(api, pictures, session):
    api.label(session, {pictures["4-0-2"]: True, pictures["0-5-1"]: False})

    def score_of_red():
        return next(i["score"] for i in api.items(f"{session}/results") if i["path"] == "6-0-0.png")

    before = score_of_red()
    assert judge(api, session, "red", False) == ([], ["red"])
    assert score_of_red() < before and sorted(suggested(api, session)) == ["blue", "green"]
    for word in ("blue", "green"):
        judge(api, session, word, False)
    assert suggested(api, session) == [] and api.items(f"{session}/batch")
    for word in ("red", "blue", "green"):
        judge(api, session, word, None)
    assert score_of_red() == before


def test_a_new_query_clears_the_words_and_a_filter_does_not(api, pictures, session):
    judge(api, session, "red", True)
    assert api("PATCH", session, {"filters": {"file_name": "3-"}})["accepted_words"] == ["red"]
    changed = api("PATCH", session, {"query": {"image_ids": [pictures["3-0-3"]]}})
    assert changed["accepted_words"] == []
    assert "Changing the query cleared the words" in api.client.get(f"{session}?mode=grid").text


def test_a_saved_model_keeps_the_words(api, session):
    judge(api, session, "green", True)
    judge(api, session, "blue", False)
    copy = api.send_file("/collections/1/models", api.download(f"{session}/model"), 201)["session"]
    assert (copy["accepted_words"], copy["refused_words"]) == (["green"], ["blue"])
    assert ids(api.items(f"/sessions/{copy['id']}/results")) == ids(api.items(f"{session}/results"))


def test_words_that_cannot_be_used_are_refused_or_said_to_be_unused(api, session):
    def refusal(status, text):
        return api.refusal(
            status, "POST", f"{session}/suggestions", {"text": text, "accepted": True}
        )

    assert "query's text" in refusal(422, "mauve")
    judge(api, session, "red", True)
    api("PATCH", session, {"learner": "paper"})
    assert suggested(api, session) == [] and "auto learner" in refusal(409, "green")
    assert "not used by this method" in api.client.get(f"{session}?mode=grid").text


def test_an_encoder_without_a_vocabulary_suggests_nothing(api, stripes):
    session = api.start(stripes, 1)
    assert (
        suggested(api, session) == []
        and 'id="words"' not in api.client.get(f"{session}?mode=grid").text
    )


def test_the_chips_of_the_page_accept_refuse_and_take_back(api, session):
    def after(verb, word):
        page = api.client.post(f"{session}/{verb}?mode=grid", data={"word": word}).text
        return [label in page for label in ("Take back: red", "refusal of: green", "it is: red")]

    assert after("refuse_word", "green") == [False, True, True]
    assert after("accept_word", "red") == [True, True, False]
    assert after("forget_word", "red") == [False, True, True]
