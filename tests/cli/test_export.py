import shutil

import pytest

from morelike.exchange.export import local_files
from tests.support import put, run


def test_export_fills_a_folder_and_never_overwrites(api, library, digits, digits_folder, tmp_path):
    matches = [row["path"] for row in api.table(api.taught(1, api.images(1)[0]))]
    for format in ("copies", "links", "csv"):
        command = ("export", "--session", 1, "--format", format, "--out", tmp_path / format)
        assert run(*command, data_dir=library.settings.data_dir).returncode == 0
        again = run(*command, data_dir=library.settings.data_dir)
        assert again.returncode == 1 and "already" in again.stderr
    for path in matches:
        assert (tmp_path / "copies" / path).read_bytes() == (digits_folder / path).read_bytes()
        assert (tmp_path / "links" / path).readlink() == digits_folder / path


def test_an_empty_export_says_so(api, library, digits):
    api.start(1, 1)
    command = ("export", "--session", 1, "--scope")
    empty, full = (
        run(*command, scope, data_dir=library.settings.data_dir) for scope in ("answers", "all")
    )
    assert (empty.returncode, empty.stdout.split()) == (0, ["path,label,annotator,time"])
    assert "is empty" in empty.stderr and "is empty" not in full.stderr


def files_in(folder):
    found = (path for path in folder.rglob("*") if not path.is_dir())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


@pytest.mark.parametrize("format", ["copies", "links"])
def test_an_interrupted_export_is_finished_by_the_retry(
    api, library, digits, digits_folder, tmp_path, format
):
    api.start(1, 1)
    out, data_dir = tmp_path / "out", library.settings.data_dir
    command = ("export", "--session", 1, "--scope", "all", "--format", format, "--out", out)
    obstacle = put(out, "7", b"No folder of this name can be made.")
    assert run(*command, data_dir=data_dir).returncode == 1
    obstacle.unlink()
    assert 0 < len(files_in(out)) < 300
    mine = put(out, "7/0007.png", b"mine")
    assert "7/0007.png, are already there" in run(*command, data_dir=data_dir).stderr
    assert mine.read_bytes() == b"mine"
    mine.unlink()
    assert run(*command, data_dir=data_dir).returncode == 0
    assert files_in(out) == files_in(digits_folder)


def test_a_file_that_a_killed_export_left_half_written_does_not_block_the_retry(tmp_path):
    def pieces():
        yield bytes(100_000)
        shutil.copytree(tmp_path / "out", tmp_path / "killed")  # What a kill would leave now.

    (tmp_path / "out").mkdir()
    local_files.write_new(tmp_path / "out/all.zip", pieces())
    assert len(files_in(tmp_path / "killed")) == 1
    local_files.write_new(tmp_path / "killed/all.zip", iter([b"whole"]))
    assert files_in(tmp_path / "killed") == {"all.zip": b"whole"}
