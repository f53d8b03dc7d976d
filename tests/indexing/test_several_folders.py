"""A collection of several folders, each of which can come, move, be away and go by itself."""

import io
import random
import zipfile
from pathlib import Path

import pytest

from morelike.errors import Conflict
from morelike.indexing.indexer import Indexer
from morelike.indexing.manage import folder_list, folders, upkeep
from morelike.library import thumbnails
from morelike.library.status import collection_now
from tests.media.support import editors_xmp
from tests.support import ids, images_of, index, printed, put, run

FOLDERS = "/collections/1/folders"
ALL = ["a.png", "trip/b.png", "phone/a.png", "phone/day/c.png"]


@pytest.fixture
def phone(library, folder, tmp_path):
    """A second folder for the collection that has the first. Each has an a.png."""
    put(folder, "a.png", 1), put(folder, "trip/b.png", 2)
    put(phone := tmp_path / "phone", "a.png", 3), put(phone, "day/c.png", 4)
    put(phone, "broken.png", b"")
    index(library, folder)
    return phone


@pytest.fixture
def both(api, phone):
    add(api, phone)
    return phone


def add(api, place, **more):
    api.post(FOLDERS, {"folder": str(place), **more}, status=202)
    return api.settled(1)


def scan(api):
    api.post("/collections/1/scan")
    return api.settled(1)


def listed(api):
    return {image["path"]: image["id"] for image in api.images(1)}


def album(api):
    body = {"collection_id": 1, "name": "All", "image_ids": ids(api.images(1))}
    return f"/albums/{api.post('/albums', body)['id']}"


def test_each_path_leads_to_its_own_file(api, folder, both):
    assert list(listed(api)) == ALL
    found = [(each["name"], each["folder"], each["images"]) for each in api.items(FOLDERS)]
    assert found == [("", str(folder), 2), ("phone", str(both), 2)]
    files = [folder / "a.png", folder / "trip/b.png", both / "a.png", both / "day/c.png"]
    route = album(api)
    assert api.download(f"{route}/export", format="paths").decode().split() == [*map(str, files)]
    packed = zipfile.ZipFile(io.BytesIO(api.download(f"{route}/export", format="zip")))
    for (path, id), file in zip(listed(api).items(), files, strict=True):
        assert api.download(f"/images/{id}/file") == packed.read(path) == file.read_bytes()
    assert len(add(api, both)["folders"]) == 2


def test_a_table_names_pictures_by_their_full_paths_or_from_where_it_lies(api, folder, phone):
    add(api, phone, name="mobile")
    session, known = api.start(1, 2), listed(api)

    def labels():
        return {each["image_id"]: each["relevant"] for each in api.items(f"{session}/labels")}

    table = f"path,relevant\n{phone / 'a.png'},yes\n{folder / 'a.png'},no\n"
    api.send_file(f"{session}/import", table.encode())
    assert labels() == {known["mobile/a.png"]: True, known["a.png"]: False}
    table = put(phone, "answers.csv", b"path,relevant\na.png,no\nday/c.png,yes\n")
    api.send_file(f"{session}/import", table.read_bytes())
    assert labels() == {1: False, known["mobile/a.png"]: False, known["mobile/day/c.png"]: True}


@pytest.mark.parametrize(("away", "leaves_a_mount_point"), [(0, True), (1, False), (1, True)])
def test_the_others_go_on_while_one_is_unplugged(api, folder, both, away, leaves_a_mount_point):
    before, gone, other = listed(api), (folder, both)[away], (both, folder)[away]
    drive = gone.rename(gone.with_name("drive"))
    if leaves_a_mount_point:
        gone.mkdir()
    put(other, "new.png", 9)
    now = scan(api)
    assert (now["state"], now["images"], now["missing"], now["skipped"]) == ("ready", 5, 0, 1)
    assert [bool(each["problem"]) for each in now["folders"]] == [away == 0, away == 1]
    assert before.items() < listed(api).items()
    assert str(gone) in api.refusal(409, "PATCH", "/collections/1", {"encoder": "classic"})
    drive.replace(gone)
    assert not any(each["problem"] for each in scan(api)["folders"])


