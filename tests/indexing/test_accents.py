"""Names match whether their accents are composed or not."""

import sys

import pytest

from morelike.errors import Conflict
from morelike.indexing.manage import folders, upkeep
from tests.support import encoded, index, noise, put

ONE, TWO = "caf\u00e9", "cafe\u0301"
pytestmark = pytest.mark.parametrize(("own", "other"), [(ONE, TWO), (TWO, ONE)])


def test_a_path_a_folder_filter_and_an_exclude_match_the_other_form(
    api, library, folder, own, other
):
    for seed, path in enumerate([f"{own}/{other}_.png", "cafè/cafè_.png", f"x/no {own}.png"]):
        put(folder, path, seed)
    index(library, folder, excludes=[f"no {other}*"])
    assert len(api.images(1)) == 2
    (image,) = api.items("/collections/1/images", path=f"{other}/{other}_.png")
    session = api.start(1, image["id"], filters={"folder": other})
    assert [each["id"] for each in api.items(f"{session}/results")] == [image["id"]]


def test_a_file_that_is_renamed_and_edited_at_once_keeps_its_id(api, library, folder, own, other):
    file = put(folder, f"{own}.png", 1)
    index(library, folder), file.unlink()
    put(folder, f"{other}.png", encoded(noise(1).convert("L"))), index(library, folder)
    assert [(image["id"], image["path"]) for image in api.images(1)] == [(1, f"{other}.png")]


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS takes the two for one file")
def test_two_files_that_differ_only_so_stay_two(api, library, folder, own, other):
    put(folder, f"{own}.png", 1), put(folder, f"{other}.png", 2), index(library, folder)
    found = api.items("/collections/1/images", path=f"{own}.png")
    assert len(api.images(1)) == 2 and [image["path"] for image in found] == [f"{own}.png"]


def test_a_folder_that_moved_to_another_system_is_recognised(library, folder, tmp_path, own, other):
    put(folder, f"{own}.png", 1), index(library, folder)
    upkeep.point_at(library, 1, moved := put(tmp_path, f"moved/{other}.png", 1).parent)
    assert index(library, moved).encoded == 0


def test_a_collections_name_is_one_name_in_both_forms(library, folder, tmp_path, own, other):
    put(folder, "a.png", 1), index(library, folder, own)
    assert library.collection_named(other).id == index(library, folder, other).id == 1
    with pytest.raises(Conflict, match="already holds"):
        index(library, put(tmp_path, "second/b.png", 2).parent, other)
    assert folders.rename(library, 1, other).name == other
