"""A session's answers: giving, listing and taking back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from morelike.collections import images
from morelike.errors import Conflict
from morelike.index.library import Library
from morelike.names import checked_annotator
from morelike.storage.database import fetch, now
from morelike.teaching.sessions.tables import Label, Session, log_of

Verdict = Literal["relevant", "not_relevant", "skipped"]


@dataclass(frozen=True)
class Answer:
    image_id: int
    relevant: bool | None  # None skips.
    annotator: str | None = None


def give(library: Library, session_id: int, answers: Sequence[Answer]) -> Session:
    """Store all the answers or none. They are on the disk when this returns."""
    library.settings.check_answer_count(len(answers))
    wanted = {(a.image_id, checked_annotator(a.annotator)): a.relevant for a in answers}
    with library.database.write() as db:
        session = fetch(db, Session, session_id)
        images.with_ids(db, session.collection_id, [answer.image_id for answer in answers])
        log = log_of(db, session_id)
        known = {(label.image_id, label.annotator): label.relevant for label in log.standing()}
        step = log.next_step()
        for (image_id, annotator), relevant in wanted.items():
            if image_id in session.image_ids:
                if not relevant:
                    raise Conflict(
                        f"Image {image_id} is part of the query, so it counts as relevant. "
                        "Start a new search to leave it out."
                    )
            elif known.get((image_id, annotator), "unanswered") != relevant:
                label = Label(image_id=image_id, relevant=relevant, annotator=annotator)
                label.session_id, label.step = session_id, step
                db.add(label)
                session.updated_at = now()
        return session


def listed(library: Library, session_id: int) -> list[Label]:
    with library.database.read() as db:
        fetch(db, Session, session_id)
        return log_of(db, session_id).standing()


def take_back(library: Library, session_id: int, image_id: int, annotator: str | None) -> None:
    """Leave the image unanswered. Doing so twice is no error, for a double click."""
    with library.database.write() as db:
        session = fetch(db, Session, session_id)
        images.named_in_url(db, session.collection_id, image_id)
        log_of(db, session_id).forget(checked_annotator(annotator), image_id)
        session.updated_at = now()


def undo(library: Library, session_id: int, annotator: str | None = None) -> list[int]:
    """Take back the annotator's last step, and give the ids of its images."""
    with library.database.write() as db:
        fetch(db, Session, session_id).updated_at = now()
        undone = log_of(db, session_id).undo(checked_annotator(annotator))
        return [label.image_id for label in undone]


def average_votes(answers: Iterable[Label]) -> dict[int, float | None]:
    """By image, in the order of their last answers: from −1 to 1, or None if only skipped."""
    votes: dict[int, list[int]] = {}
    for answer in answers:
        cast = votes.pop(answer.image_id, [])
        if answer.relevant is not None:
            cast.append(1 if answer.relevant else -1)
        votes[answer.image_id] = cast
    return {image: sum(cast) / len(cast) if cast else None for image, cast in votes.items()}


def verdict(vote: float | None) -> Verdict | None:
    """What the annotators said, or None if they are evenly split."""
    if vote is None:
        return "skipped"
    return "relevant" if vote > 0 else "not_relevant" if vote < 0 else None
