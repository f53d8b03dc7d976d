"""A part of a picture, as an upload that a query can use."""

import io
import math
from collections.abc import Sequence

from PIL.Image import Image as Picture

from morelike.errors import NotFound, UserError
from morelike.indexing import uploads
from morelike.library import picture_files
from morelike.library.library import Library
from morelike.library.tables import Upload

_SHORTEST_SIDE = 1e-6  # Less than a pixel. The area of a far smaller box would round to 0.


def source(library: Library, image_id: int | None, upload_id: int | None) -> Picture:
    try:
        if image_id is not None and upload_id is None:
            return picture_files.large(library, library.image(image_id))
        if upload_id is not None and image_id is None:
            return uploads.large(library, upload_id)
    except NotFound as error:
        raise UserError(str(error)) from None  # Its id was not in the address.
    raise UserError("Give either image_id or upload_id.")


def holds_a_part(box: Sequence[float]) -> bool:
    """`box` is left, top, right and bottom, as shares of the sides."""
    is_inside = all(0 <= edge <= 1 for edge in box)
    return is_inside and min(box[2] - box[0], box[3] - box[1]) >= _SHORTEST_SIDE


def check_box(box: Sequence[float]) -> None:
    if not holds_a_part(box):
        raise UserError("The part is empty, or reaches outside the picture. Choose it again.")


def crop(library: Library, picture: Picture, box: Sequence[float]) -> Upload:
    check_box(box)
    left, top, right, bottom = (at * side for at, side in zip(box, picture.size * 2, strict=True))
    part = picture.crop((math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)))
    part.info.clear()  # It is upright and in sRGB already.
    content = io.BytesIO()
    part.save(content, "PNG", compress_level=1)
    return uploads.add(library, content.getvalue())
