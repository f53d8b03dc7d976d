"""Saves a subject as a model, and teaches a saved model to a collection."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC
from typing import Any

from morelike.errors import TooLarge
from morelike.exchange import model_file, saved_pictures
from morelike.exchange.formats import Download, file_stem
from morelike.exchange.model_file import (
    ModelFile,
    SavedAnswer,
    SavedAttribute,
    SavedClassifier,
    SavedPart,
    SavedSession,
)
from morelike.exchange.saved_pictures import Examples
from morelike.indexing import uploads
from morelike.kinds.attributes.attribute import SIDES, Attribute, comparison, grade
from morelike.kinds.classifiers.classifier import Classifier
from morelike.kinds.registry import afresh
from morelike.kinds.sessions.negation import read_words
from morelike.kinds.sessions.schemas import BroughtVector, MarkedPart, SearchQuery
from morelike.kinds.sessions.search import Search
from morelike.kinds.sessions.second_looks import looks_of
from morelike.kinds.sessions.session import Session, is_relevant, label
from morelike.library import lookup
from morelike.library.status import reads_words
from morelike.library.tables import Collection
from morelike.names import checked_annotator, printable_name
from morelike.selection.snapshot import Snapshot
from morelike.teaching import editing
from morelike.teaching.answers import SECOND_LOOK, Answer
from morelike.teaching.history import Step
from morelike.teaching.listing import View, listed
from morelike.teaching.subject import AnySubject, Changes, Options
from morelike.teaching.tables import next_number


def save(subject: AnySubject) -> Download:
    lookup.require_pictures(subject.collection)
    held = Examples(subject.snapshot, subject.collection)
    session, classifier, scales = None, None, [subject]
    if isinstance(subject, Session):
        session, scales = _saved_session(subject, held), list(subject.scales.values())
    elif isinstance(subject, Classifier):
        classifier, scales = _saved_classifier(subject, held), []
    model = ModelFile(
        version=2 if classifier else 1,
        encoder=held.encoder,
        session=session,
        attributes=[_saved_attribute(scale, held) for scale in scales],
        classifier=classifier,
        pictures=held.pictures,
    )
    name, content = file_stem(model.name) + model_file.SUFFIX, model.model_dump_json().encode()
    return Download(name, "application/json", iter([content]))


def load(snapshot: Snapshot, collection_id: int, model: ModelFile) -> list[AnySubject]:
    """All or nothing. Gives the subjects that it made, the main one first. Open them afresh."""
    library, collection = snapshot.library, snapshot.collection(collection_id)
    lookup.require_pictures(collection)
    saved_pictures.check_encoder(model.encoder, Examples(snapshot, collection).encoder, collection)
    drafts = [_attribute_settings(snapshot, collection, each) for each in model.attributes]
    saved = model.session
    if saved and len(saved.constraints) > library.settings.max_constraints:
        raise TooLarge("The model has too many constraints. Raise MORELIKE_MAX_CONSTRAINTS.")
    words = None
    if saved and reads_words(collection):
        words = read_words(library, collection, saved.text, saved.not_text)

    with snapshot.writing() as current:
        ids = saved_pictures.ids_of(
            current.db, current.collection(collection_id), model.pictures, model.encoder.dimensions
        )
        made: list[AnySubject] = []
        for draft, each in zip(drafts, model.attributes, strict=True):
            made.append(editing.store_subject(current, Attribute, collection_id, draft))
            _store_answers(made[-1], each.answers, ids, [])
        if model.classifier:
            settings = _classifier_settings(current, collection, model.classifier)
            made.append(editing.store_subject(current, Classifier, collection_id, settings))
            _store_answers(made[-1], model.classifier.labels, ids, [])
        if saved:
            own = list(dict.fromkeys(ids[index] for index in saved.query))
            query = SearchQuery(
                image_ids=own,
                upload_ids=[],
                text=saved.text,
                not_text=saved.not_text,
                text_cut=words is not None and words.cut,
            )
            settings = _session_settings(current, saved, ids, made) | {"query": query}
            settings["boxes"] = [
                _marked_part(part, ids, collection, model.encoder.dimensions)
                for part in saved.parts
            ]
            made.insert(0, editing.store_subject(current, Session, collection_id, settings))
            _store_answers(made[0], saved.labels, ids, own)
    if saved and saved.line is not None:
        # The count of matches needs the fit, which needs the pictures that were just stored.
        with afresh(made[0]) as session:
            search = session.fit.exactly()
            matching = replace(search.ranking, line=saved.line).matching if search.catalog else None
            editing.change(session, {"cutoff": 0 if matching is None else int(matching.sum())})
    return made


def _saved_session(session: Session, held: Examples) -> SavedSession:
    search, settings, scale_ids = session.fit, session.settings, list(session.scales)
    if search.catalog is None:
        raise lookup.nothing_to_search(session.collection)
    outside = [
        held.add(f"upload {id}", uploads.content_hash(session.snapshot.db, id), vector)
        for id, vector in zip(session.query.upload_ids, search.query_vectors, strict=True)
    ]
    looks = {name: looks_of(session, name) for name in {a.annotator for a in session.answers}}
    saved = {
        "options": _saved_options(session),
        "query": outside + held.indices(session.query.image_ids),
        "text": session.query.text,
        "not_text": session.query.not_text,
        "words": settings.words,
        "labels": [
            _stamp(answer)
            | {"picture": picture, "relevant": is_relevant(answer)}
            | {"second_look": answer.left_id in looks[answer.annotator]}
            for answer, picture, _ in held.with_indices(session.answers)
        ],
        "parts": _saved_parts(session, held, outside),
        "constraints": [
            {
                "attribute": scale_ids.index(each.attribute_id),
                "picture": held.indices([each.image_id])[0],
                "relation": each.relation,
            }
            for each in session.constraints
        ],
        "sort": scale_ids.index(session.sort.attribute_id) if session.sort else None,
        "descending": search.descending,
        "line": None if settings.cutoff is None else _merit_at_the_line(search.exactly()),
    }
    # A model is for other pictures, and the album's id would mean another album elsewhere.
    filters = settings.filters.without_album()
    return SavedSession.model_validate(saved | {"filters": filters, "fold": settings.fold})


def _saved_parts(session: Session, held: Examples, uploaded: Sequence[int]) -> list[SavedPart]:
    """`uploaded` has the indices of the query's uploads. A crop is a box around all of one."""
    search, as_text = session.fit, saved_pictures.as_text
    crops = [
        SavedPart(picture=index, box=[0, 0, 1, 1], vector=as_text(search.cropped[id]))
        for id, index in zip(session.query.upload_ids, uploaded, strict=True)
        if id in search.cropped
    ]
    return crops + [
        SavedPart(
            picture=held.indices([id])[0],
            box=marked.box,
            vector=as_text(search.boxed[id]) if id in search.boxed else None,
        )
        for id, marked in session.boxes.items()
    ]


