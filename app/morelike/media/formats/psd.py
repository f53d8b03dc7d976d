"""Photoshop's PSD and PSB, through the merged copy of their layers, which lies on white.

Pillow reads only 8-bit PSD, and takes a saved selection for transparency. psd-tools loads every
layer, refuses a file for one odd resource, and shows the missing part of a cut file as black.
"""

import io
import struct
from typing import BinaryIO

import numpy as np
from PIL import Image

from morelike.media import colour, xmp
from morelike.media.source import Source, Unreadable
from morelike.media.tags import Tags

_MODES = {0: "1", 1: "L", 2: "P", 3: "RGB", 4: "CMYK", 7: "L", 8: "L", 9: "LAB"}
_IPTC, _PROFILE, _VERSION, _EXIF, _XMP = 1028, 1039, 1057, 1058, 1060  # Resources' numbers.


def read(file: BinaryIO) -> Source:
    file.seek(0)
    version, channels, height, width, bits, mode_number = struct.unpack(
        ">4xH6xHIIHH", file.read(26)
    )
    mode = _MODES[mode_number]
    palette = _section(file)
    resources = _resources(_section(file))
    layers_size = int.from_bytes(file.read(4 * version))
    pixels_start = file.tell() + layers_size
    if resources.get(_VERSION, b"")[4:5] == b"\0":
        raise Unreadable(
            "The Photoshop file holds no merged picture. Save it with Maximize Compatibility on."
        )

    def load(shorter_side: int) -> Image.Image:
        file.seek(pixels_start)
        compression, row_bytes = int.from_bytes(file.read(2)), (width * bits + 7) // 8
        if compression > 1:
            raise Unreadable("The Photoshop file's compression is unknown. Export it as a TIFF.")
        # Packed rows are preceded by their lengths.
        table = file.read(compression * channels * height * 2 * version)
        lengths = np.frombuffer(table, f">u{2 * version}").reshape(channels, -1)
        bands = []
        for channel in range(Image.getmodebands(mode)):
            if compression:
                rows = _unpacked(file.read(int(lengths[channel].sum())), row_bytes * height)
            else:
                rows = file.read(row_bytes * height)
            bands.append(_band(rows, (width, height), bits, inverted=mode == "CMYK"))
        picture = Image.merge(mode, bands) if len(bands) > 1 else bands[0]
        if mode == "P":
            picture.putpalette(palette, "RGB;L")
        if bits != 32:  # Those values were linear, as their profile says, but are sRGB by now.
            picture.info["icc_profile"] = resources.get(_PROFILE)
        return picture

    tags = Tags()
    tags.add_exif(resources.get(_EXIF))
    tags.add_xmp(resources.get(_XMP))
    tags.add_iptc(resources.get(_IPTC))
    return Source((width, height), "image/vnd.adobe.photoshop", load, tags=tags)


def _section(file: BinaryIO) -> bytes:
    size = int.from_bytes(file.read(4))
    end = file.tell() + size
    content = file.read(min(size, xmp.MAX_BYTES))
    file.seek(end)
    return content


def _resources(section: bytes) -> dict[int, bytes]:
    """Each has a signature, a number, a name and its content. The last two are of even length."""
    found, stream = {}, io.BytesIO(section)
    while len(header := stream.read(7)) == 7:
        stream.read(header[6] | 1)
        content = found[int.from_bytes(header[4:6])] = _section(stream)
        stream.read(len(content) % 2)
    return found


def _unpacked(packed: bytes, size: int) -> bytes:
    import imagecodecs

    return bytes(imagecodecs.packbits_decode(packed, out=size))


def _band(rows: bytes, size: tuple[int, int], bits: int, inverted: bool) -> Image.Image:
    if bits == 1:
        return Image.frombytes("1", size, rows, "raw", "1;I")
    values = np.frombuffer(rows, {8: "u1", 16: ">u2", 32: ">f4"}[bits]).reshape(size[::-1])
    values = colour.from_linear(values) if bits == 32 else colour.scaled(values, bits)
    return Image.fromarray(255 - values if inverted else values)
