"""Each step of DEGAL's two algorithms."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from morelike.learning.ordering import ranking_svm
from morelike.learning.ordering.methods import SELECTORS
from morelike.learning.ordering.selectors import degal
from morelike.learning.ordering.selectors.expected_gradient import (
    Gradients,
    Sigmoid,
    fit_sigmoid,
    gradients_of,
)
from morelike.learning.ordering.selectors.levels import fit_levels, levels_of
from tests.learning.ordering.support import CLASSES, judgements_of, round_of

RANDOM = np.random.default_rng(0)
X, U, W = RANDOM.normal(size=(6, 5)), RANDOM.normal(size=(9, 5)), RANDOM.normal(size=5) * 1.5
BALANCED = round_of(ranking_svm.learn, judgements_of(graded=range(16)))
# Level 2 has five pictures more than the others.
LOPSIDED = round_of(ranking_svm.learn, judgements_of(graded=[*range(16), *range(17, 37, 4)]))


def terms(x):
    """For each labelled picture: d, and the chances of more, less and the same."""
    for u in U:
        d = (u - x) / np.linalg.norm(u - x)
        more, less = expit(4 * W @ d - 1), expit(-4 * W @ d - 1)
        yield d, more, less, 1 - more - less


def at_angles(*degrees):
    return np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def by_psi(round):
    candidates = round.ungraded()
    return candidates[np.argsort(-gradients_of(round, candidates)[0].informativeness())]


def predicted(round, rows):
    return levels_of(round).predict(round.ranker.scores[rows])


def test_psi_agrees_with_a_plain_loop():
    def psi(x):
        return 2 * sum(
            more * max(0, 1 - W @ d) + less * max(0, 1 + W @ d) + same * abs(W @ d)
            for d, more, less, same in terms(x)
        )

    assert Gradients(X, U, W, Sigmoid()).informativeness() == pytest.approx([*map(psi, X)])


def test_phi_agrees_with_a_numerical_gradient_of_the_expected_loss():
    def loss(x, w):
        return sum(
            more * max(0, 1 - w @ d) ** 2 + less * max(0, 1 + w @ d) ** 2 + same * (w @ d) ** 2
            for d, more, less, same in terms(x)
        )

    numerical = [[(loss(x, W + h) - loss(x, W - h)) / 2e-6 for h in 1e-6 * np.eye(5)] for x in X]
    found = Gradients(X, U, W, Sigmoid()).expected(np.arange(6))
    assert found == pytest.approx(np.array(numerical), abs=1e-6)


def test_the_sigmoid_is_fitted_and_stays_finite_on_separable_pairs():
    random = np.random.default_rng(1)
    s, draw = random.normal(size=20_000), random.random(20_000)
    more, less, _ = Sigmoid(2, 0.5).chances(s)
    fitted = fit_sigmoid(s, np.select([draw < more, draw < more + less], [1, -1], 0))
    assert (fitted.slope, fitted.tie) == pytest.approx((2, 0.5), rel=0.08)
    assert fit_sigmoid(np.array([1.0, -1, 1]), np.array([1, -1, 1])).slope < 10


def test_picks_start_with_the_most_informative_and_come_from_the_top_5k():
    picks, order = degal.choose(BALANCED, BALANCED.ungraded(), kappa=99).rows, by_psi(BALANCED)
    assert picks[0] == order[0] and set(picks) <= set(order[:25])
    assert set(picks) != set(order[:5]), "the gradient angle made no difference"


def test_a_gradient_within_alpha_of_a_more_informative_one_is_dropped():
    assert degal.diversify(at_angles(0, 44, 46), 2, np.pi / 4).tolist() == [0, 2]


def test_a_dropped_gradient_drops_no_other():
    assert degal.diversify(at_angles(0, 40, 80, 170), 3, np.pi / 4).tolist() == [0, 2, 3]


def test_alpha_grows_by_epsilon_while_too_many_remain():
    assert degal.diversify(at_angles(0, 52, 110, 236), 3, np.pi / 4).tolist() == [0, 2, 3]


def test_too_few_are_refilled_by_informativeness():
    assert degal.diversify(at_angles(0, 5, 10, 90), 3, np.pi / 4).tolist() == [0, 3, 1]


def test_a_level_is_predicted_by_its_gaussian_and_not_by_the_nearest_mean():
    levels = fit_levels(np.array([-0.1, 0.1, 1, 5, 9.0]), np.array([1, 1, 2, 2, 3]))
    assert levels.predict(np.array([0, 1, 9.1, 8])).tolist() == [0, 1, 2, 1]


def test_the_balance_constraint_counts_the_picks_before():
    kept = degal.keep_balance(np.array([0, 0, 1, 0]), np.array([5, 1]), kappa=5)
    assert kept.tolist() == [True, False, True, True]


def test_picks_of_a_crowded_level_are_set_aside_and_their_places_refilled():
    candidates = LOPSIDED.ungraded()
    picks, unbalanced = (degal.choose(LOPSIDED, candidates, kappa=k) for k in (5, 99))
    assert 1 in predicted(LOPSIDED, unbalanced.rows) and len(unbalanced.set_aside) == 0
    assert set(predicted(LOPSIDED, picks.set_aside)) == {1}
    assert len(picks.rows) == 5 and not set(picks.rows) & set(picks.set_aside)


def test_a_batch_that_balancing_empties_is_refilled():
    candidates = LOPSIDED.ungraded()
    crowded = candidates[predicted(LOPSIDED, candidates) == 1]
    assert len(set(degal.choose(LOPSIDED, crowded).rows)) == 5


def test_the_backup_set_is_not_asked_about_while_others_are_left():
    first = degal.choose(BALANCED, BALANCED.ungraded()).rows
    later = replace(BALANCED, backup=first)
    assert not set(degal.choose(later, later.ungraded()).rows) & set(first)
    assert set(degal.choose(later, first).rows) == set(first)


def test_the_backup_set_returns_every_twenty_rounds():
    log = [[answer] if answer % 2 else [] for answer in range(44)]
    assert degal.backup_of(log[:39], batch_size=2) == list(range(1, 39, 2))
    assert degal.backup_of(log[:40], batch_size=2) == []
    assert degal.backup_of(log, batch_size=2) == [41, 43]


def test_a_pair_joins_a_new_picture_to_the_labelled_one_with_its_largest_term():
    round = round_of(ranking_svm.learn, judgements_of([(a, a + 1) for a in range(0, 20, 2)]))
    pairs = SELECTORS["degal"].pairs(round).rows
    gradients, labelled = gradients_of(round, pairs.max(axis=1))
    assert pairs.max(axis=1).min() >= 20
    assert pairs.min(axis=1).tolist() == labelled[gradients.terms.argmax(axis=1)].tolist()


def test_with_comparisons_the_levels_are_quantiles_of_the_score():
    round = round_of(ranking_svm.learn, judgements_of([(a, a + 1) for a in range(0, 20, 2)]))
    assert levels_of(round).counts.sum() == 20
    assert np.bincount(predicted(round, round.pool)) == pytest.approx([48] * 5, abs=8)


def test_until_an_ordered_pair_exists_questions_are_random():
    assert CLASSES[0] == CLASSES[4]
    round = round_of(ranking_svm.learn, judgements_of([(0, 4)], graded=[1, 5]))
    for kind in ("pictures", "pairs"):
        ours, random = (getattr(SELECTORS[name], kind)(round).rows for name in ("degal", "random"))
        assert np.array_equal(ours, random)
