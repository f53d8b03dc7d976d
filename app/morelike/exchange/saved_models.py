"""Saves a session or an attribute as a model, and teaches one to a collection."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC

from morelike.collections import lookup
from morelike.collections.filters import Filters
from morelike.collections.tables import Collection
from morelike.errors import TooLarge
from morelike.exchange import saved_pictures
from morelike.exchange.formats import Download, file_stem
from morelike.exchange.model_file import (
    SUFFIX,
    ModelFile,
    SavedConstraint,
    SavedLabel,
    SavedSession,
)
from morelike.exchange.saved_pictures import Examples
from morelike.index.library import Library
from morelike.ingest import uploads
from morelike.names import printable_name
from morelike.storage.database import Transaction, fetch
from morelike.teaching.attributes import saving as attributes
from morelike.teaching.attributes.order import open_order
from morelike.teaching.attributes.saving import SavedOptions
from morelike.teaching.attributes.tables import Attribute
from morelike.teaching.options import Options
from morelike.teaching.sessions import labels, operations
from morelike.teaching.sessions.cards import card_of
from morelike.teaching.sessions.operations import Refinement
from morelike.teaching.sessions.search import open_search
from morelike.teaching.sessions.tables import Constraint, Label, Session


def download(model: ModelFile) -> Download:
    content = model.model_dump_json().encode()
    return Download(file_stem(model.name) + SUFFIX, "application/json", iter([content]))


def save_attribute(library: Library, attribute_id: int) -> ModelFile:
    order = open_order(library, attribute_id)
    collection = library.collection(order.attribute.collection_id)
    lookup.require_pictures(collection)
    held = Examples(library, collection)
    saved = attributes.save(order, held)
    return ModelFile(encoder=held.encoder, session=None, attributes=[saved], pictures=held.pictures)


def save_session(library: Library, session_id: int) -> ModelFile:
    search, given = open_search(library, session_id), labels.listed(library, session_id)
    if search.catalog is None:
        raise lookup.nothing_to_search(search.collection)
    session, held, used = search.session, Examples(library, search.collection), list(search.orders)
    outside = [
        held.add(f"upload {id}", uploads.content_hash(library, id), vector)
        for id, vector in zip(session.upload_ids, search.query_vectors, strict=True)
    ]
    saved = SavedSession(
        options=SavedOptions.of(session, printable_name(card_of(library, session).title)),
        query=outside + held.indices(session.image_ids),
        text=session.text,
        labels=[
            SavedLabel(
                picture=index,
                relevant=label.relevant,
                annotator=label.annotator,
                time=label.created_at.replace(tzinfo=UTC),
            )
            for label, index in zip(given, held.indices([g.image_id for g in given]), strict=True)
        ],
        constraints=[
            SavedConstraint(
                attribute=used.index(constraint.attribute_id),
                picture=held.indices([constraint.image_id])[0],
                relation=constraint.relation,
            )
            for constraint in search.constraints
        ],
        sort=used.index(session.sort_attribute_id) if session.sort_attribute_id else None,
        descending=session.sort_descending,
        filters=Filters(**session.filters),
        fold=session.fold,
        line=None if session.cutoff is None else search.exactly().ranking.line,
    )
    scales = [attributes.save(order, held) for order in search.orders.values()]
    return ModelFile(encoder=held.encoder, session=saved, attributes=scales, pictures=held.pictures)


def load(
    library: Library, collection_id: int, model: ModelFile
) -> tuple[Session | None, list[Attribute]]:
    """All or nothing. What it makes is an ordinary session or attribute, which can be taught on."""
    collection = library.collection(collection_id)
    lookup.require_pictures(collection)
    saved_pictures.check_encoder(
        model.encoder, saved_pictures.encoder_of(library, collection), collection.name
    )
    scales = [attributes.draft(library, collection, saved) for saved in model.attributes]
    saved = model.session
    session = _draft(library, collection, saved) if saved else None
    with library.database.write() as db:
        current = fetch(db, Collection, collection_id)
        ids = saved_pictures.ids_of(db, current, model.pictures, model.encoder.dimensions)
        for scale, its_answers in zip(scales, model.attributes, strict=True):
            attributes.store(db, scale, its_answers, ids)
        if saved and session:
            _store(db, session, saved, ids, scales)
    if saved and session and saved.line is not None:
        search = open_search(library, session.id).exactly()
        matching = replace(search.ranking, line=saved.line).matching if search.catalog else None
        cutoff = 0 if matching is None else int(matching.sum())
        session = operations.change(library, session.id, Options(), Refinement(cutoff=cutoff))
    return session, scales


def _draft(library: Library, collection: Collection, saved: SavedSession) -> Session:
    settings = library.settings
    if len(saved.constraints) > settings.max_constraints:
        raise TooLarge("The model has too many constraints. Raise MORELIKE_MAX_CONSTRAINTS.")
    session = Session(collection_id=collection.id, upload_ids=[], text=saved.text, fold=saved.fold)
    session.text_cut = bool(saved.text and library.read_words(collection, saved.text).cut)
    session.filters, session.sort_descending = saved.filters.stored(), saved.descending
    operations.CHOICES.begin(settings, session, saved.options.options())
    return session


def _store(
    db: Transaction,
    session: Session,
    saved: SavedSession,
    ids: Sequence[int],
    scales: Sequence[Attribute],
) -> None:
    session.image_ids = list(dict.fromkeys(ids[index] for index in saved.query))
    session.sort_attribute_id = None if saved.sort is None else scales[saved.sort].id
    db.add(session)
    db.flush()
    for step, answer in enumerate(saved.labels, 1):
        if ids[answer.picture] not in session.image_ids:
            label = Label(session_id=session.id, image_id=ids[answer.picture])
            label.relevant = answer.relevant
            answer.stamp(label, step)
            db.add(label)
    for each in saved.constraints:
        constraint = Constraint(session_id=session.id, attribute_id=scales[each.attribute].id)
        constraint.image_id, constraint.relation = ids[each.picture], each.relation
        db.add(constraint)
