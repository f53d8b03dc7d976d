import itertools

import choix
import numpy as np
import pytest
import scipy
from hypothesis import given
from hypothesis import strategies as st

from morelike.learning.ordering.study import gaussians, judges, learned, model, pair_selection
from morelike.learning.ordering.study.sample_size import answers_for
from morelike.learning.ordering.study.standard_scores import standardised
from morelike.learning.ordering.study.votes import Votes, components
from tests.learning.ordering.support import CLASSES, SPACE, judgements_of

NONE = np.zeros((0, 2), int)


def judged(pairs, truth, random, noise=0.5, margin=0.0):
    seen = truth[pairs[:, 0]] - truth[pairs[:, 1]] + random.normal(0, noise, len(pairs))
    return Votes(pairs, np.sign(seen) * (abs(seen) > margin))


def simulated(size, count, seed=0, **habits):
    """The true scores, and votes on random pairs."""
    random = np.random.default_rng(seed)
    truth, left = scipy.stats.zscore(random.normal(size=size)), random.integers(size, size=count)
    pairs = np.column_stack([left, (left + random.integers(1, size, count)) % size])
    return truth, judged(pairs, truth, random, **habits)


def scores_of(votes, size):
    return standardised(model.fit(votes), np.arange(size), np.arange(size))


def study(size, count, seed=0):
    random = np.random.default_rng(seed)
    truth, votes = scipy.stats.zscore(random.normal(size=size)), Votes(NONE, np.zeros(0))
    while len(votes) < count:
        asked = pair_selection.Asked(size, votes.pairs, NONE, NONE, votes.pairs)
        pairs = pair_selection.pairs(asked, 10, random, model.fit(votes).marginals(np.arange(size)))
        new = judged(pairs, truth, random)
        votes = Votes(np.vstack([votes.pairs, pairs]), np.append(votes.values, new.values))
    return truth, votes


def test_the_scores_are_those_of_choix_given_the_same_prior():
    _, votes = simulated(15, 80)
    fitted = model.fit(votes)
    wins = np.where(votes.values[:, None] > 0, votes.pairs, votes.pairs[:, ::-1])
    means, covariance = choix.ep_pairwise(15, wins, 1 / fitted.prior.own, model="probit")
    assert fitted.belief.means == pytest.approx(means, abs=0.03)
    assert fitted.belief.covariance == pytest.approx(covariance, rel=0.01, abs=0.005)


@pytest.mark.parametrize(("noise", "margin"), [(0.25, 0), (1, 0), (0.5, 0.5)])
@pytest.mark.parametrize(("size", "trials"), [(40, 15), (600, 1)])
def test_the_noise_is_found_and_the_intervals_hold_the_truth(size, trials, noise, margin):
    held, noises = [], []
    for seed in range(trials):
        truth, votes = simulated(size, 8 * size, seed, noise=noise, margin=margin)
        scores = scores_of(votes, size)
        held.append(abs(scores.means - truth) < scores.half_widths)
        noises.append(scores.noise)
    assert 0.85 < np.mean(held) < 0.95
    assert np.mean(noises) == pytest.approx(noise, rel=0.2)


def test_the_sparse_belief_is_close_to_the_exact_one():
    random, (_, votes) = np.random.default_rng(0), simulated(150, 600)
    features, prior = random.normal(size=(150, 8)) / 8**0.5, gaussians.Prior(1, 2)
    evidence = random.uniform(0.1, 0.6, 600), random.normal(size=600)
    exact = gaussians.Exact(votes.pairs, features).belief(prior, *evidence)
    solver = gaussians.Sparse(votes.pairs, features)
    sparse = [solver.belief(prior, *evidence) for _ in range(3)][-1]
    assert sparse.means == pytest.approx(exact.means, abs=0.01)
    assert sparse.weights == pytest.approx(exact.weights, abs=0.01)
    assert sparse.variances == pytest.approx(exact.variances, rel=0.15)
    assert sparse.own_known == pytest.approx(exact.own_known, rel=0.05)


A_VOTE = st.tuples(st.integers(0, 4), st.integers(1, 4), st.integers(-1, 1), st.integers(1, 60))


