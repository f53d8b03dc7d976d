"""Sidecars and copies for photo editors. ExifTool says what they hold."""

import io
import json
import shutil
import subprocess
import zipfile

import numpy as np
import pytest
import tifffile
from PIL import Image

from morelike.media.source import Unreadable
from tests.media.support import (
    dng,
    edited,
    editors_xmp,
    exif,
    jpeg,
    keyword_list,
    put_in_order,
    shown,
    xmp,
)
from tests.support import encoded, index, noise, put, run

AWKWARD = "Möwen & <b>“gulls”</b>, ]]> &amp; 鳥"
LIGHTROOM = xmp(
    'xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/" crs:Exposure2012="+0.35" '
    'xap:Rating="2" photoshop:Instructions="one&#xA;two"',
    """<dc:subject xmlns:dc="http://purl.org/dc/elements/1.1/">
      <rdf:Bag><rdf:li>coast</rdf:li></rdf:Bag></dc:subject>
    <lr:hierarchicalSubject xmlns:lr="http://ns.adobe.com/lightroom/1.0/">
      <rdf:Bag><rdf:li>places|coast</rdf:li></rdf:Bag></lr:hierarchicalSubject>""",
)
DARKTABLE = xmp(
    'xmlns:darktable="http://darktable.sf.net/"',
    """<xap:Rating>1</xap:Rating><darktable:history><rdf:Seq>
    <rdf:li darktable:operation="exposure"/></rdf:Seq></darktable:history>""",
)
BOMB = b'<!DOCTYPE x [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><x>&b;</x>'


@pytest.fixture
def unpacked(api, tmp_path):
    """Exports every picture, checks the count that was promised, and asks ExifTool about each."""
    if not shutil.which("exiftool"):
        pytest.skip("ExifTool is not installed")

    def unpack(**wishes):
        route, out = f"{api.start(1, 1, name='keepers')}/export", tmp_path / "out"
        archive = zipfile.ZipFile(io.BytesIO(api.download(route, scope="all", **wishes)))
        assert api.get(f"{route}/count", scope="all", **wishes)["files"] == len(archive.namelist())
        archive.extractall(out)
        command = ["exiftool", "-json", "-struct", "-recurse", "--ext", "csv", "-XMP:all", "-Make"]
        told = subprocess.run([*command, "-Warning", "."], cwd=out, capture_output=True, check=True)
        found = {each["SourceFile"].removeprefix("./"): each for each in json.loads(told.stdout)}
        assert not [each for each in found.values() if "Warning" in each]
        return found

    return unpack


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_sidecars_come_in_both_namings_and_keep_what_was_there(library, folder, unpacked):
    put(folder, "day 1/a.dng", dng(noise(1, (64, 48))))
    put(folder, "day 1/a.jpg", jpeg())
    put(folder, "day 1/a.XMP", LIGHTROOM)
    put(folder, "day 1/a.dng.xmp", DARKTABLE)
    put(folder, "b.jpg", jpeg(xmp=xmp('photoshop:City="Kiel"')))
    put(folder, "c.png", 3)
    index(library, folder)
    before = contents(folder)
    found = unpacked(format="xmp", keyword=AWKWARD, rating=5)
    assert set(found) == {
        *("day 1/a.XMP", "day 1/a.dng.xmp", "day 1/a.jpg.xmp"),
        *("b.xmp", "b.jpg.xmp", "c.xmp", "c.png.xmp"),
    }
    assert {(each["Rating"], each["Subject"][-1]) for each in found.values()} == {(5, AWKWARD)}
    adobe = found["day 1/a.XMP"]
    assert (adobe["Exposure2012"], adobe["Instructions"]) == ("+0.35", "one\ntwo")
    assert adobe["Subject"] == ["coast", AWKWARD]
    assert adobe["HierarchicalSubject"] == ["places|coast", AWKWARD]
    assert found["day 1/a.dng.xmp"]["History"] == [{"Operation": "exposure"}]
    assert found["b.xmp"]["City"] == found["b.jpg.xmp"]["City"] == "Kiel"
    assert contents(folder) == before