def _marked_part(
    saved: SavedPart, ids: Sequence[int], collection: Collection, dimensions: int
) -> MarkedPart:
    marked = MarkedPart(image_id=ids[saved.picture], box=saved.box)
    if saved.vector is not None:
        vector = saved_pictures.from_text(saved.vector, "a box", dimensions)
        marked.brought = BroughtVector(encoding=collection.encoding, vector=vector.tolist())
    return marked


def _merit_at_the_line(search: Search) -> float | None:
    """Other collections have other pictures, so a line that was placed by hand becomes a merit."""
    if search.kept_ids is not None:
        search = replace(search, kept_ids=None, cutoff=listed(search, View(), 0).matching_files)
    return search.ranking.line


def _saved_attribute(attribute: AnySubject, held: Examples) -> SavedAttribute:
    answers = [
        _stamp(answer) | {"left": left, "right": right, "answer": SIDES[answer.value]}
        if answer.is_pair
        else _stamp(answer) | {"picture": left, "level": answer.value}
        for answer, left, right in held.with_indices(attribute.answers)
    ]
    hint = (hint.more, hint.less) if (hint := attribute.settings.hint) else None
    saved = {"options": _saved_options(attribute), "hint": hint, "answers": answers}
    picking = attribute.settings.model_dump(include={"best", "variety"})
    return SavedAttribute.model_validate(saved | picking)


