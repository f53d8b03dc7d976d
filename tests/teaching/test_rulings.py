"""A vote that the owner has set aside is kept everywhere, and teaches nowhere."""

import pytest

from tests.support import ids


@pytest.fixture
def overruled(api, digits):
    api.label(session := api.start(digits, 1), {5: True, 6: False}, annotator="judge")
    api.client.post(f"{session}/decide", data={"no": [5, 6]})
    return session


def votes(api, session):
    return [(a["image_id"], a["annotator"], a["set_aside"]) for a in api.items(f"{session}/labels")]


def test_only_the_vote_that_disagrees_is_set_aside_and_it_teaches_nothing(api, overruled):
    assert votes(api, overruled)[:2] == [(5, "judge", True), (6, "judge", False)]
    api.label(alone := api.start(1, 1), {5: False, 6: False})
    assert ids(api.items(f"{overruled}/results")) == ids(api.items(f"{alone}/results"))


def test_it_stays_set_aside_in_a_table_and_in_a_saved_model(api, overruled):
    table = api.download(f"{overruled}/export", scope="answers")
    api.send_file(f"{(imported := api.start(1, 1))}/import", table)
    loaded = api.send_file("/collections/1/models", api.download(f"{overruled}/model"), 201)
    assert (
        votes(api, overruled)
        == votes(api, imported)
        == votes(api, f"/sessions/{loaded['session']['id']}")
    )


def test_a_table_mentions_it_only_where_a_vote_is_set_aside(api, overruled):
    api.post(f"{overruled}/undo")
    assert b"set_aside" not in api.download(f"{overruled}/export", scope="answers")


def test_the_colleague_can_undo_the_vote_or_change_it_but_not_the_ruling(api, overruled):
    api.label(overruled, {5: True}, annotator="judge")
    assert (5, "judge", True) in votes(api, overruled)
    assert api.post(f"{overruled}/undo", annotator="judge")["undone"] == "Undid: 2 answers"
    assert votes(api, overruled) == [(5, None, False), (6, None, False)]
    api.label(overruled, {5: False}, annotator="judge")
    assert (5, "judge", False) in votes(api, overruled)
