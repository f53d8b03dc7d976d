"""The figures of attributes in docs/benchmarks.md."""

import pytest

from tests.slow.test_search_bench import SEED
from tests.support import methods

pytestmark = pytest.mark.slow

# For each of OSR's attributes, the words for more and for less.
HINTS = {
    "natural": ("a natural landscape", "a man-made scene"),
    "open": ("a wide open space", "an enclosed space"),
    "perspective": ("strong perspective lines", "a flat view"),
    "large-objects": ("large objects", "small objects"),
    "diagonal-plane": ("diagonal planes", "a level horizon"),
    "close-depth": ("a close view", "a distant view"),
}


def comparisons(bench, name):
    return bench("order", name, *SEED, "--trials", {"osr": 15, "pubfig": 10}[name])


@pytest.mark.parametrize(("name", "floor"), [("osr", 0.955), ("pubfig", 0.70)])
def test_comparisons(bench, name, floor):
    found = comparisons(bench, name)
    assert found("auto", "accuracy") >= max(floor, found("random", "accuracy"))


def with_hints(bench, hints, *options):
    """The defaults with no hint, with `hints`, and with each of them reversed."""
    found = [bench("order", "osr", *SEED, *options, *methods("auto", "random"))]
    for name, step in (("-good", 1), ("-wrong", -1)):
        given = [f"--hint={scale}={'/'.join(ends[::step])}" for scale, ends in hints.items()]
        found.append(bench("order", "osr", *SEED, *options, *methods("auto"), *given, name=name))
        assert found[-1]("auto", "accuracy") >= found[0]("auto", "accuracy") - 0.01
    return found


def test_hints_about_scenes(bench):
    none, good, _ = with_hints(bench, HINTS, "--trials", 10)
    assert good("auto", "accuracy", 0) > 0.65
    assert good("auto", "accuracy", 10) >= none("auto", "accuracy", 10) - 0.02


@pytest.mark.parametrize(
    ("quality", "ends"),
    [
        ("blur", ("a blurry photo", "a sharp photo")),
        ("darkness", ("a dark photo", "a bright photo")),
    ],
)
def test_within_classes(bench, quality, ends):
    none, good, _ = with_hints(bench, {quality: ends}, "--degrade", quality, "--trials", 30)
    assert none("auto", "accuracy") > none("random", "accuracy")
    assert good("auto", "accuracy", 10) > none("auto", "accuracy", 10)


def test_the_best_twelve_lie_in_the_true_top_24(bench):
    found = bench("best", "complexity", "--seed", 5027, "--column", "complexity")
    assert found("aimed at the top", "hits") >= max(0.80, found("the whole order", "hits") + 0.1)


@pytest.mark.parametrize(
    ("data_set", "options", "floors"),
    [
        ("complexity", ["--column", "complexity"], (0.75, 0.79)),
        ("coco", ["--degrade", "mixed", "--column", "blur"], (0.85, 0.89)),
        ("coco", ["--degrade", "mixed", "--column", "colour"], (0.60, 0.67)),
        ("coco", ["--degrade", "mixed", "--column", "light"], (0.82, 0.85)),
        ("beauty", ["--column", "beauty"], (0.72, 0.79)),
        ("beauty", ["--column", "beauty", "--name", "beautiful"], (0.775, 0.80)),
    ],
    ids=["complexity", "blur", "colour", "light", "beauty", "beautiful"],
)
def test_how_pictures_look(bench, data_set, options, floors):
    noisy = ("--seed", 7001, "--trials", 30, "--noise", 0.3)
    found = bench("order", data_set, *options, *noisy, *methods("auto"))
    assert found("auto", "accuracy", 10) >= floors[0] and found("auto", "accuracy", 30) >= floors[1]
