"""The figures of searches in docs/benchmarks.md."""

import pytest

from tests.support import methods

pytestmark = pytest.mark.slow

SEED = ("--seed", 2027)
QUERIES = (*SEED, "--queries", 400)
KEYWORDS = ("--column", "keywords", "--keywords")
RARE = ("corel5k", *KEYWORDS, "--least", 10, "--most", 30)
SETS = {
    "usps": ("usps",),
    "corel": ("corel5k",),
    "keywords": ("corel5k", *KEYWORDS, "--least", 100),
    "osr": ("osr",),
    "fashion": ("fashion",),
}
COCO = ("coco", *KEYWORDS, "--least", 10, *SEED, "--queries", 195, "--answers", 10)
# Floors lie a little under the measured figures, to catch a regression. The goals are in the docs.
# MAP at 30 answers: one by one, in grids, with one answer in ten wrong, and of held-out pictures.
FLOORS = {
    "usps": (0.96, 0.93, 0.85, 0.96),
    "corel": (0.77, 0.74, 0.65, 0.71),
    "keywords": (0.66, 0.64, 0.57, 0.63),
    "osr": (0.97, 0.95, 0.91, 0.96),
    "fashion": (0.77, 0.75, 0.71, 0.75),
}
# The MAP of `plain`, which has no words and no second looks, after 0, 10 and 30 answers.
PLAIN = {
    "usps": {0: 0.504, 10: 0.870, 30: 0.968},
    "corel": {0: 0.503, 10: 0.676, 30: 0.788},
    "keywords": {0: 0.468, 10: 0.575, 30: 0.670},
    "osr": {0: 0.749, 10: 0.934, 30: 0.974},
    "fashion": {0: 0.519, 10: 0.693, 30: 0.788},
}
# The queries, the answers, and after how many of them the advice to stop must have come.
STOPPING = {"corel": (100, 200, 100), "osr": (80, 120, 30)}
# The fewest and the most pictures of a keyword that is typed, and how many such keywords there are.
TYPED = {"common": (100, 5000, 44), "rare": (10, 99, 186)}
# APAL's MAP at 30 answers, less two standard errors.
APAL_FLOORS = {"usps": 0.727, "corel": 0.668, "keywords": 0.573, "osr": 0.919, "fashion": 0.644}


def one_by_one(bench, name):
    answers = ("--answers", 50 if name in ("corel", "osr") else 30)
    return bench("search", *SETS[name], *QUERIES, *answers, *methods("auto"))


def in_grids(bench, name):
    rivals = ["average-vector"] + ["best-score", "margin", "scikit-activeml"] * (name == "corel")
    return bench("search", *SETS[name], *QUERIES, "--at-once", 10, *methods("auto", *rivals))


def with_wrong_answers(bench, name):
    return bench("search", *SETS[name], *QUERIES, "--wrong", 0.1, *methods("auto"))


@pytest.mark.parametrize("name", SETS)
def test_defaults(bench, name):
    found = one_by_one(bench, name)
    assert found("auto", "MAP", 30) >= FLOORS[name][0]
    if least := {"corel": 0.80, "osr": 0.93}.get(name):
        print("Median error of the count:", error := found("auto", "count error", kind="median"))
        assert found("auto", "F1") >= least and error <= 0.12


@pytest.mark.parametrize(("name", "floor"), [("corel", 0.64), ("keywords", 0.55)])
def test_defaults_at_ten_answers(bench, name, floor):
    assert one_by_one(bench, name)("auto", "MAP", 10) >= floor


@pytest.mark.parametrize("name", SETS)
def test_apal_keeps_its_measured_level(bench, name):
    found = bench("search", *SETS[name], *QUERIES, *methods("apal"))
    assert found("apal", "MAP") >= APAL_FLOORS[name]


def test_the_curves_in_the_readme(bench):
    rivals = ("apal", "margin", "average-vector")
    found = bench("search", "usps", *SEED, "--queries", 50, *methods("auto", *rivals))
    assert found("auto", "MAP", 10) > max(found(rival, "MAP", 30) for rival in rivals)


@pytest.mark.parametrize("name", SETS)
def test_grids(bench, name):
    found = in_grids(bench, name)
    best = max(found(series["name"], "MAP") for series in found["series"])
    assert found("auto", "MAP") >= max(FLOORS[name][1], best)


@pytest.mark.parametrize("name", SETS)
def test_grids_are_nearly_as_good_as_single_answers(bench, name):
    single = one_by_one(bench, name)("auto", "MAP", 30)
    behind = single - in_grids(bench, name)("auto", "MAP")
    assert behind <= {"usps": 0.045, "corel": 0.045}.get(name, 0.02)


