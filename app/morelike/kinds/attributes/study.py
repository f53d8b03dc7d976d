"""A scale in study mode: its settings, its pairs, and how far it is from its wanted precision."""

import math
from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, Field

from morelike.errors import UserError
from morelike.kinds.attributes import votes_alone
from morelike.kinds.attributes.order import Order, ids_of
from morelike.kinds.attributes.votes_alone import Graph
from morelike.learning.ordering.study import pair_selection
from morelike.learning.ordering.study.sample_size import USUAL_NOISE, answers_for
from morelike.learning.ordering.study.standard_scores import Z_90, standardised
from morelike.learning.ordering.study.votes import places_in
from morelike.teaching.answers import Question
from morelike.teaching.settings import Changes

FINEST_PRECISION, USUAL_PRECISION, ROUGHEST_PRECISION = 0.05, 0.5, 1.5
MOST_FOR_ALL_PAIRS = 50  # Pictures.
# With this many votes a picture, the estimated noise counts as much as the usual one.
_VOTES_TO_TRUST_NOISE = 3
_FEWEST_QUESTIONS = 10  # With fewer, nobody could tell whether a judge is careless.
_RULED_OUT = {
    "source": "take its pictures from a search. Keep the results as an album, and study that",
    "best": "pick the best. Order all the pictures instead",
    "hint": "have a hint. Take the hint away",
}


class Plan(BaseModel):
    answers: int = Field(description="About how many it takes, from all judges together")
    each_picture: float = Field(description="How many comparisons each picture then has")
    pairs: int = Field(description="How many different pairs there are")


class Progress(Graph):
    answers: int = Field(description="The votes that count: neither skips nor those set aside")
    pairs: int = Field(description="How many different pairs have an answer that is not set aside")
    precision: float | None = Field(description="The mean half-width of the votes' intervals")
    answers_left: int = Field(description="An estimate. With all pairs, those not yet asked")
    share: float = Field(description="Of the work that is done, from 0 to 1")
    is_done: bool


def check_settings(settings: Changes) -> None:
    if settings["filters"].album_id is None:
        raise UserError("A study needs an album. Keep its pictures as one, and start from that.")
    for name, words in _RULED_OUT.items():
        if settings[name]:
            raise UserError(f"A study cannot {words}.")
    if settings["selector"] != "auto":
        raise UserError(
            "A study needs the auto learner and selector, “Fewest answers” on pages. Choose those."
        )


def check_size(pictures: int, *, all_pairs: bool) -> None:
    if pictures < 2:
        raise UserError("A study needs two pictures or more. Choose more.")
    if all_pairs and pictures > MOST_FOR_ALL_PAIRS:
        raise UserError(
            f"{pictures:,} pictures make {math.comb(pictures, 2):,} pairs. All pairs can be asked "
            f"of up to {MOST_FOR_ALL_PAIRS} pictures, so use fewer, or let the study choose pairs."
        )


def plan(pictures: int, precision: float, noise: float = USUAL_NOISE, *, all_pairs: bool) -> Plan:
    """With `all_pairs`, the answers make whole rounds of them."""
    check_size(pictures, all_pairs=all_pairs)
    pairs = math.comb(pictures, 2)
    answers = max(answers_for(precision, pictures, noise, at_random=all_pairs), pictures - 1)
    answers = math.ceil(answers / pairs) * pairs if all_pairs else answers
    return Plan(answers=answers, each_picture=2 * answers / pictures, pairs=pairs)


def pairs(order: Order, waiting: Sequence[Question] = (), judge: str | None = None) -> np.ndarray:
    """(·, 2) image ids. They are new to the `judge` or, with none named, to all who count."""
    ids, options = order.distinct_ids, order.options
    assert options.study is not None
    if len(ids) < 2:
        return np.zeros((0, 2), int)
    given = [*order.answers, *order.set_aside]
    closed = order.answers if judge is None else [a for a in given if a.annotator == judge]
    asked = pair_selection.Asked(
        len(ids),
        voted=_among(ids, order.votes.pairs),
        skipped=_among(ids, ids_of([answer for answer in order.answers if answer.value is None])),
        waiting=_among(ids, np.array(waiting, int).reshape(-1, 2)),
        closed=_among(ids, ids_of(closed)),
    )
    # Judges who ask at the same moment get different pairs.
    seeds = [options.seed, len(given), len(waiting), *(judge or "").encode()]
    scores = None
    if not options.study.all_pairs:
        scores = votes_alone.fitted(order, may_lag=True).marginals(ids)
    return ids[
        pair_selection.pairs(asked, options.batch_size, np.random.default_rng(seeds), scores)
    ]


def progress(order: Order) -> Progress:
    ids, design, graph = order.distinct_ids, order.options.study, votes_alone.graph(order)
    assert design is not None
    votes, asked = len(order.votes), _among(ids, ids_of(order.answers))
    distinct = len(np.unique(np.sort(asked) @ [len(ids), 1]))
    precision, noise = None, USUAL_NOISE
    if votes and len(ids) > 1:
        scores = standardised(votes_alone.fitted(order, may_lag=True), ids, ids)
        trust = votes / (votes + _VOTES_TO_TRUST_NOISE * len(ids))
        precision, noise = scores.half_widths.mean(), scores.noise**trust * noise ** (1 - trust)
    if design.all_pairs:
        done, left = distinct, math.comb(len(ids), 2) - distinct
    else:
        now = Z_90 if precision is None else precision
        gap = answers_for(design.precision, len(ids), noise) - answers_for(now, len(ids), noise)
        to_join = graph.groups + graph.never_compared - 1
        done, left = votes, max(gap, to_join, int(now > design.precision))
    return Progress(
        **dict(graph),
        answers=votes,
        pairs=distinct,
        precision=precision,
        answers_left=left,
        share=done / max(done + left, 1),
        is_done=done > 0 and left == 0,
    )


def questions_each(order: Order, judges: int) -> int:
    """What so many judges must each answer to end it. With all pairs, each answers every pair."""
    assert order.options.study is not None
    if order.options.study.all_pairs:
        return max(math.comb(len(order.distinct_ids), 2), 1)
    return max(math.ceil(progress(order).answers_left / judges), _FEWEST_QUESTIONS)


def _among(ids: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The pairs of two different pictures of `ids`, as indices into those."""
    places = places_in(ids, pairs)
    return places[(places >= 0).all(axis=1) & (places[:, 0] != places[:, 1])]
