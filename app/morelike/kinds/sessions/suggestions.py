"""Words that fit a search's answers. The user can accept one, or refuse it."""

import numpy as np

from morelike.errors import Conflict, TooLarge, UserError
from morelike.kinds.sessions.schemas import MOST_JUDGED_WORDS
from morelike.kinds.sessions.session import Session
from morelike.learning.relevance.word_prior import weigh
from morelike.names import plain_words
from morelike.teaching import editing

ON_A_PAGE, _MOST = 5, 10
# In logarithms. Beside a word of the user's that fits so much better, a suggestion is only noise.
_FAR_BEHIND = 5.0


def suggestions(session: Session, count: int = _MOST) -> list[str]:
    """The best first. None means nearly the same as an earlier one, or as a word already used."""
    search = session.fit
    if search.catalog is None or (vocabulary := search.vocabulary) is None:
        return []
    if (weighing := weigh(search.frames.space, search.feedback)) is None:
        return []
    text, not_text = (plain_words(t or "") for t in (session.query.text, session.query.not_text))
    meant = [*search.feedback.accepted, *vocabulary.places_of_text(text)]
    unwanted = [*search.feedback.refused, *vocabulary.places_of_text(not_text)]
    covered, found = vocabulary.synonyms_of([*meant, *unwanted]), list[str]()
    covered |= weighing.evidence < weighing.evidence[meant].max(initial=-np.inf) - _FAR_BEHIND
    while len(found) < count and not covered.all():
        best = int(np.argmax(np.where(covered, -np.inf, weighing.evidence)))
        found.append(vocabulary.words[best])
        covered |= vocabulary.synonyms_of([best])
    return found


def judge(session: Session, word: str, accepted: bool | None) -> None:
    """None takes an earlier verdict back. Doing anything twice changes nothing."""
    with editing.writable(session) as current:
        judged = {each: said for each, said in current.judged_words.items() if each != word}
        if accepted is not None:
            _check(current, word, len(judged))
            judged = current.judged_words | {word: accepted}
        editing.store_changes(current, {"words": judged or None})


def _check(session: Session, word: str, judged: int) -> None:
    if session.vocabulary is None:
        raise Conflict(
            "This search suggests no words. That needs the auto learner, and a collection that "
            "was indexed with siglip2."
        )
    if word not in session.vocabulary:
        raise UserError(
            f"“{word[:100]}” is not a word that morelike suggests. Put it in the query's text."
        )
    if judged >= MOST_JUDGED_WORDS:
        raise TooLarge(f"A search takes up to {MOST_JUDGED_WORDS} words. Take one back first.")
