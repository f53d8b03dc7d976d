from dataclasses import replace

import numpy as np
import pytest

from morelike.learning.geometry.space import likeness_to_words
from morelike.learning.relevance.feedback import RegionLikeness, fit
from morelike.learning.relevance.gaussian_process import learn
from tests.learning.support import blobs, feedback_of, space_of

WORDS = np.eye(12, dtype=np.float32)[0]


@pytest.mark.parametrize(("wants_regions", "least", "most"), [(True, 1, 9), (False, 0, 0.01)])
def test_regions_count_only_if_the_answers_bear_them_out(wants_regions, least, most):
    space, rows = space_of(blobs()[0]), np.arange(120)
    whole = space.each_row(likeness_to_words(space, WORDS))
    by_regions = np.random.default_rng(0).permutation(whole)
    without = feedback_of(
        space, [], rows, (by_regions if wants_regions else whole)[rows] > 0, WORDS
    )
    feedback = replace(without, regions=RegionLikeness("key", lambda direction: by_regions))
    change = fit(learn, space, feedback).scores - fit(learn, space, without).scores
    assert least <= abs(change).max() <= most


def test_words_fade_if_the_answers_contradict_them_but_not_if_the_query_does():
    space, rows = space_of(blobs()[0]), np.arange(0, 120, 3)
    fits = space.each_row(likeness_to_words(space, WORDS))

    def effect_of_words(query, rows, votes, words=WORDS):
        feedback = feedback_of(space, query, rows, votes, words)
        without = replace(feedback, words=0 * WORDS)
        return fit(learn, space, feedback).scores - fit(learn, space, without).scores

    borne_out, contradicted = (effect_of_words([], rows, side * fits[rows] > 0) for side in (1, -1))
    assert contradicted.std() < 0.25 * borne_out.std()
    unanswered = [fits.argmin()], rows[:0], rows[:0] > 0
    against, along = (effect_of_words(*unanswered, side * WORDS) for side in (1, -1))
    assert against == pytest.approx(-along, abs=1e-4) and against.std() > 0.1
