"""A collection follows its folder, but is not handed to a copy or to a stranger."""

import shutil

import pytest

from morelike.library.tables import Collection
from tests.support import encoded, index, noise, put, run


def fill(folder, seeds):
    """As BMP, so that all files have one size."""
    for number, seed in enumerate(seeds):
        put(folder, f"{number}.bmp", encoded(noise(seed), "BMP"))
    return folder


@pytest.fixture
def indexed(library, folder):
    return index(library, fill(folder, range(6)))


@pytest.fixture
def backup(indexed, folder, tmp_path):
    """A copy of the indexed folder, whose own drive is unplugged."""
    copy = shutil.copytree(folder, tmp_path / "backup")
    folder.rename(tmp_path / "unplugged")
    return copy


def test_a_copy_does_not_take_over_while_the_drive_is_unplugged(api, folder, backup):
    refusal = api.refusal(409, "POST", "/collections", {"folder": str(backup)})
    assert "with the name “pictures”" in refusal and "another name" in refusal
    body = {"folder": str(backup), "name": "backup", "encoder": "pixels"}
    assert api.settled(api.post("/collections", body)["id"])["id"] == 2
    assert api.get("/collections/1")["folder"] == str(folder)


def test_a_move_to_another_drive_is_confirmed_by_the_name(api, folder, backup):
    moved = api.post("/collections", {"folder": str(backup), "name": "pictures"})
    assert (moved["id"], moved["folder"], moved["moved_from"]) == (1, str(backup), str(folder))
    api.settled(1)
    assert api.post("/collections/1/scan")["moved_from"] is None


def test_a_collection_whose_inodes_were_never_noted_follows_its_files(api, library, folder, backup):
    with library.database.write() as db:
        db.get_one(Collection, 1).change_folder(1, inodes=None)
    assert api.post("/collections", {"folder": str(backup)})["moved_from"] == str(folder)


def test_the_command_says_when_it_has_recognised_a_move(library, indexed, folder, tmp_path):
    done = run("index", folder.rename(tmp_path / "moved"), data_dir=library.settings.data_dir)
    assert done.returncode == 0 and f"“pictures” has moved from {folder} to" in done.stderr


def test_other_pictures_with_the_same_names_and_sizes_are_no_move(library, indexed, folder):
    shutil.rmtree(folder)
    assert index(library, fill(folder.with_name("other"), range(10, 16))).id != indexed.id


@pytest.mark.parametrize(("seeds", "found"), [([0], 1), (range(10, 16), 0), ([], 0)])
def test_a_wrong_folder_is_refused_unless_it_is_forced(api, indexed, folder, seeds, found):
    put(wrong := fill(folder.with_name("wrong"), seeds), "stranger.png", 99)
    refusal = api.refusal(409, "PATCH", "/collections/1", {"folder": str(wrong)})
    assert f"{found} found, of 6 looked for" in refusal
    assert api.get("/collections/1")["folder"] == str(folder)
    forced = api("PATCH", "/collections/1", {"folder": str(wrong), "force": True})
    assert forced["folder"] == str(wrong)


def test_the_command_can_force_a_folder_that_was_rearranged(api, library, indexed, folder):
    (top := folder.with_name("top")).mkdir(), folder.rename(top / "below")
    command, data_dir = ("collections", "move", "pictures", top), library.settings.data_dir
    assert run(*command, data_dir=data_dir).returncode == 1
    assert run(*command, "--force", data_dir=data_dir).returncode == 0
    assert [(image["id"], image["path"]) for image in api.images(1)][-1] == (6, "below/5.bmp")


def test_files_that_went_missing_earlier_do_not_count_against_a_move(api, library, indexed, folder):
    for number in range(4):
        (folder / f"{number}.bmp").unlink()
    index(library, folder)
    moved = str(folder.rename(folder.with_name("moved")))
    assert api("PATCH", "/collections/1", {"folder": moved})["folder"] == moved
