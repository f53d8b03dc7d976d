"""Other programs' caches, and files that must not be opened."""

import stat
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from fastapi.testclient import TestClient

from morelike.indexing.scan import preview_folders
from morelike.library.library import Library
from morelike.media import placeholders
from morelike.settings import Settings
from morelike.web.application import create_app
from tests.media.support import xmp
from tests.support import Api, import_array, index, put

ORIGINALS = ["P.photoslibrary/originals/4/a.png", "Old.aplibrary/Masters/b.png", "Cache/c.png"]
CACHES = [
    "P.photoslibrary/resources",
    "Old.aplibrary/Previews",
    "Catalog Smart Previews.lrdata",
    "shoot/CaptureOne/Cache",
    "tagged",
]


def paths(api, kind):
    return sorted(each["path"] for each in api.items(f"/collections/1/{kind}"))


@pytest.fixture
def with_caches(folder):
    for seed, path in enumerate([*ORIGINALS, *(f"{cache}/x/y.png" for cache in CACHES)]):
        put(folder, path, seed)
    put(folder, "tagged/CACHEDIR.TAG", b"")
    return folder


def test_caches_are_left_out_and_the_page_names_them(api, library, with_caches):
    index(library, with_caches), index(library, with_caches)
    assert (paths(api, "images"), paths(api, "left-out")) == (sorted(ORIGINALS), sorted(CACHES))
    assert api.get("/collections/1").items() >= {"skipped": 0, "other_files": 0}.items()
    assert "5 left out" in api.client.get("/collections/1").text
    assert "previews that Lightroom made" in api.client.get("/collections/1/left-out").text


def test_a_photo_library_can_be_the_folder_itself(api, library, with_caches):
    index(library, with_caches / "P.photoslibrary")
    assert (paths(api, "images"), paths(api, "left-out")) == (["originals/4/a.png"], ["resources"])


def test_previews_that_were_indexed_earlier_go_without_being_called_missing(
    api, library, with_caches, monkeypatch
):
    with monkeypatch.context() as earlier:
        earlier.setattr(preview_folders, "reason_to_leave_out", lambda *_: None)
        index(library, with_caches)
    (with_caches / "Cache/c.png").unlink()
    index(library, with_caches)
    assert (paths(api, "images"), paths(api, "missing")) == (sorted(ORIGINALS[:2]), ["Cache/c.png"])


@pytest.mark.parametrize(
    ("status", "expected"),
    [
        ({"st_flags": 0x40000020}, True),
        ({"st_flags": 0x20}, False),
        ({"st_file_attributes": 0x400020}, True),
        ({"st_file_attributes": 0x80420}, False),  # Pinned by OneDrive, and so on this computer.
    ],
)
def test_a_placeholder_is_known_by_its_flags(status, expected):
    assert placeholders.is_placeholder(SimpleNamespace(**status)) == expected


