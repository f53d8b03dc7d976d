"""Every export takes the first N, and says beforehand what it will hold. Albums export too."""

import io
import zipfile

import numpy as np
import pytest

from morelike.cli.options import one_of
from morelike.errors import UserError
from morelike.library.tables import Album, Image
from tests.support import digit_of, index, printed, put, run


def album_of(library, name, ids):
    with library.database.write() as db:
        db.add(Album(collection_id=1, name=name, image_ids=np.array(ids, "<i8").tobytes()))


def test_first_cuts_every_list_and_the_count_agrees(api, library, digits):
    session, scale = api.taught(1, api.images(1)[0]), api.attribute(1)
    api.answer_pairs(scale, digit_of)
    album_of(library, "keepers", [9, 2, 40, 7, 5])
    for route, more in (
        (session, {}),
        (session, {"scope": "answers"}),
        (scale, {"reverse": True}),
        ("/albums/1", {}),
    ):
        whole = api.table(route, **more)
        assert len(whole) > 3 and api.table(route, first=3, **more) == whole[:3]
        assert api.table(route, first=10**6, **more) == whole
        assert api.get(f"{route}/export/count", **more)["total"] == len(whole)
        assert api.get(f"{route}/export/count", first=3, **more)["total"] == 3
    archive = zipfile.ZipFile(io.BytesIO(api.download(f"{scale}/export", format="zip", first=3)))
    assert api.get(f"{scale}/export/count", format="zip", first=3)["files"] == 4
    assert len(archive.namelist()) == 4
    assert "first" in api.refusal(422, "GET", f"{scale}/export", first=0)


def test_first_counts_folded_copies_once(api, library, folder):
    for name, seed in (("a.png", 1), ("b.png", 1), ("c.png", 2), ("d.png", 3)):
        put(folder, name, seed)
    session = api.start(index(library, folder).id, 1)
    assert len(api.table(session, scope="all", first=1)) == 1
    api("PATCH", session, {"fold": True})
    assert [line["path"] for line in api.table(session, scope="all", first=1)] == ["a.png", "b.png"]


def test_an_album_is_exported_in_its_order_without_missing_pictures(api, library, digits):
    album_of(library, "Keepers", [9, 2, 40, 7])
    paths = [api.get(f"/images/{id}")["path"] for id in (9, 40, 7)]
    with library.database.write() as db:
        db.get_one(Image, 2).missing = True
    assert [line["path"] for line in api.table("/albums/1")] == paths
    page = api.client.get("/albums/1/export?format=paths&first=&rating=")  # As a form sends it.
    assert len(page.text.splitlines()) == 3
    assert "no album 2" in api.refusal(404, "GET", "/albums/2/export")

    command, data_dir = ("export", "--album", "keepers", "--first", 2), library.settings.data_dir
    assert [item["path"] for item in printed(*command, data_dir=data_dir)["items"]] == paths[:2]
    counted = run(*command, "--format", "xmp", "--count", data_dir=data_dir).stdout
    assert counted == "4 files: sidecars that give 2 pictures the keyword “Keepers”.\n"


def test_commands_take_a_name_for_an_id(api, library, stripes):
    api.start(stripes, query={"text": "red"})
    for name in ("twice", "twice", "2024", "1"):
        api.attribute(stripes, name=name)
    assert one_of(library, session="Red") == ("session", 1)
    assert one_of(library, attribute="2024") == ("attribute", 3)
    assert one_of(library, attribute="1") == ("attribute", 1)
    with pytest.raises(UserError, match="Give the id of one: 1, 2"):
        one_of(library, attribute="twice")
    with pytest.raises(UserError, match=r"no session named 'blue'.*1 \(“red”\)"):
        one_of(library, session="blue")
