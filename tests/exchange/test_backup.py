import errno
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from morelike.cli.backup import restore
from morelike.errors import UserError
from morelike.exchange import backup
from morelike.exchange.backup import back_up
from morelike.indexing.indexer import Indexer
from morelike.library.library import Library
from morelike.settings import Settings
from tests.support import digit_of, encoded, env_of, import_array, index, noise, put, run

pytestmark = pytest.mark.database

# It imports the backup's module, and no module that declares the tables of answers.
BACK_UP = """
import sys
from pathlib import Path
from morelike.exchange.backup import back_up
from morelike.library.library import Library
from morelike.settings import load_settings
back_up(Library(load_settings(Path(sys.argv[1]))), Path(sys.argv[2]))
"""


def records_in(data_dir):
    with closing(sqlite3.connect(data_dir / "morelike.sqlite")) as db:
        tables = {
            name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type='table'")
        }
        # A backup marks its collections as due to be prepared, and has its own pairing.
        tables -= {"collections", "pairing", "sqlite_sequence"}
        return {table: db.execute(f"SELECT * FROM {table}").fetchall() for table in tables}


def test_a_backup_holds_every_table_whatever_has_been_imported(api, library, digits, tmp_path):
    session = api.taught(digits, api.images(digits)[0])
    api.answer_pairs(api.attribute(digits), digit_of)
    api.client.get(api.post(f"{session}/links", {"name": "one"})["url"])
    data_dir = library.settings.data_dir
    command = [sys.executable, "-c", BACK_UP, data_dir, tmp_path / "copy"]
    subprocess.run(command, env=env_of(data_dir), check=True)
    back_up(library, tmp_path / "whole")  # This process has imported every table.
    stored = records_in(tmp_path / "whole")
    assert records_in(tmp_path / "copy") == stored and stored["questions"]


def test_a_backup_goes_into_a_mounted_drive_without_replacing_it(library, digits, tmp_path):
    (drive := tmp_path / "mounts/drive").joinpath("lost+found").mkdir(parents=True)
    before = drive.stat().st_ino, drive.parent.stat().st_mtime_ns
    assert back_up(library, drive) == []
    # A mount point cannot be replaced, and its parent is on another file system.
    assert (drive.stat().st_ino, drive.parent.stat().st_mtime_ns) == before
    restore(drive, tmp_path / "new")
    assert len(records_in(tmp_path / "new")["images"]) == 300


def test_a_backup_that_fills_the_disk_leaves_nothing(library, digits, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(backup.link_secrets, "copy_key", full)
    with pytest.raises(OSError, match="No space"):
        back_up(library, tmp_path / "copy")
    assert not (tmp_path / "copy").exists()


def test_an_unfinished_backup_is_not_restored(library, tmp_path, monkeypatch):
    def restore_meanwhile(*_):
        with pytest.raises(UserError, match="never finished"):
            restore(tmp_path / "copy", tmp_path / "new")
        tried.append(True)

    tried = []
    monkeypatch.setattr(backup.link_secrets, "copy_key", restore_meanwhile)
    back_up(library, tmp_path / "copy")
    assert tried


def test_lost_files_are_named_and_all_else_is_backed_up_and_restored(
    api, library, digits, folder, tmp_path
):
    put(folder, "a.png", 1), put(folder, "b.png", 2)
    gone = index(library, folder, "gone")
    short = library.collection(import_array(library, np.eye(4), "short"))
    for collection in (digits, gone.id, short.id):
        first, second = (image["id"] for image in api.images(collection)[:2])
        api.label(api.start(collection, first), {second: False})
    api.upload(encoded(noise(3)))
    back_up(library, tmp_path / "before")
    data_dir, cut = library.settings.data_dir, library.vector_file(short)
    library.vector_file(gone).path.unlink()
    cut.path.write_bytes(cut.path.read_bytes()[:-1])
    next((data_dir / "uploads").iterdir()).unlink()

    for command, place in (("backup", data_dir), ("restore", tmp_path / "new")):
        done = run(command, tmp_path / "copy", data_dir=place)
        assert done.returncode == 0 and "some files were lost" in done.stdout, done.stderr
        about_gone, about_short, about_upload = done.stderr.splitlines()
        assert "“gone”" in about_gone and "next scan" in about_gone
        assert "“short”" in about_short and "--update" in about_short
        assert "1 uploaded picture" in about_upload
    assert records_in(tmp_path / "new") == records_in(tmp_path / "before")

    restored = Library(Settings(data_dir=tmp_path / "new"))
    assert restored.vector_file(short).path.read_bytes() == cut.path.read_bytes()
    assert restored.vector_file(restored.collection(digits)).holds(300)
    Indexer(restored, gone.id).run()
    assert restored.vector_file(restored.collection(gone.id)).holds(2)
