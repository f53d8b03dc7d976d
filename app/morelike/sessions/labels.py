"""A session's answers: giving, listing and taking back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from morelike.errors import Conflict, NotFound
from morelike.library import images
from morelike.library.library import Library
from morelike.library.names import checked_annotator
from morelike.library.tables import Image
from morelike.sessions.tables import Label, Session
from morelike.storage.database import Transaction, fetch, now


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
        labels = standing(db, session_id)
        known = {(label.image_id, label.annotator): label.relevant for label in labels}
        step = 1 + max((label.step for label in labels), default=0)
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


def standing(db: Transaction, session_id: int) -> list[Label]:
    """Each annotator's latest label of each image, oldest first."""
    latest = sa.select(sa.func.max(Label.id)).where(Label.session_id == session_id)
    latest = latest.group_by(Label.image_id, Label.annotator)
    return list(db.scalars(sa.select(Label).where(Label.id.in_(latest)).order_by(Label.id)))


def listed(library: Library, session_id: int) -> list[Label]:
    with library.database.read() as db:
        fetch(db, Session, session_id)
        return standing(db, session_id)


def take_back(library: Library, session_id: int, image_id: int, annotator: str | None) -> None:
    """Leave the image unanswered. Doing so twice is no error, for a double click."""
    with library.database.write() as db:
        session = fetch(db, Session, session_id)
        image = fetch(db, Image, image_id)
        if image.collection_id != session.collection_id:
            raise NotFound(f"Image {image_id} belongs to another collection than this session.")
        db.execute(
            sa.delete(Label).where(_given_by(session_id, annotator), Label.image_id == image_id)
        )
        session.updated_at = now()


def undo(library: Library, session_id: int, annotator: str | None = None) -> list[int]:
    """Take back the annotator's last step, and give the ids of its images."""
    theirs = _given_by(session_id, annotator)
    with library.database.write() as db:
        fetch(db, Session, session_id).updated_at = now()
        last = theirs & (Label.step == db.scalar(sa.select(sa.func.max(Label.step)).where(theirs)))
        undone = list(db.scalars(sa.select(Label.image_id).where(last).order_by(Label.id)))
        db.execute(sa.delete(Label).where(last))
        return undone


def average_votes(answers: Iterable[Label]) -> dict[int, float | None]:
    """By image, in the order of their last answers: from −1 to 1, or None if only skipped."""
    votes: dict[int, list[int]] = {}
    for answer in answers:
        cast = votes.pop(answer.image_id, [])
        if answer.relevant is not None:
            cast.append(1 if answer.relevant else -1)
        votes[answer.image_id] = cast
    return {image: sum(cast) / len(cast) if cast else None for image, cast in votes.items()}


def _given_by(session_id: int, annotator: str | None) -> sa.ColumnElement[bool]:
    return (Label.session_id == session_id) & (Label.annotator == checked_annotator(annotator))
