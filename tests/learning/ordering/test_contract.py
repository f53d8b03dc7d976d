"""What every selector of an attribute promises, with every learner that it goes with."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from morelike.learning.ordering.judgements import Judgements
from morelike.learning.ordering.methods import LEARNERS, SELECTORS
from tests.learning.ordering.support import judgements_of, round_of
from tests.learning.support import blobs, space_of

pytestmark = pytest.mark.parametrize(
    ("learner", "selector"),
    [(a, b) for a in LEARNERS for b in SELECTORS if b != "auto" or a == "auto"],
)


@settings(max_examples=25)
@given(st.data(), st.integers(1, 14), st.integers(1, 6), st.sampled_from([1, 12]))
def test_any_answers_give_a_finite_order_and_a_full_batch_of_open_questions(
    learner, selector, data, size, batch_size, dimensions
):
    every = list(itertools.combinations_with_replacement(range(size), 2))
    asked = data.draw(st.lists(st.sampled_from(every), unique=True, max_size=12))
    values = [data.draw(st.integers(1, 3)) - 2 * (a != b) for a, b in asked]
    judgements = Judgements(
        np.array(asked, int).reshape(-1, 2), np.array(values, float), np.ones(len(asked))
    )
    round = round_of(
        LEARNERS[learner], judgements, space_of(blobs(size, dimensions)[0]), batch_size
    )
    assert np.isfinite(round.ranker.scores).all()

    pictures = [(row, row) for row in SELECTORS[selector].pictures(round).rows]
    pairs = [tuple(sorted(pair)) for pair in SELECTORS[selector].pairs(round).rows]
    for batch, is_grade in ((pictures, True), (pairs, False)):
        left = {(a, b) for a, b in every if (a == b) == is_grade} - set(asked)
        assert len(batch) == len(set(batch)) == min(batch_size, len(left))
        assert set(batch) <= left


def test_the_same_answers_give_the_same_questions_in_any_unit(learner, selector):
    judgements, found = judgements_of([(20, 21), (22, 25)], range(12)), []
    for scale in (1, 2.0**-60, 2.0**60):
        round = round_of(LEARNERS[learner], judgements, space_of(blobs()[0] * np.float32(scale)))
        chosen = SELECTORS[selector]
        found.append((chosen.pictures(round).rows.tolist(), chosen.pairs(round).rows.tolist()))
    assert found[0] == found[1] == found[2]
