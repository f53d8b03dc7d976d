"""A collection that was indexed before migration 0012 gains its pairs and its bright pictures."""

import runpy

from alembic.migration import MigrationContext
from alembic.operations import Operations

from morelike.library.stacks import exposures
from morelike.media import bit_depth, decoding
from morelike.resources import MIGRATIONS
from tests.indexing.test_indexing import assert_vectors_belong_to_their_pictures
from tests.indexing.test_raw_and_jpeg import NAMES, pairs_in, put_exposure
from tests.media.test_bit_depth import PICTURE, png, tiff, up_to
from tests.support import images_of, index, put


def migrate(library):
    (script,) = MIGRATIONS.glob("versions/0012_*.py")
    with (
        library.database.write() as db,
        Operations.context(MigrationContext.configure(db.connection())),
    ):
        runpy.run_path(str(script))["upgrade"]()


def test_the_next_scan_finds_a_phones_pairs(library, folder, monkeypatch):
    raw, jpeg, _ = NAMES[0]
    put_exposure(folder, raw), put_exposure(folder, jpeg, seed=2)
    with monkeypatch.context() as earlier:
        earlier.setattr(exposures, "new_pairs", lambda *_: [])
        assert pairs_in(library, folder) == {}
    migrate(library)
    assert pairs_in(library, folder) == {raw: jpeg}


def test_the_next_scan_mends_dark_pictures_and_decodes_no_8_bit_one(library, folder, monkeypatch):
    put(folder, "12.tif", tiff(up_to(4095))), put(folder, "16.png", png(up_to(65_535)))
    put(folder, "10.png", png(up_to(1023, PICTURE.convert("L")))), put(folder, "8.png", 5)
    with monkeypatch.context() as earlier:
        earlier.setattr(bit_depth, "in_use", lambda *_: 16)
        before = {i.path: (i.id, i.url_version) for i in images_of(library, index(library, folder))}
    migrate(library)
    sizes, pixels_of = set(), decoding.pixels_of
    monkeypatch.setattr(decoding, "pixels_of", lambda s, *a: sizes.add(s.size) or pixels_of(s, *a))
    collection = index(library, folder)
    after = {i.path: (i.id, i.url_version) for i in images_of(library, collection)}
    assert {path for path in before if after[path] != before[path]} == {"12.tif", "10.png"}
    assert all(after[path][0] == id for path, (id, _) in before.items()) and sizes == {PICTURE.size}
    assert_vectors_belong_to_their_pictures(library, collection)
