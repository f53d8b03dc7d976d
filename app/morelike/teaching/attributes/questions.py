"""What to ask about an attribute. Nothing here writes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from morelike.collections.tables import Image
from morelike.errors import TooLarge, UserError
from morelike.index.catalog import NO_ROW
from morelike.index.library import Library
from morelike.index.working_set import narrow
from morelike.learning.ordering import at_random, degal, variance
from morelike.learning.ordering.methods import SELECTORS
from morelike.learning.ordering.ranker import NO_ROWS, Picks, Round
from morelike.teaching.attributes import operations
from morelike.teaching.attributes.order import Order, open_order
from morelike.teaching.attributes.origin import Origins

Pair = tuple[Image, Image]
MOST_TOGETHER = 20


@dataclass(frozen=True)
class Questions:
    order: Order
    unasked: Sequence[tuple[int, int]] = ()  # Pairs of ids to leave out.

    def pairs(self) -> list[Pair]:
        return self.as_pairs(self.picks(grades=False))

    def to_grade(self) -> list[Image]:
        return self._images(self.picks(grades=True).rows)

    def check_pairs(self) -> list[Pair]:
        """Random pairs. The chosen ones are hard on purpose, so they say little of the whole."""
        round = self.round()
        # Another seed, so that these are not the pairs of the `random` selector.
        return self.as_pairs(at_random.pairs(replace(round, seed=round.seed + 1))) if round else []

    def picks(self, *, grades: bool) -> Picks:
        round, selector = self.round(grades=grades), SELECTORS[self.order.attribute.selector]
        if round is None:
            return Picks(NO_ROWS)
        return selector.pictures(round) if grades else selector.pairs(round)

    def round(self, *, grades: bool = False, learner: str | None = None) -> Round | None:
        order, attribute, catalog = self.order, self.order.attribute, self.order.catalog
        if catalog is None or len(catalog.fair) == 0:
            return None
        pool = catalog.live_rows[catalog.live_rows <= catalog.rows[catalog.fair].max()]
        is_grade = np.array([answer.is_grade for answer in order.answers], bool)
        rows = order.rows_of(order.answers)
        usable = (rows != NO_ROW).all(axis=1)
        unasked = catalog.rows_of(np.array(self.unasked, int).ravel()).reshape(-1, 2)
        set_aside = [answer.set_aside or [] for answer in order.counted(grades=grades)]
        return Round(
            catalog.space,
            order.judgements,
            order.ranker(learner),
            pool,
            graded=rows[usable & is_grade, 0],
            compared=np.concatenate(
                [rows[usable & ~is_grade], unasked[(unasked != NO_ROW).all(1)]]
            ),
            backup=catalog.rows_of(degal.backup_of(set_aside, attribute.batch_size)),
            batch_size=attribute.batch_size,
            seed=attribute.seed,
        )

    def as_pairs(self, picks: Picks) -> list[Pair]:
        images = self._images(picks.rows.ravel())
        return list(zip(images[::2], images[1::2], strict=True))

    def _images(self, rows: np.ndarray) -> list[Image]:
        catalog = self.order.catalog
        return self.order.images(catalog.images_of(rows)) if catalog else []


def questions_about(order: Order, origins: Origins | None) -> Questions:
    """About the whole collection, or the results of the session that it was started from."""
    session_id = order.attribute.session_id
    return Questions(
        order.only(origins.best_results(session_id)) if session_id and origins else order
    )


def open_together(library: Library, attribute_ids: Sequence[int]) -> list[Order]:
    """Several attributes of one collection, on one version of it."""
    ids = list(dict.fromkeys(attribute_ids))
    if not ids:
        raise UserError("No scale is chosen. Choose those to answer together.")
    if len(ids) > MOST_TOGETHER:
        raise TooLarge(f"Up to {MOST_TOGETHER} attributes can be answered at once. Choose fewer.")
    collection_ids = {operations.get(library, id).collection_id for id in ids}
    if len(collection_ids) > 1:
        raise UserError("These attributes belong to different collections. Choose those of one.")
    snapshot = library.catalog_now(collection_ids.pop())
    return [open_order(library, id, snapshot) for id in ids]


def joint_pairs(orders: Sequence[Order]) -> list[Pair]:
    """Pairs that teach the most about all the attributes together, and are new to each."""
    whole = orders[0].whole
    needed = [id for order in orders for id in order.answered_ids]
    shared = whole and narrow(whole, needed, [], lambda part: orders[0].on(part).ranker().scores)
    everywhere = [Questions(order.on(shared)) for order in orders]
    # Only the auto learner knows how sure it is, so it judges for all.
    rounds = [round for each in everywhere if (round := each.round(learner="auto"))]
    if not rounds:
        return []
    rounds[0] = replace(rounds[0], compared=np.concatenate([round.compared for round in rounds]))
    return everywhere[0].as_pairs(variance.joint_pairs(rounds))
