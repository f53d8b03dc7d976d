"""How well bursts and copies are found, in shoots that are made from real photographs."""

import json
from collections import Counter, defaultdict

import numpy as np
import pytest
from PIL import Image

from morelike.bench.culls.shoot import COPIES
from tests.kinds.classifiers.support import classifier, give
from tests.shoots import shoot
from tests.slow.conftest import DATA_DIR
from tests.support import printed, put

pytestmark = pytest.mark.slow

# The thresholds were set on other pictures: other classes of osr, beauty, and 44 of coco.
SCENES = {"mixed": "complexity/images", "streets": "osr/images/street", "fruit": "fruit/images"}


def photographs(folder, number):
    files = sorted(folder.rglob("*.jpg"))
    chosen = np.random.default_rng(21).choice(len(files), number, replace=False)
    return [Image.open(files[at]).convert("RGB") for at in chosen]


def indexed(server, folder, encoder):
    name = f"{folder.name}-{encoder}"
    options = ("--encoder", encoder, "--no-regions", "--name", name)
    return printed("index", folder, *options, data_dir=DATA_DIR)["id"]


def stacks(server, collection, level):
    """For each path, the lowest id in its stack."""
    images = server.images(collection)
    return {i["path"]: min(server.get(f"/images/{i['id']}/stacks")[level]) for i in images}


@pytest.mark.parametrize("encoder", ["siglip2", "classic"])
@pytest.mark.parametrize("scenes", SCENES)
def test_bursts(server, data_sets, scenes, encoder):
    folder = DATA_DIR / "shoots" / encoder / scenes
    if not (file := folder.with_suffix(".json")).exists():
        file.write_text(json.dumps(shoot(folder, photographs(data_sets / SCENES[scenes], 40), 21)))
    truth, collection = json.loads(file.read_text()), indexed(server, folder, encoder)
    found, parts, holds = stacks(server, collection, "burst"), defaultdict(set), defaultdict(set)
    for path, burst in truth.items():
        parts[burst].add(found[path])
        holds[found[path]].add(burst)
    whole = sum(len(each) == 1 for each in parts.values())
    joined = sum(any(len(holds[part]) > 1 for part in each) for each in parts.values())

    route = classifier(server, collection, ["a", "b"])
    give(server, route, {i["id"]: "ab"[truth[i["path"]] % 2] for i in server.images(collection)})
    lines = server.table(route, split="70,30")
    parted = len({(truth[line["path"]], line["split"]) for line in lines}) - 40

    scale, worth = server.attribute(collection, best=12), np.random.default_rng(0).permutation(40)
    for _ in range(20):
        server.answer_pairs(scale, lambda image: worth[truth[image["path"]]])
    picked = len({truth[image["path"]] for image in server.items(f"{scale}/best")})
    server("DELETE", route), server("DELETE", scale)
    print(
        f"\n{scenes}, {encoder}: {whole=} {joined=} {parted=} of 40; bursts in 12 picks: {picked}"
    )
    assert whole >= 38 and joined <= 4 and picked == 12 and parted == 0


@pytest.mark.parametrize("scenes", SCENES)
def test_copies(server, data_sets, scenes):
    """Their signatures need no encoder, so the quickest will do."""
    folder = DATA_DIR / "copies" / f"copies-of-{scenes}"
    for number, picture in enumerate(photographs(data_sets / SCENES[scenes], 200)):
        picture.save(put(folder, f"{number}/original.jpg", b""), quality=92)
        for name, make in COPIES.items():
            put(folder, f"{number}/{name}.jpg", make(picture))
    found = stacks(server, indexed(server, folder, "pixels"), "copies")
    lost = Counter(
        name
        for number in range(200)
        for name in COPIES
        if found[f"{number}/{name}.jpg"] != found[f"{number}/original.jpg"]
    )
    confused = 200 - len({found[f"{number}/original.jpg"] for number in range(200)})
    print(f"\n{scenes}: missed {lost.total()} of 1,000 copies, {dict(lost)}; {confused=}")
    assert lost.total() <= 20 and confused <= 1
