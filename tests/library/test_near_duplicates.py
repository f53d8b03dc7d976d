"""Which vectors share a tile. tests/slow/test_lookalikes.py measures that on real pictures."""

import numpy as np
import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from morelike.learning.geometry.preparation import prepare
from morelike.library.library import Library
from morelike.resources import MIGRATIONS
from tests.support import import_array


def alike(random, number, cosine):
    """Vectors of which any two have about that cosine."""
    own = random.normal(size=(number, 2000))
    return cosine**0.5 * random.normal(size=2000) + (1 - cosine) ** 0.5 * own


@pytest.fixture
def vectors():
    """Two pairs, a class of 12 whose members are as alike as the second pair, and 300 others."""
    random = np.random.default_rng(0)
    sets = [(2, 0.99), (2, 0.947), (12, 0.947), (300, 0)]
    return np.concatenate([alike(random, *each) for each in sets]).astype(np.float32)


def tiles(library, id):
    with library.database.read() as db:
        return Library(library.settings).catalog(db, library.collection(id)).twins[:16].tolist()


def test_a_pair_that_stands_apart_is_folded_and_a_class_that_is_as_alike_is_not(library, vectors):
    assert tiles(library, import_array(library, vectors)) == [0, 0, 2, 2, *range(4, 16)]


def upgrade_again(library):
    with library.database.write() as db:
        db.execute(sa.text("UPDATE alembic_version SET version_num = '0009'"))
        config = Config(
            attributes={"connection": db.connection(), "folder": library.database.folder}
        )
        config.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(config, "0010")
        command.stamp(config, "head")


def test_the_upgrade_parts_what_the_first_release_folded_too_loosely(library, vectors):
    id = import_array(library, vectors)
    old = library.home(id) / library.collection(id).generation
    loose = prepare(vectors, np.arange(len(vectors)), twin_threshold=0.9).twins
    assert len(set(loose[4:16])) < 3
    np.save(old / "twins.npy", loose)
    upgrade_again(library)
    assert tiles(library, id) == [0, 0, *range(2, 16)]


def test_the_upgrade_has_vectors_of_a_few_numbers_prepared_again(library, vectors):
    ids = [import_array(library, vectors[:, :length], str(length)) for length in (3, 4)]
    upgrade_again(library)
    assert [library.collection(id).state for id in ids] == ["preparing", "ready"]