@given(st.lists(A_VOTE, max_size=6))
def test_any_votes_give_finite_scores_whichever_side_each_picture_was_on(lines):
    pairs = [(a, (a + step) % 5) for a, step, _, times in lines for _ in range(times)]
    values = np.array([value for *_, value, times in lines for _ in range(times)], float)
    votes = Votes(np.array(pairs, int).reshape(-1, 2), values)
    scores, mirrored = scores_of(votes, 5), scores_of(Votes(votes.pairs[:, ::-1], -values), 5)
    assert abs(scores.means).max() <= 2  # No one of five can lie further from their mean.
    assert ((scores.half_widths > 0) & (scores.half_widths < 2.5)).all()
    assert mirrored.means == pytest.approx(scores.means, abs=1e-4)


@pytest.mark.parametrize("value", [1, 0])
def test_a_cycle_or_ties_put_no_picture_ahead(value):
    scores = scores_of(Votes(np.array([(0, 1), (1, 2), (2, 0)] * 20), np.full(60, value)), 3)
    assert scores.means == pytest.approx(0, abs=1e-6) and not scores.apart.any()


def test_neighbours_are_told_apart_by_their_difference_though_their_intervals_overlap():
    """Two groups that no vote joins: where each lies is in doubt, but not the order within it."""
    pairs = np.array([(0, 1), (2, 3)]).repeat(100, axis=0)
    scores = scores_of(Votes(pairs, np.tile([1, 1, -1, 1, -1], 40)), 4)
    assert scores.means[0] - scores.half_widths[0] < scores.means[1] + scores.half_widths[1]
    assert scores.apart.tolist() == [True, False, True]


@pytest.mark.parametrize("compared", [40, 230])
def test_the_learned_score_reaches_pictures_that_were_never_compared(compared):
    judgements = judgements_of(simulated(compared, 3 * compared)[1].pairs.tolist())
    fitted = learned.fit(SPACE, judgements, is_study=True)
    unseen = np.arange(230, 240)
    means, variances = fitted.marginals(unseen)
    assert np.corrcoef(means, CLASSES[unseen])[0, 1] > 0.8
    assert variances.mean() > fitted.belief.variances.mean()


@given(st.integers(2, 14), st.integers(1, 5), st.integers(0, 3), st.integers(0, 99))
def test_pairs_are_balanced_join_at_once_and_run_through_all(size, batch, lag, seed):
    """The last `lag` pairs always wait for their answers, as when several judges draw at once."""
    random, so_far = np.random.default_rng(seed), NONE
    scores = random.normal(size=size), random.uniform(0.1, 1, size)
    while True:
        voted, waiting = np.split(so_far, [max(len(so_far) - lag, 0)])
        new = pair_selection.pairs(
            pair_selection.Asked(size, voted, NONE, waiting, voted), batch, random, scores
        )
        if not len(new):
            break
        so_far = np.vstack([so_far, new])
    assert sorted(map(tuple, np.sort(so_far))) == [*itertools.combinations(range(size), 2)]
    assert components(so_far[: size - 1], size).max() == 0
    for count in range(len(so_far) // 2):
        assert np.ptp(np.bincount(so_far[:count].ravel(), minlength=size)) <= 2


def test_a_study_asks_close_pairs_and_reaches_the_planned_precision():
    """One study's precision varies by a tenth, and with the processor's rounding."""
    half_widths = []
    for seed in range(10):
        truth, votes = study(40, answers_for(0.45, 40, 0.5), seed)
        assert abs(np.diff(truth[votes.pairs[100:]])).mean() < 0.85  # Random pairs have 1.13.
        half_widths.append(scores_of(votes, 40).half_widths)
    assert np.mean(half_widths) == pytest.approx(0.45, rel=0.15)


@pytest.mark.parametrize("count", [5, 12])
def test_a_judge_who_answers_at_random_agrees_least(count):
    _, votes = simulated(40, 60 * count)
    whose = np.arange(len(votes)) % count
    votes.values[whose == 2] = np.random.default_rng(0).choice([-1, 1], 60)
    found = judges.agreements(votes, whose, np.ones(len(votes), bool))
    assert abs(found.shares[2] - 0.5) < 0.14  # About twice the deviation of 60 coin tosses.
    assert np.delete(found.shares, 2).min() > 0.8
