"""Page routes that start a search, a scale or classes. Filters in the address confine it."""

from typing import Annotated, Literal

from fastapi import APIRouter, File, Form, Request, Response, UploadFile

from morelike.errors import Conflict, UserError
from morelike.exchange.answer_import import name_after_file, start_from_table
from morelike.indexing import uploads
from morelike.kinds.attributes.attribute import Attribute
from morelike.kinds.classifiers import classes, creating, subfolders
from morelike.kinds.classifiers.classifier import Classifier
from morelike.kinds.registry import reading
from morelike.kinds.sessions.negation import split_negation
from morelike.kinds.sessions.session import Session
from morelike.library import albums, browsing, lookup
from morelike.library.filters import Filters
from morelike.names import printable_name
from morelike.selection.snapshot import Snapshot
from morelike.teaching import editing
from morelike.teaching.subject import Changes
from morelike.web.context import TheLibrary, TheSnapshot
from morelike.web.downloads import content_and_name
from morelike.web.filtering import Filtered
from morelike.web.pages.subjects import Ticked, refuse_taken_name
from morelike.web.shapes import FormText, Id
from morelike.web.templating import go_to, render

router = APIRouter()
_FIRST_VARIETY = 0.2  # Any variety makes a burst give one pick, which is what people expect.
_CLASSES_IN_A_NAME = 3


@router.post("/collections/{collection_id}/search")
def start_search(
    request: Request,
    collection_id: Id,
    library: TheLibrary,
    filters: Filtered,
    text: FormText = "",
    image_id: Annotated[list[Id] | None, Form()] = None,
    files: Annotated[list[UploadFile] | None, File()] = None,
) -> Response:
    # A form with no file chosen still sends a part, with no name.
    chosen = [file for file in files or [] if file.filename]
    upload_ids = [uploads.add(library, file.file.read()).id for file in chosen]
    text, not_text = split_negation(text)
    query = {"image_ids": image_id, "upload_ids": upload_ids, "text": text, "not_text": not_text}
    with reading(library) as snapshot:  # Only now, so that it sees the uploads.
        settings = {"query": query, "filters": filters}
        session = editing.create(snapshot, Session, collection_id, settings)
    return go_to(request, session.path)


@router.post("/collections/{collection_id}/attributes")
def start_scale(
    request: Request,
    collection_id: Id,
    snapshot: TheSnapshot,
    filters: Filtered,
    name: FormText = "",
    more: FormText = "",
    less: FormText = "",
    session_id: Annotated[Id | None, Form()] = None,
    best: Annotated[int | None, Form()] = None,
) -> Response:
    refuse_taken_name(Attribute, snapshot, collection_id, name)
    settings: Changes = {
        "name": name,
        "hint": {"more": more, "less": less},
        "session_id": session_id,
    }
    settings |= {} if best is None else {"best": best, "variety": _FIRST_VARIETY}
    collection = lookup.named_in_body(snapshot.db, collection_id)
    changes = Attribute.prepare(snapshot, collection, settings)
    ids = _ids_to_keep(snapshot, collection_id, filters, "order")
    with snapshot.writing() as current:
        changes["album_id"] = _album_id(current, collection_id, filters, name, ids)
        scale = editing.store_subject(current, Attribute, collection_id, changes)
    return go_to(request, scale.path)


@router.post("/collections/{collection_id}/classifiers")
def start_classes(
    request: Request,
    collection_id: Id,
    snapshot: TheSnapshot,
    filters: Filtered,
    source: Annotated[Literal["names", "folders", "table"], Form()] = "names",
    names: FormText = "",
    name: FormText = "",
    file: UploadFile | None = None,
    encoding: FormText = "",
    skip_unmatched: Ticked = False,
    with_guesses: Ticked = False,
) -> Response:
    collection = lookup.named_in_body(snapshot.db, collection_id)
    ids = _ids_to_keep(snapshot, collection_id, filters, "sort")
    name, outcome = name.strip(), None
    if source == "names":
        start = creating.Start(classes.typed(names))
    elif source == "folders":
        start = subfolders.read(snapshot, collection_id, filters.folder or "", filters)
    elif file and file.filename:
        table = (*content_and_name(file), skip_unmatched, encoding)
        start, outcome = start_from_table(
            snapshot, collection_id, *table, with_guesses=with_guesses
        )
        name = name or name_after_file(file.filename)
    else:
        raise UserError("No table has been chosen. Choose a CSV or .xlsx file.")
    changes = Classifier.prepare(snapshot, collection, {"classes": start.classes})
    changes["name"] = name = name or _name_for(changes["classes"])
    refuse_taken_name(Classifier, snapshot, collection_id, name)
    with snapshot.writing() as current:
        changes["album_id"] = _album_id(current, collection_id, filters, name, ids)
        classifier = creating.store(current, collection_id, changes, start.answers)
    # Pictures that come sorted need no questions, but some may have the wrong class.
    path = classifier.path + ("?show=odds" if start.answers else "")
    if outcome and (outcome.unmatched or outcome.guesses):  # Say what was left out, first.
        return render("parts/classifier_from_table.html", outcome=outcome, path=path)
    return go_to(request, path)


def _name_for(named: list[Changes]) -> str:
    first, more = named[:_CLASSES_IN_A_NAME], len(named) - _CLASSES_IN_A_NAME
    names = ", ".join(each["name"] for each in first)
    return printable_name(f"{names} and {more:,} more" if more > 0 else names)


def _ids_to_keep(snapshot: Snapshot, collection_id: int, filters: Filters, verb: str) -> list[int]:
    """Only an album confines a scale or classes, so pictures that meet filters are kept as one."""
    if not filters.without_album().stored():
        return []
    if not (ids := browsing.ordered_ids(snapshot.db, collection_id, filters, "added")):
        raise Conflict(f"No picture meets the filters, so there are none to {verb}. Remove one.")
    return ids


def _album_id(
    current: Snapshot, collection_id: int, filters: Filters, name: str, ids: list[int]
) -> int | None:
    """Of a new album of these images or, if there are none to keep, of the album on the screen."""
    if not ids:
        return filters.album_id
    albums.refuse_taken_name(current.db, collection_id, name)
    return albums.create(current.db, collection_id, name, ids).id
