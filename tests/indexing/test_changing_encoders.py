"""Downloading a model, and changing a collection's encoder, in the background."""

import threading

import pytest

from morelike.encoders.base import report_nothing
from morelike.encoders.checkpoint import WEIGHTS
from morelike.encoders.pixels import Pixels
from morelike.errors import Unavailable
from morelike.indexing import progress
from morelike.indexing.indexer import Indexer, Stopped
from morelike.indexing.manage import upkeep
from morelike.indexing.read import readers
from morelike.indexing.steps import reencoding
from morelike.settings import Settings
from tests.hub import CHECKPOINT, CONTENT, FIRST_PIECE, standing_in
from tests.indexing.test_indexing import assert_vectors_belong_to_their_pictures, fill
from tests.support import ids, index, put, until


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_WRITES", 0.02)
    with standing_in(monkeypatch, tmp_path / "hub") as hub:
        yield hub


def half_downloaded(api, id=1):
    def figures():
        found = api.get(f"/collections/{id}")["progress"]
        return found["activity"], found["done"], found["total"]

    until(lambda: figures() == ("Downloading the fetched model (MB)", 10, 13), seconds=30)


def test_a_download_shows_its_progress_and_is_stopped_and_started_again(api, folder, hub, tmp_path):
    fill(folder, 3)
    api.post("/collections", {"folder": str(folder), "encoder": "fetched"}, status=202)
    half_downloaded(api)
    assert api("DELETE", "/collections/1/scan")["stopped"]
    assert "Resume" in api.client.get("/collections/1").text
    with api.client.app.state.library.lock(1).acquire(timeout=20):  # The indexer has let go.
        assert not [*tmp_path.glob("hub/**/*.incomplete")]
        hub.may_finish.set()
    api.post("/collections/1/scan")
    assert api.settled(1)["images"] == 3


def test_classic_can_be_chosen_while_the_download_hangs_even_by_a_second_collection(api, folder):
    fill(folder, 3)
    api.post("/collections", {"folder": str(folder), "encoder": "fetched"})
    half_downloaded(api)
    api.post("/collections", {"folder": str(folder), "encoder": "fetched", "name": "second"})
    assert "Use the classic encoder" in api.client.get("/collections/1").text
    for id in (2, 1):
        api("PATCH", f"/collections/{id}", {"encoder": "classic"})
        assert api.settled(id).items() >= {"encoder": "classic", "images": 3}.items()


def test_the_old_vectors_serve_until_the_new_are_ready(api, library, folder, hub):
    fill(folder, 6)
    api.label(session := api.start(index(library, folder).id, 1), {2: False})
    before = api.get(f"{session}/results")
    changing = api("PATCH", "/collections/1", {"encoder": "fetched"})
    assert (changing["encoder"], changing["encoder_in_use"]) == ("fetched", "pixels")
    half_downloaded(api)
    assert api.get(f"{session}/results") == before
    hub.may_finish.set()
    assert api.settled(1).items() >= {"encoder_in_use": "fetched", "next_encoder": None}.items()
    assert api.items(f"{session}/results")[-1]["id"] == 2
    assert_vectors_belong_to_their_pictures(library, library.collection(1))
    assert len([*library.home(1).glob("*.f32"), *library.home(1).glob("next-*")]) == 1


def test_a_change_that_failed_keeps_the_old_vectors_and_can_be_called_off(
    api, library, folder, hub
):
    fill(folder, 3)
    store, hub.refusals = index(library, folder).store, [403]
    api("PATCH", "/collections/1", {"encoder": "fetched"})
    failed = api.settled(1)
    assert "403" in failed["failure"] and (failed["encoder"], failed["images"]) == ("pixels", 3)
    assert "Keep pixels" in api.client.get("/collections/1").text
    api("PATCH", "/collections/1", {"encoder": "pixels"})
    assert (api.settled(1)["state"], library.collection(1).store) == ("ready", store)


