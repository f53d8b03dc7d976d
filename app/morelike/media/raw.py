"""Camera RAW files are read through the preview that the camera embedded in them."""

import io
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from PIL import ExifTags, Image

from morelike.media.decoding import Unreadable

MEDIA_TYPE = "image/x-dcraw"
# Pillow would open most of these as a TIFF, but show only a tiny preview or raw sensor values.
_SUFFIXES = {
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf"),
    *(".iiq", ".kdc", ".mef", ".mos", ".mrw", ".nef", ".nrw", ".orf"),
    *(".pef", ".raf", ".rw2", ".rwl", ".sr2", ".srf", ".srw", ".x3f"),
}
_ORIENTATIONS = {3: 3, 5: 8, 6: 6}  # Maps LibRaw's `flip` code to the EXIF orientation.
_HEADER_BYTES = 2**19


def is_raw(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES


def open_picture(path: Path) -> BinaryIO:
    """Open the file for reading. For a RAW file, return its embedded preview as a JPEG."""
    if not is_raw(path):
        return path.open("rb")
    try:
        import rawpy
    except ImportError:
        raise Unreadable("RAW files need morelike's raw extra. Install it and try again.") from None
    with path.open("rb") as file:
        start = file.read(_HEADER_BYTES)
        file.seek(0)
        try:
            with rawpy.imread(file) as raw:
                flip, preview = raw.sizes.flip, raw.extract_thumb()
        except rawpy.LibRawError as error:
            raise Unreadable(
                f"The RAW file is damaged, or has no preview ({type(error).__name__}). "
                "Export a JPEG of it."
            ) from None
    jpeg = io.BytesIO()
    if isinstance(preview.data, bytes):
        jpeg.write(preview.data)
    else:
        Image.fromarray(preview.data.squeeze()).save(jpeg, "JPEG", quality=95)
    return io.BytesIO(_with_exif(jpeg.getvalue(), start, _ORIENTATIONS.get(flip, 1)))


def _with_exif(jpeg: bytes, raw_start: bytes, orientation: int) -> bytes:
    """Most previews have no EXIF block, so add the RAW file's orientation, date and camera."""
    if b"Exif\0\0" in jpeg[:64]:
        return jpeg
    raw_exif, exif, tags = Image.Exif(), Image.Exif(), ExifTags.Base
    exif[tags.Orientation] = orientation
    with suppress(Exception):  # A RAW format that is not TIFF-based gives no date or camera.
        raw_exif.load(raw_start)
        found = dict(raw_exif) | raw_exif.get_ifd(ExifTags.IFD.Exif)
        for tag in (tags.Make, tags.Model, tags.DateTimeOriginal):
            if isinstance(found.get(tag), str):
                exif[tag] = found[tag][:100]
    block = exif.tobytes()
    return jpeg[:2] + b"\xff\xe1" + (len(block) + 2).to_bytes(2) + block + jpeg[2:]
