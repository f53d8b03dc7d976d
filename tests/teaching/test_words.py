"""Searches in words, and the hints of scales. The encoder knows the names of three colours."""

import pytest

from tests.colours import COLOURS, MOST_WORDS, stripes_of
from tests.support import index

pytestmark = pytest.mark.parametrize("learner", ["auto", "paper"])


def falls(values):
    return values == sorted(values, reverse=True) and values[0] > values[-1]


def stripes_in_results(api, session, colour):
    return [stripes_of(image, colour) for image in api.items(f"{session}/results")]


def red_less_blue(image):
    return stripes_of(image, "red") - stripes_of(image, "blue")


def test_words_rank_the_pictures_and_other_words_rank_them_anew(api, stripes, learner):
    session = api.start(stripes, query={"text": "something blue"}, learner=learner)
    assert falls(stripes_in_results(api, session, "blue"))
    assert api.get(f"{session}/results")["matches"] is None
    for colour in COLOURS:
        api("PATCH", session, {"query": {"text": f"a {colour} flag"}})
        assert falls(stripes_in_results(api, session, colour))


def test_answers_overrule_the_words(api, stripes, learner):
    session = api.start(stripes, query={"text": "red"}, learner=learner, batch_size=4)
    for _ in range(4):
        api.answer_batch(session, lambda image: stripes_of(image, "green") >= 3)
    # Answered pictures are pinned whatever the model thinks, so only the others are evidence.
    unanswered = api.items(f"{session}/results", hide_answered=True)
    assert falls([stripes_of(image, "green") >= 3 for image in unanswered])


def test_only_the_start_of_a_long_text_counts_and_the_page_says_so(api, stripes, learner):
    for text, cut in (("green", False), ("green " * MOST_WORDS + "red " * 20, True)):
        session = api.start(stripes, query={"text": text}, learner=learner)
        assert falls(stripes_in_results(api, session, "green"))
        assert api.get(session)["query"]["text_cut"] is cut
        assert ("only its start" in api.client.get(session).text) is cut


def test_a_hint_orders_by_both_its_ends_until_it_is_taken_away(api, stripes, learner):
    scale = api.attribute(stripes, learner=learner, hint={"more": "red", "less": "blue"})
    assert api.accuracy(scale, red_less_blue) == 1
    api("PATCH", scale, {"hint": {"more": "blue", "less": "red"}})
    assert api.accuracy(scale, red_less_blue) == 0
    api("PATCH", scale, {"hint": None})
    assert {image["score"] for image in api.items(f"{scale}/ranking")} == {0}


def test_comparisons_overrule_a_wrong_hint(api, stripes, learner):
    scale = api.attribute(stripes, learner=learner, hint={"more": "blue", "less": "red"})
    for _ in range(3):
        api.answer_pairs(scale, red_less_blue)
    assert api.accuracy(scale, red_less_blue) > 0.95


def test_a_model_whose_words_are_unused_opens_again(api, library, folder, stripes, learner):
    session = api.start(stripes, query={"text": "red"}, learner=learner)
    attribute = api.attribute(stripes, hint={"more": "red", "less": "blue"}, learner=learner)
    index(library, folder, may_encode_again=True)
    opened = [
        api.send_file("/collections/1/models", api.download(f"{route}/model"), 201)
        for route in (session, attribute)
    ]
    assert opened[0]["session"]["text_unused"] and opened[1]["attributes"][0]["hint_unused"]


def test_the_pages_of_scales_say_which_hint_is_unused(api, library, folder, stripes, learner):
    hinted = api.attribute(stripes, hint={"more": "red", "less": "blue"}, learner=learner)
    pages = (hinted, api.attribute(stripes, name="plain"), "/together?id=1&id=2")

    def notices():
        return [api.client.get(page).text.count("the hint is not used") for page in pages]

    assert notices() == [0, 0, 0]
    index(library, folder, may_encode_again=True)
    assert notices() == [1, 0, 1]


def test_the_search_box_reads_but_not(api, stripes, learner):
    api.client.post("/collections/1/search", data={"text": "red, but not blue"})
    query = api("PATCH", "/sessions/1", {"learner": learner})["query"]
    assert (query["text"], query["not_text"]) == ("red", "blue")
