"""Public samples of picture formats, against what Chromium, or else plain Pillow, shows of them."""

import base64
import io

import numpy as np
import pillow_heif
import pytest
from PIL import Image

from tests.browser.support import chromium
from tests.support import index

pytestmark = pytest.mark.slow

_DRAW = """async source => {
    const picture = await createImageBitmap(await (await fetch(source)).blob());
    const canvas = Object.assign(
        document.createElement("canvas"), {width: picture.width, height: picture.height});
    const pen = canvas.getContext("2d");
    pen.fillStyle = "white";
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.drawImage(picture, 0, 0);
    return canvas.toDataURL().split(",")[1];
}"""


def small(picture):
    return np.asarray(picture.convert("RGB").resize((4, 4), Image.Resampling.BOX), float)


def test_every_sample_is_indexed_and_shown_as_a_browser_shows_it(data_sets, library, api):
    pillow_heif.register_heif_opener()
    collection = index(library, data_sets / "formats")
    images, gaps = api.images(collection.id), {}
    assert (len(images), api.items(f"/collections/{collection.id}/skipped")) == (193, [])
    with chromium() as browser:
        page = browser.new_page()
        for image in images:
            ours = [
                Image.open(io.BytesIO(api.download(f"/images/{image['id']}/{kind}")))
                for kind in ("thumbnail", "preview")
            ]
            content = api.download(f"/images/{image['id']}/file")
            if not image["path"].endswith((".tif", ".tiff", ".heic")):  # Chromium can't show these.
                source = f"data:;base64,{base64.b64encode(content).decode()}"
                content = base64.b64decode(page.evaluate(_DRAW, source))
            theirs = Image.open(io.BytesIO(content))
            if theirs.mode.startswith("I;16"):
                theirs = Image.fromarray(np.uint8(np.asarray(theirs) / 257))
            assert theirs.size == (image["width"], image["height"]), image["path"]
            gaps[image["path"]] = max(abs(small(p) - small(theirs)).mean() for p in ours)
    print(f"\n{len(gaps)} compared. The largest mean difference, of 255: {max(gaps.values()):.1f}")
    assert {path: round(gap) for path, gap in gaps.items() if gap > 8} == {}
