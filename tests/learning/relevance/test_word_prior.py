from dataclasses import replace

import numpy as np
import pytest

from morelike.learning.geometry.structure import to_unit_length
from morelike.learning.geometry.vocabulary import Vocabulary
from morelike.learning.relevance import word_prior
from morelike.learning.relevance.gaussian_process import learn
from tests.learning.support import blobs, feedback_of, space_of
from tests.support import average_precision

VECTORS = np.random.default_rng(0).normal(size=(600, 40)).astype(np.float32)
WANTED = VECTORS[:, 0] > 1.5
ROWS = np.concatenate([np.flatnonzero(WANTED)[1:13], np.flatnonzero(~WANTED)[:12]])


def taught(space, directions, answers=None):
    feedback = feedback_of(space, np.flatnonzero(WANTED)[:1], ROWS, WANTED[ROWS]).first(answers)
    words = Vocabulary([*map(str, range(len(directions)))], to_unit_length(directions))
    return feedback, replace(feedback, vocabulary=words)


@pytest.fixture(scope="module")
def space():
    return space_of(VECTORS)


def test_the_word_that_explains_the_answers_finds_more(space):
    plain, with_words = (
        average_precision(WANTED[np.argsort(-learn(space, feedback).scores)])
        for feedback in taught(space, np.eye(40, dtype=np.float32))
    )
    assert with_words > plain + 0.1


def test_words_that_explain_nothing_get_little_trust(space):
    def trust(directions):
        return word_prior.weigh(space, taught(space, directions)[1]).trust

    axes = np.eye(40, dtype=np.float32)
    assert trust(axes[1:]) < 0.2 and trust(axes) > 0.8


def test_words_change_nothing_before_the_first_answer(space):
    plain, with_words = taught(space, np.eye(40, dtype=np.float32), answers=0)
    assert np.array_equal(learn(space, plain).scores, learn(space, with_words).scores)


def test_words_change_nothing_among_pictures_that_are_all_alike():
    space = space_of(VECTORS + 3)
    plain, with_words = taught(space, np.eye(40, dtype=np.float32))
    assert np.array_equal(learn(space, plain).scores, learn(space, with_words).scores)


def test_a_contradiction_is_what_the_other_answers_predict():
    vectors, classes = blobs()
    space, rows = space_of(vectors), np.arange(1, 20)
    relevant = (classes[rows] == 0) & (rows != 8)
    found = learn(space, feedback_of(space, [0], rows, relevant)).contradictions[7]
    others = learn(space, feedback_of(space, [0], rows[rows != 8], relevant[rows != 8]))
    variance = 1.15 - np.square(others.explained(space, np.array([8]))).sum()
    assert found == pytest.approx(others.scores[8] / np.sqrt(variance), abs=1e-3)
