"""What every selector promises, with every learner that it goes with."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morelike.learning.relevance.feedback import Round
from morelike.learning.relevance.methods import LEARNERS, SELECTORS
from tests.learning.support import blobs, feedback_of, space_of

pytestmark = pytest.mark.parametrize(
    ("learner", "selector"),
    [(a, b) for a in LEARNERS for b in SELECTORS if b != "auto" or a == "auto"],
)


def ask(vectors, learner, selector, relevant, batch_size=5):
    space = space_of(vectors)
    feedback = feedback_of(space, [0], range(1, len(relevant) + 1), relevant)
    candidates = np.arange(len(relevant) + 1, len(vectors))
    round = Round(space, feedback, LEARNERS[learner], candidates, batch_size, seed=3)
    assert np.isfinite(round.model().scores).all()
    return SELECTORS[selector](round).tolist(), candidates.tolist()


@given(
    relevant=st.lists(st.booleans(), max_size=12),
    spare=st.integers(1, 20),
    batch_size=st.integers(1, 8),
    dimensions=st.sampled_from([1, 2, 12]),
)
def test_a_batch_is_full_and_holds_only_different_candidates(
    learner, selector, relevant, spare, batch_size, dimensions
):
    vectors, _ = blobs(1 + len(relevant) + spare, dimensions)
    batch, candidates = ask(vectors, learner, selector, relevant, batch_size)
    assert len(batch) == len(set(batch)) == min(batch_size, spare)
    assert set(batch) <= set(candidates)


@pytest.mark.parametrize("scale", [1, 2.0**-60, 2.0**60])
def test_the_same_answers_give_the_same_batch_in_any_unit(learner, selector, scale):
    vectors, classes = blobs()
    relevant = classes[1:13] == 0
    scaled = vectors * np.float32(scale)
    assert ask(scaled, learner, selector, relevant) == ask(vectors, learner, selector, relevant)


def test_vectors_that_are_all_alike_still_give_a_batch(learner, selector):
    batch, _ = ask(np.ones((20, 3), np.float32), learner, selector, [True, False] * 4)
    assert len(set(batch)) == 5