@pytest.mark.parametrize("name", SETS)
def test_wrong_answers(bench, name):
    assert with_wrong_answers(bench, name)("auto", "MAP") >= FLOORS[name][2]


@pytest.mark.parametrize("name", SETS)
def test_wrong_answers_leave_most_of_the_precision(bench, name):
    clean = one_by_one(bench, name)("auto", "MAP", 30)
    kept = with_wrong_answers(bench, name)("auto", "MAP") / clean
    assert kept >= {"corel": 0.82, "keywords": 0.85}.get(name, 0.93)


@pytest.mark.parametrize("name", SETS)
def test_held_out(bench, name):
    found = bench("search", *SETS[name], *QUERIES, "--hold-out", 0.3, *methods("auto"))
    assert found("auto", "held-out MAP") >= FLOORS[name][3]


def from_words(bench, name):
    """Each keyword once, for the same words give the same search."""
    least, most, count = TYPED[name]
    sizes = ("--least", least, "--most", most, "--queries", count)
    return bench("search", "corel5k", *KEYWORDS, *sizes, "--words", *SEED, *methods("auto"))


@pytest.mark.parametrize("name", TYPED)
def test_words(bench, name):
    found = from_words(bench, name)
    assert found("auto", "MAP") >= found("auto", "MAP", 0) + 0.1


@pytest.mark.parametrize(("name", "most"), [("common", 0.05), ("rare", 0.09)])
def test_answers_seldom_spoil_a_search_from_words(bench, name, most):
    assert from_words(bench, name)("auto", "worse") <= most


def assert_no_worse_than_plain(found, name):
    for answers, before in PLAIN[name].items():
        error = found("auto", "MAP", answers, kind="error")
        assert found("auto", "MAP", answers) >= before - error, f"after {answers} answers"


@pytest.mark.parametrize("name", ["usps", "osr", "fashion"])
def test_words_and_second_looks_do_no_harm(bench, name):
    assert_no_worse_than_plain(one_by_one(bench, name), name)


@pytest.mark.parametrize("name", ["corel", "keywords"])
def test_unnamed_concepts_lose_nothing_on_corel(bench, name):
    found = bench("search", *SETS[name], *QUERIES, "--unnamed", *methods("auto"))
    assert_no_worse_than_plain(found, name)


def on_coco(bench):
    return bench("search", *COCO, *methods("auto", "plain"))


def test_words_as_a_prior_help_on_coco_and_change_nothing_before_an_answer(bench):
    found = on_coco(bench)
    assert found("auto", "MAP") >= max(0.67, found("plain", "MAP") + 0.02)
    assert found("auto", "MAP", 0) == found("plain", "MAP", 0)


def test_unnamed_concepts_lose_nothing_on_coco(bench):
    found = bench("search", *COCO, "--unnamed", *methods("auto"), name="-unnamed")
    before = on_coco(bench)
    assert found("auto", "MAP") >= before("plain", "MAP") - before("plain", "MAP", kind="error")


def test_accepting_a_word_is_worth_more_than_the_answer_that_it_replaces(bench):
    found = bench("search", *COCO, "--chips", *methods("auto"), name="-chips")
    assert found("auto", "MAP", 5) >= on_coco(bench)("auto", "MAP", 5) + 0.01


@pytest.mark.parametrize(("method", "floor"), [("auto", 0.52), ("apal", 0.47)])
def test_rare_concepts_keep_their_measured_level(bench, method, floor):
    assert bench("search", *RARE, *QUERIES, *methods(method))(method, "MAP") >= floor


def test_rare_concepts_are_learnt_and_not_only_pinned(bench):
    """So few pictures are relevant that pinning the answered ones raises MAP a lot by itself."""
    found = bench("search", *RARE, *QUERIES, "--hold-out", 0.3, *methods("auto"))
    assert found("auto", "held-out MAP") > found("auto", "held-out MAP", 0) + 0.1


def until_it_stops(bench, name):
    queries, answers, _ = STOPPING[name]
    options = ("--stopping", "--queries", queries, "--answers", answers)
    return bench("search", *SETS[name], *SEED, *options, *methods("auto"))


@pytest.mark.parametrize("name", STOPPING)
def test_the_advice_to_stop_comes_soon(bench, name):
    """A search that did not stop in time counts with the most answers that it could have had."""
    found, (_, answers, latest) = until_it_stops(bench, name), STOPPING[name]
    share = found("auto", "stopped")
    assert share * found("auto", "stopped after") + (1 - share) * (answers - 50) <= latest


@pytest.mark.parametrize("name", STOPPING)
def test_stopping(bench, name):
    found = until_it_stops(bench, name)
    assert found("auto", "cost of stopping") <= 0.03
    assert min(found("auto", "precision held"), found("auto", "misses held")) >= 0.85
