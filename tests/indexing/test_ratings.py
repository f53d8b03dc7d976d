"""The stars and keywords that photo editors have given the pictures."""

import io
import os

import numpy as np
import pytest
import tifffile

from morelike.media.decoding import tags_of
from tests.media.support import (
    dng,
    edited,
    editors_xmp,
    exif,
    jpeg,
    keyword_list,
    put_in_order,
    xmp,
)
from tests.support import encoded, images_of, import_array, index, noise, put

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
    assert after_a_scan() == (3, ["inside", "gulls"])  # The file is newer, so its own stay.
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


def said(path):
    tags = tags_of(path)
    return tags.rating(), tags.keywords()


@pytest.mark.parametrize(
    ("attributes", "stars"),
    [
        ('xap:Rating="3" xmpDM:pick="-1"', -1),
        ('xap:Rating="3" xmpDM:pick="1"', 3),
        ('xap:Rating="3" digiKam:PickLabel="1"', -1),
        ('xap:Rating="3" digiKam:PickLabel="3"', 3),
        ('xap:Rating="2" MicrosoftPhoto:Rating="99"', 2),
        ('MicrosoftPhoto:Rating="75"', 4),
        ('MicrosoftPhoto:Rating="1"', 1),
        ('acdsee:rating="2"', 2),
    ],
)
def test_each_programs_stars_and_rejects_are_read(tmp_path, attributes, stars):
    assert said(put(tmp_path, "a.jpg", jpeg(xmp=editors_xmp(attributes)))) == (stars, [])
    put(tmp_path, "b.xmp", editors_xmp(attributes))
    assert said(put(tmp_path, "b.jpg", jpeg(exif=exif(Rating=5)))) == (stars, [])


def test_keywords_are_read_from_windows_and_from_hierarchies(tmp_path):
    def keywords(*lists, **options):
        content = jpeg(xmp=editors_xmp(elements="".join(lists)), **options)
        return said(put(tmp_path, "a.jpg", content))[1]

    windows = exif(XPKeywords="выдра;river bank\0".encode("utf-16-le"))
    assert keywords(exif=windows) == ["выдра", "river bank"]
    tree = keyword_list("Animals|Otter", "darktable|exported", name="lr:hierarchicalSubject")
    assert keywords(tree) == ["Otter"]
    digikam = keyword_list("Places/Kiel", "AC/DC", name="digiKam:TagsList")
    assert keywords(keyword_list("AC/DC"), digikam) == ["AC/DC", "Kiel"]
    microsoft = keyword_list("Birds/heron", "to sort", name="MicrosoftPhoto:LastKeywordXMP")
    assert keywords(microsoft) == ["heron", "to sort"]
    assert keywords(microsoft, keyword_list("heron")) == ["heron"]


@pytest.mark.parametrize(
    ("word", "other", "encoding"),
    [
        ("чайка", "море", "cp1251"),
        ("γλάρος", "θάλασσα", "cp1253"),
        ("Łódź", "żaba", "cp1250"),
        ("かもめ", "海", "cp932"),
        ("Möwe", "café", "mac-roman"),
        ("чайка", "café", "cp1252"),  # It is written as "?????".
        ("ч" * 40 + "айка", "море", "utf-8"),  # It is cut at 64 bytes.
    ],
)
def test_a_keyword_in_an_old_encoding_gains_no_twin(tmp_path, word, other, encoding):
    texts = (each.encode(encoding, "replace")[:64] for each in (word, other, "plain"))
    records = b"".join(b"\x1c\x02\x19" + len(text).to_bytes(2) + text for text in texts)
    resource = b"Photoshop 3.0\08BIM\x04\x04\0\0" + len(records).to_bytes(4) + records
    segment = b"\xff\xed" + (len(resource) + 2).to_bytes(2) + resource
    content = jpeg(xmp=edited(None, [word], None), extra=segment)
    assert said(put(tmp_path, "a.jpg", content))[1] == [word, other, "plain"]


FROM_LIGHTROOM = 'xap:MetadataDate="2024-01-01" crs:Version="15"'


