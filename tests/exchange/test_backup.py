import sqlite3
import subprocess
import sys
from contextlib import closing

from morelike.exchange.backup import back_up
from tests.support import digit_of, env_of

# It imports the backup's module, and no module that declares the tables of answers.
BACK_UP = """
import sys
from pathlib import Path
from morelike.exchange.backup import back_up
from morelike.index.library import Library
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
