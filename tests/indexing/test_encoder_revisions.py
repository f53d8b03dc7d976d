"""After an upgrade, an encoder's vectors may differ from those that a collection has stored."""

import numpy as np
import pytest

from morelike.encoders.pixels import Pixels
from morelike.errors import Unavailable
from tests.support import encoded, import_array, index, noise, put, run


@pytest.fixture
def session(api, library, folder, monkeypatch):
    """A search from an upload, with one answer, in a collection of the revision before."""
    for seed in range(4):
        put(folder, f"{seed}.png", seed)
    id, upload = index(library, folder).id, api.upload(encoded(noise(1))).json()["id"]
    session = api.start(id, query={"upload_ids": [upload]})
    api.label(session, {3: False})
    monkeypatch.setattr(Pixels, "revision", "2")
    return session


def test_a_new_query_is_not_compared_with_old_vectors(api, session):
    assert "Scan it again" in api.refusal(409, "GET", f"{session}/results")
    body = {"collection_id": 1, "query": {"upload_ids": [1]}}
    assert "revision 1 of pixels" in api.refusal(409, "POST", "/sessions", body)
    assert api.get(f"{api.start(1, 1)}/results")["total"] == 4
    assert len(api.table(session, scope="answers")) == 1


def test_a_scan_encodes_again_and_keeps_the_answers(api, library, folder, session):
    assert index(library, folder).encoded == 4
    results = api.items(f"{session}/results")
    assert (results[0]["path"], results[-1]["label"]) == ("1.png", "not_relevant")


@pytest.mark.parametrize("absent", ["pictures", "model"])
def test_old_vectors_stay_while_new_ones_cannot_be_made(api, folder, session, monkeypatch, absent):
    def no_network(*_):
        raise Unavailable("The model could not be downloaded.")

    if absent == "model":
        monkeypatch.setattr(Pixels, "load", no_network)
    else:
        folder.rename(folder.with_name("unplugged"))
    api.post("/collections/1/scan")
    assert absent in api.settled(1)["failure"]
    assert api.get(f"{api.start(1, 1)}/results")["total"] == 4
    assert len(api.table(session, scope="answers")) == 1


def test_imported_vectors_of_the_new_revision_do_not_join_the_old(library, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(Pixels, "revision", "0")
        import_array(library, np.eye(256)[:3], encoder="pixels")
    data_dir = library.settings.data_dir
    update = ("--name", "vectors", "--update", "--encoder", "pixels")
    done = run("import", data_dir.parent / "vectors.npy", *update, data_dir=data_dir)
    assert done.returncode == 1 and "under another name" in done.stderr