@pytest.mark.parametrize(
    ("sidecars", "wanted"),
    [
        ({"a.xmp": ("", keyword_list("heron"))}, (2, ["heron"])),
        ({"a.xmp": ("", keyword_list())}, (2, [])),
        ({"a.xmp": ('xap:Rating="4"', "")}, (4, ["heron", "to sort"])),
        ({"a.xmp": (FROM_LIGHTROOM, "")}, (None, [])),
        ({"a.xmp": ('xap:MetadataDate="2024" xap:Label="Red"', "")}, (2, ["heron", "to sort"])),
        (
            {
                "a.jpg.xmp": ('xap:Rating="4"', keyword_list("heron", "reed")),
                "a.xmp": (FROM_LIGHTROOM, keyword_list("reed")),
            },
            (None, ["reed"]),
        ),
    ],
)
def test_what_an_editor_removed_in_a_sidecar_is_gone(tmp_path, sidecars, wanted):
    files = {name: editors_xmp(*parts) for name, parts in sidecars.items()}
    put_in_order(tmp_path, {"a.jpg": jpeg(xmp=edited(None, ["heron", "to sort"], 2)), **files})
    assert said(tmp_path / "a.jpg") == wanted


MAY, JUNE = "2024:05:06 07:08:09", "2018:06:06 12:00:00"
FOR_DNG = 'photoshop:SidecarForExtension="DNG"'


@pytest.mark.parametrize(
    ("dates", "attributes", "described"),
    [
        ({"a.dng": MAY, "a.jpg": MAY}, FOR_DNG, "a.dng a.jpg"),
        ({"a.dng": MAY, "a.jpg": MAY}, f'{FOR_DNG} exif:DateTimeOriginal="1999"', "a.dng a.jpg"),
        ({"a.dng": MAY, "a.jpg": JUNE}, FOR_DNG, "a.dng"),
        ({"a.dng": MAY, "a.jpg": ""}, FOR_DNG, "a.dng"),
        ({"a.dng": MAY, "a.png": MAY}, FOR_DNG, "a.dng"),
        ({"a.dng": MAY, "a.jpg": JUNE}, "", "a.dng"),
        ({"a.dng": MAY, "a.jpg": ""}, "", "a.dng a.jpg"),
        ({"a.png": MAY, "a.jpg": JUNE}, f'exif:DateTimeOriginal="{JUNE}"', "a.jpg"),
        ({"a.png": MAY, "a.jpg": JUNE}, "", "a.png a.jpg"),
        ({"a.jpg": JUNE}, FOR_DNG, ""),
        ({"a.jpg": JUNE}, 'photoshop:SidecarForExtension="JPEG"', "a.jpg"),
        ({"a.jpeg": JUNE, "a.png": MAY}, 'photoshop:SidecarForExtension="JPG"', "a.jpeg"),
        ({"a.jpeg": JUNE, "a.jpg": MAY}, 'photoshop:SidecarForExtension="JPG"', "a.jpg"),
        ({"a.jpg": MAY}, f'{FOR_DNG} exif:DateTimeOriginal="{MAY}"', "a.jpg"),
    ],
)
def test_a_sidecar_with_a_short_name_describes_one_exposure(tmp_path, dates, attributes, described):
    for name, date in dates.items():
        put(tmp_path, name, dated(name, date))
    put(tmp_path, "a.xmp", xmp(f'xap:Rating="5" {attributes}'))
    assert [name for name in dates if said(tmp_path / name)[0] == 5] == described.split()


@pytest.mark.parametrize(
    ("video", "attributes", "stars"),
    [
        ("a.mp4", "", None),
        ("a.MOV", 'xmpDM:videoFrameRate="25"', None),
        ("a.MOV", f'photoshop:SidecarForExtension="MOV" exif:DateTimeOriginal="{MAY}"', None),
        ("a.MOV", "", 5),
        ("a.mp4", f'exif:DateTimeOriginal="{MAY}"', 5),
        ("a.mp4", 'photoshop:SidecarForExtension="JPG"', 5),
    ],
)
def test_a_picture_does_not_take_the_sidecar_of_a_video(tmp_path, video, attributes, stars):
    (
        put(tmp_path, video, b"film"),
        put(tmp_path, "a.xmp", editors_xmp(f'xap:Rating="5" {attributes}')),
    )
    assert said(put(tmp_path, "a.jpg", dated("a.jpg", MAY)))[0] == stars


def dated(name, date):
    block = exif(DateTimeOriginal=date)
    if name.endswith("dng"):
        return dng(noise(1, (64, 48)), exif=block)
    return encoded(noise(1), "PNG" if name.endswith("png") else "JPEG", exif=block)


def test_a_sidecar_with_a_full_name_describes_that_file_alone(tmp_path):
    put(tmp_path, "a.png.xmp", edited(None, [], 5))
    files = [put(tmp_path, name, 1) for name in ("a.png", "a.png.png")]
    assert [said(file)[0] for file in files] == [5, None]