def _saved_classifier(classifier: Classifier, held: Examples) -> SavedClassifier:
    """Its album and its check are not saved, since they are about one collection's pictures."""
    names: dict[int | None, str] = {each.id: each.name for each in classifier.classes}
    saved = {
        "options": _saved_options(classifier),
        "classes": [{"name": c.name, "text": c.text} for c in classifier.settings.classes],
        "names_as_words": classifier.settings.names_as_words,
        "labels": [
            _stamp(answer) | {"picture": picture, "class_name": names.get(answer.value)}
            for answer, picture, _ in held.with_indices(classifier.answers)
        ],
    }
    return SavedClassifier.model_validate(saved)


def _saved_options(subject: AnySubject) -> Changes:
    options = subject.settings.model_dump(include=set(Options.model_fields))
    return options | {"name": options["name"] or printable_name(subject.title)}


def _stamp(answer: Answer) -> dict[str, Any]:
    time = answer.created_at.replace(tzinfo=UTC)
    return {"annotator": answer.annotator, "time": time, "set_aside": answer.is_set_aside}


def _attribute_settings(
    snapshot: Snapshot, collection: Collection, saved: SavedAttribute
) -> Changes:
    settings = dict(saved.options) | {"best": saved.best, "variety": saved.variety}
    if saved.hint_by_name and not reads_words(collection):  # It was unused when it was saved, too.
        return settings | {"hint": saved.hint_by_name | {"cut": False}}
    return Attribute.prepare(snapshot, collection, settings | {"hint": saved.hint_by_name})


def _classifier_settings(
    snapshot: Snapshot, collection: Collection, saved: SavedClassifier
) -> Changes:
    settings = dict(saved.options) | saved.model_dump(include={"classes", "names_as_words"})
    return Classifier.prepare(snapshot, collection, settings)


def _session_settings(
    snapshot: Snapshot, saved: SavedSession, ids: Sequence[int], scales: Sequence[AnySubject]
) -> Changes:
    settings = dict(saved.options) | {"filters": saved.filters, "fold": saved.fold}
    settings["words"] = saved.words
    if saved.sort is not None:
        settings["sort"] = {"attribute_id": scales[saved.sort].id, "descending": saved.descending}
    settings["constraints"] = [
        {
            "id": next_number(snapshot.db, "constraint"),
            "attribute_id": scales[each.attribute].id,
            "image_id": ids[each.picture],
            "relation": each.relation,
        }
        for each in saved.constraints
    ]
    return settings


def _store_answers(
    subject: AnySubject, saved: Sequence[SavedAnswer], ids: Sequence[int], query_ids: list[int]
) -> None:
    """Each is a step of its own, since the file does not say which were given together."""
    steps = []
    for each in saved:
        own = [ids[index] for index in each.pictures]
        if len(set(own)) < len(own) or own[0] in query_ids:
            continue  # Two copies of one picture, or a copy of the query: it teaches nothing.
        if isinstance(each, model_file.SavedComparison):
            answer = comparison(own[0], own[1], each.answer)
        elif isinstance(each, model_file.SavedGrade):
            answer = grade(own[0], each.level)
        elif isinstance(each, model_file.SavedClassLabel):
            assert isinstance(subject, Classifier)
            answer = subject.label(own[0], each.class_name)
        else:
            answer = label(own[0], each.relevant)
            answer.notes = {SECOND_LOOK: True} if each.second_look else None
        answer.annotator = checked_annotator(each.annotator)
        answer.created_at = each.time.astimezone(UTC).replace(tzinfo=None)
        if each.set_aside and answer.annotator:
            answer = answer.noting(set_aside=True)
        steps.append(Step("answer", answer.annotator, answers=[answer]))
    subject.history.add(steps)
