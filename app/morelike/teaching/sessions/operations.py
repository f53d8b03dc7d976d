"""Starting, finding, changing and removing sessions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from morelike.collections import images, lookup
from morelike.collections.filters import Filters
from morelike.collections.tables import Collection
from morelike.errors import TooLarge, UserError
from morelike.index.library import Library
from morelike.ingest import uploads
from morelike.learning.relevance.methods import DEFAULT_SELECTORS, SELECTORS
from morelike.storage.database import Transaction, fetch
from morelike.teaching.attributes import operations as attributes
from morelike.teaching.attributes.tables import Attribute
from morelike.teaching.options import Choices, Options, most_recent
from morelike.teaching.sessions.tables import Label, Session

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


@dataclass(frozen=True)
class Refinement:
    """None leaves a part as it is."""

    query: Query | None = None
    sort: Sort | None = None
    filters: Filters | None = None
    fold: bool | None = None
    cutoff: int | Literal["automatic"] | None = None


_AS_IT_IS = Refinement()


def start(
    library: Library,
    collection_id: int,
    query: Query,
    options: Options,
    refinement: Refinement = _AS_IT_IS,
) -> Session:
    with library.database.read() as db:
        collection = lookup.named_in_body(db, collection_id)
    session = Session(collection_id=collection_id)
    CHOICES.begin(library.settings, session, options)
    session.update(_query_columns(library, collection, query))
    with library.database.write() as db:
        lookup.named_in_body(db, collection_id)
        _refine(db, session, refinement)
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
    library: Library, session_id: int, options: Options, refinement: Refinement = _AS_IT_IS
) -> Session:
    query_columns = {}
    if refinement.query is not None:
        collection = library.collection(get(library, session_id).collection_id)
        query_columns = _query_columns(library, collection, refinement.query)
    with library.database.write() as db:
        session = fetch(db, Session, session_id)
        CHOICES.apply(library.settings, session, options)
        session.update(query_columns)
        if refinement.query is not None:  # The query counts as relevant, whatever was answered.
            theirs = Label.image_id.in_(session.image_ids)
            db.execute(sa.delete(Label).where(Label.session_id == session_id, theirs))
        _refine(db, session, refinement)
        return session


def remove(library: Library, session_id: int) -> None:
    """Attributes that were started from it stay, and ask about the whole collection."""
    with library.database.write() as db:
        db.delete(fetch(db, Session, session_id))
        db.execute(
            sa.update(Attribute).where(Attribute.session_id == session_id).values(session_id=None)
        )


def _refine(db: Transaction, session: Session, refinement: Refinement) -> None:
    if sort := refinement.sort:
        if sort.attribute_id is not None:
            attributes.of_collection(db, session.collection_id, sort.attribute_id)
        session.sort_attribute_id, session.sort_descending = sort.attribute_id, sort.descending
    if refinement.filters is not None and refinement.filters.stored() != session.filters:
        # The user's count and the check were of other pictures.
        session.filters, session.cutoff, session.check = refinement.filters.stored(), None, None
    if refinement.fold is not None:
        session.fold = refinement.fold
    if refinement.cutoff is not None:
        session.cutoff = None if refinement.cutoff == "automatic" else refinement.cutoff


def _query_columns(library: Library, collection: Collection, query: Query) -> dict[str, object]:
    """Encodes the query too, so that one which cannot be used is never stored."""
    image_ids, upload_ids = (
        list(dict.fromkeys(ids)) for ids in (query.image_ids, query.upload_ids)
    )
    text, pictures = (query.text or "").strip() or None, len(image_ids + upload_ids)
    if not pictures and not text:
        raise UserError("The query is empty. Give it a picture or a few words.")
    if pictures > (most := library.settings.max_query_pictures):
        raise TooLarge(f"The query has {pictures} pictures, and the limit is {most}. Use fewer.")
    with library.database.read() as db:
        images.with_ids(db, collection.id, image_ids)
    lookup.require_pictures(collection)
    cut = text is not None and library.read_words(collection, text).cut
    for upload_id in upload_ids:
        uploads.vector(library, upload_id, library.encoder_for_query(collection))
    return {"image_ids": image_ids, "upload_ids": upload_ids, "text": text, "text_cut": cut}
