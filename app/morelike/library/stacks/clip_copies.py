"""Two clips are copies if they are as long, and show the same at several moments all through.

One frame cannot tell: many clips share a title, and a camera on a tripod sees the same all day.
"""

from collections.abc import Sequence

import numpy as np
from PIL.Image import Image as Picture

from morelike.errors import UserError
from morelike.library import picture_files
from morelike.library.library import Library
from morelike.library.stacks import exposures
from morelike.library.tables import IS_CLIP, Collection, Image, listed_images
from morelike.media import frame_choice, placeholders

_SAME_LENGTH = 0.2  # Seconds. A new encoding of the sound adds a little.
_MOMENTS = (0.5, 0.1, 0.9, 0.3, 0.7)  # Shares of the length.
_SHIFTS = (0, -0.035, 0.035)  # Seconds. A converter may move all frames by one.
_SIDE, _SAME_PIXEL = 24, 16  # No pixel of so small a frame may differ by more grey levels.


def originals(library: Library, collection: Collection, rows: Sequence[int]) -> dict[int, int]:
    """For those of the rows that are clips: the row of a copy, or its own if it has none."""
    query = listed_images(collection.id).where(exposures.IS_SHOWN, IS_CLIP)
    with library.database.read() as db:
        listed = db.execute(query.with_only_columns(Image.row, Image.id, Image.duration)).all()
    clips = {each.row: each.id for each in listed}
    lengths = {each.row: each.duration for each in listed}
    vectors, found = library.vector_file(collection).read(collection.rows), {}
    for row in filter(clips.__contains__, rows):
        as_long = [r for r in clips if r < row and abs(lengths[r] - lengths[row]) <= _SAME_LENGTH]
        found[row] = row
        if as_long:
            nearest = as_long[np.square(vectors[as_long] - vectors[row]).sum(axis=1).argmin()]
            if _are_copies(library, *(library.image(clips[each]) for each in (row, nearest))):
                found[row] = nearest
    return found


def _are_copies(library: Library, one: Image, other: Image) -> bool:
    """Not if either cannot be read now, or if all that was seen is blank."""
    is_blank = True
    try:
        files = [picture_files.original(library, each) for each in (one, other)]
        if any(placeholders.is_placeholder(file.stat()) for file in files):
            return False
        for share in _MOMENTS:
            second = share * (one.duration or 0)
            frame = picture_files.small(library, one, second)
            around = (picture_files.small(library, other, second + each) for each in _SHIFTS)
            if not any(abs(_shades(frame) - _shades(each)).max() <= _SAME_PIXEL for each in around):
                return False
            is_blank &= frame_choice.is_blank(frame)
    except (UserError, OSError):
        return False
    return not is_blank


def _shades(frame: Picture) -> np.ndarray:
    return frame_choice.outline(frame, _SIDE).mean(axis=1)
