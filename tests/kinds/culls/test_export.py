"""A cull's verdicts and stars, as editors and tables get them."""

import json
import shutil
import subprocess
import zipfile
from io import BytesIO

import pytest
from PIL import ImageFilter

from tests.kinds.culls.support import Cull, take
from tests.shoots import scene
from tests.support import index, printed

FIELDS = ("Rating", "Pick", "Good", "PickLabel")


@pytest.fixture
def cull(api, library, folder):
    for number in range(3):
        for second, (name, radius) in enumerate({"keep": 0, "spare": 0.5, "reject": 3}.items()):
            frame = scene(number).filter(ImageFilter.GaussianBlur(radius))
            take(folder, f"{number}{name}.jpg", frame, 60 * number + second)
    return Cull(api, index(library, folder).id)


def as_exiftool_reads(folder, suffix):
    exiftool = shutil.which("exiftool") or pytest.skip("ExifTool is not on PATH")
    command = [exiftool, "-j", "-n", *(f"-XMP:{f}" for f in FIELDS), *folder.glob(f"*{suffix}")]
    found = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return {
        each["SourceFile"].rpartition("/")[2].partition(".")[0]: tuple(map(each.get, FIELDS))
        for each in found
    }


@pytest.mark.parametrize(("format", "suffix"), [("xmp", ".jpg.xmp"), ("xmp-copies", ".jpg")])
def test_one_export_gives_each_picture_its_own_verdict(api, cull, tmp_path, format, suffix):
    cull.say("keep", "0keep.jpg", rating=2)
    scale = api.attribute(1, best=1, filters={"among": "culls/1"}, pinned=cull.ids("2keep.jpg"))
    api.compare(scale, (*cull.ids("2keep.jpg", "1keep.jpg"), "left"))
    best = {"best_by": scale[1:], "best_rating": 4}
    zipfile.ZipFile(
        BytesIO(api.download(f"{cull.route}/export", format=format, **best))
    ).extractall(tmp_path / "out")
    assert as_exiftool_reads(tmp_path / "out", suffix) == {
        **{f"{n}keep": (stars, 1, True, 3) for n, stars in enumerate([2, 1, 4])},
        **{f"{n}spare": (0, 0, None, 0) for n in range(3)},
        **{f"{n}reject": (-1, -1, False, 1) for n in range(3)},
    }


def test_verdicts_that_were_written_in_place_stand_and_can_change(api, library, folder, cull):
    before = {path: each["verdict"] for path, each in cull.results().items()}
    api.post(f"{cull.route}/sidecars", {"best": 1})
    index(library, folder)
    assert {path: each["verdict"] for path, each in Cull(api).results().items()} == before
    assert sorted(each["rating"] for each in cull.results(verdict="keep").values()) == [1, 1, 5]
    cull.say("keep", "0reject.jpg"), cull.say("spare", "0keep.jpg", "1reject.jpg")
    api.post(f"{cull.route}/sidecars", {})
    index(library, folder)
    assert Cull(api).having("keep") == {"0reject.jpg", "1keep.jpg", "2keep.jpg"}
    assert api.get("/collections/1/images", path="1reject.jpg")["items"][0]["rating"] == 0


def test_its_tables_come_back_with_their_stars(api, library, cull):
    cull.say("keep", "0spare.jpg", rating=3), cull.say("reject", "1keep.jpg")
    for scope, guesses in (("all", 7), ("answers", 0)):
        other, table = Cull(api), api.download(f"{cull.route}/export", scope=scope)
        assert api.send_file(f"{other.route}/import", table)["guesses"] == guesses
        assert other.results() == cull.results()
    typed = b"File;Flag;Stars\n2spare.jpg;Picked;5,0\n2keep.jpg;rejected;\n"
    api.send_file(f"{cull.route}/import", typed)
    assert cull.results(verdict="keep")["2spare.jpg"]["rating"] == 5
    refusal = api.send_file(f"{cull.route}/import", typed.replace(b"5,0", b"7"), 422)
    assert "Line 2" in str(refusal)
    items = printed("export", "--cull", 1, "--best", 3, data_dir=library.settings.data_dir)["items"]
    assert sorted(each["rating"] for each in items if each["verdict"] == "keep") == [3, 5, 5]


def test_a_guess_that_was_written_gives_way_to_a_later_choice(api, library, folder, cull):
    api.post(f"{cull.route}/sidecars", {}), index(library, folder)
    cull.say("keep", "0spare.jpg")
    assert cull.having("keep") == {"0spare.jpg", "1keep.jpg", "2keep.jpg"}
    assert cull.results()["0keep.jpg"]["rating"] is None
