"""How often near-duplicates are misjudged, and edits confused with different pictures.

Bursts and copies are not found by these vectors alone, and have test_stacks.py.
"""

from collections import defaultdict
from itertools import combinations, cycle, pairwise

import numpy as np
import pytest
from PIL import Image

from morelike.encoders import ENCODERS
from morelike.learning.geometry import duplicates
from morelike.library.library import Library
from morelike.library.vectors import generations
from morelike.media import decoding
from morelike.media.edit_detection import is_edit
from morelike.settings import Settings
from tests.slow.conftest import DATA_DIR
from tests.slow.edits import HEAVY, LIGHT, saved
from tests.support import images_of, index, put

pytestmark = pytest.mark.slow

# The thresholds were set on other pictures: the first 50 of other classes, and coco's even places.
CLASSES = {"cars": 21, "jets": 34, "horses": 113, "bears": 183, "trains": 182}
# The largest share of different pictures that are folded, and of edits that are not.
CEILINGS = {
    "siglip2": (0.05, 0.2),
    "dinov2": (0.03, 0.13),
    "classic": (0.12, 0.56),
    "gist": (0.07, 0.3),
    "pixels": (0.08, 0.32),
}


@pytest.fixture(scope="module")
def folder(data_sets):
    """Pictures of five Corel classes, and everyday photographs with one light edit each."""
    folder = DATA_DIR / "near-duplicates"
    for name, number in CLASSES.items():
        files = sorted((data_sets / f"corel5k/images/{number:03}").iterdir())
        # Neighbouring files often come from one shoot, and they are the hard case.
        for file in files[50:][: 50 if name == "cars" else 40]:
            put(folder, f"classes/{name}/{file.name}", file.read_bytes())
    everyday = sorted((data_sets / "coco/images").rglob("*.jpg"))[1::2][:84]
    for file, edit in zip(everyday, cycle(LIGHT)):
        put(folder, f"edits/{file.stem}/original.jpg", file.read_bytes())
        edited = LIGHT[edit](Image.open(file).convert("RGB"))
        put(folder, f"edits/{file.stem}/{edit}.jpg", saved(edited))
    return folder


@pytest.fixture(scope="module")
def library():
    opened = Library(Settings(data_dir=DATA_DIR))
    yield opened
    opened.database.close()


def pairs_of(images, kind):
    """The rows of each two pictures of one class, or of a photograph and its edit."""
    groups = defaultdict(list)
    for image in images:
        if image.path.startswith(kind):
            groups[image.path.split("/")[1]].append(image.row)
    return np.array([pair for rows in groups.values() for pair in combinations(rows, 2)])


@pytest.mark.parametrize("encoder", ENCODERS)
def test_edits_share_a_tile_and_different_pictures_seldom_do(library, folder, encoder):
    collection = index(library, folder, f"near-duplicates {encoder}", encoder)
    images = images_of(library, collection)
    different, edits = pairs_of(images, "classes"), pairs_of(images, "edits")
    structure = generations.load(library.home(collection.id), collection)
    tiles = structure.twins[structure.places]
    folded = np.mean(np.bincount(tiles)[tiles[np.unique(different)]] > 1)
    apart = np.mean(tiles[edits[:, 0]] != tiles[edits[:, 1]])

    # A scan judges one pair by its vectors when the old thumbnail is gone.
    vectors = library.vector_file(collection).read(collection.rows)
    threshold = duplicates.threshold_for(encoder)
    accepted, recognised = (
        np.mean(
            [duplicates.are_near_duplicates(structure, *two, threshold) for two in vectors[rows]]
        )
        for rows in (different, edits)
    )
    print(f"\n{encoder}: {folded=:.1%} {apart=:.1%}; of pairs, {accepted=:.1%} {recognised=:.1%}")
    most_folded, most_apart = CEILINGS[encoder]
    assert folded <= most_folded and apart <= most_apart
    assert accepted <= 0.01 and 1 - recognised <= most_apart


def thumbnail(picture):
    return decoding.as_jpeg(picture.convert("RGB"), decoding.THUMBNAIL_SIDE)


def test_an_edited_photograph_is_recognised(data_sets):
    """The likeness was tuned on the photographs in even places, so these are those in odd ones."""
    files, edits = sorted((data_sets / "coco/images").rglob("*.jpg"))[1::2], LIGHT | HEAVY
    kept, names = defaultdict(list), cycle(edits)
    for file in files:
        picture = Image.open(file).convert("RGB")
        for name in (next(names) for _ in range(3)):
            kept[name].append(is_edit(thumbnail(picture), thumbnail(edits[name](picture))))
    lost = {name: verdicts.count(False) for name, verdicts in kept.items()}
    print(f"\nedits lost, of {3 * len(files)}: {lost}")
    assert sum(lost.values()) <= 0.02 * 3 * len(files)


@pytest.mark.parametrize(("kind", "most"), [("unrelated", 0), ("next in its class", 0.01)])
def test_a_different_photograph_is_not_taken_for_an_edit(data_sets, kind, most):
    series = [sorted((data_sets / "coco/images").rglob("*.jpg"))[1::2]]
    if kind != "unrelated":  # Often from the same shoot. The other classes were tuned on.
        classes = sorted((data_sets / "corel5k/images").iterdir())[1::2]
        series = [sorted(folder.iterdir())[:21] for folder in classes]
    taken = [
        is_edit(thumbnail(Image.open(before)), thumbnail(Image.open(after)))
        for files in series
        for before, after in pairwise(files)
    ]
    print(f"\n{kind}: {sum(taken)} of {len(taken)} taken for edits")
    assert np.mean(taken) <= most
