"""A simulated user who searches."""

import importlib
from dataclasses import dataclass, field

import numpy as np

from morelike.bench.loop import User
from morelike.bench.methods.names import NO_FEEDBACK, search_options
from morelike.bench.report import Run
from morelike.bench.searches import concept_words
from morelike.bench.searches.stopping import Stopping
from morelike.kinds.sessions import second_looks, suggestions
from morelike.kinds.sessions.session import Session, label
from morelike.library.library import Library
from morelike.teaching import editing
from morelike.teaching.listing import View, listed
from morelike.teaching.settings import Changes

_SCOPES = (10, 20, 30, 40, 50, 100)


@dataclass
class SearchUser(User[Session]):
    kind = Session

    method: str
    query: Changes  # As the API takes it.
    wanted: np.ndarray  # The ids of the relevant images.
    batch_size: int
    held_out: list[int] = field(default_factory=list)  # Ids that the session never shows.
    wrong: float = 0  # The chance of each answer being wrong.
    concept: str = ""  # Its name.
    chips: bool = False  # Accept a suggested word that names the concept. It counts as an answer.
    unnamed: bool = False  # The words around the concept are taken out of the vocabulary.
    stopping: Stopping | None = None

    @property
    def learner(self) -> str:
        return search_options(self.method)["learner"]

    def settings(self, library: Library, collection_id: int) -> Changes:
        return search_options(self.method) | {"query": self.query, "batch_size": self.batch_size}

    def prepare(self, session: Session) -> None:
        self._is_wrong = self.random.random(self.pace.checkpoints[-1]) < self.wrong
        if self.learner == "paper":
            importlib.import_module("sklearn.svm")  # Now, or the first answer's time would hold it.
        if self.unnamed and self.learner == "auto":
            words = concept_words.words_around(session, self.concept, self.wanted)
            editing.change(session, {"words": dict.fromkeys(words, False)})

    def answer(self, session: Session, given: int, most: int) -> int:
        if self.method == NO_FEEDBACK:
            return 0
        if self.chips and self._accept_a_word(session):
            return 1
        asked = second_looks.doubted(session)  # As on the page, second looks come first.
        if (again := len(asked)) < most:
            asked += [image.id for image in session.batch(self.held_out)]
        answers = [
            label(id, bool((id in self.wanted) != is_wrong))
            for id, is_wrong in zip(asked, self._is_wrong[given : given + most], strict=False)
        ]
        answers[:again] = second_looks.as_second_looks(session, answers[:again])
        editing.give(session, answers)
        return len(answers)

    def _accept_a_word(self, session: Session) -> bool:
        if self.learner != "auto" or any(session.judged_words.values()):
            return False
        names = concept_words.names_of(session, self.concept)
        for word in suggestions.suggestions(session, suggestions.ON_A_PAGE):
            if word in names:
                suggestions.judge(session, word, accepted=True)
                return True
        return False

    def refit(self, session: Session) -> object:
        return session.fit.model

    def measure(self, session: Session, given: int) -> dict[str, float]:
        search, looks = session.fit.exactly(), second_looks.looks_of(session, None)
        ranked = search.ids_at(search.ranking.first())
        hits, matches = np.isin(ranked, self.wanted), listed(search, View(), 0).matches or 0
        found = {"MAP": average_precision(hits)}
        if (held_hits := hits[np.isin(ranked, self.held_out)]).any():
            found["held-out MAP"] = average_precision(held_hits)
        found |= {f"P@{scope}": hits[:scope].mean() for scope in _SCOPES}
        found["F1"] = 2 * hits[:matches].sum() / (matches + hits.sum())
        found["count error"] = abs(matches / hits.sum() - 1)
        found["second looks"] = len(looks.confirmed | looks.corrected)
        if self.chips:
            found["word accepted"] = any(search.judged_words.values())
        if self.stopping:
            self.stopping.look(session, given, self.wanted)
        return found

    def derive(self, figures: Run) -> Run:
        precisions = figures["MAP"]
        found = {"worse": [float(each < precisions[0]) for each in precisions]}
        if self.stopping:
            overall = self.stopping.figures(self.pace.checkpoints, precisions)
            found |= {measure: [value] * len(precisions) for measure, value in overall.items()}
        return found


def average_precision(hits: np.ndarray) -> float:
    places = np.flatnonzero(hits) + 1
    return float(np.mean(np.arange(1, len(places) + 1) / places))
