import io
import json
import random
import zlib
from datetime import UTC, datetime, timedelta

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import ExifTags, Image, ImageFile

from morelike.library.tables import Image as ImageRecord
from morelike.media import dates
from morelike.media.decoding import tags_of
from morelike.media.sidecars import Sidecars
from tests.media.support import box, dng, exif, jpeg, png, psd, xmp
from tests.support import encoded, images_of, index, noise, put

TAKEN = datetime(2011, 3, 9, 14, 30, 5)
TEXT, ISO, LATER = "2011:03:09 14:30:05", "2011-03-09T14:30:05+02:00", "2020:01:01 00:00:00"
EXIF = exif(Make="Acme Ltd", Model="One", DateTimeOriginal=TEXT, DateTime=LATER)
XMP = xmp(f'exif:DateTimeOriginal="{ISO}" tiff:Make="Acme" tiff:Model="One"')
TAKEOUT = json.dumps(
    {
        "creationTime": {"timestamp": "9"},
        "photoTakenTime": {"timestamp": f"{TAKEN.timestamp():.0f}"},
    }
).encode()


def heic(**options):
    pillow_heif.from_pillow(noise(1, (64, 64))).save(content := io.BytesIO(), **options)
    return content.getvalue()


def jpeg_xl(*extra):
    return imagecodecs.jpegxl_encode(np.zeros((8, 8), "u1"), usecontainer=True) + box(*extra)


def cr3():
    camera, moment = Image.Exif(), Image.Exif()  # Each is a block of its own.
    camera.update({271: "Acme", 272: "One", 306: LATER}), moment.update({36867: TEXT})
    parts = box(b"CMT1", camera.tobytes()[6:]) + box(b"CMT2", moment.tobytes()[6:])
    return box(b"ftyp", b"crx \0\0\0\1") + box(b"moov", box(b"uuid", bytes(16) + parts))


def little_endian():
    block = Image.Exif()
    block.load(EXIF), block.get_ifd(ExifTags.IFD.Exif)
    block.endian = "<"
    return block.tobytes()[6:]


FILES = {
    **{
        f"exif.{format}": lambda format=format: encoded(noise(1), format, exif=EXIF)
        for format in ("jpeg", "png", "webp", "avif", "tiff")
    },
    **{
        f"xmp.{format}": lambda format=format: encoded(noise(1), format, xmp=XMP)
        for format in ("jpeg", "webp", "avif")
    },
    "xmp.tiff": lambda: encoded(noise(1), "TIFF", tiffinfo={700: XMP}),
    "xmp.jp2": lambda: encoded(noise(1), "JPEG2000") + box(b"uuid", bytes(16) + XMP),
    "exif.heic": lambda: heic(exif=EXIF),
    "xmp.heic": lambda: heic(xmp=XMP),
    "exif.jxl": lambda: jpeg_xl(b"Exif", bytes(4) + EXIF[6:]),
    "xmp.jxl": lambda: jpeg_xl(b"brob", b"xml " + imagecodecs.brotli_encode(XMP)),
    "exif.psd": lambda: psd(np.zeros((1, 4, 4), "u1"), 1, resources={7: b"odd", 1058: EXIF[6:]}),
    "xmp.psd": lambda: psd(np.zeros((1, 4, 4), "u1"), 1, resources={1060: XMP}),
    "late exif.png": lambda: png(b"eXIf", EXIF[6:], at_end=True),
    "late xmp.png": lambda: png(b"iTXt", b"XML:com.adobe.xmp" + bytes(5) + XMP, at_end=True),
    "hex.png": lambda: png(
        b"zTXt", b"Raw profile type APP1\0\0" + zlib.compress(b"\nAPP1\n 9\n" + EXIF.hex().encode())
    ),
    "a.cr3": cr3,
    "a.raf": lambda: b"FUJIFILMCCD-RAW ".ljust(148, b"\0") + jpeg(exif=EXIF),
    "a.mrw": lambda: b"\0MRM\0\0\1\0\0TTW\0\0\1\0" + EXIF[6:],
    "a.orf": lambda: b"IIRO" + little_endian()[4:],
    "a.rw2": lambda: b"IIU\0" + little_endian()[4:],
    "a.nef": lambda: EXIF[6:],
}


def date_and_camera(path):
    tags = tags_of(path)
    return tags.taken_at(), tags.camera()


