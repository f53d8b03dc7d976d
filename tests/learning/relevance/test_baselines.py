import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qdrant_client import QdrantClient, models

from morelike.errors import Conflict
from morelike.learning.geometry.sorting import first
from morelike.learning.relevance import recommend, svm
from morelike.learning.relevance.feedback import Round
from morelike.learning.relevance.selectors import quire
from tests.learning.support import blobs, feedback_of, space_of, squared_distances


@pytest.mark.parametrize("rule", ["average_vector", "best_score"])
def test_the_recommend_rules_rank_as_qdrant_does(rule):
    (vectors, classes), rows = blobs(120), np.arange(1, 9)
    client, space = QdrantClient(":memory:"), space_of(vectors)
    client.create_collection("c", models.VectorParams(size=12, distance=models.Distance.COSINE))
    client.upload_collection("c", vectors, ids=range(120))
    given = models.RecommendInput(positive=[0, 4, 8], negative=[1, 2, 3, 5, 6, 7], strategy=rule)
    theirs = client.query_points("c", models.RecommendQuery(recommend=given), limit=120).points
    scores = getattr(recommend, rule)(
        space, feedback_of(space, [0], rows, classes[rows] == 0)
    ).scores
    assert (9 + np.argsort(-scores[9:])).tolist() == [point.id for point in theirs]


@pytest.mark.parametrize("width", [1, 0.125])
def test_quire_asks_what_its_min_max_objective_does(width):
    (vectors, classes), known = blobs(40), np.arange(9)
    distances, space = squared_distances(vectors), space_of(vectors)
    kernel = np.exp(-distances / (width * distances.mean()))
    inverse = np.linalg.inv(kernel + quire.LAMBDA * np.eye(40))

    def objective(row, label):
        fixed, free = [*known, row], np.setdiff1d(range(9, 40), row)
        y = np.append(np.where(classes[known] == 0, 1, -1), label)
        pull = inverse[np.ix_(free, fixed)] @ y
        return y @ inverse[np.ix_(fixed, fixed)] @ y - pull @ np.linalg.solve(
            inverse[np.ix_(free, free)], pull
        )

    feedback = feedback_of(space, [0], known[1:], classes[1:9] == 0)
    (pick,) = quire.select(Round(space, feedback, svm.Svm(width), np.arange(9, 40), 1, seed=0))
    assert pick == min(range(9, 40), key=lambda row: max(objective(row, 1), objective(row, -1)))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1), st.integers(0, 30))
def test_the_start_of_an_order_is_that_of_a_full_sort(keys, count):
    assert (
        first(list(np.array(keys).T), count).tolist()
        == sorted(range(len(keys)), key=keys.__getitem__)[:count]
    )


def test_quire_refuses_more_answers_than_it_can_hold():
    space = space_of(blobs(1100)[0])
    feedback = feedback_of(space, [0], range(1, 1002), np.arange(1001) % 2)
    with pytest.raises(Conflict, match="up to 1,000 answers, and the search has 1,001"):
        quire.select(Round(space, feedback, svm.learn, np.arange(1002, 1100), 10, seed=0))
