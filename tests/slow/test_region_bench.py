"""What regions add to searches."""

import csv
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median

import numpy as np
import pytest

from tests.support import average_precision, methods

pytestmark = pytest.mark.slow

WORDS = ("--words", "--seed", 2028, *methods("auto"))
KEYWORDS = ("--column", "keywords", "--keywords")
# Each concept is asked at least once. Its further turns differ in the selector's seed.
SETS = {
    "coco": ("coco", *KEYWORDS, "--least", 10, "--queries", 65),
    "keywords": ("corel5k", *KEYWORDS, "--least", 100, "--queries", 44),
    "osr": ("osr", "--queries", 32),
}
WITHOUT_REGIONS = [sys.executable, Path(__file__).with_name("without_regions.py")]
SMALL = 0.02  # Of the picture, for the largest box in an object's median picture.


def with_and_without(bench, *options):
    options = ("search", *options, *WORDS)
    found = bench(*options), bench(*options, name="-without", program=WITHOUT_REGIONS)
    assert ["regions" in each["title"] for each in found] == [False, True]
    return found


def area(box):
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


@pytest.fixture(scope="module")
def true_boxes(data_sets):
    """COCO's, by keyword and path, the largest first."""
    found = defaultdict(lambda: defaultdict(list))
    with (data_sets / "coco/boxes.csv").open() as file:
        lines = [(path, word, [*map(float, box)]) for path, word, *box in [*csv.reader(file)][1:]]
    for path, word, box in sorted(lines, key=lambda line: -area(line[2])):
        found[word][path].append(box)
    return {word: found[word] for word in sorted(found) if len(found[word]) >= 10}


def test_small_objects_reach_their_goal(bench, data_sets, true_boxes, tmp_path):
    sizes = {word: median(area(b[0]) for b in boxes.values()) for word, boxes in true_boxes.items()}
    small = {word for word, size in sizes.items() if size < SMALL}
    with (data_sets / "coco/table.csv").open() as file:
        lines = [
            f"{line['path']},{' '.join(sorted(small.intersection(line['keywords'].split())))}\n"
            for line in csv.DictReader(file)
        ]
    (table := tmp_path / "small.csv").write_text("path,keywords\n" + "".join(lines))
    options = ("coco", "--table", table, *KEYWORDS, "--least", 10, "--queries", 56)
    found, without = with_and_without(bench, *options, "--answers", 10)
    assert len(found["settings"]["concepts"]) == 28
    assert found("auto", "MAP", 0) >= 0.64 > without("auto", "MAP", 0)
    assert found("auto", "MAP", 10) >= 0.74 > without("auto", "MAP", 10)


@pytest.mark.parametrize("name", SETS)
def test_regions_do_no_harm(bench, name):
    found, without = with_and_without(bench, *SETS[name])
    for answers in (0, 10, 30):
        error = without("auto", "MAP", answers, kind="error")
        assert found("auto", "MAP", answers) >= without("auto", "MAP", answers) - error


def test_a_box_on_the_query_finds_more_than_the_whole_picture(server, collection, true_boxes):
    coco, random, found = collection("coco"), np.random.default_rng(2028), defaultdict(list)
    ids = {image["path"]: image["id"] for image in server.images(coco)}
    for boxes in true_boxes.values():
        query = random.choice(sorted(boxes))

        def is_wanted(image, boxes=boxes):
            return image["path"] in boxes

        for is_boxed in (False, True):
            session = server.start(coco, ids[query])
            if is_boxed:
                server.post(f"{session}/boxes", {"image_id": ids[query], "box": boxes[query][0]})
            for answers in (0, 10):
                for _ in range(answers):
                    server.answer_batch(session, is_wanted, first=1)
                hits = [*map(is_wanted, server.items(f"{session}/results")[1:])]
                found[is_boxed, answers].append(average_precision(hits))
            server("DELETE", session)
    for answers in (0, 10):
        whole, boxed = (np.array(found[is_boxed, answers]) for is_boxed in (False, True))
        error = (boxed - whole).std() / len(whole) ** 0.5
        print(f"\nMAP at {answers}: {whole.mean():.3f}, boxed {boxed.mean():.3f} ± {error:.3f}")
        assert boxed.mean() > whole.mean() + (-error if answers else error)


def test_the_outline_of_a_match_is_mostly_right(server, collection, true_boxes):
    """It is right if half of a true box lies in it, or half of it in a true box."""

    def is_right(outline, box):
        shared = [*map(max, outline[:2], box[:2]), *map(min, outline[2:], box[2:])]
        return area(shared) > min(area(outline), area(box)) / 2

    coco, found = collection("coco"), []
    for word, boxes in true_boxes.items():
        session = server.start(coco, query={"text": word})
        for image in server.get(f"{session}/results", limit=10)["items"]:
            if outline := server.get(f"{session}/where/{image['id']}")["box"]:
                true = boxes.get(image["path"], [])
                found.append((bool(true), any(is_right(outline, box) for box in true)))
        server("DELETE", session)
    wanted, right = np.sum(found, axis=0)
    print(f"\n{len(found)} outlines, {wanted} on pictures with the thing, {right} right")
    assert len(found) >= 200 and right >= 0.75 * wanted
