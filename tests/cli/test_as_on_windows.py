"""The command, with what Windows does differently put in place."""

import io
import os
import sys
from types import SimpleNamespace

import pytest
import typer.core

from morelike import cli
from tests.support import DATABASES, images_of, put


@pytest.fixture
def morelike(library, monkeypatch):
    """Runs the command with its output redirected, and gives the bytes of both streams."""
    monkeypatch.setenv("MORELIKE_DATABASE_URL", DATABASES.get(library.settings.data_dir, ""))
    monkeypatch.setattr(cli.gc, "freeze", lambda: None)  # It would keep other tests' garbage.

    def morelike(*arguments):
        out, log = (io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True) for _ in range(2))
        words = ["morelike", *map(str, arguments), "--data-dir", str(library.settings.data_dir)]
        with monkeypatch.context() as patch, pytest.raises(SystemExit, match=r"^0$"):
            patch.setattr(typer.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
            for name, value in {"stdout": out, "stderr": log, "argv": words}.items():
                patch.setattr(sys, name, value)
            cli.main()
        return out.buffer.getvalue(), log.buffer.getvalue()

    return morelike


def test_redirected_output_holds_any_name_as_utf_8(morelike, folder):
    put(folder, "a.png", 1), put(folder, "壊れた.png", b"")
    out, log = morelike("index", folder, "--name", "写真", "--encoder", "pixels")
    assert "“写真” is ready" in out.decode() and "Skipped 壊れた.png" in log.decode()


def test_a_pattern_to_exclude_is_not_expanded(morelike, library, folder, monkeypatch):
    put(folder, "kept.png", 1), put(folder, "old-a.png", 2), put(folder, "below/old-b.png", 3)
    monkeypatch.chdir(folder)
    morelike("index", folder, "--exclude", "old-*", "--encoder", "pixels")
    assert [image.path for image in images_of(library, library.collection(1))] == ["kept.png"]
