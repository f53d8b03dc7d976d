import shutil

import numpy as np

from tests.support import encoded, noise, printed, put, run, serving


def test_a_collection_is_moved_encoded_again_and_removed(api, library, folder, tmp_path):
    data_dir = library.settings.data_dir
    put(folder, "a.png", 1), put(folder, "b.png", 2)
    printed("index", folder, "--encoder", "pixels", data_dir=data_dir)
    api.label(api.start(1, 1), {2: False})
    shutil.move(folder, tmp_path / "moved")
    assert (
        printed("collections", "move", "pictures", tmp_path / "moved", data_dir=data_dir)["encoded"]
        == 0
    )
    assert (
        printed("collections", "encoder", "pictures", "classic", data_dir=data_dir)["encoded"] == 2
    )
    api.post("/sessions/1/links", {"name": "Ana"})
    refused = run("collections", "remove", "pictures", data_dir=data_dir)
    assert refused.returncode == 1 and "Like a.png (answers: 1)" in refused.stderr
    assert "Links that stop working: those of Ana." in refused.stderr
    run("collections", "remove", "pictures", "--yes", data_dir=data_dir)
    assert printed("collections", "list", data_dir=data_dir)["total"] == 0


def test_updated_vectors_keep_their_answers_and_a_backup_holds_them(api, library, tmp_path):
    data_dir, vectors, table = library.settings.data_dir, tmp_path / "v.npy", tmp_path / "t.csv"
    command = ("import", vectors, "--name", "mine", "--table", table, "--encoder", "pixels")
    random = np.random.default_rng(0).random((5, 256))
    np.save(vectors, random[:3]), table.write_text("path\na\nb\nc\n")
    printed(*command, data_dir=data_dir)
    upload = api.upload(put(tmp_path, "u.png", 1).read_bytes()).json()["id"]
    api.label(session := api.start(1, query={"upload_ids": [upload]}), {2: True, 3: False})
    np.save(vectors, random[3:]), table.write_text("path\nb\nd\n")
    assert printed(*command, "--update", data_dir=data_dir)["images"] == 4
    results = api.get(f"{session}/results")
    assert results["items"][0]["path"] == "b"
    assert run("backup", tmp_path / "copy", data_dir=data_dir).returncode == 0
    assert run("restore", tmp_path / "copy", data_dir=tmp_path / "new").returncode == 0
    with serving(tmp_path / "new") as restored:
        restored.settled(1)
        assert restored.get(f"{session}/results") == results


def test_a_restore_that_cannot_be_whole_is_refused(api, library, tmp_path):
    api.upload(encoded(noise(1)))
    data_dir, copy = library.settings.data_dir, tmp_path / "copy"
    assert run("backup", copy, data_dir=data_dir).returncode == 0
    assert "has been used" in run("restore", copy, data_dir=data_dir).stderr
    next((copy / "uploads").iterdir()).unlink()
    assert "could not be read" in run("restore", copy, data_dir=tmp_path / "new").stderr
    (copy / "morelike.sqlite").write_bytes(b"")
    assert "not a backup" in run("restore", copy, data_dir=tmp_path / "new").stderr