@pytest.mark.parametrize("name", FILES)
def test_the_date_and_camera_are_read_from_every_format_with_nothing_decoded(
    tmp_path, monkeypatch, name
):
    path = put(tmp_path, name, FILES[name]())
    monkeypatch.delattr(ImageFile.ImageFile, "load_prepare")
    assert date_and_camera(path) == (TAKEN, "Acme One")


IPTC = b"\x1c\x02\x37\0\x0820110309\x1c\x02\x3c\0\x0b143005+0200"


def iptc_as_numbers():
    """As Photoshop writes it in a TIFF."""
    numbers = np.frombuffer(IPTC + bytes(-len(IPTC) % 4), "<u4").tolist()
    tag = (ExifTags.Base.IPTCNAA, "I", len(numbers), numbers)
    tifffile.imwrite(content := io.BytesIO(), np.zeros((4, 4), "u1"), extratags=[tag])
    return content.getvalue()


def iptc():
    segment = b"Photoshop 3.0\08BIM\4\4\0\0" + len(IPTC).to_bytes(4) + IPTC
    return jpeg(extra=b"\xff\xed" + (len(segment) + 2).to_bytes(2) + segment)


def gps():
    block, utc = Image.Exif(), TAKEN.astimezone(UTC)
    block[ExifTags.IFD.GPSInfo] = {29: f"{utc:%Y:%m:%d}", 7: (utc.hour, utc.minute, utc.second)}
    return jpeg(exif=block.tobytes())


def stray_offset():
    block = exif(ImageDescription="Lies beyond the end", DateTimeOriginal=TEXT)
    return jpeg(exif=block[:24] + b"\0\1\0\0" + block[28:])


OTHER_FILE = '<rdf:Description exif:DateTimeOriginal="1999-01-01"/>'
PLACES = {
    "digitized": jpeg(exif=exif(DateTimeDigitized=TEXT, DateTime=LATER)),
    "modified": jpeg(exif=exif(DateTimeOriginal="0000:00:00 00:00:00", DateTime=TEXT)),
    "as bytes": jpeg(exif=exif(DateTimeOriginal=TEXT.encode())),
    "after a stray offset": stray_offset(),
    "XMP before modified": jpeg(exif=exif(DateTime=LATER), xmp=XMP),
    "EXIF before XMP": jpeg(exif=EXIF, xmp=xmp('exif:DateTimeOriginal="1999-01-01"')),
    "element": jpeg(xmp=xmp(elements=f"<photoshop:DateCreated>{ISO}</photoshop:DateCreated>")),
    "not nested": jpeg(xmp=xmp(f'xap:CreateDate="{ISO}"', f"<xap:Parts>{OTHER_FILE}</xap:Parts>")),
    "XMP cut short": jpeg(xmp=XMP[:-50]),
    "long XMP": png(
        b"zTXt",
        b"XML:com.adobe.xmp\0\0"
        + zlib.compress(xmp(elements=" " * 2**22 + f"<xap:CreateDate>{ISO}</xap:CreateDate>")),
    ),
    "IPTC": iptc(),
    "IPTC as numbers": iptc_as_numbers(),
    "GPS": gps(),
    "PNG text": png(b"tEXt", b"Creation Time\0Wed, 09 Mar 2011 14:30:05 +0200"),
    "ImageMagick": png(b"tEXt", b"exif:DateTimeOriginal\0" + TEXT.encode(), at_end=True),
    "a RAW file's preview": dng(noise(1, (64, 48)), exif=EXIF),
}


@pytest.mark.filterwarnings("ignore:Truncated File Read")
@pytest.mark.parametrize("place", PLACES)
def test_the_date_is_found_wherever_it_lies(tmp_path, place):
    assert date_and_camera(put(tmp_path, "picture", PLACES[place]))[0] == TAKEN


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("2011-03-09T14:30:05.25Z", "2011-03-09 14:30:05"),
        ("2011-03-09T14:30-05:00", "2011-03-09 14:30:00"),
        ("2011/ 3/ 9  4: 3: 5", "2011-03-09 04:03:05"),
        ("20110309T143005", "2011-03-09 14:30:05"),
        ("2011:03:09:14:30:05", "2011-03-09 14:30:05"),
        ("2011:03:09 24:61:00", "2011-03-09 00:00:00"),
        ("2011-03-09+02:00", "2011-03-09 00:00:00"),
        ("Wed Mar  9 14:30:05 2011", "2011-03-09 14:30:05"),
        ("9 March 2011", "2011-03-09 00:00:00"),
        ("1931-07", "1931-07-01 00:00:00"),
        ("1931", "1931-01-01 00:00:00"),
        *((text, "None") for text in (":  :     :  :", "0001-01-01", "2011:02:30", "03/09/2011")),
    ],
)
def test_a_date_is_read_however_it_is_written(text, wanted):
    assert str(dates.parse(text)) == wanted


