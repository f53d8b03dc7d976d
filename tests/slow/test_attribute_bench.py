"""The figures of attributes in docs/benchmarks.md. No setting was tuned on this seed."""

import pytest

from tests.slow.test_search_bench import SEED, methods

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


@pytest.mark.parametrize(("name", "trials", "floor"), [("osr", 15, 0.955), ("pubfig", 10, 0.70)])
def test_comparisons(bench, name, trials, floor):
    found = bench("order", name, *SEED, "--trials", trials)
    assert found("auto", "accuracy") >= max(floor, found("random", "accuracy"))


def test_hints(bench):
    def run(name, step):
        hints = [f"--hint={scale}={'/'.join(ends[::step])}" for scale, ends in HINTS.items()]
        options = ("--trials", 10, *methods("auto"), *(hints if name else []))
        return bench("order", "osr", *SEED, *options, name=name)

    none, good, wrong = run("", 1), run("-good", 1), run("-wrong", -1)
    # Ten comparisons already order OSR's eight classes, and from then on these hints add nothing.
    assert good("auto", "accuracy", 0) > 0.65
    for hinted in (good, wrong):
        assert hinted("auto", "accuracy") >= none("auto", "accuracy") - 0.01


def test_hints_about_blur(bench):
    def run(name, *hint):
        options = ("--degrade", "blur", "--trials", 30, *methods("auto"), *hint)
        return bench("order", "osr", *SEED, *options, name=name)

    none = run("")
    good = run("-good", "--hint=blur=a blurry photo/a sharp photo")
    wrong = run("-wrong", "--hint=blur=a sharp photo/a blurry photo")
    assert good("auto", "accuracy", 10) > none("auto", "accuracy", 10)
    assert wrong("auto", "accuracy") >= none("auto", "accuracy") - 0.01


@pytest.mark.parametrize("quality", ["blur", "darkness"])
def test_within_classes(bench, quality):
    options = ("--degrade", quality, "--trials", 30, *methods("auto", "random"))
    found = bench("order", "osr", *SEED, *options)
    assert found("auto", "accuracy") > found("random", "accuracy")