def test_without_wishes_the_name_is_the_keyword_and_stars_stay(library, folder, unpacked):
    put(folder, "a.jpg", jpeg())
    put(folder, "a.xmp", edited(LIGHTROOM, ["keepers"], None))
    put(folder, "b.jpg", jpeg(exif=exif(Rating=4)))
    index(library, folder)
    found = unpacked(format="xmp")
    assert (found["a.xmp"]["Rating"], found["a.xmp"]["Subject"]) == (2, ["coast", "keepers"])
    assert (found["b.xmp"]["Rating"], found["b.xmp"]["Subject"]) == (4, ["keepers"])


def test_copies_have_the_xmp_inside_and_the_same_pixels(library, folder, tmp_path, unpacked):
    big = io.BytesIO()
    tifffile.imwrite(big, np.asarray(noise(5)), bigtiff=True, byteorder="<")
    swapped = io.BytesIO()
    tifffile.imwrite(swapped, np.asarray(noise(6)), byteorder=">")
    inside = {
        "x/a.jpg": jpeg(xmp=LIGHTROOM, exif=exif(Make="Acme")),
        "b.mpo": encoded(noise(2), "MPO", save_all=True, append_images=[noise(9)], xmp=DARKTABLE),
        "c.png": encoded(noise(3)),
        "d.tif": encoded(noise(4), "TIFF", tiffinfo={700: LIGHTROOM}),
        "e.tif": big.getvalue(),
        "f.tif": swapped.getvalue(),
        "g.dng": dng(noise(7, (64, 48))),
    }
    for name, content in inside.items():
        put(folder, name, content)
    webp = put(folder, "h.webp", encoded(noise(8), "WEBP"))
    put(folder, "c.xmp", LIGHTROOM)
    index(library, folder)
    found, out = unpacked(format="xmp-copies", keyword=AWKWARD, rating=4), tmp_path / "out"
    for name in (*inside, "h.xmp", "h.webp.xmp"):
        assert (found[name]["Rating"], found[name]["Subject"][-1]) == (4, AWKWARD), name
    for name, content in inside.items():
        assert np.array_equal(shown((out / name).read_bytes()), shown(content)), name
    assert found["x/a.jpg"]["Exposure2012"] == found["d.tif"]["Exposure2012"] == "+0.35"
    assert found["x/a.jpg"]["Make"] == "Acme" and found["c.png"]["Subject"] == ["coast", AWKWARD]
    assert (out / "x/a.jpg").read_bytes().count(b"<x:xmpmeta") == 1
    assert (out / "h.webp").read_bytes() == webp.read_bytes()
    with Image.open(out / "b.mpo") as ours, Image.open(folder / "b.mpo") as theirs:
        ours.seek(1), theirs.seek(1)
        assert ours.tobytes() == theirs.tobytes()


@pytest.mark.parametrize(
    "packet",
    [
        BOMB,
        BOMB.decode().encode("utf-16"),
        LIGHTROOM[:-60],
        b"<notes/>",
        xmp("", "<a>" * 5000 + "</a>" * 5000),
        xmp("", "<a/>" * 600_000),
    ],
    ids=["entities", "entities in UTF-16", "cut short", "other XML", "deep", "wide"],
)
def test_xmp_that_cannot_be_kept_is_refused(packet):
    with pytest.raises(Unreadable):
        edited(packet, ["gulls"], 5)


def test_a_refusal_names_the_file_and_comes_before_any_byte(api, library, folder):
    put(folder, "a.jpg", jpeg())
    put(folder, "z.jpg", jpeg(xmp=xmp(f'photoshop:City="{"x" * 65_000}"')))
    put(folder, "z.xmp", BOMB)
    route = f"{api.start(index(library, folder).id, 1)}/export"

    def refusal(status, **wishes):
        return api.refusal(status, "GET", route, scope="all", **wishes)

    assert "z.xmp" in refusal(409, format="xmp")
    assert "64 KB" in refusal(409, format="xmp-copies", keyword="k" * 200)
    assert "control character" in refusal(422, format="xmp", keyword="a\x01")
    assert "rating" in refusal(422, format="xmp", rating=6)
    assert "need the format xmp" in refusal(422, format="zip", rating=5)


