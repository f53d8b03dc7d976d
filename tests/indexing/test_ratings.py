"""The stars and keywords that photo editors have given the pictures."""

import io
import os

import numpy as np
import tifffile

from morelike.media.decoding import tags_of
from morelike.media.xmp_editing import edited
from tests.media.support import exif, jpeg, xmp
from tests.support import images_of, import_array, index, noise, put

IPTC = b"".join(
    b"\x1c\x02\x19" + len(word).to_bytes(2) + word for word in ("Möwe".encode(), b"caf\xe9 au lait")
)


def marks(library, collection):
    return [(image.rating, image.keywords) for image in images_of(library, collection)]


def test_stars_and_keywords_are_read_from_wherever_they_lie(tmp_path):
    def read(content):
        tags = tags_of(put(tmp_path, "picture", content))
        return tags.rating(), tags.keywords()

    resource = b"Photoshop 3.0\08BIM\x04\x04\0\0" + len(IPTC).to_bytes(4) + IPTC
    segment = b"\xff\xed" + (len(resource) + 2).to_bytes(2) + resource
    tiff, numbers = io.BytesIO(), np.frombuffer(IPTC.ljust(32, b"\0"), "<u4")  # As in Photoshop.
    tifffile.imwrite(tiff, np.asarray(noise(1)), extratags=[(33723, "I", 8, numbers.tolist())])
    assert read(jpeg()) == (None, [])
    assert read(jpeg(exif=exif(Rating=3))) == (3, [])
    assert read(jpeg(exif=exif(Rating=3), xmp=edited(None, ["a & b", "c"], 0))) == (
        0,
        ["a & b", "c"],
    )
    assert read(jpeg(xmp=xmp('xap:Rating="-1.0"'))) == (-1, [])
    for nonsense in ("nan", "99", "five"):
        assert read(jpeg(xmp=xmp(f'xap:Rating="{nonsense}"'))) == (None, [])
    assert read(jpeg()[:2] + segment + jpeg()[2:]) == (None, ["Möwe", "café au lait"])
    assert read(tiff.getvalue()) == (None, ["Möwe", "café au lait"])


def test_a_scan_follows_the_sidecar_that_was_written_last(library, folder):
    put(folder, "a.jpg", jpeg(xmp=edited(None, ["inside"], 1)))
    assert marks(library, index(library, folder)) == [(1, ["inside"])]

    def after_a_scan():
        collection = index(library, folder)
        assert collection.encoded == 0
        return marks(library, collection)[0]

    darktable = put(folder, "a.jpg.xmp", edited(None, ["gulls"], 3))
    os.utime(darktable, (1e9, 1e9))
    assert after_a_scan() == (3, ["inside", "gulls"])
    lightroom = put(folder, "a.xmp", edited(None, [], 5))
    assert after_a_scan() == (5, ["inside", "gulls"])
    lightroom.unlink(), darktable.unlink()
    assert after_a_scan() == (1, ["inside"])


def test_imported_vectors_get_the_marks_of_their_pictures(library, folder, tmp_path):
    put(folder, "a.jpg", jpeg(exif=exif(Rating=2)))
    put(folder, "b.png", 2)
    put(folder, "b.xmp", edited(None, ["gulls"], 5))
    table = put(tmp_path, "table.csv", b"path\na.jpg\nb.png\n")
    id = import_array(library, np.eye(2), table=table, root=folder)
    assert marks(library, library.collection(id)) == [(2, None), (5, ["gulls"])]
