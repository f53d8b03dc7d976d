"""The experiments of both papers. docs/benchmarks.md says which of their claims hold."""

import csv

import numpy as np
import pytest

from morelike.learning.ordering.methods import LEARNERS, SELECTORS
from tests.learning.ordering.support import judgements_of, round_of
from tests.learning.support import space_of
from tests.slow.test_search_bench import SEED

pytestmark = pytest.mark.slow

DEGAL_SETS = {"pubfig": ("pubfig",), "osr": ("osr", "--encoder", "gist")}
APAL_SETS = {
    "usps": ("usps", "--batch-size", 10, "--batch-size", 20),
    "corel": ("corel5k", "--encoder", "classic", "--batch-size", 10),
}
WIDTHS = ("--cross-validate", "--no-cross-validate")


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("name", APAL_SETS)
def test_apal_paper(bench, name, width):
    found = bench("apal", *APAL_SETS[name], width)
    assert found("apal, k = 10", "P@100", 20) > found("margin, k = 10", "P@100", 20)


def test_cross_validation_helps_apal_on_corel_by_the_last_round(bench):
    with_it, without = (bench("apal", *APAL_SETS["corel"], width) for width in WIDTHS)
    assert with_it("apal, k = 10", "P@20") > without("apal, k = 10", "P@20")


@pytest.fixture(scope="module")
def pubfig(data_sets):
    """Its space, each picture's class, and each picture's level on each attribute."""
    folder = data_sets / "pubfig"
    table, levels = (
        list(csv.DictReader((folder / name).read_text().splitlines()))
        for name in ("table.csv", "levels.csv")
    )
    classes, levels = [line["class"] for line in table], {x.pop("class"): x for x in levels}
    scales = np.array([[int(level) for level in levels[name].values()] for name in classes]).T
    return space_of(np.float32(np.load(folder / "vectors.npy"))), np.array(classes), scales


def test_degal_asks_about_pictures_that_the_ranker_misplaces(pubfig):
    """DEGAL is no more accurate than random grades here, so accuracy cannot tell the two apart.

    What it asks about can: the pictures of long expected gradients are those most out of order.
    """
    (space, classes, scales), random, ratios = pubfig, np.random.default_rng(2027), []
    for levels in np.repeat(scales, 4, axis=0):
        members = (np.flatnonzero(classes == name) for name in np.unique(classes))
        graded = [row for rows in members for row in random.choice(rows, 4, replace=False)]
        for _ in range(20):
            round = round_of(LEARNERS["paper"], judgements_of(graded=graded, levels=levels), space)
            asked, scores = SELECTORS["degal"].pictures(round).rows, round.ranker.scores
            agreement = (scores[:, None] - scores[graded]) * (levels[:, None] - levels[graded])
            misplaced = (agreement < 0).mean(axis=1)
            ratios.append(misplaced[asked].mean() / np.delete(misplaced, graded).mean())
            graded += asked.tolist()
    mean, error = np.mean(ratios), np.std(ratios) / len(ratios) ** 0.5
    print(f"\nDEGAL's pictures are {mean:.3f} ± {error:.3f} times as misplaced as the average")
    assert mean > 1 + 3 * error  # Random questions give 1.


def degal_and_its_baselines(bench, name):
    return bench("degal", *DEGAL_SETS[name], *SEED, "--trials", 10)


@pytest.mark.parametrize("name", DEGAL_SETS)
def test_grades_from_half_the_classes_teach_less_than_the_rest(bench, name):
    found = degal_and_its_baselines(bench, name)
    for method in ("degal", "balanced-random"):
        assert found(method, "accuracy") > found("random-c", "accuracy"), method


@pytest.mark.parametrize("name", DEGAL_SETS)
def test_degal_keeps_up_with_the_active_baselines(bench, name):
    found = degal_and_its_baselines(bench, name)
    for grades in (52, 92, 132):
        rivals = ("mvs-kba", "ms-kba", "entropy-qbc", "egl-kba")
        best = max(found(rival, "accuracy", grades) for rival in rivals)
        assert found("degal", "accuracy", grades) >= best - 0.02


@pytest.mark.parametrize("name", DEGAL_SETS)
def test_no_other_setting_of_degal_is_much_better(bench, name):
    sweeps = ("--sweeps", "--method", "degal", "--trials", 2)
    found = bench("degal", *DEGAL_SETS[name], *SEED, *sweeps)
    best = max(found(series["name"], "accuracy") for series in found["series"])
    assert found("degal", "accuracy") >= best - 0.025
