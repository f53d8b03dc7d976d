"""Starting, finding, changing and removing sessions."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from morelike.errors import TooLarge, UserError, check_choice
from morelike.learning.methods import DEFAULT_SELECTORS, LEARNERS, SELECTORS
from morelike.library import collections, images, uploads
from morelike.library.library import Library
from morelike.library.names import checked_name
from morelike.library.tables import Collection
from morelike.sessions.tables import Session
from morelike.settings import Settings
from morelike.storage.database import count, fetch, now

DEFAULT_BATCH_SIZE = 10


@dataclass(frozen=True)
class Query:
    image_ids: Sequence[int] = ()
    upload_ids: Sequence[int] = ()
    text: str | None = None


@dataclass(frozen=True)
class Options:
    """None leaves an option at its default, or as it is."""

    name: str | None = None
    learner: str | None = None
    selector: str | None = None
    batch_size: int | None = None
    seed: int | None = None


def start(library: Library, collection_id: int, query: Query, options: Options) -> Session:
    with library.database.read() as db:
        collection = db.get(Collection, collection_id)
    if collection is None:
        raise UserError(f"There is no collection {collection_id}. List them to find its id.")
    session = Session(
        collection_id=collection_id,
        image_ids=list(dict.fromkeys(query.image_ids)),
        upload_ids=list(dict.fromkeys(query.upload_ids)),
        text=(query.text or "").strip() or None,
        learner="auto",
        selector="auto",
        batch_size=min(DEFAULT_BATCH_SIZE, library.settings.max_batch_size),
        seed=0,
    )
    _apply(library.settings, session, options)
    _check_query(library, collection, session)
    with library.database.write() as db:
        fetch(db, Collection, collection_id)
        db.add(session)
    return session


def get(library: Library, session_id: int) -> Session:
    with library.database.read() as db:
        return fetch(db, Session, session_id)


def recent(
    library: Library, limit: int, offset: int = 0, collection_id: int | None = None
) -> tuple[int, Sequence[Session]]:
    query = sa.select(Session).order_by(Session.updated_at.desc(), Session.id.desc())
    if collection_id is not None:
        query = query.where(Session.collection_id == collection_id)
    with library.database.read() as db:
        return count(db, query), db.scalars(query.limit(limit).offset(offset)).all()


def change(library: Library, session_id: int, options: Options) -> Session:
    with library.database.write() as db:
        session = fetch(db, Session, session_id)
        _apply(library.settings, session, options)
        session.updated_at = now()
        return session


def remove(library: Library, session_id: int) -> None:
    with library.database.write() as db:
        db.delete(fetch(db, Session, session_id))


def _check_query(library: Library, collection: Collection, session: Session) -> None:
    """Encodes the query too, so that one which cannot be used is never stored."""
    pictures, most = (
        len(session.image_ids + session.upload_ids),
        library.settings.max_query_pictures,
    )
    if not pictures and not session.text:
        raise UserError("The query is empty. Give it a picture or a few words.")
    if pictures > most:
        raise TooLarge(f"The query has {pictures} pictures, and the limit is {most}. Use fewer.")
    with library.database.read() as db:
        images.with_ids(db, collection.id, session.image_ids)
    collections.require_pictures(collection)
    if session.text:
        session.text_cut = library.read_words(collection, session.text).cut
    for upload_id in session.upload_ids:
        uploads.vector(library, upload_id, library.encoder_for_query(collection))


def _apply(settings: Settings, session: Session, options: Options) -> None:
    if options.name is not None:
        session.name = checked_name(options.name)
    if options.seed is not None:
        session.seed = options.seed
    if options.batch_size is not None:
        session.batch_size = settings.checked_batch_size(options.batch_size)
    if options.learner is not None:
        check_choice("learner", options.learner, LEARNERS)
        if session.selector == DEFAULT_SELECTORS[session.learner]:
            session.selector = DEFAULT_SELECTORS[options.learner]
        session.learner = options.learner
    if options.selector is not None:
        session.selector = check_choice("selector", options.selector, SELECTORS)
    if session.selector == "auto" and session.learner != "auto":
        raise UserError("The auto selector needs the auto learner. Choose another of the two.")
