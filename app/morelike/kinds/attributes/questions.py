"""Chooses what to ask about an order: pairs to compare, or pictures to grade."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from morelike.kinds.attributes import best, study
from morelike.kinds.attributes.order import Order
from morelike.kinds.attributes.schemas import BACKUP
from morelike.learning.ordering.methods import SELECTORS
from morelike.learning.ordering.ranker import NO_ROWS, Picks, Round
from morelike.learning.ordering.selectors import at_random, degal, top, variance
from morelike.library.tables import Image
from morelike.library.vectors.catalog import NO_ROW
from morelike.library.vectors.working_set import narrow
from morelike.teaching.answers import Question

Pair = tuple[Image, Image]


def pairs(order: Order, unasked: Sequence[Question] = (), judge: str | None = None) -> list[Pair]:
    """A study may give a named `judge` pairs that others have answered."""
    if order.options.study:
        return with_images(order, study.pairs(order, unasked, judge))
    return _as_pairs(order, picks(order, grades=False, unasked=unasked))


def with_images(order: Order, ids: np.ndarray) -> list[Pair]:
    images = order.images(ids.ravel().tolist())
    return list(zip(images[::2], images[1::2], strict=True))


def to_grade(order: Order) -> list[Image]:
    return _images(order, picks(order, grades=True).rows)


def check_pairs(order: Order) -> list[Pair]:
    """Random pairs. The chosen ones are hard on purpose, so they say little of the whole order."""
    if (round := round_of(order)) is None:
        return []
    # Another seed, so that these are not the pairs of the `random` selector.
    return _as_pairs(order, at_random.pairs(replace(round, seed=round.seed + 1)))


def joint_pairs(orders: Sequence[Order]) -> list[tuple[Pair, list[int]]]:
    """Each with the ids of the attributes that it is for: those of one `alike` group in turn."""
    each = [
        [(pair, [o.attribute_id for o in group]) for pair in _joint_pairs(group)]
        for group in alike(orders)
    ]
    return [found for turn in zip_longest(*each) for found in turn if found]


def alike(orders: Sequence[Order]) -> list[list[Order]]:
    """Those that are of the same pictures can be asked about together."""
    groups = defaultdict(list)
    for order in orders:
        groups[order.whole and order.whole.present.tobytes()].append(order)
    return list(groups.values())


def _joint_pairs(orders: Sequence[Order]) -> list[Pair]:
    """Pairs that teach the most about all the orders together, and are new to each."""
    whole, needed = orders[0].whole, [id for order in orders for id in order.needed_ids]
    shared = whole and narrow(whole, needed, [], lambda part: orders[0].on(part).scores)
    # Only the auto learner knows how sure it is, so it judges for all.
    rounds = [round for each in orders if (round := round_of(each.on(shared), learner="auto"))]
    if not rounds:
        return []
    rounds[0] = replace(rounds[0], compared=np.concatenate([round.compared for round in rounds]))
    return _as_pairs(orders[0].on(shared), variance.joint_pairs(rounds))


def picks(order: Order, *, grades: bool, unasked: Sequence[Question] = ()) -> Picks:
    selector = SELECTORS[order.options.selector]
    learner = "auto" if order.options.study else None  # A study's own has no selector for grades.
    if (round := round_of(order, grades=grades, learner=learner, unasked=unasked)) is None:
        return Picks(NO_ROWS)
    if order.options.best:
        rows, count = best.contest(order, order.options.best)
        choose = top.pictures if grades else top.pairs
        return choose(replace(round, pool=rows), count) if len(rows) else Picks(NO_ROWS)
    return selector.pictures(round) if grades else selector.pairs(round)


def round_of(
    order: Order,
    *,
    grades: bool = False,
    learner: str | None = None,
    unasked: Sequence[Question] = (),
) -> Round | None:
    """All that a selector is told, or None while there is no picture to ask about."""
    options, catalog = order.options, order.catalog
    if catalog is None or len(catalog.fair) == 0:
        return None
    is_pair = np.array([answer.is_pair for answer in order.answers], bool)
    rows = order.rows_of(order.answers)
    usable = (rows != NO_ROW).all(axis=1)
    left_out = catalog.rows_of(np.array(unasked, int).ravel()).reshape(-1, 2)
    backups = [answer.note(BACKUP) or [] for answer in order.counted(grades=grades)]
    return Round(
        catalog.space,
        order.judgements,
        order.ranker(learner),
        pool=catalog.live_rows[catalog.live_rows <= catalog.rows[catalog.fair].max()],
        graded=rows[usable & ~is_pair, 0],
        compared=np.concatenate([rows[usable & is_pair], left_out[(left_out != NO_ROW).all(1)]]),
        backup=catalog.rows_of(degal.backup_of(backups, options.batch_size)),
        batch_size=options.batch_size,
        seed=options.seed,
    )


def _as_pairs(order: Order, picked: Picks) -> list[Pair]:
    ids = order.catalog.images_of(picked.rows.ravel()) if order.catalog else []
    return with_images(order, np.array(ids, int))


def _images(order: Order, rows: np.ndarray) -> list[Image]:
    return order.images(order.catalog.images_of(rows)) if order.catalog else []