LONG = "Screenshot_20110309-143005_A rather long name of an app"


@pytest.mark.parametrize(
    ("picture", "sidecar"),
    [
        ("a.b.jpg", "a.b.xmp"),
        ("a.jpg", "a.jpg.xmp"),
        ("a.JPG", "A.jpg.XMP"),
        ("caf\u00e9.jpg", "cafe\u0301.Xmp"),
        ("a.jpg", "a.jpg.json"),
        ("a.jpg", "a.JSON"),
        ("a.jpg", "a.jpg.supplemental-metadata.json"),
        ("a.jpg", "a.jpg.supplemental-me.json"),
        ("a.jpg", "a.jpg..json"),
        ("a(1).jpg", "a(1).jpg.json"),
        ("a(1).jpg", "a.jpg(1).json"),
        ("a(12).jpg", "a.jpg.supplemental-metadata(12).json"),
        ("a-edited.jpg", "a.jpg.json"),
        ("a-bearbeitet(1).jpg", "a.jpg.suppl(1).json"),
        (f"{LONG}.jpg", f"{LONG[:46]}.json"),
        (f"{LONG[:47]}(1).jpg", f"{LONG[:46]}(1).json"),
    ],
)
def test_a_sidecar_gives_the_date_under_each_of_its_names(tmp_path, picture, sidecar):
    path = put(tmp_path, picture, jpeg(exif=exif(DateTime=LATER)))
    assert date_and_camera(path)[0].year == 2020
    put(tmp_path, sidecar, XMP if sidecar.lower().endswith("xmp") else TAKEOUT)
    assert date_and_camera(path)[0] == TAKEN


def test_the_sidecars_of_other_pictures_are_not_taken():
    names = ["a.png.xmp", "a.png.json", "ab.xmp", "a.jpg(1).json", "a.j.json", "b.jpg.json"]
    sidecars = Sidecars([*names, "c.xmp", "c.jpg.xmp", "c.jpg"])
    assert sidecars.of("a.jpg") == sidecars.of("b(1).jpg") == sidecars.of("a(2).jpg") == []
    assert sidecars.of("c.jpg") == ["c.jpg.xmp", "c.xmp"]


def test_an_editors_sidecar_corrects_the_camera_but_takeout_and_another_cameras_do_not(tmp_path):
    def year(name, sidecar, content):
        put(tmp_path, sidecar, content)
        return date_and_camera(put(tmp_path, name, jpeg(exif=EXIF)))[0].year

    corrected = 'exif:DateTimeOriginal="1999-01-01" tiff:Make="Acme" tiff:Model='
    assert year("a.jpg", "a.xmp", xmp(corrected + '"One"')) == 1999
    assert year("b.jpg", "b.xmp", xmp(corrected + '"Two"')) == 2011
    assert year("c.jpg", "c.jpg.json", b'{"photoTakenTime": {"timestamp": "999999999"}}') == 2011


def test_a_damaged_or_foreign_sidecar_gives_no_date(tmp_path):
    entities = b'<!DOCTYPE x [<!ENTITY a "2011">]>' + xmp('exif:DateTimeOriginal="&a;"')
    stamps = (b'"0"', b"1e400", b"9" * 30, b"null")
    for number, content in enumerate(
        [b"", b"\xff\xfe{", b"[1]", b"[" * 9999, b'{"shapes": []}', entities]
        + [b'{"photoTakenTime": {"timestamp": %s}}' % stamp for stamp in stamps]
    ):
        put(tmp_path, f"{number}.xmp", content), put(tmp_path, f"{number}.json", content)
        assert date_and_camera(put(tmp_path, f"{number}.jpg", jpeg())) == (None, None)


def test_indexing_gives_each_copy_of_a_picture_the_date_of_its_own_sidecar(library, folder):
    put(folder, "a.jpg", jpeg()), put(folder, "b.jpg", jpeg()), put(folder, "b.xmp", XMP)
    index(library, folder)
    with library.database.read() as db:
        found = [db.get(ImageRecord, id) for id in (1, 2)]
        assert [(image.taken_at, image.camera) for image in found] == [
            (None, None),
            (TAKEN, "Acme One"),
        ]


