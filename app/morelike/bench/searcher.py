"""A simulated user who searches, through the operations that the pages call."""

import importlib
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from morelike.bench import naming
from morelike.bench.methods import NO_FEEDBACK, search_options
from morelike.bench.report import Run
from morelike.kinds.registry import opened, reading
from morelike.kinds.sessions import second_looks, suggestions
from morelike.kinds.sessions.check import MatchCheck
from morelike.kinds.sessions.search import Search
from morelike.kinds.sessions.session import Session, label
from morelike.kinds.sessions.when_to_stop import FEWEST_ANSWERS, settling
from morelike.library.library import Library
from morelike.teaching import editing
from morelike.teaching.listing import View, listed

MORE_ANSWERS = 50  # What stopping is measured against, and when the check is made.
LEAST_ANSWERS_TO_TEST_STOPPING = FEWEST_ANSWERS + MORE_ANSWERS
SCOPES = (10, 20, 30, 40, 50, 100)


@dataclass(frozen=True)
class Habits:
    answers: int = 30
    at_once: int = 1  # How many of each batch are answered before asking again.
    batch_size: int = 10
    wrong: float = 0.0  # The chance of each answer being wrong.
    every: int = 5  # Answers between two checkpoints.
    stopping: bool = False  # Measure the advice to stop, and the check.
    chips: bool = False  # Accept a suggested word that names the concept. It counts as an answer.
    unnamed: bool = False  # The words around the concept are taken out of the vocabulary.

    @property
    def checkpoints(self) -> list[int]:
        step = -(-self.every // self.at_once) * self.at_once
        return [*range(0, self.answers, step), self.answers]


@dataclass(frozen=True)
class Searcher:
    collection_id: int
    method: str
    query: Mapping[str, object]  # As the API takes it.
    wanted: np.ndarray  # The ids of the relevant images.
    held_out: np.ndarray  # Ids that the session never shows.
    habits: Habits
    seed: int
    concept: str = ""  # Its name.

    @property
    def checkpoints(self) -> list[int]:
        return self.habits.checkpoints

    @property
    def learner(self) -> str:
        return search_options(self.method)["learner"]

    def run(self, library: Library) -> Run:
        if self.learner == "paper":
            importlib.import_module("sklearn.svm")  # Now, or the first fit's time would hold it.
        settings = search_options(self.method)
        settings |= {"query": self.query, "batch_size": self.habits.batch_size, "seed": self.seed}
        with reading(library) as snapshot:
            session_id = editing.create(snapshot, Session, self.collection_id, settings).id
        if self.habits.unnamed and self.learner == "auto":
            with opened(library, Session, session_id) as session:
                words = naming.words_around(session, self.concept, self.wanted)
                editing.change(session, {"words": dict.fromkeys(words, False)})
        slips = np.random.default_rng(self.seed).random(self.habits.answers) < self.habits.wrong
        figures: Run = defaultdict(list)
        stopped_at, checked = None, None
        given, seconds = 0, 0.0
        for checkpoint in self.checkpoints:
            seconds_before = seconds
            while given < checkpoint:
                began = time.perf_counter()
                slipping = slips[given:checkpoint][: self.habits.at_once]
                given += self._answer(library, session_id, slipping) or checkpoint - given
                seconds += time.perf_counter() - began
            with opened(library, Session, session_id) as session:
                looks = second_looks.looks_of(session, None)
                search, began = session.fit, time.perf_counter()
            _ = search.model  # Timed, for the next batch will find this fit in the cache.
            seconds += time.perf_counter() - began
            found = self._measure(search)
            found["second looks"] = len(looks.confirmed | looks.corrected)
            if self.habits.chips:
                found["word accepted"] = any(search.judged_words.values())
            if self.habits.stopping and stopped_at is None and settling(search).settled:
                stopped_at = checkpoint
            if self.habits.stopping and checkpoint >= MORE_ANSWERS and checked is None:
                checked = self._check(library, session_id)
            found["ms"] = 1000 * seconds / max(given, 1)
            if self.habits.every == self.habits.batch_size:
                found["round ms"] = 1000 * (seconds - seconds_before)
            found["worse"] = found["MAP"] < (figures["MAP"] or [0])[0]
            for measure, value in found.items():
                figures[measure].append(float(value))
        if self.habits.stopping:
            figures |= self._stopping(figures["MAP"], stopped_at, checked or {})
        with opened(library, Session, session_id) as session:
            editing.remove(session)
        return dict(figures)

    def _stopping(
        self, precisions: list[float], stopped_at: int | None, checked: dict[str, float]
    ) -> Run:
        """A stop counts only if there are enough answers after it to tell its cost."""
        found = {"stopped": 0.0}
        if stopped_at is not None and stopped_at + MORE_ANSWERS <= self.habits.answers:
            then, later = np.interp(
                [stopped_at, stopped_at + MORE_ANSWERS], self.checkpoints, precisions
            )
            found = {"stopped": 1.0, "stopped after": stopped_at, "cost of stopping": later - then}
        return {measure: [value] * len(precisions) for measure, value in (found | checked).items()}

    def _check(self, library: Library, session_id: int) -> dict[str, float]:
        """Whether the check's intervals hold the truth. Its answers are not stored."""
        with opened(library, Session, session_id) as session:
            search = session.fit.exactly()
            if (matching := search.ranking.matching) is None:
                return {}
            MatchCheck(session).begin()
        with opened(library, Session, session_id) as session:
            answers = [
                label(image.id, image.id in self.wanted)
                for image in MatchCheck(session).questions()
            ]
            report = MatchCheck(session.supposing(answers)).report()
        if not answers:
            return {}
        hits = np.isin(search.ids_at(np.arange(len(matching))), self.wanted)
        assert report is not None and report.precision and report.misses
        precision, misses = hits[matching].mean(), hits[~matching].sum()
        return {
            "precision held": report.precision.low <= precision <= report.precision.high,
            "misses held": report.misses.low <= misses <= report.misses.high,
        }

    def _answer(self, library: Library, session_id: int, slips: np.ndarray) -> int:
        """Gives how many were answered: none if there is nothing left to ask."""
        if self.method == NO_FEEDBACK:
            return 0
        with opened(library, Session, session_id) as session:
            if self.habits.chips and self._accept_a_word(session):
                return 1
            # As on the page, second looks come first.
            asked = second_looks.doubted(session)
            if (again := len(asked)) < len(slips):
                asked += [image.id for image in session.batch(self.held_out.tolist())]
            answers = [
                label(id, bool((id in self.wanted) != slip))
                for id, slip in zip(asked, slips, strict=False)
            ]
            answers[:again] = second_looks.as_second_looks(session, answers[:again])
            editing.give(session, answers)
        return len(answers)

    def _accept_a_word(self, session: Session) -> bool:
        if self.learner != "auto" or any(session.judged_words.values()):
            return False
        names = naming.names_of(session, self.concept)
        for word in suggestions.suggestions(session, suggestions.ON_A_PAGE):
            if word in names:
                suggestions.judge(session, word, accepted=True)
                return True
        return False

    def _measure(self, search: Search) -> dict[str, float]:
        search = search.exactly()
        ranked = search.ids_at(search.ranking.first())
        hits, matches = np.isin(ranked, self.wanted), listed(search, View(), 0).matches or 0
        found = {"MAP": average_precision(hits)}
        if (held_hits := hits[np.isin(ranked, self.held_out)]).any():
            found["held-out MAP"] = average_precision(held_hits)
        found |= {f"P@{scope}": hits[:scope].mean() for scope in SCOPES}
        found["F1"] = 2 * hits[:matches].sum() / (matches + hits.sum())
        found["count error"] = abs(matches / hits.sum() - 1)
        return found


def average_precision(hits: np.ndarray) -> float:
    places = np.flatnonzero(hits) + 1
    return float(np.mean(np.arange(1, len(places) + 1) / places))
