import os
import shutil
from pathlib import Path

import pytest

from morelike.errors import Conflict
from morelike.storage.atomic_folder import filling, is_unfinished
from tests.support import put

NAMES = ("a", "last_entry", "sub/b", "z")


def fill(folder, content, names=NAMES):
    with filling(folder, "last_entry") as draft:
        for name in names:
            put(draft, name, content)


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


@pytest.fixture
def interrupted(folder, tmp_path, monkeypatch):
    """Copies of the folder as a kill would leave it, just before each entry is moved up."""
    copies, rename = [], Path.rename

    def copy_first(path, target):
        copy = tmp_path / str(len(copies))
        # Windows cannot read a file that is locked.
        copies.append(shutil.copytree(folder, copy, ignore=shutil.ignore_patterns("lock")))
        return rename(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", copy_first)
        fill(folder, b"first")
    assert len(copies) == len(NAMES)
    return copies


def test_wherever_it_is_killed_the_folder_has_no_seal_and_the_retry_works(interrupted):
    for folder in interrupted:
        assert is_unfinished(folder, "last_entry")
        fill(folder, b"second", ("last_entry", "sub/c"))
        assert files_in(folder) == {"last_entry": b"second", "sub/c": b"second"}
        assert sorted(os.listdir(folder)) == ["last_entry", "sub"]


def test_a_finished_folder_and_a_persons_own_file_are_left_alone(folder, interrupted):
    put(interrupted[-1], "notes.txt", b"mine")
    for taken, named in ((folder, "holds a"), (interrupted[-1], "holds notes.txt")):
        before = files_in(taken)
        with pytest.raises(Conflict, match=named):
            fill(taken, b"second")
        assert files_in(taken) == before


def test_a_second_writer_is_refused_and_does_not_disturb_the_first(folder):
    with filling(folder, "last_entry") as draft:
        put(draft, "last_entry", b"first")
        with pytest.raises(Conflict, match="Another process"):
            fill(folder, b"second")
    assert files_in(folder) == {"last_entry": b"first"}
