"""An encoder that reads words and needs no download, and pictures whose right order is known."""

import itertools

import numpy as np
from PIL import Image

from morelike.encoders import vocabulary
from morelike.encoders.base import Encoder, Words
from tests.support import encoded, put

COLOURS = ("red", "green", "blue")
MOST_WORDS = 8
STRIPES = 6


class Colours(Encoder):
    """A picture's vector says how much of each colour it holds. A text's says which it names."""

    name = "colours"
    summary = "For tests"
    dimensions = len(COLOURS)
    reads_words = True

    def encode(self, picture):
        return np.asarray(picture, np.float32).mean(axis=(0, 1)) / 255

    def encode_words(self, text):
        words = text.lower().split()
        counts = np.float32([words[:MOST_WORDS].count(colour) for colour in COLOURS])
        return Words(counts / max(1, np.linalg.norm(counts)), cut=len(words) > MOST_WORDS)


def give_vocabulary(monkeypatch, folder, encoder=Colours):
    """“red red” stands for a synonym of “red”."""
    monkeypatch.setattr(vocabulary, "FOLDER", folder)
    vocabulary.write_vocabulary(encoder(None), [*COLOURS, "red red"])


def draw_stripes(folder):
    """Draw all 28 mixes of six stripes. 4-2-0.png has four red stripes, two green and no blue."""
    for mix in itertools.combinations_with_replacement(range(len(COLOURS)), STRIPES):
        picture = Image.fromarray(255 * np.eye(3, dtype=np.uint8)[np.tile(mix, (STRIPES, 1))])
        put(folder, "-".join(str(mix.count(at)) for at in range(3)) + ".png", encoded(picture))
    return folder


def stripes_of(image, colour):
    return int(image["path"].removesuffix(".png").split("-")[COLOURS.index(colour)])