def test_a_command_whose_download_fails_changes_nothing(library, folder, hub):
    fill(folder, 2)
    index(library, folder)
    before, hub.refusals = library.collection(1).values(), [403]
    with pytest.raises(Unavailable):
        upkeep.change_encoder(library, 1, "fetched", fetch_first=report_nothing)
    assert library.collection(1).values() == before


def test_interrupted_encoding_leaves_the_old_vectors_and_resumes(api, library, folder, monkeypatch):
    fill(folder, 8), put(folder, "copy.png", 1)
    session = api.start(index(library, folder, encoder="classic").id, 1)
    before, stop, add = api.get(f"{session}/results"), threading.Event(), reencoding.Draft.add
    monkeypatch.setattr(readers, "SECONDS_BETWEEN_COMMITS", -1)
    monkeypatch.setattr(reencoding.Draft, "add", lambda *a: (add(*a), stop.set()))
    upkeep.change_encoder(library, 1, Pixels.name)
    with pytest.raises(Stopped):
        Indexer(library, 1, stop).run()
    assert api.get(f"{session}/results") == before
    with next(library.home(1).glob("next-*.hashes")).open("a") as file:
        file.write("what a crash leaves")
    collection = index(library, folder, encoder=None)
    assert (collection.encoder, collection.encoded, collection.rows) == ("pixels", 7, 8)
    assert_vectors_belong_to_their_pictures(library, collection)


@pytest.mark.parametrize("learner", ["auto", "paper"])
def test_words_and_hints_survive_an_encoder_that_reads_none(api, stripes, colours, learner):
    session, fresh = (api.start(stripes, query={"text": "red"}, learner=learner) for _ in range(2))
    scale = api.attribute(stripes, hint={"more": "red", "less": "blue"}, learner=learner)
    api.label(session, {1: True, 2: False}), api.compare(scale, (1, 2, "left"))
    hinted = api.attribute(stripes, hint={"more": "red", "less": "blue"}, learner=learner)
    links = [api.post(f"{each}/links", {"name": "Ana"})["url"] for each in (fresh, hinted)]
    before = ids(api.items(f"{fresh}/results")), ids(api.items(f"{hinted}/ranking"))

    api("PATCH", "/collections/1", {"encoder": "classic"}), api.settled(1)
    assert api.get(session)["text_unused"] and api.get(scale)["hint_unused"]
    for page in (session, fresh, scale, hinted):
        assert "reads no words" in api.client.get(page).text
    assert all("<img" in api.client.get(link).text for link in links)
    assert api.items(f"{fresh}/batch") and api.items(f"{hinted}/pairs")
    assert api.items(f"{session}/results")[0]["id"] == 1
    assert [len(api.table(each, scope="answers")) for each in (session, scale)] == [2, 1]

    api("PATCH", "/collections/1", {"encoder": colours}), api.settled(1)
    assert (ids(api.items(f"{fresh}/results")), ids(api.items(f"{hinted}/ranking"))) == before
    assert "reads no words" not in api.client.get(session).text


def test_a_busy_hub_is_asked_again_and_a_broken_connection_goes_on(hub):
    hub.refusals, hub.breaks_off = [429], True
    hub.may_finish.set()
    assert CHECKPOINT.file(WEIGHTS, Settings()).read_bytes() == CONTENT
    assert CHECKPOINT.file(WEIGHTS, Settings()) and hub.starts == [0, FIRST_PIECE]


def test_an_error_page_in_place_of_the_weights_is_discarded(api, folder, hub):
    fill(folder, 3)
    hub.content = b"<html>Please sign in to the network</html>"
    hub.may_finish.set()
    api.post("/collections", {"folder": str(folder), "encoder": "fetched"})
    assert "is damaged" in api.settled(1)["failure"]
    hub.content = CONTENT
    api.post("/collections/1/scan")
    assert api.settled(1)["images"] == 3


def test_a_proxy_that_cannot_be_used_is_named_without_its_password(hub, monkeypatch):
    monkeypatch.setenv("all_proxy", hub.url.replace("http://", "socks://me:secret@"))
    with pytest.raises(Unavailable, match="proxy") as refusal:
        CHECKPOINT.file(WEIGHTS, Settings())
    assert "secret" not in str(refusal.value)
