"""Checking the accuracy: a random sample of the unanswered pictures, with their guesses."""

from dataclasses import asdict

import numpy as np
from pydantic import Field

from morelike.errors import Conflict
from morelike.kinds.classifiers.classifier import Classifier
from morelike.kinds.classifiers.schemas import ByClass, Sample
from morelike.learning.relevance import sampling_check
from morelike.teaching.checks import Check, Interval, Report
from morelike.teaching.ranking import OPEN


class AccuracyReport(Report):
    judged: int = Field(description="How many of the answered were given a class")
    right: int = Field(description="How many answers agree with the guess")
    accuracy: Interval | None = Field(
        description="The share of all pictures that were in the right class when the check began"
    )


class AccuracyCheck(Check[Classifier]):
    reply = AccuracyReport

    def draw(self, size: int) -> Sample:
        classifier = self.subject
        fit, _ = classifier.list_of("all", ByClass())
        unanswered = fit.ids_at(np.flatnonzero((fit.groups == OPEN) & ~fit.follows))
        # A skipped picture would not be asked about again, so it cannot be drawn.
        askable = unanswered[~np.isin(unanswered, list(classifier.verdicts))]
        if len(askable) == 0:
            raise Conflict("Every picture has an answer. To look for wrong ones, see “At odds”.")
        random = np.random.default_rng([classifier.settings.seed, len(classifier.verdicts)])
        drawn = random.choice(askable, min(size, len(askable)), replace=False)
        ids = drawn[self.once_each(drawn)].tolist()
        guesses = {id: each.chosen.id for id, each in zip(ids, fit.assignments(ids), strict=True)}
        return Sample(pictures=(~fit.follows).sum(), unanswered=len(unanswered), guesses=guesses)

    def drawn(self, sample: Sample) -> list[int]:
        return list(sample.guesses)

    def figures(self, sample: Sample) -> dict[str, object]:
        now, verdicts = self.subject.with_id, self.subject.verdicts
        given = ((guess, verdicts.get(id)) for id, guess in sample.guesses.items())
        hits = np.array(
            [now(guess) == now(said) for guess, said in given if said is not None], bool
        )
        accuracy = None
        if len(hits):
            accuracy = asdict(sampling_check.precision(sample.pictures, sample.unanswered, hits))
        return {"judged": len(hits), "right": int(hits.sum()), "accuracy": accuracy}
