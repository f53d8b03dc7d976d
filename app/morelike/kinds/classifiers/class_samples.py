"""A few of a class's pictures, chosen to be looked at: to judge it by, or to confirm at once."""

from collections.abc import Sequence

import numpy as np

from morelike.kinds.classifiers.classification import Classification
from morelike.kinds.classifiers.schemas import Class
from morelike.lazy import lazy
from morelike.learning.geometry.sorting import spread_from_the_end


class Excerpts:
    """It sorts the guesses once for all classes, which is far quicker than listing each class."""

    def __init__(self, fit: Classification) -> None:
        assert fit.catalog is not None and fit.exists
        self._fit, self._catalog = fit, fit.catalog

    def ends(self, chosen: Class, count: int) -> tuple[list[int], list[int]]:
        """The ids of its surest pictures, which are the answered ones, and of its least sure."""
        guessed = self._guessed_as(chosen)
        surest = [*self._answered.get(chosen.id, ())[:count], *guessed[:count].tolist()][:count]
        return surest, [id for id in guessed[::-1][:count].tolist() if id not in surest]

    def to_confirm(self, chosen: Class, count: int, unasked: Sequence[int] = ()) -> list[int]:
        """Guesses from the surest to the least sure. Most are unsure, since those teach more."""
        guessed = self._guessed_as(chosen)
        return spread_from_the_end(guessed[~np.isin(guessed, unasked)], count).tolist()

    def least_answered(self) -> Class | None:
        """Of the classes that have guesses left, the one with the fewest answers, skips aside."""
        classes = [self._fit.classes[index] for index in np.unique(self._guesses[1])]
        return min(classes, key=lambda each: len(self._answered.get(each.id, ())), default=None)

    def between(self, one: Class, other: Class) -> np.ndarray:
        """The ids of the pictures whose two likeliest classes are these."""
        catalog, guesses = self._catalog, self._fit.guesses
        pair = [self._fit.classes.index(each) for each in (one, other)]
        is_torn = np.isin(guesses.best, pair) & np.isin(guesses.second, pair)
        return catalog.ids[is_torn[catalog.rows]]

    def _guessed_as(self, chosen: Class) -> np.ndarray:
        ids, indices = self._guesses
        return ids[indices == self._fit.classes.index(chosen)]

    @lazy
    def _guesses(self) -> tuple[np.ndarray, np.ndarray]:
        """The ids of the pictures that may be asked about, surest first, and each one's class.

        Of identical pictures there is one.
        """
        catalog, fit = self._catalog, self._fit
        rows = catalog.rows_without(list(fit.verdicts))
        ids = np.array(catalog.images_of(rows), int)
        order = np.argsort(-fit.scores[rows], kind="stable")
        return ids[order], fit.guesses.best[rows[order]]

    @lazy
    def _answered(self) -> dict[int | None, list[int]]:
        """By the id of a class, the listed images that were given it, the first answered first."""
        fit, verdicts = self._fit, self._fit.verdicts
        is_listed = np.isin(list(verdicts), fit.ids_at(np.flatnonzero(~fit.follows))).tolist()
        found: dict[int | None, list[int]] = {}
        for (id, class_id), counts in zip(verdicts.items(), is_listed, strict=True):
            if counts:
                found.setdefault(class_id, []).append(id)
        return found
