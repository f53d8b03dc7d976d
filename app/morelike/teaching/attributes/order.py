"""The order that follows from an attribute's answers. Nothing here writes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from morelike.collections import images
from morelike.collections.tables import Collection, Image
from morelike.index.catalog import NO_ROW, Catalog, Ids
from morelike.index.library import Library
from morelike.index.working_set import HEAD, after_head, narrow
from morelike.lazy import lazy
from morelike.learning.geometry.sorting import first
from morelike.learning.ordering import diagnosis
from morelike.learning.ordering.judgements import Judgements
from morelike.learning.ordering.methods import LEARNERS
from morelike.learning.ordering.ranker import Ranker, fit
from morelike.storage.database import fetch
from morelike.teaching.attributes.tables import Attribute, Judgement, log_of

MOVEMENT_OVER = 5  # Answers.


@dataclass(frozen=True)
class Order:
    """An attribute at one moment."""

    library: Library
    attribute: Attribute
    whole: Catalog | None
    answers: Sequence[Judgement]  # Those that stand, oldest first.
    hint: np.ndarray | None
    exact: bool = False  # Every row is scored, however many there are.

    @lazy
    def catalog(self) -> Catalog | None:
        """What a step works on."""
        if self.whole is None or self.exact:
            return self.whole
        return narrow(self.whole, self.answered_ids, [], lambda part: self.on(part).ranker().scores)

    def on(self, catalog: Catalog | None) -> "Order":
        return replace(self, whole=catalog, exact=True)

    def only(self, ids: Ids) -> "Order":
        return replace(self, whole=self.whole and self.whole.only(ids))

    @property
    def answered_ids(self) -> list[int]:
        return [id for answer in self.answers for id in (answer.low_id, answer.high_id)]

    @property
    def exists(self) -> bool:
        """Whether anything puts one picture above another yet."""
        return self.catalog is not None and (self.hint is not None or self.judgements.has_order)

    @property
    def total(self) -> int:
        return len(self.whole.listed) if self.whole else 0

    def ranker(self, learner: str | None = None, answers: int | None = None) -> Ranker:
        """The fit to all the answers, or to the first few."""
        assert self.catalog is not None
        learn = LEARNERS[learner or self.attribute.learner]
        return fit(learn, self.catalog.space, self.judgements[:answers], self.attribute.id)

    def ranking(self, count: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The ids and scores of the first `count` images, or of all. Ties go by id."""
        if self.catalog is None:
            return np.zeros(0, int), np.zeros(0)
        if self.catalog.weights is None or (count is not None and count <= HEAD):
            return self._strongest(self.catalog.listed, count)
        ids, scores = self.on(self.whole).ranking()
        if count is None:
            return ids, scores
        places = after_head(self.ranking(HEAD)[0], ids)[:count]
        return ids[places], scores[places]

    def steps(self, number: int) -> list[int]:
        """The ids of images at even steps of the order, from least to most."""
        if self.catalog is None or not self.exists:
            return []
        ids = self._strongest(self.catalog.fair, None)[0][::-1]
        return ids[np.linspace(0, len(ids) - 1, min(number, len(ids))).round().astype(int)].tolist()

    def movement(self) -> float | None:
        """The share of pairs that the last few answers reordered, or None if it is too early."""
        earlier = len(self.judgements) - MOVEMENT_OVER if self.catalog else 0
        if self.catalog is None or earlier < 1 or not self.judgements[:earlier].has_order:
            return None
        rows = self.catalog.rows[self.catalog.fair]
        before = self.ranker(answers=earlier).scores[rows]
        return diagnosis.share_reordered(before, self.ranker().scores[rows])

    def _strongest(self, positions: np.ndarray, count: int | None) -> tuple[np.ndarray, np.ndarray]:
        assert self.catalog is not None
        scores = self.ranker().scores[self.catalog.rows[positions]]
        order = first([-scores], count)
        return self.catalog.ids[positions[order]], scores[order]

    def at_odds(self) -> list[tuple[Judgement, float]]:
        """The answers that the others contradict, the worst first."""
        if self.catalog is None:
            return []
        space, judgements = self.catalog.space, self.judgements
        discord = space.cached(
            ("discord", judgements.key), lambda: diagnosis.discord(space, judgements)
        )
        worst = np.argsort(-discord, kind="stable")
        return [(self._usable[0][at], float(discord[at])) for at in worst if discord[at] > 0]

    def images(self, ids: Sequence[int]) -> list[Image]:
        with self.library.database.read() as db:
            return images.with_ids(db, self.attribute.collection_id, ids)

    def counted(self, *, grades: bool) -> list[Judgement]:
        """The grades or the comparisons, without skips. `batch_size` of them make a round."""
        return [a for a in self.answers if a.is_grade == grades and a.value is not None]

    def rows_of(self, answers: Sequence[Judgement]) -> np.ndarray:
        assert self.catalog is not None
        ids = [id for answer in answers for id in (answer.low_id, answer.high_id)]
        return self.catalog.rows_of(ids).reshape(-1, 2)

    @lazy
    def judgements(self) -> Judgements:
        answers, rows = self._usable
        votes = Counter((answer.low_id, answer.high_id) for answer in answers)
        shares = np.array([1 / votes[answer.low_id, answer.high_id] for answer in answers])
        return Judgements(rows, np.array([a.value for a in answers], float), shares, self.hint)

    @lazy
    def _usable(self) -> tuple[list[Judgement], np.ndarray]:
        """The answers that can teach, and their rows. A picture against its own copy cannot."""
        answers = [answer for answer in self.answers if answer.value is not None]
        rows = self.rows_of(answers)
        is_grade = np.array([answer.is_grade for answer in answers], bool)
        usable = (rows != NO_ROW).all(axis=1) & (is_grade | (rows[:, 0] != rows[:, 1]))
        return [answers[at] for at in np.flatnonzero(usable)], rows[usable]


def open_order(
    library: Library, attribute_id: int, snapshot: tuple[Collection, Catalog | None] | None = None
) -> Order:
    """`snapshot` is for a caller whose rows must be those of the order."""
    with library.database.read() as db:
        attribute = fetch(db, Attribute, attribute_id)
        answers = log_of(db, attribute_id).standing()
    collection, catalog = snapshot or library.catalog_now(attribute.collection_id)
    hint = None
    if catalog and attribute.hint_more and attribute.hint_less:
        more, less = (
            library.read_words(collection, words).vector
            for words in (attribute.hint_more, attribute.hint_less)
        )
        hint = more - less
    return Order(library, attribute, catalog, answers, hint)
