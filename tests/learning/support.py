import numpy as np

from morelike.learning.geometry.cache import Cache
from morelike.learning.geometry.preparation import prepare
from morelike.learning.geometry.space import Space, blocks_of
from morelike.learning.relevance.feedback import Feedback


def blobs(size=240, dimensions=12, seed=0):
    """Vectors in four overlapping classes, far from the origin and not of unit length."""
    random = np.random.default_rng(seed)
    classes = np.arange(size) % 4
    centres = random.normal(size=(4, dimensions))
    vectors = 20 + 30 * (centres[classes] + random.normal(size=(size, dimensions)))
    return vectors.astype(np.float32), classes


def space_of(vectors, prepared=None):
    live, cache = np.arange(len(vectors)), Cache()
    structure = prepare(vectors[:prepared], live[:prepared])
    return Space(structure, blocks_of(structure, vectors, vectors[:0], cache), live, cache)


def feedback_of(space, query, rows=(), relevant=(), words=None):
    outside = np.zeros((0, len(space.structure.mean)), np.float32)
    votes = np.where(np.array(relevant, bool), 1.0, -1.0)
    return Feedback(np.array(query, int), outside, words, np.array(rows, int), votes)


def squared_distances(vectors):
    return np.square(vectors[:, None].astype(float) - vectors[None]).sum(axis=2)
