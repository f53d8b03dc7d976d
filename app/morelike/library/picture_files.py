"""An image's thumbnail, preview and original file."""

import os
from pathlib import Path

from PIL.Image import Image as Picture

from morelike.errors import NotFound
from morelike.library import frames, thumbnails
from morelike.library.library import Library
from morelike.library.tables import MAY_BE_MISREAD, Collection, Image
from morelike.media import decoding
from morelike.media.sheets import sheet_of
from morelike.settings import Settings


def thumbnail(library: Library, image: Image, at: float | None = None) -> bytes:
    """Here and below, a clip gives its cover, or its frame `at` that second."""
    stamp = thumbnails.of_frame(image.stamp, at)
    if stored := thumbnails.load(library, image.collection_id, stamp):
        return stored
    content = decoding.as_jpeg(small(library, image, at), decoding.THUMBNAIL_SIDE)
    # The file may hold another picture by now, which the next scan would then take for an edit.
    # And that scan compares the thumbnail of a stale image to learn whether it was misread.
    is_unchanged = original(library, image).stat().st_size == image.size
    is_kept = at is None or at in frames.seconds_in(library, image)
    if is_unchanged and is_kept and image.stale not in MAY_BE_MISREAD:
        thumbnails.store(library, image.collection_id, stamp, content)
    return content


def preview(library: Library, image: Image, at: float | None = None) -> bytes:
    return decoding.as_preview(large(library, image, at))


def full_size(library: Library, image: Image) -> bytes:
    if image.media_type == "image/jpeg":
        return original(library, image).read_bytes()
    return decoding.at_full_size(_decoded(library, image, decoding.MAX_SIDE, None))


def overview(library: Library, image: Image) -> bytes:
    """The preview or, of a clip with several frames, a sheet of them all."""
    if len(seconds := frames.seconds_in(library, image)) < 2:
        return preview(library, image)
    return decoding.as_preview(sheet_of([thumbnail(library, image, at) for at in seconds]))


def small(library: Library, image: Image, at: float | None = None) -> Picture:
    return _decoded(library, image, decoding.ENCODER_SIDE, at)


def large(library: Library, image: Image, at: float | None = None) -> Picture:
    return _decoded(library, image, decoding.PREVIEW_SIDE // 2, at)


def original(library: Library, image: Image) -> Path:
    if not image.has_picture:
        raise NotFound(f"Image {image.id} is an imported vector, with no picture.")
    if image.missing or not is_readable(library.settings, image.collection, image.path):
        raise NotFound(
            f"The file {image.path} is gone or cannot be read. If it is on a drive, plug that "
            "in. If it has moved, scan the collection again."
        )
    return image.collection.file(image.path)


def is_readable(settings: Settings, collection: Collection, path: str) -> bool:
    """A file may have become a link since the last scan, so this looks where it leads now."""
    root, file = collection.folder_of(path).root, collection.file(path)
    return os.path.isfile(file) and os.access(file, os.R_OK) and settings.may_follow(root, file)


def _decoded(library: Library, image: Image, shorter_side: int, at: float | None) -> Picture:
    with original(library, image).open("rb") as file:
        return decoding.decode(file, library.settings.max_megapixels, shorter_side, at).picture
