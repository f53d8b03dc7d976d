import numpy as np

from morelike.learning.classes.labels import Labels, Round
from morelike.learning.classes.methods import SELECTORS
from morelike.learning.classes.one_against_rest import learn
from morelike.learning.geometry.structure import to_unit_length
from tests.learning.support import space_of

DIMENSIONS = 32


class Clusters:
    """A cluster for each of the sizes, with words that point roughly at it."""

    def __init__(self, sizes, spread=1.0, seed=0):
        random = np.random.default_rng(seed)
        self.truth = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
        centres = random.normal(size=(len(sizes), DIMENSIONS))
        noise = random.normal(size=(len(self.truth), DIMENSIONS))
        self.space = space_of(np.float32(centres[self.truth] + spread * noise))
        self.words = np.float32(to_unit_length(centres + 0.5 * random.normal(size=centres.shape)))
        self.count = len(sizes)

    def naming_only(self, count):
        """The other clusters become "none of these"."""
        self.count, self.words, self.truth = count, self.words[:count], self.truth.clip(max=count)
        return self

    def labels(self, rows=(), words=None):
        rows = np.array(rows, int)
        return Labels(self.count, words, rows, self.truth[rows])

    def guesses(self, rows=(), words=None):
        return learn(self.space, self.labels(rows, words))

    def accuracy(self, rows=(), words=None):
        return np.mean(self.guesses(rows, words).best == self.truth)

    def asked(self, batches, size=5, words=None, selector="auto", seed=0):
        rows = []
        for _ in range(batches):
            candidates = np.setdiff1d(np.arange(len(self.truth)), rows)
            known = (self.labels(rows, words), self.guesses(rows, words))
            rows += SELECTORS[selector](Round(self.space, *known, candidates, size, seed)).tolist()
        return rows