def test_a_folder_moves_by_itself_and_a_file_moves_between_folders(api, folder, both):
    before, moved = listed(api), both.rename(both.with_name("elsewhere"))
    assert "has moved" in api.refusal(409, "POST", FOLDERS, {"folder": str(moved)})
    assert "0 found" in api.refusal(409, "PATCH", f"{FOLDERS}/1", {"folder": str(moved)})
    forced = {"folder": str(moved), "force": True}
    assert "which one" in api.refusal(409, "PATCH", "/collections/1", forced)
    second = api("PATCH", "/collections/1", {"folder": str(moved)})["folders"][1]
    assert (second["folder"], second["moved_from"]) == (str(moved), str(both))
    assert api.settled(1) and listed(api) == before
    (folder / "trip/b.png").rename(moved / "b.png"), scan(api)
    assert listed(api)["phone/b.png"] == before["trip/b.png"]
    again = api.post("/collections", {"folder": str(moved.rename(both))})
    assert (again["id"], again["folders"][1]["folder"]) == (1, str(both))


@pytest.mark.parametrize("which", [0, 1])
def test_a_removed_folder_returns_with_its_answers(api, folder, both, which):
    before, session = listed(api), api.start(1, 1)
    api.label(session, {2: True, 3: False, before["phone/day/c.png"]: True})
    api("DELETE", f"{FOLDERS}/{which + 1}", status=204)
    now = api.settled(1)
    assert list(listed(api)) == (ALL[2:], ALL[:2])[which]
    assert (now["missing"], now["skipped"]) == (0, 1 - which)
    assert len(api.table(session, scope="answers")) == 3
    assert "only folder" in api.refusal(409, "DELETE", f"{FOLDERS}/{2 - which}")
    add(api, (folder, both)[which])
    assert listed(api) == before and len(api.items(f"{session}/labels")) == 3


def test_a_removed_folder_can_return_under_another_name_or_inside_the_first(api, folder, both):
    before = listed(api)
    api("DELETE", f"{FOLDERS}/2"), add(api, both, name="Ann's")
    assert listed(api)["Ann's/day/c.png"] == before["phone/day/c.png"]
    api("DELETE", f"{FOLDERS}/2"), both.rename(folder / "phone"), scan(api)
    assert listed(api) == before


def test_folders_that_overlap_or_share_a_name_are_refused(api, folder, both, tmp_path):
    def refusal(place, status=409, **more):
        return api.refusal(status, "POST", FOLDERS, {"folder": str(place), **more})

    (link := tmp_path / "link").symlink_to(both)
    for inside in (folder / "trip", both / "day", link / "day"):
        assert "already has the folder" in refusal(inside)
    assert "already has the folder" in refusal(both, name="twice")
    assert f"holds {folder}" in refusal(tmp_path)
    inside = {"folder": str(folder / "trip"), "force": True}
    assert "already has" in api.refusal(409, "PATCH", f"{FOLDERS}/2", inside)
    other = put(tmp_path / "old/Phone", "d.png", 5).parent
    assert f"by {both}" in refusal(other, name="Phone")
    assert f"by {folder / 'trip'}" in refusal(other, name="trip")
    for name in ("a/b", "..", " "):
        assert "name" in refusal(other, 422, name=name)
    assert "MORELIKE_ROOTS" in refusal(Path(__file__).parent, 403)
    folder.rename(tmp_path / "unplugged")
    assert "is taken" in refusal(other, name="trip")
    assert len(api.items(FOLDERS)) == 2
    assert api.post(FOLDERS, {"folder": str(other)})["folders"][2]["name"] == "Phone (2)"


def test_a_later_subfolder_with_a_taken_name_and_a_link_across_are_named(api, folder, both):
    put(folder, "phone/a.png", 7), (folder / "across").symlink_to(both / "day"), scan(api)
    reasons = {each["path"]: each["reason"] for each in api.items("/collections/1/skipped")}
    assert str(both) in reasons["phone"] and "already covered" in reasons["across"]
    assert list(listed(api)) == ALL
    assert api.download("/images/3/file") == (both / "a.png").read_bytes()


def test_sidecars_go_beside_each_picture_and_an_undo_waits_for_its_folder(api, folder, both):
    def sidecars():
        return [len([*each.rglob("*.xmp")]) for each in (folder, both)]

    undo = "/collections/1/sidecars/undo"
    assert "phone/day/c.png.xmp" in api.post(f"{album(api)}/sidecars", {"rating": 5})["written"]
    assert sidecars() == [4, 4] and {image["rating"] for image in api.images(1)} == {5}
    drive = both.rename(both.with_name("drive"))
    assert "Plug in" in api.post(undo)["left_alone"][0]["reason"]
    drive.rename(both), api("DELETE", f"{FOLDERS}/2")
    assert "Add that again" in api.post(undo)["left_alone"][0]["reason"]
    assert sidecars() == [0, 4]
    add(api, both)
    assert not api.post(undo)["left_alone"] and sidecars() == [0, 0]


