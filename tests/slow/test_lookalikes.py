"""How often near-duplicates are misjudged, and edits confused with different pictures."""

from collections import defaultdict
from itertools import combinations, cycle, pairwise

import numpy as np
import pytest
from PIL import Image

from morelike.encoders import ENCODERS
from morelike.learning.geometry import duplicates
from morelike.learning.geometry.preparation import prepare
from morelike.library.library import Library
from morelike.library.vectors import generations
from morelike.media import decoding
from morelike.media.edit_detection import is_edit
from morelike.settings import Settings
from tests.goals import missed
from tests.slow import lookalikes
from tests.slow.conftest import DATA_DIR
from tests.slow.edits import HEAVY, LIGHT
from tests.support import images_of, index

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=lookalikes.CLASSES)
def half(request, data_sets):
    folder = DATA_DIR / "lookalikes" / request.param
    lookalikes.make(folder, data_sets, request.param)
    return folder


@pytest.fixture(scope="module")
def library():
    opened = Library(Settings(data_dir=DATA_DIR))
    yield opened
    opened.database.close()


def groups_of(images, kind):
    """The rows of each class, edited picture or burst."""
    groups = defaultdict(list)
    for image in images:
        if image.path.startswith(kind):
            groups[image.path.split("/")[1]].append(image.row)
    return groups


def pairs_in(groups):
    return [pair for rows in groups.values() for pair in combinations(rows, 2)]


def folding_errors(structure, images):
    tile = structure.twins[structure.places]
    classes, shared = groups_of(images, "classes"), np.bincount(tile)[tile] > 1
    return {
        "folded": shared[np.concatenate(list(classes.values()))].mean(),
        "cars folded": shared[classes["cars"]].mean(),
    } | {
        f"{kind} apart": np.mean([tile[a] != tile[b] for a, b in pairs_in(groups_of(images, kind))])
        for kind in ("edits", "bursts")
    }


def show(title, rates):
    print(f"\n{title}: " + ", ".join(f"{name} {rate:.1%}" for name, rate in rates.items()))


@pytest.mark.parametrize("encoder", ENCODERS)
def test_different_pictures_of_one_class_seldom_share_a_tile(
    request, library, half, encoder, monkeypatch
):
    name = f"{half.name} {encoder}"
    collection = index(library, half, name, encoder)
    images, vectors = (
        images_of(library, collection),
        library.vector_file(collection).read(collection.rows),
    )
    structure = generations.load(library.home(collection.id), collection)
    show(name, errors := folding_errors(structure, images))

    def share_near(kind):
        threshold = duplicates.threshold_for(encoder)
        pairs = (vectors[list(pair)] for pair in pairs_in(groups_of(images, kind)))
        return np.mean(
            [duplicates.are_near_duplicates(structure, *two, threshold) for two in pairs]
        )

    alone = {"edits lost": 1 - share_near("edits"), "different kept": share_near("classes")}
    show("  one pair, with no thumbnail", alone)
    live = library.live_rows(collection.id)
    show("  as imported vectors", folding_errors(prepare(vectors, live), images))
    monkeypatch.setattr(duplicates, "_ALLOWANCE", 1)
    plain = folding_errors(prepare(vectors, live, twin_threshold=0.9), images)
    show("  at a plain 0.9", plain)
    assert errors["folded"] < plain["folded"]
    assert max(errors["edits apart"], errors["bursts apart"]) <= 0.6
    assert alone["different kept"] <= 0.01
    if name in ("held-out classic", "held-out pixels"):
        request.applymarker(missed("at most 5% of a class's pictures are folded"))
    assert errors["folded"] <= 0.05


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
