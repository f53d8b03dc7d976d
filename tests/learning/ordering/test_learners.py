import itertools
import threading
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize

from morelike.learning.geometry.space import Block, Space
from morelike.learning.geometry.structure import Points, to_unit_length
from morelike.learning.ordering import diagnosis, graph_ranker, newton, ranking_svm
from morelike.learning.ordering.judgements import pairs_of
from morelike.learning.ordering.kernel_shares import Shares, shares_for
from morelike.learning.ordering.methods import LEARNERS
from tests.learning.ordering.support import CLASSES, SPACE, VECTORS, judgements_of
from tests.learning.support import blobs, space_of

PAIRS = st.lists(st.permutations(range(20)).map(lambda rows: tuple(rows[:2])), max_size=15)


@given(PAIRS, st.integers(2, 16), st.sampled_from([0.01, 1, 100]))
def test_the_solver_agrees_with_a_general_optimiser_on_equation_8(pairs, graded, c):
    every = [*pairs, *itertools.combinations(range(graded), 2)]
    d = np.array([VECTORS[a].astype(float) - VECTORS[b] for a, b in every])
    d /= np.linalg.norm(d, axis=1, keepdims=True)
    y = np.array([np.sign(CLASSES[a] - CLASSES[b]) for a, b in every])

    def objective(w):
        ordered, equal = np.maximum(0, 1 - y * (d @ w))[y != 0], (d @ w)[y == 0]
        return w @ w / (2 * c) + ordered @ ordered + equal @ equal

    general = optimize.minimize(objective, np.zeros(d.shape[1]), method="BFGS", tol=1e-9)
    problem, basis = ranking_svm.problem_of(SPACE, judgements_of(pairs, range(graded)))
    w = basis @ newton.solve(problem, c)
    assert objective(w) == pytest.approx(general.fun, rel=1e-5)
    assert w == pytest.approx(general.x, abs=2e-3)


def count_steps(learner, grades_before):
    """Newton's steps to fit 61 grades: from nothing, and from the fit of the first few."""
    now = judgements_of(graded=range(61))
    start = learner(SPACE, judgements_of(graded=range(grades_before)), None)
    learner(SPACE, now, None)  # So that C is known.
    with spy_on(newton.Problem, "curvature") as steps:  # Each step computes it once.
        cold = learner(SPACE, now, None)
        cold_steps = steps.call_count
        assert np.array_equal(learner(SPACE, now, start).scores, cold.scores)
    return cold_steps, steps.call_count - cold_steps


def spy_on(owner, name):
    return mock.patch.object(owner, name, autospec=True, side_effect=getattr(owner, name))


@pytest.mark.parametrize("learner", LEARNERS.values())
def test_a_warm_start_gives_the_same_result_and_never_takes_more_steps(learner):
    cold, warm = count_steps(learner, grades_before=60)
    assert warm <= cold
    cold, warm = count_steps(learner, grades_before=61)
    assert warm == 1 + (learner is graph_ranker.learn) < cold  # It needs one for its covariance.


def test_a_warm_start_saves_the_default_a_step_after_one_more_grade():
    cold, warm = count_steps(graph_ranker.learn, grades_before=60)
    assert warm < cold


def test_cross_validation_regularises_noise_more_than_a_clean_hard_order():
    random = np.random.default_rng(0)
    vectors = np.float32(random.normal(size=(80, 20)) * np.geomspace(1, 0.05, 20))
    clean, noisy = vectors[:, -1], vectors[:, 0] + random.normal(size=80) * 1.5
    chosen = [
        ranking_svm.cross_validate(
            ranking_svm.problem_of(space_of(vectors), judgements_of(graded=range(80), levels=l))[0]
        )
        for l in (clean, noisy)  # noqa: E741
    ]
    assert chosen[0] >= 10 and chosen[1] <= 0.1


@pytest.mark.parametrize("learner", LEARNERS.values())
def test_thousands_of_grades_imply_a_bounded_number_of_pairs(learner):
    vectors, _ = blobs(3200)
    levels = np.round(vectors[:, 0] / 30)
    judgements = judgements_of(graded=range(3000), levels=levels)
    assert len(pairs_of(judgements)) <= 500_000
    scores = learner(space_of(vectors), judgements, None).scores
    assert np.corrcoef(scores[3000:], levels[3000:])[0, 1] > 0.85


@pytest.mark.parametrize("learner", LEARNERS.values())
def test_a_hint_gives_an_order_at_once_and_answers_overrule_it(learner):
    hint, levels = np.eye(12, dtype=np.float32)[0], -VECTORS[:, 0]
    hinted = learner(SPACE, judgements_of(hint=hint), None).scores
    assert np.corrcoef(hinted, levels)[0, 1] == pytest.approx(-1, abs=1e-4)
    pairs = [(row, row + 1) for row in range(0, 60, 2)]
    taught = learner(SPACE, judgements_of(pairs, levels=levels, hint=hint), None).scores
    assert np.corrcoef(taught, levels)[0, 1] > 0.7


