"""The defaults on vectors of one, two and three numbers, whose directions alone say too little."""

import numpy as np
import pytest

from morelike.learning.classes import one_against_rest
from morelike.learning.classes.labels import Labels
from morelike.learning.geometry import added_points
from morelike.learning.ordering import diagnosis, graph_ranker
from morelike.learning.relevance import gaussian_process
from morelike.learning.relevance.feedback import Round
from morelike.learning.relevance.selectors import uncertainty
from morelike.library.vectors import generations
from tests.learning.ordering.support import judgements_of
from tests.learning.support import feedback_of, space_of
from tests.support import ids, import_array

pytestmark = pytest.mark.parametrize("size", [1, 2, 3])
CLASSES = np.arange(300) % 5


def in_a_row(size):
    """Five blobs on a line, so that two lie in each direction from the mean, and one on it."""
    noise = np.random.default_rng(0).normal(size=(len(CLASSES), size))
    return np.float32(10 + 8 * CLASSES[:, None] * np.eye(size)[0] + noise)


@pytest.mark.parametrize("wanted", range(5))
def test_a_search_finds_its_blob(size, wanted):
    space, is_relevant, rows = space_of(in_a_row(size)), wanted == CLASSES, []
    for _ in range(4):
        feedback = feedback_of(space, [wanted], rows, is_relevant[rows])
        unasked = np.setdiff1d(space.live, [wanted, *rows])
        rows += [*uncertainty.select(Round(space, feedback, gaussian_process.learn, unasked, 5, 0))]
    model = gaussian_process.learn(space, feedback_of(space, [wanted], rows, is_relevant[rows]))
    assert np.mean((model.scores > 0) == is_relevant) > 0.98


def test_a_scale_orders_pictures_that_lie_in_one_direction(size):
    vectors = in_a_row(size)
    levels, pairs = vectors[:, 0], [(row, 299 - 3 * row) for row in range(30)]
    ranker = graph_ranker.learn(space_of(vectors), judgements_of(pairs, levels=levels))
    assert diagnosis.share_reordered(ranker.scores, levels) < 0.06


def test_classes_tell_the_blobs_apart(size):
    labels = Labels(5, None, np.arange(15), CLASSES[:15])
    assert np.mean(one_against_rest.learn(space_of(in_a_row(size)), labels).best == CLASSES) > 0.98


def test_close_points_are_not_near_duplicates(size):
    vectors = in_a_row(size)
    structure = space_of(vectors, prepared=290).structure
    none = added_points.AddedPoints.none(structure)
    added = added_points.extended(structure, none, vectors[290:], 0.96)
    assert [*structure.twins, *added.twins] == [*range(300)]


def test_a_collection_that_was_prepared_without_lifting_is_searched_as_well(size, api, library):
    id = import_array(library, in_a_row(size))
    folder = library.home(id) / library.collection(id).generation
    for name in ("unit", "smooth"):
        np.save(folder / f"{name}.npy", np.load(folder / f"{name}.npy")[:, :size])
    assert generations.load(library.home(id), library.collection(id)) is None
    found = ids(api.items(f"{api.start(id, 2)}/results"))[:50]
    assert set(CLASSES[np.array(found) - 1]) == {1}
