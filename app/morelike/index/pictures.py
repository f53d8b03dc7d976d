"""An image's thumbnail, preview and original file."""

import os
from pathlib import Path

from PIL.Image import Image as Picture

from morelike.collections.tables import Image
from morelike.errors import NotFound
from morelike.index.library import Library
from morelike.media import decoding
from morelike.names import unescape
from morelike.storage.files import write_whole


def store_thumbnail(library: Library, collection_id: int, stamp: str, content: bytes) -> None:
    write_whole(_thumbnail_path(library, collection_id, stamp), content, durable=False)


def thumbnail(library: Library, image: Image) -> bytes:
    path = _thumbnail_path(library, image.collection_id, image.stamp)
    if path.exists() and decoding.is_whole_jpeg(stored := path.read_bytes()):
        return stored
    content = decoding.as_jpeg(
        _decoded(library, image, decoding.ENCODER_SIDE), decoding.THUMBNAIL_SIDE
    )
    store_thumbnail(library, image.collection_id, image.stamp, content)
    return content


def preview(library: Library, image: Image) -> bytes:
    return decoding.as_preview(large(library, image))


def large(library: Library, image: Image) -> Picture:
    return _decoded(library, image, decoding.PREVIEW_SIDE // 2)


def original(image: Image) -> Path:
    if not image.has_picture:
        raise NotFound(f"Image {image.id} is an imported vector, with no picture.")
    path = image.collection.root / unescape(image.path)
    if image.missing or not (os.path.isfile(path) and os.access(path, os.R_OK)):
        raise NotFound(
            f"The file {image.path} is gone or cannot be read. If it is on a drive, plug that "
            "in. If it has moved, scan the collection again."
        )
    return path


def _decoded(library: Library, image: Image, shorter_side: int) -> Picture:
    with original(image).open("rb") as file:
        return decoding.decode(file, library.settings.max_megapixels, shorter_side).picture


def _thumbnail_path(library: Library, collection_id: int, stamp: str) -> Path:
    return library.home(collection_id) / "thumbnails" / stamp[:2] / f"{stamp}.jpg"
