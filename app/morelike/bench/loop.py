"""The loop that every simulated user runs: answer by the truth, and measure at each checkpoint."""

import time
from abc import ABC, abstractmethod
from collections import defaultdict
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from morelike.bench.report import Run
from morelike.kinds.registry import opened, reading
from morelike.library.library import Library
from morelike.teaching import editing
from morelike.teaching.settings import Changes
from morelike.teaching.subject import AnySubject

_Subject = TypeVar("_Subject", bound=AnySubject)


@dataclass(frozen=True)
class Pace:
    checkpoints: list[int]  # The numbers of answers at which to measure.
    at_once: int  # The most answers that are given before asking again.

    @classmethod
    def up_to(cls, answers: int, at_once: int, every: int) -> "Pace":
        """Checkpoints lie at least `every` answers apart, and never inside a batch."""
        step = -(-every // at_once) * at_once
        return cls([*range(0, answers, step), answers], at_once)

    def columns(self, measure: str, *counts: int) -> list[tuple[str, int]]:
        """For a table: the measure at those of `counts` that are checkpoints, and at the last."""
        shown = {*counts, self.checkpoints[-1]}
        return [(measure, count) for count in self.checkpoints if count in shown]


@dataclass
class User(ABC, Generic[_Subject]):
    """It teaches one subject, through the operations that the pages call."""

    pace: Pace
    seed: int

    def __post_init__(self) -> None:
        self.random = np.random.default_rng(self.seed)

    @property
    @abstractmethod
    def kind(self) -> type[_Subject]: ...

    @property
    def learner(self) -> str:
        return "auto"

    @property
    def head_start(self) -> int:
        """How many answers `prepare` gives. The checkpoints count from there."""
        return 0

    @abstractmethod
    def settings(self, library: Library, collection_id: int) -> Changes:
        """Those of the new subject."""

    def prepare(self, subject: _Subject) -> None:
        """Whatever comes before the first question. It is not timed."""

    @abstractmethod
    def answer(self, subject: _Subject, given: int, most: int) -> int:
        """Gives up to `most` answers. Returns how many: 0 if nothing is left to ask."""

    def refit(self, subject: _Subject) -> object:
        """The fit that `measure` would leave in the cache for the next question. It is timed."""

    @abstractmethod
    def measure(self, subject: _Subject, given: int) -> dict[str, float]: ...

    def derive(self, figures: Run) -> Run:
        """Further measures, made from the whole run's."""
        return {}


def simulate(user: User[_Subject], library: Library, collection_id: int) -> Run:
    settings = {"name": "test", "seed": user.seed} | user.settings(library, collection_id)
    with reading(library) as snapshot:
        id = editing.create(snapshot, user.kind, collection_id, settings).id
    with opened(library, user.kind, id) as subject:
        user.prepare(subject)
    figures: Run = defaultdict(list)
    given, seconds = 0, 0.0
    for checkpoint in user.pace.checkpoints:
        began = time.perf_counter()
        while given < checkpoint:
            with opened(library, user.kind, id) as subject:
                count = user.answer(subject, given, min(user.pace.at_once, checkpoint - given))
            given = given + count if count else checkpoint
        with opened(library, user.kind, id) as subject:
            user.refit(subject)
            if given:  # The first fit follows no answer.
                seconds += time.perf_counter() - began
            found = user.measure(subject, given) | {"ms": 1000 * seconds / max(given, 1)}
        for measure, value in found.items():
            figures[measure].append(float(value))
    with opened(library, user.kind, id) as subject:
        editing.remove(subject)
    return dict(figures) | user.derive(figures)
