"""Camera RAW files, through the preview that the camera embedded. One with none is developed."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any, BinaryIO

from PIL import Image
from PIL.ExifTags import Base as Tag

from morelike.media import exif
from morelike.media.formats import jpeg
from morelike.media.source import Source, Unreadable
from morelike.media.tags import Tags

MEDIA_TYPE = "image/x-dcraw"
SUFFIXES = (
    ".3fr .arw .cr2 .cr3 .crw .dcr .dng .erf .fff .gpr .iiq .k25 .kdc .mef .mos .mrw .nef .nrw "
    ".orf .ori .pef .raf .rw2 .rwl .sr2 .srf .srw .x3f"
)
# CR2, CR3, CRW, IIQ, MRW, ORF, RAF, RW2 and X3F. The others begin as any TIFF does.
SIGNATURE = (
    rb"II\*\0....CR\x02|....ftypcrx |II....HEAPCCDR|II\*\0....IIII|\0MRM|IIR[OS]|MMOR"
    rb"|FUJIFILMCCD-RAW|IIU\0|FOVb"
)
_SENSOR_PHOTOMETRICS = (32803, 34892)
_SENSOR_COMPRESSIONS = (32767, 32769, 32770, 32772, 34713, 65000, 65535)
_ORIENTATIONS = (1, 2, 4, 3, 5, 8, 6, 7)  # As EXIF numbers them, by LibRaw's `flip`.


def is_in_tiff(file: BinaryIO) -> bool:
    """Whether a TIFF holds a sensor's values. Pillow would show only its tiny thumbnail."""
    with suppress(Exception):  # The TIFF reader will say what is wrong with the file.
        main = next(exif.directories(file))
        return Tag.DNGVersion in main or any(
            exif.value(directory, Tag.PhotometricInterpretation) in _SENSOR_PHOTOMETRICS
            or exif.value(directory, Tag.Compression) in _SENSOR_COMPRESSIONS
            or Tag.CFAPattern in directory
            for directory in (main, *exif.children(file, main, Tag.SubIFDs))
        )
    return False


def read(file: BinaryIO, least_preview: float = 0) -> Source:
    """A preview is used if its longer side is at least that share of the sensor's."""
    tags, raw = _own_tags(file), _opened(file)
    sensor_size, orientation = (
        (raw.sizes.width, raw.sizes.height),
        _ORIENTATIONS[raw.sizes.flip % 8],
    )
    preview = _preview(raw)
    if preview is None or max(preview.size) < least_preview * max(sensor_size):
        return Source(sensor_size, MEDIA_TYPE, partial(_developed, raw), orientation, tags)
    raw.close()
    if not _is_complete(tags):
        tags.add_all(preview.tags)
    if preview.orientation != 1:
        orientation = preview.orientation
    elif orientation > 4 and sensor_size[0] > sensor_size[1] and preview.size[0] < preview.size[1]:
        orientation = 1  # The preview has been turned already.
    return replace(preview, media_type=MEDIA_TYPE, orientation=orientation, tags=tags)


def at_full_size(file: BinaryIO) -> Source:
    """Many cameras embed only a small preview. A full one lacks no more than the sensor's rim."""
    return read(file, least_preview=0.95)


def read_tags(file: BinaryIO) -> Tags:
    """The tags that `read` gives. LibRaw reads the whole file, so ask it only if need be."""
    tags = _own_tags(file)
    if not _is_complete(tags):
        with suppress(Unreadable):
            return read(file).tags
    return tags


def _own_tags(file: BinaryIO) -> Tags:
    tags = Tags()
    tags.add_tiff(file)
    if not _is_complete(tags):
        tags.add_embedded(file)  # CR3, MRW and RAF wrap their EXIF, each in its own way.
    return tags


def _is_complete(tags: Tags) -> bool:
    return "DateTimeOriginal" in tags and "Model" in tags


def _opened(file: BinaryIO) -> Any:
    try:
        import rawpy
    except ImportError:
        raise Unreadable("RAW files need morelike's raw extra. Install it and try again.") from None
    file.seek(0)
    with _explained():
        return rawpy.imread(file)


def _preview(raw: Any) -> Source | None:
    # It may be absent, damaged, or in a codec that LibRaw lacks, and each raises its own error.
    with suppress(Exception):
        content = raw.extract_thumb().data
        if isinstance(content, bytes):
            return jpeg.read(io.BytesIO(content))
        # Stored vectors were made from a bitmap that had passed through JPEG like this.
        Image.fromarray(content.squeeze()).save(file := io.BytesIO(), "JPEG", quality=95)
        return jpeg.read(file)
    return None


def _developed(raw: Any, shorter_side: int) -> Image.Image:
    halved = min(raw.sizes.width, raw.sizes.height) >= 2 * shorter_side
    with raw, _explained():
        values = raw.postprocess(
            half_size=halved, use_camera_wb=True, user_flip=0, gamma=(2.4, 12.92)
        )
    return Image.fromarray(values[..., 0] if values.shape[2] == 1 else values)


@contextmanager
def _explained() -> Iterator[None]:
    import rawpy

    try:
        yield
    except rawpy.LibRawError as error:
        raise Unreadable(
            f"The RAW file is damaged, or of a kind that cannot be read ({type(error).__name__}). "
            "Export a JPEG of it."
        ) from None
