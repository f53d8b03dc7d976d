"""What a researcher's own selector is given, and how it becomes one of ours."""

import importlib
import os
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any

import numpy as np

from morelike.errors import UserError
from morelike.learning.geometry.space import Space
from morelike.learning.ordering import ranker
from morelike.learning.ordering.selectors.selector_adapter import selector_from
from morelike.learning.relevance import feedback


@dataclass(frozen=True)
class Situation:
    """A selector is a function from this to `size` different rows of `candidates`, best first."""

    vectors: np.ndarray  # (n, d), centred, with a mean squared distance of 1
    scores: np.ndarray  # (n,), the learner's, after all the answers
    answered: np.ndarray  # (m,) rows. For an order (m, 2), where a grade has one row twice.
    answers: np.ndarray  # (m,): ±1, the query included. For an order +1, −1, 0, or the grade.
    candidates: np.ndarray
    size: int
    random: np.random.Generator


def for_searches(name: str) -> feedback.Selector:
    own = _load(name)

    def select(round: feedback.Round) -> np.ndarray:
        examples, votes = round.feedback.examples(round.space)
        known = (_vectors(round.space), round.model().scores, examples.rows, votes)
        return _ask(name, own, Situation(*known, round.candidates, round.size, round.random()))

    return select


def for_orders(name: str) -> ranker.Selector:
    own = _load(name)

    def choose(round: ranker.Round, candidates: np.ndarray) -> ranker.Picks:
        given, size = round.judgements, min(round.batch_size, len(candidates))
        known = (_vectors(round.space), round.ranker.scores, given.rows, given.values)
        return ranker.Picks(_ask(name, own, Situation(*known, candidates, size, round.random())))

    return selector_from(choose)


def _load(name: str) -> Callable[[Situation], Any]:
    module, _, function = name.partition(":")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        with redirect_stdout(sys.stderr):  # Standard output is the figures' alone.
            return getattr(importlib.import_module(module), function)
    except Exception as error:
        raise UserError(
            f"The selector {name} cannot be loaded ({error!r}). Name it as module:function, with "
            "the module installed or in the current folder."
        ) from None


def _ask(name: str, own: Callable[[Situation], Any], situation: Situation) -> np.ndarray:
    for array in vars(situation).values():
        if isinstance(array, np.ndarray):
            array.flags.writeable = False  # Some are cached, and shared with other methods.
    try:
        with redirect_stdout(sys.stderr):
            rows = np.asarray(own(situation))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)[1:]
        path = "".join(f", at {os.path.basename(f.filename)}:{f.lineno}" for f in frames[:5])
        raise UserError(
            f"The selector {name} raised {error!r}{path}. Mend it, and run again."
        ) from None
    fits = rows.shape == (situation.size,) and rows.dtype.kind in "iu"
    if not fits or np.isin(situation.candidates, rows).sum() != situation.size:
        raise UserError(
            f"The selector {name} gave {rows!r:.100}. "
            f"It must give {situation.size} different rows of `candidates`."
        )
    return rows


def _vectors(space: Space) -> np.ndarray:
    return space.cached("coordinates", lambda: space.each_row(lambda points: points.coordinates))
