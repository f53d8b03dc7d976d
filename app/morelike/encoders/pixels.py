"""The picture itself, as 16 × 16 grey values."""

import numpy as np
from PIL.Image import Image, Resampling

from morelike.encoders.base import Encoder, Vector


class Pixels(Encoder):
    name = "pixels"
    summary = "For digits and icons. No download"
    dimensions = 256

    def encode(self, picture: Image) -> Vector:
        grey = picture.convert("L").resize((16, 16), Resampling.BILINEAR)
        return np.divide(np.asarray(grey).ravel(), 255, dtype=np.float32)
