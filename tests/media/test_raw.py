import io
import struct

import numpy as np
from PIL import Image

from tests.support import encoded, index, noise, put

_TYPES = {"B": 1, "s": 2, "H": 3, "I": 4}


def dng(picture, orientation=1):
    """The least that LibRaw takes: blank sensor data, and the picture as its preview."""
    sensor, preview = bytes(2 * 64 * 64), encoded(picture, "JPEG", quality=95)
    content = bytearray(b"II*\0" + bytes(4) + sensor + preview + bytes(len(preview) % 2))

    def directory(tags, next=0):
        entries = b""
        for tag, (kind, *values) in sorted(tags.items()):
            data = values[0] if kind == "s" else struct.pack(f"<{len(values)}{kind}", *values)
            entries += struct.pack("<HHI", tag, _TYPES[kind], len(data) // struct.calcsize(kind))
            entries += data.ljust(4, b"\0") if len(data) <= 4 else struct.pack("<I", len(content))
            content.extend(data if len(data) > 4 else b"")
        start = len(content)
        content.extend(struct.pack("<H", len(tags)) + entries + struct.pack("<I", next))
        return start

    def strip(size, start, data):
        return {256: ("I", size[0]), 257: ("I", size[1]), 273: ("I", start), 279: ("I", len(data))}

    mosaic = {254: ("I", 0), 258: ("H", 16), 259: ("H", 1), 262: ("H", 32803), 277: ("H", 1)}
    mosaic |= {33421: ("H", 2, 2), 33422: ("B", 0, 1, 1, 2), **strip((64, 64), 8, sensor)}
    main = {254: ("I", 1), 258: ("H", 8, 8, 8), 259: ("H", 7), 262: ("H", 6), 277: ("H", 3)}
    main |= {271: ("s", b"Maker\0"), 272: ("s", b"Model\0"), 274: ("H", orientation)}
    main |= {330: ("I", directory(mosaic)), 50706: ("B", 1, 4, 0, 0)}
    content[4:8] = struct.pack(
        "<I", directory(main | strip(picture.size, 8 + len(sensor), preview))
    )
    return bytes(content)


def test_a_raw_file_is_shown_upright_through_its_preview(api, library, folder):
    picture = noise(1, (160, 120))
    put(folder, "a.DNG", dng(picture, orientation=6)), put(folder, "broken.nef", b"II*\0")
    index(library, folder)
    (image,) = api.images(1)
    shown = np.asarray(Image.open(io.BytesIO(api.download("/images/1/preview"))), float)
    assert (image["width"], image["height"]) == (120, 160)
    assert abs(shown - np.asarray(picture.transpose(Image.Transpose.ROTATE_270))).mean() < 4
    assert "RAW file is damaged" in api.items("/collections/1/skipped")[0]["reason"]


def test_a_raw_and_a_jpeg_of_one_name_share_a_tile_and_both_are_exported(api, library, folder):
    put(folder, "a.dng", dng(noise(1, (160, 120)))), put(folder, "A.JPG", encoded(noise(1), "JPEG"))
    put(folder, "b.png", 2)
    index(library, folder)
    session = api.start(1, 3)
    assert [image["path"] for image in api.items(f"{session}/batch")] == ["A.JPG"]
    api.label(session, {1: True})
    for page in ("/collections/1", session):
        assert 'alt="a.dng"' not in api.client.get(page).text
    assert {row["path"] for row in api.table(session)} == {"A.JPG", "a.dng", "b.png"}


def test_a_raw_file_that_loses_its_jpeg_gets_its_own_vector_back(api, library, folder):
    put(folder, "a.dng", dng(noise(1, (160, 120)))), put(folder, "a.jpg", encoded(noise(2), "JPEG"))
    index(library, folder)
    (folder / "a.jpg").rename(folder / "b.jpg")
    assert index(library, folder).encoded == 1
    assert [image["path"] for image in api.items(f"{api.start(1, 2)}/batch")] == ["a.dng"]
