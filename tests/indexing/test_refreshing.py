"""What is learnt about a picture after it was indexed: its dates, and its true pixels."""

import io
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import sqlalchemy as sa
import tifffile
from alembic import command
from alembic.config import Config
from PIL import ImageOps

from morelike.exchange.vectors import vector_import
from morelike.library import picture_files
from morelike.library.library import Library
from morelike.media import decoding
from morelike.resources import MIGRATIONS
from morelike.settings import Settings
from tests.indexing.test_indexing import assert_vectors_belong_to_their_pictures
from tests.media.support import dng, exif, jpeg, psd, xmp
from tests.support import encoded, images_of, import_array, index, noise, put


def taken(day):
    return xmp(f'exif:DateTimeOriginal="{day}T14:30:00"')


def test_a_sidecar_that_comes_changes_and_goes_is_noticed(api, library, folder):
    put(folder, "x/a.jpg", jpeg(exif=exif(Make="Canon", Model="Canon EOS")))
    session = api.start(index(library, folder).id, 1, filters={"taken_to": "2000-01-01"})

    def date_after_a_scan():
        assert index(library, folder).encoded == 0
        return api.get("/images/1")["taken_at"], api.get(f"{session}/results")["total"]

    assert date_after_a_scan() == (None, 0) and api.get("/images/1")["camera"] == "Canon EOS"
    sidecar = put(folder, "x/a.xmp", taken("1998-10-02"))
    assert date_after_a_scan() == ("1998-10-02T14:30:00", 1)
    sidecar.write_bytes(taken("2021-06-05") + b" ")
    assert date_after_a_scan() == ("2021-06-05T14:30:00", 0)
    sidecar.unlink()
    assert date_after_a_scan() == (None, 0)
    put(folder, "b.jpg.json", json.dumps({"photoTakenTime": {"timestamp": 900_000_000}}).encode())
    assert date_after_a_scan() == (None, 0)
    (folder / "x/a.jpg").rename(folder / "b.jpg")
    assert date_after_a_scan()[0].startswith("1998-07")


def test_unchanged_files_are_not_opened_again(library, folder, monkeypatch):
    put(folder, "a.jpg", jpeg()), put(folder, "a.xmp", taken("1998-10-02"))
    index(library, folder)
    monkeypatch.setattr("morelike.media.formats.recognise", None)
    assert index(library, folder).state == "ready"


def tiff(seed, **options):
    values = np.asarray(noise(seed).convert("L"), np.uint16) * 257
    tifffile.imwrite(file := io.BytesIO(), values, **options)
    return file.getvalue()


def imported_thumbnails(library):
    images = [library.image(image.id) for image in images_of(library, library.collection(2))]
    return [picture_files.thumbnail(library, image) for image in images]


@pytest.fixture
def upgraded(folder, tmp_path, monkeypatch):
    """A library that was indexed with the first release's faults, and then migrated."""
    put(folder, "misread.tif", tiff(1, photometric="miniswhite"))
    shutil.copy(folder / "misread.tif", folder / "misread copy.tif")
    put(folder, "pages.tif", encoded(noise(2), "TIFF", save_all=True, append_images=[noise(3)]))
    put(folder, "turned.dng", dng(noise(4, (160, 120)), orientation=6))  # It was read rightly.
    # Another library decodes this kind now, to the same pixels.
    tifffile.imwrite(folder / "same.tif", np.arange(400, dtype=np.uint32).reshape(20, 20))
    put(folder, "dated.jpg", jpeg(xmp=taken("2011-03-09")))
    put(folder, "other.psd", psd(np.zeros((1, 4, 4), "u1"), 1))
    pixels_of, header_of = decoding.pixels_of, decoding.header_of

    def as_released(source, *arguments):
        picture = pixels_of(source, *arguments)
        is_wrong = source.media_type == "image/tiff" and source.pages == 1 and picture.width > 20
        return ImageOps.invert(picture) if is_wrong else picture

    old = Library(Settings(data_dir=tmp_path / "old"))
    with monkeypatch.context() as earlier:
        earlier.setattr(decoding, "pixels_of", as_released)
        earlier.setattr(decoding, "header_of", lambda s: replace(header_of(s), taken_at=None))
        earlier.setattr("morelike.media.formats.has_video_suffix", lambda p: p.suffix == ".psd")
        index(old, folder)
        table = put(tmp_path, "table.csv", b"path\nmisread.tif\ndated.jpg")
        import_array(old, np.eye(2), table=table, root=folder)
        imported_thumbnails(old)  # They are stored when they are first shown.
    added = {
        "collections": "next_encoder watch_problem asked_by_watcher",
        "images": "pages stale corrected left_out",
        "passed_over": "left_out",
    }
    with old.database.write() as db:
        for table, columns in added.items():
            for column in columns.split():
                db.execute(sa.text(f"ALTER TABLE {table} DROP COLUMN {column}"))
        config = Config(attributes={"connection": db.connection()})
        config.set_main_option("script_location", str(MIGRATIONS))
        command.stamp(config, "0004")
        command.upgrade(config, "0005")
    yield old
    old.database.close()


def test_the_next_scan_adds_dates_and_encodes_only_what_was_misread_or_passed_over(
    upgraded, folder
):
    before = {image.path: image for image in images_of(upgraded, upgraded.collection(1))}
    collection = index(upgraded, folder)
    after = {image.path: image for image in images_of(upgraded, collection)}
    assert collection.encoded == 3 and after.keys() - before.keys() == {"other.psd"}
    assert all(after[path].id == image.id for path, image in before.items())
    renewed = {path for path, old in before.items() if after[path].url_version != old.url_version}
    assert renewed == {"misread.tif", "misread copy.tif"}
    assert (after["dated.jpg"].taken_at.year, after["pages.tif"].pages) == (2011, 2)
    assert_vectors_belong_to_their_pictures(upgraded, collection)
    assert index(upgraded, folder).encoded == 0


def test_imported_pictures_that_were_misread_get_new_thumbnails(upgraded, folder, tmp_path):
    with (folder / "misread.tif").open("rb") as file:
        right = decoding.as_jpeg(decoding.decode(file, 1).picture, decoding.THUMBNAIL_SIDE)
    assert imported_thumbnails(upgraded)[0] == right
    vector_import.update(upgraded, tmp_path / "vectors.npy", "vectors", tmp_path / "table.csv")
    assert imported_thumbnails(upgraded)[0] == right


def test_without_thumbnails_only_the_marked_formats_are_encoded_again(upgraded, folder):
    (folder / "same.tif").unlink(), (folder / "misread copy.tif").unlink()
    shutil.rmtree(upgraded.home(1) / "thumbnails")
    assert index(upgraded, folder).encoded == 4


def test_the_large_view_says_that_a_tiff_has_more_pages(api, library, folder):
    put(folder, "a.tif", encoded(noise(2), "TIFF", save_all=True, append_images=[noise(3)]))
    put(folder, "b.tif", encoded(noise(2), "TIFF")), index(library, folder)
    said = ["2. Only the first is shown" in api.client.get(f"/pictures/{id}").text for id in (1, 2)]
    assert said == [True, False]
