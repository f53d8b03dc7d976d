"""An encoder with regions that needs no download, and pictures that hold a small thing."""

import numpy as np
from PIL import Image

from morelike.encoders import ENCODERS
from morelike.encoders.base import Encoding
from morelike.library.regions import Regions
from tests.colours import Colours
from tests.support import encoded, put

QUARTERS = [(0, 0, 0.5, 0.5), (0.5, 0, 1, 0.5), (0, 0.5, 0.5, 1), (0.5, 0.5, 1, 1)]


class Quarters(Colours):
    name = "quarters"
    regions = np.array(QUARTERS)

    def encode_fully(self, picture):
        parts = [picture.crop(tuple(box * (picture.size * 2))) for box in self.regions]
        return Encoding(self.encode(picture), np.array([self.encode(each) for each in parts]))


def register(monkeypatch):
    monkeypatch.setitem(ENCODERS, Quarters.name, Quarters)
    return Quarters.name


def scene(seed, red_quarter=None):
    """A plain picture. Its mean colour depends on the seed alone, even if one quarter is redder."""
    pixels = np.tile(np.random.default_rng(seed).integers(70, 130, 3), (2, 2, 1))
    if red_quarter is not None:
        pixels[..., 0] -= 40
        pixels[(*divmod(red_quarter, 2), 0)] += 160
    return encoded(Image.fromarray(pixels.astype(np.uint8).repeat(4, 0).repeat(4, 1)))


def draw_scenes(folder, plain=20):
    """Also four pictures such as thing-2.png, whose quarter number 2 is red."""
    for seed in range(plain):
        put(folder, f"plain-{seed:03}.png", scene(seed))
    for quarter in range(4):
        put(folder, f"thing-{quarter}.png", scene(1000 + quarter, quarter))
    return folder


def opened(library, collection_id):
    """The collection's catalog and its regions."""
    with library.database.read() as db:
        collection = library.collection(collection_id)
        catalog = library.catalog(db, collection)
    return catalog, Regions.of(library, collection, catalog)
