"""The figures of searches in docs/benchmarks.md. No setting was tuned on this seed."""

import sys
from pathlib import Path

import pytest

from tests.support import methods

pytestmark = pytest.mark.slow

SEED = ("--seed", 2027)
QUERIES = (*SEED, "--queries", 400)
KEYWORDS = ("--column", "keywords", "--keywords")
SETS = {
    "usps": ("usps",),
    "corel": ("corel5k",),
    "keywords": ("corel5k", *KEYWORDS, "--least", 100),
    "osr": ("osr",),
    "fashion": ("fashion",),
}
# MAP at 30 answers: one by one, in grids, and with one answer in ten wrong.
FLOORS = {
    "usps": (0.96, 0.93, 0.85),
    "corel": (0.77, 0.74, 0.65),
    "keywords": (0.66, 0.64, 0.57),
    "osr": (0.97, 0.95, 0.91),
    "fashion": (0.77, 0.75, 0.71),
}


@pytest.mark.parametrize("name", SETS)
def test_defaults(bench, name):
    answers = ("--answers", 50 if name in ("corel", "osr") else 30)
    found = bench("search", *SETS[name], *QUERIES, *answers, *methods("auto"))
    assert found("auto", "MAP", 30) >= FLOORS[name][0]
    if least := {"corel": 0.80, "osr": 0.93}.get(name):
        print("Median error of the count:", error := found("auto", "count error", kind="median"))
        assert found("auto", "F1") >= least and error <= 0.12


@pytest.mark.parametrize("name", SETS)
def test_apal(bench, name):
    found = bench("search", *SETS[name], *QUERIES, *methods("apal"))
    assert found("apal", "MAP", 0) < found("apal", "MAP") < FLOORS[name][0]


def test_the_curves_in_the_readme(bench):
    rivals = ("apal", "margin", "average-vector")
    found = bench("search", "usps", *SEED, "--queries", 50, *methods("auto", *rivals))
    assert found("auto", "MAP", 10) > max(found(rival, "MAP", 30) for rival in rivals)


@pytest.mark.parametrize("name", SETS)
def test_grids(bench, name):
    rivals = ["average-vector"] + ["best-score", "margin", "scikit-activeml"] * (name == "corel")
    found = bench("search", *SETS[name], *QUERIES, "--at-once", 10, *methods("auto", *rivals))
    assert found("auto", "MAP") >= max(FLOORS[name][1], *(found(r, "MAP") for r in rivals))


@pytest.mark.parametrize("name", SETS)
def test_wrong_answers(bench, name):
    found = bench("search", *SETS[name], *QUERIES, "--wrong", 0.1, *methods("auto"))
    assert found("auto", "MAP") >= FLOORS[name][2]


@pytest.mark.parametrize("name", SETS)
def test_held_out(bench, name):
    options = (*SETS[name], *QUERIES, "--hold-out", 0.3, *methods("auto"))
    untuned = [sys.executable, Path(__file__).with_name("untuned.py")]
    before = bench("search", *options, name="-untuned", program=untuned)
    now = bench("search", *options)("auto", "held-out MAP")
    assert now >= before("auto", "held-out MAP") - before("auto", "held-out MAP", kind="error")


@pytest.mark.parametrize(("least", "most", "count"), [(100, 5000, 44), (10, 99, 186)])
def test_words(bench, least, most, count):
    """Each keyword once, for the same words give the same search."""
    sizes = ("--least", least, "--most", most, "--queries", count)
    found = bench("search", "corel5k", *KEYWORDS, *sizes, "--words", *SEED, *methods("auto"))
    assert found("auto", "MAP") >= found("auto", "MAP", 0) + 0.1 and found("auto", "worse") <= 0.05


def test_rare_concepts(bench):
    sizes = ("--least", 10, "--most", 30)
    found = bench("search", "corel5k", *KEYWORDS, *sizes, *QUERIES, *methods("auto", "apal"))
    assert found("auto", "MAP") > found("auto", "MAP", 0) + 0.1


@pytest.mark.parametrize(("name", "queries", "answers"), [("corel", 100, 200), ("osr", 80, 120)])
def test_stopping(bench, name, queries, answers):
    options = ("--stopping", "--queries", queries, "--answers", answers)
    found = bench("search", *SETS[name], *SEED, *options, *methods("auto"))
    assert found("auto", "cost of stopping") <= 0.03
    assert min(found("auto", "precision held"), found("auto", "misses held")) >= 0.85