def test_the_covariance_is_that_of_a_gaussian_process_on_the_differences():
    pairs = [(0, 1), (2, 3), (1, 6), (4, 8)]
    ranker = graph_ranker.learn(SPACE, judgements_of(pairs))
    features = ranker.features(SPACE.rows(np.arange(20)))
    d = np.array([features[a] - features[b] for a, b in pairs], float)
    weights = np.linalg.inv(np.eye(d.shape[1]) + d.T @ d / graph_ranker.NOISE)
    expected = features @ weights @ features.T
    assert ranker.belief.covariances(features, features) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("grades", [False, True])
def test_a_flipped_answer_is_the_one_most_at_odds(grades):
    levels = VECTORS[:, 0]
    low, high = levels.argmin(), levels.argmax()
    if grades:
        judgements = judgements_of(graded=[high, *np.setdiff1d(range(120), high)], levels=levels)
        judgements.values[0] = judgements.values.min()
    else:
        judgements = judgements_of(
            [(low, high), *zip(range(40), range(40, 80), strict=True)], levels=levels
        )
        judgements.values[0] *= -1
    assert diagnosis.discord(SPACE, judgements, np.arange(len(judgements))).argmax() == 0


def test_movement_is_the_share_of_pairs_reordered():
    assert diagnosis.share_reordered(np.arange(4.0), np.array([1.0, 0, 2, 3])) == 1 / 6


def test_the_graph_counts_for_less_when_alike_pictures_differ_in_the_quality():
    random, pairs = np.random.default_rng(0), [(row, (7 * row + 1) % 120) for row in range(60)]
    centres, own = random.normal(size=(4, 200))[CLASSES], random.normal(size=(240, 200))
    own[:, 0] *= 8
    points = Points(*map(to_unit_length, (centres + own, centres)), np.ones(240))
    space = Space(SPACE.structure, [Block.of("own", points)], np.arange(240), SPACE.cache)
    between_classes, within_classes = (
        shares_for(space, answers, pairs_of(answers)).graph
        for answers in (judgements_of(pairs, levels=each) for each in (CLASSES, own[:, 0]))
    )
    assert between_classes > 0.69 and within_classes < 0.35


def test_comparisons_since_the_last_full_fit_count_nearly_as_in_a_full_fit(monkeypatch):
    shares = Shares(0.7, 0.3, np.zeros(0), 0.1, 0.3)
    monkeypatch.setattr(graph_ranker, "shares_for", lambda *_: shares)  # The same for all fits.
    random = np.random.default_rng(0)
    vectors = np.float32(random.normal(size=(1000, 200)))  # More unknowns than 200 answers settle.
    space, levels = space_of(vectors), vectors @ random.normal(size=200)
    pairs = [random.choice(1000, 2, replace=False) for _ in range(299)]
    judgements = judgements_of(pairs, levels=levels)
    exact, earlier = (graph_ranker.learn_exactly(space, j) for j in (judgements, judgements[:200]))
    updated = graph_ranker.learn(space, judgements)
    moved, still_off = (
        diagnosis.share_reordered(r.scores, exact.scores) for r in (earlier, updated)
    )
    assert still_off < moved / 2
    features = exact.features(space.rows(np.arange(50)))
    variances = [
        ranker.belief.covariances(features, features).diagonal() for ranker in (updated, exact)
    ]
    assert variances[0] == pytest.approx(variances[1], rel=1e-3)
    assert np.array_equal(
        graph_ranker.learn(space_of(vectors), judgements, exact).scores, updated.scores
    )


def test_a_second_vote_on_an_early_pair_does_not_fit_a_long_history_anew():
    pairs = [(0, row) for row in range(1, 101)] + [(1, row) for row in range(2, 122)]
    space, again = space_of(VECTORS), judgements_of([*pairs, pairs[0]])
    again.shares[[0, -1]] = 0.5
    with spy_on(graph_ranker, "shares_for") as full_fits:
        graph_ranker.learn(space, judgements_of(pairs)), graph_ranker.learn(space, again)
    assert full_fits.call_count == 1


def test_no_answer_waits_for_a_full_fit_and_a_restart_gives_the_same_order(monkeypatch):
    pairs = [(a, b) for a in (0, 1) for b in range(2, 162)]
    space, judgements, fitted = space_of(VECTORS), judgements_of(pairs), graph_ranker.fitted
    graph_ranker.learn(space, judgements[:299])
    fits, may_fit = [], threading.Event()

    def held_up(space, judgements, start):
        assert may_fit.wait(20), "an answer waited"
        fits.append(len(judgements))
        return fitted(space, judgements, start)

    monkeypatch.setattr(graph_ranker, "fitted", held_up)
    for count in (300, 301, 319):
        graph_ranker.learn(space, judgements[:count])
    may_fit.set()
    warm = graph_ranker.learn(space, judgements)
    assert fits == [300]
    assert np.array_equal(graph_ranker.learn(space_of(VECTORS), judgements).scores, warm.scores)
