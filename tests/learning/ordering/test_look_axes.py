import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from morelike.learning.ordering.look_axes import AXES, Projection, Raw, fit
from morelike.learning.ordering.looks import NO_LINE, Looks


def raw(count, groups=2, seed=0):
    """Each group follows a few hidden numbers."""
    random = np.random.default_rng(seed)
    layers = random.normal(size=(count, groups, 6)) @ random.normal(size=(6, 300))
    layers += 0.3 * random.normal(size=layers.shape)
    return Raw(np.float32(layers), np.float32(random.normal(size=(count, 3))))


@given(st.integers(1, 40), st.integers(0, 2), st.integers(0, 9))
def test_the_samples_own_pictures_are_projected_to_their_own_features(count, groups, seed):
    codes, units = fit(sample := raw(count, groups, seed))
    assert codes.shape == (count, groups * AXES + 3) and np.isfinite(units).all()
    errors = (Projection(sample, codes).codes(sample) - codes.astype(float)) * units
    assert np.square(errors).sum(axis=1).mean() < 0.02


def test_pictures_outside_the_sample_keep_their_likeness_to_each_other():
    every = raw(500, groups=1)
    sample, others = (Raw(every.layers[s], every.measures[s]) for s in (np.s_[:300], np.s_[300:]))
    codes, units = fit(sample)
    features = (Projection(sample, codes).codes(others) * units)[:, :AXES]
    plain = others.standardised(sample).layers[:, 0]
    assert np.corrcoef((features @ features.T).ravel(), (plain @ plain.T).ravel())[0, 1] > 0.97
    assert 0.9 < np.square(features).sum(axis=1).mean() < 1.1


def test_scoring_every_row_equals_features_times_weights():
    codes, units = fit(raw(600))
    lines = np.array([*range(599, -1, -1), NO_LINE])
    looks = Looks("key", codes[:590], units, 2, 3, lines, codes[590:])
    expected = np.vstack([codes[::-1] * units, np.zeros(len(units))])
    weights = np.random.default_rng(0).normal(size=len(units))
    assert np.allclose(looks.of(np.arange(601)), expected)
    assert np.allclose(looks.times(weights), expected @ weights, atol=1e-4)
