"""A general list of words, as directions among the pictures' vectors."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from morelike.lazy import lazy
from morelike.learning.geometry.space import Space
from morelike.learning.geometry.structure import Points

# The cosine of “sea” and “coast” is just above this, and that of “sea” and “beach” is below.
_SYNONYMS = 0.6


@dataclass(frozen=True, eq=False)
class Vocabulary:
    words: list[str]
    vectors: np.ndarray  # (w, d), of unit length, and less the part that all words share

    def __contains__(self, word: str) -> bool:
        return word in self._places

    def places_of(self, words: Iterable[str]) -> tuple[int, ...]:
        return tuple(self._places[word] for word in words if word in self)

    def places_of_text(self, text: str | None) -> tuple[int, ...]:
        """Of the words that the whole text spells, in any letter case or as a plain plural."""
        typed = (text or "").lower()
        spellings = {typed, typed.removesuffix("s")}
        return self.places_of(word for word in self.words if word.lower() in spellings)

    def synonyms_of(self, places: Iterable[int]) -> np.ndarray:
        """A mask of those words, and of the words that mean nearly the same."""
        return (self.vectors @ self.vectors[[*places]].T > _SYNONYMS).any(axis=1)

    def points(self, space: Space) -> Points:
        """The words as points, scaled so that `likeness` gives standard deviations."""

        def scaled() -> Points:
            spreads = (space.structure.landmarks @ self.vectors.T).std(axis=0)
            unit = space.structure.direction(self.vectors)
            return Points(unit, unit, 1 / np.maximum(spreads, 1e-6))

        return space.cache.get(self, scaled)

    @lazy
    def _places(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.words)}


def likeness(a: Points, b: Points) -> np.ndarray:
    """Between words and pictures: how far each picture lies above the collection's mean."""
    return a.cosines(b) * a.radius[:, None] * b.radius
