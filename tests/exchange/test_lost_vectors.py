import os
import re
import shutil

import numpy as np
import pytest

from morelike.errors import UserError
from morelike.exchange.vectors import vector_import
from tests.support import import_array, index, put, run

VECTORS = np.random.default_rng(0).normal(size=(8, 4)).astype(np.float32)


@pytest.fixture
def session(api, library):
    session = api.start(import_array(library, VECTORS), 1)
    api.label(session, {2: True, 8: False})
    return session


def file_of(library):
    return library.vector_file(library.collection(1)).path


def update(library, tmp_path, vectors):
    np.save(tmp_path / "again.npy", vectors)
    command = ("import", tmp_path / "again.npy", "--name", "vectors", "--update")
    done = run(*command, data_dir=library.settings.data_dir)
    assert done.returncode == 0, done.stderr
    return done.stderr


def test_answers_are_exported_and_the_command_says_what_is_lost(api, library, session):
    api.compare(scale := api.attribute(1, session_id=1), (2, 3, "left"))
    file_of(library).unlink()
    library._catalogs.close_outdated([])  # As after a restart.
    done = run("export", "--session", 1, "--scope", "answers", data_dir=library.settings.data_dir)
    assert done.returncode == 0 and "\n7,not_relevant," in done.stdout
    assert f"{file_of(library)} is missing" in done.stderr and "--update" in done.stderr
    assert [len(api.table(each, scope="answers")) for each in (session, scale)] == [2, 1]


@pytest.mark.parametrize(
    "lose",
    [os.unlink, lambda file: file.write_bytes(b""), lambda file: shutil.rmtree(file.parent)],
)
def test_an_update_brings_back_the_same_ranking(api, library, session, tmp_path, lose):
    before = api.items(f"{session}/results")
    lose(file_of(library))
    assert "8 of the 8 vectors" in update(library, tmp_path, VECTORS)
    assert api.items(f"{session}/results") == before


def test_what_an_update_cannot_bring_back_is_listed_and_keeps_its_answers(
    api, library, session, tmp_path
):
    before = api.items(f"{session}/results")
    os.truncate(file_of(library), file_of(library).stat().st_size - 2 * 16 - 1)
    np.savez(tmp_path / "one.npz", vectors=VECTORS[5:6], paths=["5"])
    command = ("import", tmp_path / "one.npz", "--name", "vectors", "--update")
    said = run(*command, data_dir=library.settings.data_dir).stderr
    assert "3 of the 8 vectors" in said and "Skipped 7: Its vector was lost" in said
    assert [file["path"] for file in api.items("/collections/1/skipped")] == ["6", "7"]
    assert len(api.items(f"{session}/results")) == 6 and len(api.items(f"{session}/labels")) == 2
    assert "lost" not in update(library, tmp_path, VECTORS)
    assert api.items(f"{session}/results") == before


def test_vectors_of_another_length_than_those_that_are_left_are_refused(library, session, tmp_path):
    os.truncate(file_of(library), file_of(library).stat().st_size - 1)
    np.save(tmp_path / "short.npy", VECTORS[:, :3])
    with pytest.raises(UserError, match="have 4"):
        vector_import.update(library, tmp_path / "short.npy", "vectors")


def test_pages_say_what_is_lost_and_offer_the_answers(api, library, session):
    for name in ("large", "small"):
        api.compare(scale := api.attribute(1, name=name), (2, 3, "left"))
    file_of(library).unlink()
    library._catalogs.close_outdated([])  # As after a restart.
    for route, lines in ((session, [2]), (scale, [1]), ("/together?id=1&id=2", [1, 1])):
        page = api.client.get(route)
        assert page.status_code == 503 and "8 of the 8 vectors" in page.text
        assert "--name vectors --update" in page.text
        links = re.findall(r'href="([^"]*/export[^"]*)"', page.text)
        assert [len(api.client.get(link).text.splitlines()) - 1 for link in links] == lines


def test_the_page_has_a_folders_pictures_encoded_again(api, library, folder):
    for seed in range(3):
        put(folder, f"{seed}.png", seed)
    api.label(session := api.start(index(library, folder).id, 1), {2: True})
    file_of(library).unlink()
    api.client.post(re.search(r'hx-post="([^"]*)">Encode', api.client.get(session).text)[1])
    api.settled(1)
    assert "1 yes" in api.client.get(session).text
