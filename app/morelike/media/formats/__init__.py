"""Tells a file's format from its first bytes. Each module here reads one format."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from morelike.media.formats import heif, jpeg, jpeg_xl, png, psd, raw, tiff
from morelike.media.source import Source, Unreadable, from_pillow, open_with_pillow


class Format(NamedTuple):
    name: str
    suffixes: str
    signature: bytes | None  # A regular expression for the file's start.
    read: Callable[[BinaryIO], Source] | None = None  # None if morelike cannot read the format.
    weak: bool = False  # Whether files of other kinds begin the same way, now and then.


def _plain(format: str, media_type: str, file: BinaryIO) -> Source:
    source = from_pillow(open_with_pillow(file, format), media_type)
    if format in ("GIF", "JPEG2000"):  # Pillow reads no metadata of these.
        source.tags.add_embedded(file)
    return source


RAW = Format("RAW", raw.SUFFIXES, raw.SIGNATURE, raw.read)
_TIFF = Format("TIFF", ".tif .tiff .btf", rb"(II|MM)([*+]\0|\0[*+])", tiff.read)
_FORMATS = (
    Format("JPEG", ".jpg .jpeg .jpe .jfif .mpo", rb"\xff\xd8\xff", jpeg.read),
    Format("PNG", ".png .apng", rb"\x89PNG\r\n\x1a\n", png.read),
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
    Format("Affinity Photo", ".afphoto", None),
    Format("Apple icon", ".icns", rb"icns\0"),
    Format("BPG", ".bpg", rb"BPG\xfb"),
    Format("Clip Studio", ".clip", rb"CSFCHUNK"),
    Format("DDS", ".dds", rb"DDS \|\0\0\0"),
    Format("DICOM", ".dcm .dicom", rb".{128}DICM"),
    Format("DPX", ".dpx", rb"SDPX\0|XPDS.{3}\0"),
    Format("EPS", ".eps", None),
    Format("FITS", ".fits .fts", None),
    Format("FLIF", ".flif", None),
    Format("GIMP", ".xcf", rb"gimp xcf "),
    Format("IFF", ".iff .ilbm .lbm", rb"FORM....ILBM"),
    Format("JPEG XR", ".jxr .wdp .hdp", rb"II\xbc[\0\1]"),
    Format("Krita", ".kra", None),
    Format("KTX", ".ktx .ktx2", rb"\xabKTX "),
    Format("Netpbm", ".pbm .pgm .ppm .pnm .pam", rb"P[4-6Ff]\s+(#[^\n]*\n)?\d+\s+\d+\s"),
    Format("OpenEXR", ".exr", rb"v/1\x01"),
    Format("OpenRaster", ".ora", None),
    Format("Paint.NET", ".pdn", None),
    Format("PaintShop Pro", ".pspimage", rb"Paint Shop Pro Image File"),
    Format("PCX", ".pcx .dcx", None),
    Format("Photo CD", ".pcd", None),
    Format("PICT", ".pict .pct", None),
    Format("QOI", ".qoi", rb"qoif\0"),
    Format("Radiance HDR", ".rgbe", rb"#\?(RADIANCE|RGBE)\n"),
    Format("SGI", ".sgi", None),
    Format("Sun raster", ".ras", rb"\x59\xa6\x6a\x95"),
    Format("SVG", ".svg .svgz", None),
    Format("TGA", ".tga", None),
    Format("Windows icon", ".ico .cur", None),
    Format("Windows metafile", ".wmf .emf", None),
    Format("X bitmap", ".xbm .xpm", None),
)
_BY_SUFFIX = {suffix: format for format in _FORMATS for suffix in format.suffixes.split()}
_VIDEO_SUFFIXES = {
    *(".3g2", ".3gp", ".avi", ".braw", ".crm", ".dv", ".flv", ".insv", ".lrv", ".m2t", ".m2ts"),
    *(".m4v", ".mjpeg", ".mjpg", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv"),
    *(".r3d", ".vob", ".webm", ".wmv"),
}
_CONTROL_CHARACTER = re.compile(rb"[\0-\x08\x0e-\x1a]")


def has_picture_suffix(path: Path) -> bool:
    """Whether the name promises a picture of a format that morelike reads."""
    format = _BY_SUFFIX.get(path.suffix.lower())
    return format is not None and format.read is not None


def has_video_suffix(path: Path) -> bool:
    return path.suffix.lower() in _VIDEO_SUFFIXES


def recognise(file: BinaryIO) -> Format:
    """The content decides. The name, if the file has one, counts only where the content cannot."""
    file.seek(0)
    start = file.read(512)
    if not start:
        raise Unreadable("The file is empty.")
    named = _BY_SUFFIX.get(Path(str(getattr(file, "name", ""))).suffix.lower())
    found = _by_signature(start)
    # Most RAW files begin as a TIFF does, and some have no signature at all.
    if (named is RAW and found in (None, _TIFF)) or (found is _TIFF and raw.is_in_tiff(file)):
        return RAW
    if found is None and named is not None and named.read is None:
        return named
    if found is None:
        names = dict.fromkeys(format.name for format in _FORMATS if format.read)
        raise Unreadable(
            f"The file is not a picture that can be read. Use one of {', '.join(names)}."
        )
    return found


def read(file: BinaryIO, format: Format) -> Source:
    if format.read is None:
        raise Unreadable(f"{format.name} pictures cannot be read. Export it as a JPEG or a PNG.")
    return format.read(file)


def _by_signature(start: bytes) -> Format | None:
    # Text may begin with any letters, but no picture that we read begins with text alone.
    is_text = not _CONTROL_CHARACTER.search(start)
    for format in _FORMATS:
        if format.signature and re.match(format.signature, start, re.DOTALL):
            return None if is_text and format.read else format
    return None
