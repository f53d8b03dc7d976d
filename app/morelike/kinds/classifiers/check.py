"""Checking the accuracy: a random sample of the unanswered pictures, and what its answers say.

The answers are ordinary labels, so they teach too. The guesses are therefore stored with the
sample, and the report is about the sorting as it stood when the sample was drawn.
"""

from dataclasses import asdict

import numpy as np
from pydantic import BaseModel, Field

from morelike.errors import Conflict
from morelike.kinds.classifiers.classifier import Classifier
from morelike.kinds.classifiers.schemas import Sample
from morelike.learning.relevance import sampling_check
from morelike.library.tables import Image
from morelike.teaching import editing
from morelike.teaching.interval import Interval
from morelike.teaching.ranking import OPEN

SIZE = 40
LARGEST_SIZE = 1000


class AccuracyReport(BaseModel):
    asked: int
    answered: int = Field(description="Skips included")
    judged: int = Field(description="How many of those were given a class")
    right: int = Field(description="How many answers agree with the guess")
    accuracy: Interval | None = Field(
        description="The share of all pictures that were in the right class when the check began"
    )


def begin(classifier: Classifier, size: int = SIZE) -> None:
    """Replaces any earlier check."""
    fit, _ = classifier.list_of("all")
    unanswered = fit.ids_at(np.flatnonzero(fit.groups == OPEN))
    # A skipped picture would not be asked about again, so it cannot be drawn.
    askable = unanswered[~np.isin(unanswered, list(classifier.verdicts))]
    if len(askable) == 0:
        raise Conflict("Every picture has an answer. To look for wrong ones, see “At odds”.")
    random = np.random.default_rng([classifier.settings.seed, len(classifier.verdicts)])
    ids = random.choice(askable, min(size, len(askable)), replace=False).tolist()
    guesses = {id: each.chosen.id for id, each in zip(ids, fit.assignments(ids), strict=True)}
    sample = Sample(pictures=len(fit.groups), unanswered=len(unanswered), guesses=guesses)
    editing.change(classifier, {"check": sample})


def questions(classifier: Classifier) -> list[Image]:
    return classifier.images(_still_to_ask(classifier))


def _still_to_ask(classifier: Classifier) -> list[int]:
    """A picture whose file has gone, or that has left the album, leaves the check too."""
    drawn = sample.guesses if (sample := classifier.settings.check) else {}
    askable = classifier.askable({(id, id) for id in drawn if id not in classifier.verdicts})
    return [id for id in drawn if (id, id) in askable]


def report(classifier: Classifier) -> AccuracyReport | None:
    if (sample := classifier.settings.check) is None:
        return None
    given = {id: classifier.verdicts[id] for id in sample.guesses if id in classifier.verdicts}
    hits = np.array(
        [
            classifier.class_now(sample.guesses[id]) == classifier.class_now(class_id)
            for id, class_id in given.items()
            if class_id is not None
        ],
        bool,
    )
    accuracy = None
    if len(hits):
        found = sampling_check.precision(sample.pictures, sample.unanswered, hits)
        accuracy = Interval(**asdict(found))
    return AccuracyReport(
        asked=len(given) + len(_still_to_ask(classifier)),
        answered=len(given),
        judged=len(hits),
        right=int(hits.sum()),
        accuracy=accuracy,
    )
