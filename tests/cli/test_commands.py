import socket
import subprocess
import sys

import numpy as np
import pytest

from tests.support import class_of, env_of, printed, put, run


def test_index_and_search_print_one_json_document(tmp_path, digits_folder):
    command = ("index", digits_folder, "--name", "digits", "--exclude", "9")
    first = printed(*command, "--encoder", "pixels", data_dir=tmp_path)
    assert (first["state"], first["images"], first["encoded"]) == ("ready", 269, 269)
    assert printed(*command, data_dir=tmp_path) == first | {"encoded": 0}
    query = next((digits_folder / "4").iterdir())
    results = printed("search", "digits", "--image", query, "--limit", 5, data_dir=tmp_path)
    assert results["total"] == 269 and [*map(class_of, results["items"])] == ["4"] * 5


def test_import_prints_the_collection(tmp_path):
    np.save(tmp_path / "v.npy", np.eye(3))
    collection = printed("import", tmp_path / "v.npy", "--name", "mine", data_dir=tmp_path)
    assert (collection["name"], collection["state"], collection["images"]) == ("mine", "ready", 3)


def test_bad_input_is_one_sentence_on_standard_error(library, digits, digits_folder, tmp_path):
    name, text = digits_folder.name, put(tmp_path, "notes.txt", b"notes")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, cause in [
            (("index", tmp_path / "absent"), "There is no folder"),
            (("search", "absent", "--text", "cat"), f"There are: {name}"),
            (("search", name), "either --image FILE or --text"),
            (("search", name, "--text", "cat"), "reads no words"),
            (("search", name, "--image", text), "not a picture"),
            (("import", text, "--name", name), "already holds"),
            (("serve", "--port", taken.getsockname()[1]), "already in use"),
            (("export",), "either --session"),
            (("apply", text, name), "not a whole morelike model"),
        ]:
            done = run(*arguments, data_dir=library.settings.data_dir)
            assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), (
                done.stderr
            )
            assert cause in done.stderr


@pytest.mark.parametrize("name", ["MORELIKE_DATABASE_URL", "MORELIKE_MAX_UPLOAD_MB"])
def test_a_setting_that_cannot_be_honoured_is_named(tmp_path, folder, name):
    done = run("index", folder, data_dir=tmp_path, env={name: "plenty"})
    assert done.returncode == 1 and done.stderr.startswith(name)


@pytest.mark.parametrize(
    ("words", "unneeded"),
    [
        (["--help"], {"numpy", "sqlalchemy", "pydantic"}),
        (["collections", "list"], {"fastapi", "alembic", "scipy.linalg", "onnxruntime"}),
    ],
)
def test_a_command_imports_only_what_it_needs(library, digits, words, unneeded):
    env = env_of(library.settings.data_dir, {"MORELIKE_DATA_DIR": str(library.settings.data_dir)})
    command = [sys.executable, "-X", "importtime", "-m", "morelike", *words]
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported and not imported & unneeded
