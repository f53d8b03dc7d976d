"""How far each judge of an attribute agrees with the rest."""

from dataclasses import dataclass

import numpy as np

from morelike.learning.ordering.study import judges
from morelike.teaching.attributes.order import Order, votes_of


@dataclass(frozen=True)
class Agreement:
    share: float  # Of their votes that go the way of the others' scores. Chance gives 0.5.
    error: float  # The standard deviation of the share, had they tossed a coin.
    votes: int  # Those that could be checked.


def by_annotator(order: Order) -> dict[str | None, Agreement]:
    """None is the owner. A judge is left out while none of their votes can be checked.

    Votes that are set aside are checked too, but no one is checked against them.
    """
    heeded = order.counted(grades=False)
    given = heeded + [a for a in order.set_aside if a.is_pair and a.value is not None]
    numbers = {name: at for at, name in enumerate(dict.fromkeys(a.annotator for a in given))}
    whose = np.array([numbers[answer.annotator] for answer in given], int)
    found = judges.agreements(votes_of(given), whose, np.arange(len(given)) < len(heeded))
    return {
        name: Agreement(float(found.shares[at]), float(found.errors[at]), int(found.counted[at]))
        for name, at in numbers.items()
        if found.counted[at]
    }
