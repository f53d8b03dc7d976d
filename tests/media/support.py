"""Files of the kinds that Pillow cannot write."""

import io
import os
import struct
import zlib

import imagecodecs
import numpy as np
from PIL import ExifTags, Image, ImageOps

from morelike.media.decoding import decode, header_of, open_source
from morelike.media.xmp_editing import Packet
from tests.support import encoded, noise, put

_TYPES = {"B": 1, "s": 2, "H": 3, "I": 4}


def shown(content, max_megapixels=500):
    return np.asarray(decode(io.BytesIO(content), max_megapixels).picture, int)


def gap(content, picture):
    """The mean difference, of 255, between how the file is shown and the picture."""
    return abs(shown(content) - np.asarray(picture.convert("RGB"))).mean()


def upright(picture, orientation):
    picture = picture.copy()
    picture.info["exif"] = exif(Orientation=orientation)
    return ImageOps.exif_transpose(picture)


def exif(**tags):
    """An EXIF block, with each tag in the directory where cameras put it."""
    block = Image.Exif()
    for name, value in tags.items():
        tag = ExifTags.Base[name]
        (block.get_ifd(ExifTags.IFD.Exif) if tag > 36_000 and name[:2] != "XP" else block)[tag] = (
            value
        )
    return block.tobytes()


def jpeg(**options):
    return encoded(noise(1), "JPEG", **options)


def xmp(attributes="", elements=""):
    return f"""<?xpacket begin="\ufeff"?><x:xmpmeta xmlns:x="adobe:ns:meta/">
    <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
    <rdf:Description xmlns:exif="http://ns.adobe.com/exif/1.0/"
      xmlns:xap="http://ns.adobe.com/xap/1.0/" xmlns:tiff="http://ns.adobe.com/tiff/1.0/"
      xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/" {attributes}>{elements}
    </rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>""".encode()


PREFIXES = {
    "acdsee": "http://ns.acdsee.com/iptc/1.0/",
    "crs": "http://ns.adobe.com/camera-raw-settings/1.0/",
    "darktable": "http://darktable.sf.net/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "mediapro": "http://ns.iview-multimedia.com/mediapro/1.0/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0",
    "xmpDM": "http://ns.adobe.com/xmp/1.0/DynamicMedia/",
}


def editors_xmp(attributes="", elements=""):
    """With the prefixes of the editors' own namespaces too."""
    return xmp(" ".join([*(f'xmlns:{p}="{n}"' for p, n in PREFIXES.items()), attributes]), elements)


def keyword_list(*keywords, name="dc:subject"):
    items = "".join(f"<rdf:li>{keyword}</rdf:li>" for keyword in keywords)
    return f"<{name}><rdf:Bag>{items}</rdf:Bag></{name}>"


def put_in_order(folder, files):
    """Each file is a day newer than the one before, and all are old."""
    for day, (name, content) in enumerate(files.items()):
        os.utime(put(folder, name, content), (1e9 + day * 86_400,) * 2)


def edited(content, keywords, rating):
    packet = Packet(content)
    packet.add_keywords(keywords)
    if rating is not None:
        packet.rate(rating)
    return packet.content()


def png(kind, content, at_end=False, checksum=None):
    """The first noise picture, with one more chunk before or after its pixels."""
    whole, at = encoded(noise(1)), -12 if at_end else 33
    checksum = zlib.crc32(kind + content) if checksum is None else checksum
    return (
        whole[:at] + len(content).to_bytes(4) + kind + content + checksum.to_bytes(4) + whole[at:]
    )


def box(kind, content):
    return (8 + len(content)).to_bytes(4) + kind + content


def psd(bands, mode, version=1, packed=False, resources=None, palette=b""):
    """`bands` is an array of channels, rows and columns."""
    count, height, width = bands.shape
    start = struct.pack(">H6xHIIHH", version, count, height, width, 8 * bands.itemsize, mode)
    blocks = b"".join(
        b"8BIM" + struct.pack(">H2xI", number, len(content)) + content + bytes(len(content) % 2)
        for number, content in (resources or {}).items()
    )
    rows = [row.tobytes() for row in bands.astype(bands.dtype.newbyteorder(">")).reshape(-1, width)]
    if packed:
        rows = [imagecodecs.packbits_encode(row) for row in rows]
        rows = [len(row).to_bytes(2 * version) for row in rows] + rows
    sections = b"".join(len(section).to_bytes(4) + section for section in (palette, blocks))
    return b"8BPS" + start + sections + bytes(4 * version) + packed.to_bytes(2) + b"".join(rows)


def dng(picture, orientation=1, preview="JPEG", shrink=1, **options):
    """The least that LibRaw takes. The preview is a "JPEG", a "bitmap", or None."""
    light = (np.asarray(picture) / 255) ** 2.2
    rows, columns = np.indices(light.shape[:2])
    sensor = (light[rows, columns, rows % 2 + columns % 2] * 65_535).astype("<u2").tobytes()
    small = (
        encoded(picture.reduce(shrink), "JPEG", quality=95, **options)
        if preview == "JPEG"
        else picture.tobytes()
    )
    content = bytearray(b"II*\0" + bytes(4) + sensor + small + bytes(len(small) % 2))

    def directory(tags):
        entries = b""
        for tag, (kind, *values) in sorted(tags.items()):
            data = values[0] if kind == "s" else struct.pack(f"<{len(values)}{kind}", *values)
            entries += struct.pack("<HHI", tag, _TYPES[kind], len(data) // struct.calcsize(kind))
            entries += data.ljust(4, b"\0") if len(data) <= 4 else struct.pack("<I", len(content))
            content.extend(data if len(data) > 4 else b"")
        start = len(content)
        content.extend(struct.pack("<H", len(tags)) + entries + bytes(4))
        return start

    def strip(start, data):
        width, height = picture.size
        return {256: ("I", width), 257: ("I", height), 273: ("I", start), 279: ("I", len(data))}

    main = {254: ("I", 0), 258: ("H", 16), 259: ("H", 1), 262: ("H", 32803), 277: ("H", 1)}
    main |= {33421: ("H", 2, 2), 33422: ("B", 0, 1, 1, 2), **strip(8, sensor)}
    if preview:
        compression, colours = (7, 6) if preview == "JPEG" else (1, 2)
        main = {330: ("I", directory(main)), 254: ("I", 1), 258: ("H", 8, 8, 8), 277: ("H", 3)}
        main |= {259: ("H", compression), 262: ("H", colours), **strip(8 + len(sensor), small)}
    main |= {271: ("s", b"Maker\0"), 272: ("s", b"Model\0"), 274: ("H", orientation)}
    content[4:8] = struct.pack("<I", directory(main | {50706: ("B", 1, 4, 0, 0)}))
    return bytes(content)


def read_header(file):
    return header_of(open_source(file))
