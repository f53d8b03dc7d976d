"""Tells a file's format from its first bytes. Each module here reads one format."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from morelike.media import video
from morelike.media.formats import clips, heif, jpeg, jpeg_xl, png, psd, raw, tiff
from morelike.media.source import Source, Unreadable, from_pillow, open_with_pillow


class Format(NamedTuple):
    name: str
    suffixes: str
    signature: bytes  # A regular expression for the file's start.
    read: Callable[[BinaryIO], Source]
    weak: bool = False  # Whether files of other kinds begin the same way, now and then.


def _plain(format: str, media_type: str, file: BinaryIO) -> Source:
    source = from_pillow(open_with_pillow(file, format), media_type)
    if format in ("GIF", "JPEG2000"):  # Pillow reads no metadata of these.
        source.tags.add_embedded(file)
    return source


RAW = Format("RAW", raw.SUFFIXES, raw.SIGNATURE, raw.read)
_CLIP = Format("clip", clips.SUFFIXES, b"", clips.read)
_TIFF = Format("TIFF", ".tif .tiff .btf", rb"(II|MM)([*+]\0|\0[*+])", tiff.read)
_FORMATS = (
    Format("JPEG", ".jpg .jpeg .jpe .jfif .mpo", rb"\xff\xd8\xff", jpeg.read),
    Format("PNG", ".png .apng", png.SIGNATURE, png.read),
    Format("WebP", ".webp", rb"RIFF....WEBP", partial(_plain, "WEBP", "image/webp")),
    Format("GIF", ".gif", rb"GIF8[79]a", partial(_plain, "GIF", "image/gif")),
    # After "BM" comes the size of one of the known headers.
    Format("BMP", ".bmp", rb"BM.{12}[\x0c(48@l|]\0\0\0", partial(_plain, "BMP", "image/bmp")),
    Format(
        "JPEG 2000",
        ".jp2 .j2k .j2c .jpf .jpx",
        rb"\xff\x4f\xff\x51|\0\0\0\x0cjP  \r\n\x87\n(?!....ftypmj)",
        partial(_plain, "JPEG2000", "image/jp2"),
    ),
    Format("AVIF", ".avif", heif.AVIF_SIGNATURE, heif.read_avif),
    Format("HEIC", ".heic .heif .hif", heif.HEIC_SIGNATURE, heif.read_heic),
    Format("JPEG XL", ".jxl", rb"\0\0\0\x0cJXL \r\n\x87\n", jpeg_xl.read),
    Format("JPEG XL", ".jxl", rb"\xff\x0a", jpeg_xl.read, weak=True),
    Format("Photoshop", ".psd .psb", rb"8BPS\0[\1\2]", psd.read),
    RAW,
    _TIFF,
)
_BY_SUFFIX = {suffix: format for format in _FORMATS for suffix in format.suffixes.split()}
# Pictures that cannot be read. They are listed as skipped, and not just counted as other files.
_UNSUPPORTED_SUFFIXES = (
    ".afphoto .bpg .clip .cur .dcm .dcx .dds .dicom .dpx .emf .eps .exr .fits .flif .fts .hdp .hdr "
    ".icns .ico .iff .ilbm .jxr .kra .ktx .ktx2 .lbm .ora .pam .pbm .pcd .pct .pcx .pdn .pfm .pgm "
    ".pict .pnm .ppm .pspimage .qoi .ras .rgbe .sgi .svg .svgz .tga .wdp .wmf .xbm .xcf .xpm"
)
_OTHER_VIDEO_SUFFIXES = {
    *(".braw", ".crm", ".dv", ".flv", ".insv", ".lrv", ".m2t", ".m2ts", ".mjpeg", ".mjpg"),
    *(".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".r3d", ".vob", ".wmv"),
}
_CONTROL_CHARACTER = re.compile(rb"[\0-\x08\x0e-\x1a]")


def has_picture_suffix(path: Path) -> bool:
    """Whether the name promises a picture of a format that morelike reads."""
    return path.suffix.lower() in _BY_SUFFIX


def has_clip_suffix(path: Path) -> bool:
    return path.suffix.lower() in clips.SUFFIXES.split()


def has_video_suffix(path: Path) -> bool:
    return has_clip_suffix(path) or path.suffix.lower() in _OTHER_VIDEO_SUFFIXES


def is_never_opened(path: Path) -> bool:
    """A video that cannot be read. Even its first bytes would make a cloud drive fetch it all."""
    return has_video_suffix(path) and not (has_clip_suffix(path) and video.can_be_read())


def recognise(file: BinaryIO) -> Format:
    """The content decides. The name, if the file has one, counts only where the content cannot."""
    file.seek(0)
    start = file.read(512)
    if not start:
        raise Unreadable("The file is empty.")
    suffix = Path(str(getattr(file, "name", ""))).suffix.lower()
    found = _by_signature(start)
    # Most RAW files begin as a TIFF does, and some have no signature at all.
    if _BY_SUFFIX.get(suffix) is RAW and found in (None, _TIFF):
        return RAW
    if found is _TIFF and raw.is_in_tiff(file):
        return RAW
    if found is not None:
        return found
    if suffix in clips.SUFFIXES.split():  # Sound files begin as clips do.
        return _CLIP
    if suffix in _UNSUPPORTED_SUFFIXES.split():
        name = suffix[1:].upper()
        return Format(name, suffix, b"", partial(_refuse, name))
    names = dict.fromkeys(format.name for format in _FORMATS)
    raise Unreadable(f"The file is not a picture that can be read. Use one of {', '.join(names)}.")


def _by_signature(start: bytes) -> Format | None:
    # Text may begin with any letters, but no picture that we read begins with text alone.
    if not _CONTROL_CHARACTER.search(start):
        return None
    return next((each for each in _FORMATS if re.match(each.signature, start, re.DOTALL)), None)


def _refuse(name: str, file: BinaryIO) -> Source:
    raise Unreadable(f"{name} pictures cannot be read. Export it as a JPEG or a PNG.")
