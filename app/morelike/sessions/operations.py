"""Starting, finding, changing and removing sessions."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from morelike.attributes import operations as attributes
from morelike.attributes.tables import Attribute
from morelike.errors import TooLarge, UserError
from morelike.learning.methods import DEFAULT_SELECTORS, SELECTORS
from morelike.library import collections, images, uploads
from morelike.library.library import Library
from morelike.library.options import Choices, Options, collection_named_in_body, most_recent
from morelike.library.tables import Collection
from morelike.sessions.tables import Session
from morelike.storage.database import fetch

CHOICES = Choices(SELECTORS, DEFAULT_SELECTORS, batch_size=10)


@dataclass(frozen=True)
class Query:
    image_ids: Sequence[int] = ()
    upload_ids: Sequence[int] = ()
    text: str | None = None


@dataclass(frozen=True)
class Sort:
    attribute_id: int | None  # None sorts by relevance alone.
    descending: bool = True


def start(library: Library, collection_id: int, query: Query, options: Options) -> Session:
    with library.database.read() as db:
        collection = collection_named_in_body(db, collection_id)
    session = Session(
        collection_id=collection_id,
        image_ids=list(dict.fromkeys(query.image_ids)),
        upload_ids=list(dict.fromkeys(query.upload_ids)),
        text=(query.text or "").strip() or None,
    )
    CHOICES.begin(library.settings, session, options)
    _check_query(library, collection, session)
    with library.database.write() as db:
        collection_named_in_body(db, collection_id)
        db.add(session)
    return session


def get(library: Library, session_id: int) -> Session:
    with library.database.read() as db:
        return fetch(db, Session, session_id)


def recent(
    library: Library, limit: int, offset: int = 0, collection_id: int | None = None
) -> tuple[int, Sequence[Session]]:
    with library.database.read() as db:
        return most_recent(db, Session, limit, offset, collection_id)


def change(
    library: Library, session_id: int, options: Options, sort: Sort | None = None
) -> Session:
    with library.database.write() as db:
        session = fetch(db, Session, session_id)
        CHOICES.apply(library.settings, session, options)
        if sort is not None:
            if sort.attribute_id is not None:
                attributes.of_collection(db, session.collection_id, sort.attribute_id)
            session.sort_attribute_id, session.sort_descending = sort.attribute_id, sort.descending
        return session


def remove(library: Library, session_id: int) -> None:
    """Attributes that were started from it stay, and ask about the whole collection."""
    with library.database.write() as db:
        db.delete(fetch(db, Session, session_id))
        db.execute(
            sa.update(Attribute).where(Attribute.session_id == session_id).values(session_id=None)
        )


def _check_query(library: Library, collection: Collection, session: Session) -> None:
    """Encodes the query too, so that one which cannot be used is never stored."""
    pictures = len(session.image_ids + session.upload_ids)
    most = library.settings.max_query_pictures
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
