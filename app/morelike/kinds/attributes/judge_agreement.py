"""How far each judge of an attribute agrees with the rest."""

import numpy as np

from morelike.kinds.attributes.order import Order, votes_of
from morelike.learning.ordering.study import judges
from morelike.teaching.backing import Backing


def by_annotator(order: Order) -> dict[str | None, Backing]:
    """None is the owner. A judge is left out while none of their votes can be checked.

    Votes that are set aside are checked too, but no one is checked against them.
    """
    if order.whole is None:
        return {}
    heeded = order.counted(grades=False)
    given = heeded + [a for a in order.set_aside if a.is_pair and a.value is not None]
    numbers = {name: at for at, name in enumerate(dict.fromkeys(a.annotator for a in given))}
    whose = np.array([numbers[answer.annotator] for answer in given], int)
    votes = votes_of(given)
    found = order.whole.space.cached(
        ("agreements", votes.key, whose.tobytes(), len(heeded)),
        lambda: judges.agreements(votes, whose, np.arange(len(given)) < len(heeded)),
    )
    return {
        name: Backing(int(found.counted[at]), float(found.shares[at]))
        for name, at in numbers.items()
        if found.counted[at]
    }