def test_the_command_says_where_sidecars_go_and_writes_none_there(api, library, folder, tmp_path):
    put(folder, "a.jpg", jpeg())
    api.start(index(library, folder).id, 1)
    command = ("export", "--session", 1, "--scope", "all", "--format", "xmp", "--rating", 3)
    inside, outside = (
        run(*command, "--out", place / "s.zip", data_dir=library.settings.data_dir)
        for place in (folder, tmp_path)
    )
    assert "only ever read" in inside.stderr and list(folder.iterdir()) == [folder / "a.jpg"]
    assert "2 files" in outside.stderr and f"Unpack the ZIP into {folder}" in outside.stderr
    assert b"<xmp:Rating>3<" in zipfile.ZipFile(tmp_path / "s.zip").read("a.xmp")


def test_every_programs_fields_agree_with_the_new_marks(library, folder, tmp_path, unpacked):
    lists = ("MicrosoftPhoto:LastKeywordXMP", "mediapro:CatalogSets", "digiKam:TagsList")
    packet = editors_xmp(
        'xap:Rating="1" MicrosoftPhoto:Rating="1" xmpDM:pick="-1" digiKam:PickLabel="1" '
        'acdsee:categories="&lt;Categories>&lt;Category>old&lt;/Category>&lt;/Categories>"',
        "<acdsee:rating>1</acdsee:rating>" + "".join(keyword_list("old", name=n) for n in lists),
    )
    put(folder, "a.jpg", jpeg(xmp=packet, exif=exif(Rating=1, RatingPercent=1)))
    put(folder, "b.tif", encoded(noise(2), "TIFF", tiffinfo={700: packet}, exif=exif(Rating=1)))
    index(library, folder)
    for format, name in (("xmp", "a.jpg.xmp"), ("xmp-copies", "a.jpg")):
        found = unpacked(format=format, keyword="new", rating=4)[name]
        assert found["Subject"] == found["LastKeywordXMP"] == ["old", "new"]
        assert found["CatalogSets"] == found["TagsList"] == ["old", "new"]
        assert ">new</Category></Categories>" in found["Categories"]
    command = ["exiftool", "-a", "-s3", "-Rating*", "-Pick*"]
    for name in ("a.jpg.xmp", "a.jpg", "b.tif"):
        told = subprocess.run([*command, tmp_path / "out" / name], capture_output=True, check=True)
        assert set(map(int, told.stdout.split())) == {4, 75}, name


def test_a_new_sidecar_takes_no_settings_that_the_pixels_have(library, folder, unpacked):
    settings = 'crs:Exposure2012="+1" darktable:history_end="1" photoshop:City="Kiel"'
    put(folder, "done.jpg", jpeg(xmp=editors_xmp(f'{settings} crs:AlreadyApplied="True"')))
    put(folder, "to do.jpg", jpeg(xmp=editors_xmp(settings)))
    put(folder, "pair.dng", dng(noise(1, (64, 48))))
    put(folder, "pair.jpg", jpeg())
    put(folder, "pair.xmp", editors_xmp(settings))
    index(library, folder)
    found = unpacked(format="xmp")
    assert {each["City"] for each in found.values()} == {"Kiel"}
    assert [name for name, each in found.items() if "History_end" in each] == ["pair.xmp"]
    assert {name for name, each in found.items() if "Exposure2012" in each} == {
        *("to do.xmp", "to do.jpg.xmp", "pair.xmp", "pair.dng.xmp")
    }


def test_a_copy_lacks_the_keyword_that_its_sidecar_removed(library, folder, unpacked):
    inside = jpeg(xmp=edited(None, ["heron", "to sort"], None))
    put_in_order(folder, {"a.jpg": inside, "a.jpg.xmp": edited(None, ["heron"], None)})
    index(library, folder)
    assert unpacked(format="xmp-copies")["a.jpg"]["Subject"] == ["heron", "keepers"]


def test_a_title_becomes_one_keyword_and_a_typed_comma_gets_a_warning(api, library, folder):
    put(folder, "a.jpg", jpeg())
    route = f"{api.start(index(library, folder).id, 1, name='Gulls, Kiel | 2024')}/export"
    archive = zipfile.ZipFile(io.BytesIO(api.download(route, scope="all", format="xmp")))
    assert b">Gulls Kiel 2024<" in archive.read("a.jpg.xmp")
    count = api.get(f"{route}/count", scope="all", format="xmp", keyword="a, b")
    assert count["notes"] == ["darktable splits a keyword at each comma."]