@pytest.fixture
def opened(monkeypatch, folder):
    """The names of the folder's files that are opened. An executable file is a placeholder."""
    names, open = [], Path.open

    def noting(path, *arguments, **options):
        names.extend([path.name] if path.is_relative_to(folder) else [])
        return open(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", noting)
    monkeypatch.setattr(placeholders, "is_placeholder", lambda s: bool(s.st_mode & stat.S_IXUSR))
    return names


def test_a_file_in_the_cloud_is_left_there_and_named(api, library, folder, opened):
    here, away = put(folder, "here.png", 1), put(folder, "away.png", 2)
    sidecar = put(folder, "here.xmp", xmp('exif:DateTimeOriginal="1998-10-02"'))
    put(folder, ".stub.png.icloud", b"bplist"), away.chmod(0o755), sidecar.chmod(0o755)
    opened.clear()
    index(library, folder)
    assert set(opened) == {"here.png"}
    assert paths(api, "left-out") == ["away.png", "here.xmp", "stub.png"]

    # Two are downloaded. One that is indexed is taken off the computer, and stays listed.
    away.chmod(0o644), sidecar.chmod(0o644), here.chmod(0o755), here.touch(), opened.clear()
    index(library, folder)
    assert paths(api, "images") == ["away.png", "here.png"] and "here.png" not in opened
    here.chmod(0o644)
    index(library, folder)
    assert api.get("/images/1")["taken_at"] == "1998-10-02T00:00:00"
    assert paths(api, "left-out") == ["stub.png"]


def test_a_video_of_a_vanished_pictures_size_is_not_hashed(library, folder, opened):
    gone = put(folder, "a.png", 1)
    put(folder, "b.png", 2), index(library, folder)
    gone.rename(folder / "film.mts"), opened.clear()
    index(library, folder)
    assert opened == []


def test_an_import_opens_neither_a_video_nor_a_file_in_the_cloud(api, library, folder, opened):
    put(folder, "here.png", 1), put(folder, "away.png", 2).chmod(0o755), put(folder, "a.mov", b"1")
    table = put(folder.parent, "table.csv", b"path\nhere.png\naway.png\na.mov")
    opened.clear()
    import_array(library, np.eye(3), table=table, root=folder)
    assert opened == ["here.png"] and paths(api, "skipped") == ["a.mov", "away.png"]


@pytest.mark.parametrize("is_confined", [True, False])
def test_a_link_that_leads_outside_the_roots_is_left_out_and_listed(tmp_path, folder, is_confined):
    put(folder, "own.png", 1), put(tmp_path, "allowed/a.png", 2), put(tmp_path, "private/b.png", 3)
    for name in ("allowed", "private", "private/b.png"):
        (folder / Path(name).name).symlink_to(tmp_path / name)
    roots = {"roots": [folder, tmp_path / "allowed"]} if is_confined else {}
    library = Library(Settings(data_dir=tmp_path / "data", **roots))
    index(library, folder)
    with TestClient(create_app(library), base_url="http://localhost") as client:
        api = Api(client)
        listed, left_out = (sorted(paths(api, kind)) for kind in ("images", "left-out"))
        assert left_out == ["b.png", "private"] * is_confined
        assert len(listed) == 4 - len(left_out) and "allowed/a.png" in listed
        # A file that becomes such a link is not served until a scan comes.
        (folder / "own.png").unlink(), (folder / "own.png").symlink_to(tmp_path / "private/b.png")
        url = api.items("/collections/1/images", path="own.png")[0]["file_url"]
        assert client.get(url).status_code == (404 if is_confined else 200)


def sorted_out(api, library, folder, taken, left_out):
    """Puts a picture in each folder, and checks that just those of `taken` are listed."""
    for seed, path in enumerate([*taken, *(f"{each}/x" for each in left_out)]):
        put(folder, f"{path}/a.png", seed)
    index(library, folder)
    assert paths(api, "images") == sorted(f"{path}/a.png" for path in taken)
    return {each["path"]: each["reason"] for each in api.items("/collections/1/left-out")}


def test_originals_that_lie_deeper_in_a_library_are_taken(api, library, folder):
    taken = [
        "Lightroom Library.lrlibrary/0f3c/originals/2024/2024-05-06",
        "Mobile Downloads.lrdata/0f3c/iPhone",
        "P.photoslibrary/scopes/syndication/originals/4",
        "C.cocatalog/Originals/2024",
    ]
    left_out = [
        "Lightroom Library.lrlibrary/0f3c/proxies",
        "Lightroom Library.lrlibrary/profiles",
        "Mobile Downloads.lrdata/downloaded-smart-previews",
        "P.photoslibrary/scopes/syndication/resources",
        "C.cocatalog/Cache",
    ]
    assert sorted_out(api, library, folder, taken, left_out).keys() == set(left_out)


def test_snapshots_and_bins_are_left_out_but_not_folders_with_like_names(api, library, folder):
    taken = ["snapshots", "recycle", "Recycler", "trip #snapshot", "bin", "Trash"]
    left_out = ["#snapshot", "trip/~snapshot", "@Recently-Snapshot", "@GMT-2025.03.01-00.00.00"]
    left_out += ["#Recycle", "@Recycle", "$RECYCLE.BIN", "d/RECYCLER/S-1-5-21-7", "trashbox"]
    put(folder, ".zfs/snapshot/daily/a.png", 90), put(folder, ".recycle/ann/a.png", 91)
    reasons = sorted_out(api, library, folder, taken, left_out)
    assert reasons.keys() == set(left_out)
    assert all("have been deleted" in reason for reason in reasons.values())


@pytest.mark.parametrize("name", ["#snapshot", "P.photoslibrary/resources"])
def test_a_folder_that_is_left_out_can_be_a_collection_of_its_own(api, library, folder, name):
    assert sorted_out(api, library, folder / name, ["x/y"], []) == {}


def test_ordinary_names_are_not_taken_for_those_of_programs(api, library, folder):
    taken = ["Bridges/Cache", "Bridget/cache", "Bridge/Cache", "Bridge walk/Cache"]
    taken += ["Luminaries/PreviewCache", "Trashbox", "art/trashbox"]
    left_out = ["Adobe/Bridge/Cache", "Adobe/Bridge CC 2019/Cache", "Bridge CS6/Cache"]
    left_out += ["Luminar Neo Catalog/PreviewCache"]
    assert sorted_out(api, library, folder, taken, left_out).keys() == set(left_out)
