"""What an attribute's comparisons say by themselves, without a look at the pictures."""

import numpy as np
from pydantic import BaseModel, Field

from morelike.kinds.attributes.order import Order
from morelike.learning.ordering.study import model
from morelike.learning.ordering.study.model import Model

_PICTURES_A_VOTE_OF_LAG = 50


class Graph(BaseModel):
    """How the votes join the pictures."""

    connected: bool = Field(description="A chain of votes joins every picture to every other")
    groups: int = Field(description="Of compared pictures. No vote joins one group to another")
    never_compared: int
    fewest_comparisons: int = Field(description="That any picture has")
    most_comparisons: int


def fitted(order: Order, *, may_lag: bool = False) -> Model:
    """One that `may_lag` is renewed only every so many votes: each 100 for 5,000 pictures."""
    assert order.whole is not None
    every = max(len(order.distinct_ids) // _PICTURES_A_VOTE_OF_LAG, 1) if may_lag else 1
    votes = order.votes[: len(order.votes) // every * every]
    return order.whole.space.cached(("votes alone", votes.key), lambda: model.fit(votes))


def graph(order: Order) -> Graph:
    ids = order.distinct_ids
    counts = order.votes.counts(ids)
    groups = len(np.unique(order.votes.groups(ids[counts > 0])))
    return Graph(
        connected=groups == 1 and bool(counts.all()),
        groups=groups,
        never_compared=int((counts == 0).sum()),
        fewest_comparisons=counts.min() if len(ids) else 0,
        most_comparisons=counts.max(initial=0),
    )
