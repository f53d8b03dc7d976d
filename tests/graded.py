"""Pictures of one texture, whose names say how sharp, bright and colourful each one is."""

from itertools import product

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter

from tests.support import encoded, put

MEASURES = ("sharpness", "brightness", "colourfulness")


def graded(sharp, bright, colourful, seed=0):
    """Each level is 0, 1 or 2."""
    cells = np.random.default_rng(seed).integers(40, 216, (12, 12, 3), np.uint8)
    picture = Image.fromarray(cells.repeat(8, 0).repeat(8, 1))
    picture = picture.filter(ImageFilter.GaussianBlur((1.5, 0.7, 0)[sharp]))
    picture = ImageEnhance.Color(picture).enhance((0.03, 0.25, 1.2)[colourful])
    return encoded(ImageEnhance.Brightness(picture).enhance((0.5, 0.7, 1)[bright]))


def draw_graded(folder, levels=None):
    for each in levels or product(range(3), repeat=3):
        put(folder, "{}{}{}.png".format(*each), graded(*each))
    return folder


def levels_of(measure, images):
    return [int(image["path"][MEASURES.index(measure)]) for image in images]
