"""An answer that the others strongly contradict is asked again, once. It is never discounted."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from morelike.errors import Conflict
from morelike.kinds.sessions.session import Session
from morelike.learning.relevance import wrong_answers
from morelike.learning.relevance.gaussian_process import Posterior
from morelike.teaching.answers import SECOND_LOOK, Answer

_MOST = 3  # At one time, so that they never crowd the new questions out.


@dataclass(frozen=True)
class Looks:
    """The ids of the images that one annotator has answered twice."""

    confirmed: set[int]
    corrected: set[int]

    def __contains__(self, image_id: int) -> bool:
        return image_id in self.confirmed or image_id in self.corrected


def looks_of(session: Session, annotator: str | None) -> Looks:
    """Changing an answer unasked is a second look too."""
    looks, said = Looks(set(), set()), dict[int, int]()
    steps = reversed([*session.history.undoable(annotator)])
    # The standing answers include those that are only supposed, which are in no step.
    for answer in chain(*(step.answers for step in steps), session.answers):
        if answer.annotator != annotator or answer.value is None:
            continue
        if said.setdefault(answer.left_id, answer.value) != answer.value:
            looks.corrected.add(answer.left_id)
        elif answer.note(SECOND_LOOK):
            looks.confirmed.add(answer.left_id)
    return looks


def doubted(
    session: Session, annotator: str | None = None, shown: Container[int] = ()
) -> list[int]:
    """The images to ask again, the most doubted first.

    Those that are `shown` already stay while the other answers lean against them at all.
    """
    search = session.fit
    if search.catalog is None or search.learner != "auto":
        return []
    assert isinstance(search.model, Posterior)
    # The last answer is left alone: asked again at once, the user would only repeat it.
    ids, votes = search.answered_ids[:-1], search.feedback.votes[:-1]
    contradictions = search.model.contradictions[:-1]
    if not (contradictions > 0).any():
        return []
    looks = looks_of(session, annotator)
    excess = wrong_answers.suspicion(
        contradictions, votes, len(looks.confirmed), len(looks.corrected)
    )
    found = [
        ids[at]
        for at in np.argsort(-excess, kind="stable")
        if contradictions[at] > 0 and (excess[at] > 0 or ids[at] in shown)
        if ids[at] not in looks and _is_alone(session, ids[at], annotator)
        if ids[at] not in session.boxes  # Whoever drew a box has looked closely.
    ]
    listed = session.askable({(id, id) for id in found}) if found else set()
    ids = [id for id in found if (id, id) in listed]
    return ids[:_MOST] + [id for id in ids[_MOST:] if id in shown]


def as_second_looks(session: Session, answers: Sequence[Answer]) -> list[Answer]:
    """The answers as they are stored. A skip leaves the first answer, and ends the asking too."""
    stored = []
    for answer in answers:
        if (earlier := own_vote(session, answer.left_id, answer.annotator)) is None:
            raise Conflict(
                f"Image {answer.left_id} has no yes or no of yours to look at again. "
                "Give it an ordinary label."
            )
        stored.append(answer.noting(SECOND_LOOK, True))
        stored[-1].value = answer.value or earlier
    return stored


def on_a_page(session: Session, image_id: int, value: int | None) -> list[Answer]:
    """The owner's second look. With folding, it covers the twins that were answered alike."""
    tile = session.tile_of(image_id) if session.settings.fold else [image_id]
    alike = [id for id in tile if own_vote(session, id) == own_vote(session, image_id)]
    return as_second_looks(session, [Answer(id, id, value) for id in alike])


def own_answer(session: Session, image_id: int, annotator: str | None = None) -> Answer | None:
    return next((a for a in session.answers_to([image_id]) if a.annotator == annotator), None)


def own_vote(session: Session, image_id: int, annotator: str | None = None) -> int | None:
    answer = own_answer(session, image_id, annotator)
    return answer.value if answer else None


def _is_alone(session: Session, image_id: int, annotator: str | None) -> bool:
    """Where someone else has voted too, the picture has had its second look."""
    votes = (a for a in session.answers_to([image_id]) if a.value and not a.is_set_aside)
    return [vote.annotator for vote in votes] == [annotator]
