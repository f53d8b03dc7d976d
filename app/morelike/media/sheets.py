"""Lays a clip's frames out on one sheet."""

import io
import math
from collections.abc import Sequence

from PIL import Image

_GAP = 4


def sheet_of(thumbnails: Sequence[bytes]) -> Image.Image:
    """In rows, in the order given. All have one size."""
    frames = [Image.open(io.BytesIO(content), formats=["JPEG"]) for content in thumbnails]
    across = math.ceil(math.sqrt(len(frames)))
    width, height = (side + _GAP for side in frames[0].size)
    sheet = Image.new(
        "RGB", (across * width - _GAP, math.ceil(len(frames) / across) * height - _GAP)
    )
    for index, frame in enumerate(frames):
        sheet.paste(frame, (index % across * width, index // across * height))
    return sheet