def stored_for(library, id, path):
    collection = library.collection(id)
    image = next(each for each in images_of(library, collection) if each.path == path)
    found = {"vector": library.vector_file(collection).read(collection.rows)[image.row].tobytes()}
    for kind in collection.stores:
        if stored := library.stored(collection, kind):
            found[kind] = stored.records[stored.rows == image.row].tobytes()
    return found | {"thumbnail": thumbnails.load(library, id, image.stamp), "width": image.width}


def test_what_another_collection_holds_is_not_read_again(library, folder, tmp_path, colours):
    put(folder, "a.png", 1), index(library, folder, encoder=colours)
    for seed, path in enumerate(["phone/a.png", "phone/changed.png", "outside.png"], 2):
        put(tmp_path / "drive", path, seed)
    index(library, phone := tmp_path / "drive/phone", "with other vectors", "classic")
    index(library, tmp_path / "drive", encoder=colours)
    put(phone, "changed.png", 9), put(phone, "a.png.xmp", editors_xmp('xap:Rating="4"'))
    folder_list.add(library, 1, phone)
    (indexer := Indexer(library, 1)).run()
    assert indexer.encoded == 1
    lent = stored_for(library, 3, "phone/a.png")
    assert lent["thumbnail"] and lent["looks"] and lent["shots"]
    folders.remove(library, 3)
    assert stored_for(library, 1, "phone/a.png") == lent
    assert [image.rating for image in images_of(library, library.collection(1))] == [None, 4, None]


def test_commands_and_a_backup(library, folder, phone, tmp_path):
    def command(*words):
        return printed("collections", *words, data_dir=data_dir)

    data_dir = library.settings.data_dir
    assert command("add-folder", "pictures", phone, "--name", "mobile")["encoded"] == 2
    moved = phone.rename(tmp_path / "moved")
    assert str(phone) in run("collections", "rescan", "pictures", data_dir=data_dir).stderr
    assert command("move", "pictures", moved, "--from", "mobile")["encoded"] == 0
    assert run("backup", tmp_path / "backup", data_dir=data_dir).returncode == 0
    assert command("remove-folder", "pictures", folder)["images"] == 2
    data_dir = tmp_path / "backup"
    found = [(each["folder"], each["images"]) for each in command("folders", "pictures")["items"]]
    assert found == [(str(folder), 2), (str(moved), 2)]


def test_the_client(api, folder, phone):
    collection = api.collection(1).add_folder(phone, name="mobile")
    collection.move_folder("mobile", moved := phone.rename(phone.with_name("moved")))
    collection.remove_folder(folder)
    assert [(each["folder"], each["images"]) for each in collection.folders()] == [(str(moved), 2)]


@pytest.mark.parametrize("seed", range(2))
def test_whatever_happens_to_the_folders_each_picture_keeps_its_id(library, tmp_path, seed):
    chance, places = random.Random(seed), [tmp_path / name for name in "abc"]
    for number in range(9):
        put(places[number % 3], f"{number // 3}.png", number)
    index(library, places[0])
    held, away, id_of = {0}, set(), {}
    for step in range(25):
        which = chance.randrange(3)
        place, drive = places[which], tmp_path / f"drive {which}"
        own = {each.root: each.id for each in library.collection(1).folders}.get(place)
        action = chance.choice(["remove", "move", "unplug"])
        if which in away:
            drive.rename(place), away.remove(which)
        elif which not in held:
            folder_list.add(library, 1, place), held.add(which)
        elif action == "move":
            places[which] = place.rename(tmp_path / f"moved {step}")
            upkeep.point_at(library, 1, places[which])
        elif len(held) == 1:
            with pytest.raises(Conflict):
                folder_list.remove(library, 1, own)
        elif held - away == {which}:
            continue
        elif action == "remove":
            folder_list.remove(library, 1, own), held.remove(which)
        else:
            place.rename(drive), away.add(which)
        folders.request_scan(library, 1), Indexer(library, 1).run()
        collection = library.collection(1)
        images = images_of(library, collection)
        assert all(id_of.setdefault(each.content_hash, each.id) == each.id for each in images)
        files = {places[at] / f"{number}.png" for at in held for number in range(3)}
        assert {collection.file(each.path) for each in images} == files
        assert (len(images), collection_now(library, 1).missing) == (len(files), 0)


def test_the_home_page_adds_a_folder_to_a_collection(api, phone):
    assert "pictures, to search them together" in api.client.get("/").text
    api.client.post("/collections", data={"folder": str(phone), "into": "1", "encoder": ""})
    api.settled(1)
    assert list(listed(api)) == ALL and api.get("/collections")["total"] == 1
