"""What darktable itself makes of our sidecars."""

import io
import re
import shutil
import subprocess
import zipfile

import numpy as np
import pytest
from PIL import Image

from morelike.media.decoding import tags_of
from tests.kinds.culls.support import Cull, lit, take
from tests.media.support import dng, editors_xmp
from tests.shoots import scene
from tests.support import encoded, index, noise, put

pytestmark = pytest.mark.slow

# One step of history: an exposure of +1 EV.
BRIGHTER = editors_xmp(
    'darktable:xmp_version="4" darktable:history_end="1" darktable:auto_presets_applied="1"',
    """<darktable:history><rdf:Seq><rdf:li darktable:num="0" darktable:operation="exposure"
    darktable:enabled="1" darktable:modversion="6" darktable:multi_priority="0"
    darktable:params="00000000000000000000803f00004842000080c000000000"/>
    </rdf:Seq></darktable:history>""",
)


@pytest.fixture
def develop(tmp_path):
    """Has darktable export a picture, as it would with the sidecar that lies beside it."""
    if not shutil.which("darktable-cli"):
        pytest.skip("darktable is not installed")

    def run(picture, out):
        settings = ["--configdir", tmp_path / "settings", "--cachedir", tmp_path / "cache"]
        # The flags ask for EXIF, tags and the history in the JPEG, as darktable's window does.
        settings += ["--conf", "plugins/lighttable/export/metadata_flags=2f", "--disable-opencl"]
        subprocess.run(["darktable-cli", picture, out, "--core", *settings], check=True)
        with Image.open(out) as developed:
            steps = re.findall(rb'darktable:operation="(\w+)', out.read_bytes())
            return np.asarray(developed, float), steps

    return run


@pytest.mark.parametrize("in_place", [False, True])
def test_darktable_shows_the_same_pictures_with_our_marks(
    api, library, folder, tmp_path, develop, in_place
):
    dark = noise(1, (320, 240)).point(lambda value: value // 2)
    original = put(folder, "original.jpg", encoded(dark, "JPEG"))
    put(folder, "original.jpg.xmp", BRIGHTER)
    assert develop(original, folder / "finished.jpg")[0].mean() > 1.2 * np.mean(dark)
    assert b"darktable:history" in (folder / "finished.jpg").read_bytes()
    pictures = (original, folder / "finished.jpg", put(folder, "raw.dng", dng(dark)))
    before = [develop(each, tmp_path / f"{each.stem} before.jpg") for each in pictures]

    search = api.start(index(library, folder).id, 1, name="Gulls, Kiel")
    for options in ({"scope": "all"}, {"scope": "all", "rating": 4}):
        if in_place:
            api.post(f"{search}/sidecars", options)
        else:
            archive = api.download(f"{search}/export", format="xmp", **options)
            zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
    for picture, (pixels, steps) in zip(pictures, before, strict=True):
        out = tmp_path / f"{picture.stem} after.jpg"
        new_pixels, new_steps = develop(picture, out)
        if picture.suffix == ".jpg":  # The DNG's pixels differ from run to run, with no sidecar.
            assert abs(new_pixels - pixels).mean() < 0.5, picture.name
        assert new_steps == steps, picture.name
        assert (tags_of(out).rating(), tags_of(out).keywords()) == (4, ["Gulls Kiel"])


def test_darktable_reads_a_culls_verdicts(api, library, folder, tmp_path, develop):
    take(folder, "good.jpg", scene(1), 0), take(folder, "dark.jpg", lit(scene(1), 0.3), 1)
    api.post(f"{Cull(api, index(library, folder).id).route}/sidecars", {"best": 1})
    for name, rating in (("good.jpg", 5), ("dark.jpg", -1)):
        develop(folder / name, tmp_path / name)
        assert tags_of(tmp_path / name).rating() == rating