@pytest.mark.parametrize(
    ("zone", "in_sidecar", "wanted"),
    [
        ("-08:00", "2024-02-22T05:44:22.000Z", "2024-02-21 21:44:22"),
        ("-08:00", "2024-02-22T05:44:22+00:00", "2024-02-21 21:44:22"),
        ("", "2024-02-21T15:59:22Z", "2024-02-21 21:44:22"),
        ("-08:00", "2024-02-21T21:44:22Z", "2024-02-21 21:44:22"),
        ("-08:00", "2020-01-02T01:00:00Z", "2020-01-01 17:00:00"),
        ("-08:00", "2024-02-21T22:44:22-08:00", "2024-02-21 22:44:22"),
        ("", "2024-02-21T22:44:22", "2024-02-21 22:44:22"),
    ],
)
def test_a_sidecars_time_in_utc_is_put_on_the_cameras_clock(tmp_path, zone, in_sidecar, wanted):
    put(tmp_path, "a.jpg.xmp", xmp(f'exif:DateTimeOriginal="{in_sidecar}"'))
    block = exif(DateTimeOriginal="2024:02:21 21:44:22", OffsetTimeOriginal=zone)
    assert str(date_and_camera(put(tmp_path, "a.jpg", jpeg(exif=block)))[0]) == wanted


NAMES_WITH_A_TIME = (
    "IMG_%Y%m%d_%H%M%S",
    "IMG_%Y%m%d_%H%M%S_HDR~2",
    "IMG%Y%m%d%H%M%S",
    "PXL_%Y%m%d_%H%M%S123.PORTRAIT",
    "%Y%m%d_%H%M%S(1)",
    "%Y%m%d%H%M%S",
    "DJI_%Y%m%d%H%M%S_0001_D",
    "%Y-%m-%d %H.%M.%S",
    "Screenshot_%Y%m%d-%H%M%S_Maps",
    "Screenshot_%Y-%m-%d-%H-%M-%S-123_com.android.chrome",
    "Screenshot %Y-%m-%d %H%M%S",
    "Screenshot from %Y-%m-%d %H-%M-%S",
    "Screenshot %Y-%m-%d at %I.%M.%S\u202f%p",
    "Bildschirmfoto %Y-%m-%d um %H.%M.%S",
    "WhatsApp Image %Y-%m-%d at %H.%M.%S (2)",
    "signal-%Y-%m-%d-%H%M%S_002",
    "photo_%Y-%m-%d_%H-%M-%S",
    "photo_12@%d-%m-%Y_%H-%M-%S",
    "KakaoTalk_%Y%m%d_%H%M%S123_01",
    "微信图片_%Y%m%d%H%M%S",
)
NAMES_WITH_A_DAY = ("IMG-%Y%m%d-WA0003", "WP_%Y%m%d_001", "%Y-%m-%d wedding 12")


def test_the_date_in_a_name_is_read():
    chance = random.Random(0)
    for _ in range(200):
        moment = datetime(2001, 9, 10) + timedelta(seconds=chance.randrange(7 * 10**8))
        for layout in NAMES_WITH_A_TIME:
            assert dates.in_name(moment.strftime(layout)) == moment, layout
        midnight = datetime.combine(moment, datetime.min.time())
        for layout in NAMES_WITH_A_DAY:
            assert dates.in_name(moment.strftime(layout)) == midnight, layout
        assert dates.in_name(f"FB_IMG_{moment.timestamp():.0f}123") == moment


@pytest.mark.parametrize(
    "name",
    [
        *("IMG_2023", "20230415", "ISIC_20120101", "part-20230415", "000020230415", "1681553700"),
        *(
            "IMG_20231345",
            "IMG_202304151",
            "IMG_20990101_120000",
            "n02102040_19991231",
            "1920x1080",
        ),
        *("20140512_3fa2c9e1b7_o", "20230415-1a2b-4c3d-8e9f-000000000000", "a3f20230415101500e9"),
        *("20140512_101112a9f3_o", "978-2019-03-1234"),
    ],
)
def test_a_number_that_only_looks_like_a_date_is_none(name):
    assert dates.in_name(name) is None


def test_a_name_gives_the_date_only_where_nothing_else_does(library, folder):
    put(folder, "IMG-20230415-WA0003.jpg", jpeg())
    put(folder, "IMG-20230415-WA0004.jpg", jpeg(exif=EXIF))
    put(folder, "2020-02-02/a.jpg", jpeg())
    found = {image.path: image.taken_at for image in images_of(library, index(library, folder))}
    assert [found[path] for path in sorted(found)] == [None, datetime(2023, 4, 15), TAKEN]
