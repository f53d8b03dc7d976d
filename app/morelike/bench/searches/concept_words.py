"""Which words of the vocabulary name a simulated user's concept."""

import numpy as np

from morelike.errors import UserError
from morelike.kinds.sessions.session import Session
from morelike.learning.geometry.vocabulary import Vocabulary, likeness

_BEST_FITTING = 3
_NEIGHBOURS = 10


def names_of(session: Session, concept: str) -> list[str]:
    """The concept's own name, in the singular too, if the vocabulary has it."""
    name = concept.lower().replace("-", " ").replace("_", " ")
    return [w for w in _vocabulary(session).words if w.lower() in (name, name.removesuffix("s"))]


def words_around(session: Session, concept: str, wanted: np.ndarray) -> list[str]:
    """Its name and the words that fit its pictures best, each with its nearest words."""
    vocabulary, catalog = _vocabulary(session), session.fit.whole
    assert catalog is not None
    pictures = catalog.space.rows(catalog.rows_of(wanted)).points
    fits = likeness(pictures, vocabulary.points(catalog.space)).mean(axis=0)
    own = [*vocabulary.places_of(names_of(session, concept)), *np.argsort(-fits)[:_BEST_FITTING]]
    nearest = np.argsort(-vocabulary.vectors[own] @ vocabulary.vectors.T)[:, : 1 + _NEIGHBOURS]
    return [vocabulary.words[place] for place in np.unique(nearest)]


def _vocabulary(session: Session) -> Vocabulary:
    if session.vocabulary is None:
        raise UserError(
            "--chips and --unnamed need suggested words. Use the auto learner, on pictures that "
            "are encoded with siglip2."
        )
    return session.vocabulary
