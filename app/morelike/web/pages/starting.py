"""Page routes that start a search or a scale. Filters in the address confine it."""

from typing import Annotated

from fastapi import APIRouter, File, Form, Request, Response, UploadFile

from morelike.collections import albums, browsing, lookup
from morelike.errors import Conflict
from morelike.ingest import uploads
from morelike.teaching import editing
from morelike.teaching.attributes.attribute import Attribute
from morelike.teaching.kinds import reading
from morelike.teaching.sessions.negation import split_negation
from morelike.teaching.sessions.session import Session
from morelike.teaching.subject import Changes
from morelike.web.context import TheLibrary, TheSnapshot
from morelike.web.filtering import Filtered
from morelike.web.pages.subjects import refuse_taken_name
from morelike.web.shapes import FormText, Id
from morelike.web.templating import go_to

router = APIRouter()
_FIRST_VARIETY = 0.2  # Any variety makes a burst give one pick, which is what people expect.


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
    """Only an album confines a scale, so the pictures that meet other filters are kept as one."""
    refuse_taken_name(Attribute, snapshot, collection_id, name)
    settings: Changes = {
        "name": name,
        "hint": {"more": more, "less": less},
        "session_id": session_id,
    }
    settings |= {} if best is None else {"best": best, "variety": _FIRST_VARIETY}
    collection = lookup.named_in_body(snapshot.db, collection_id)
    changes = Attribute.prepare(snapshot, collection, settings)
    ids = None
    if filters.without_album().stored():
        ids = browsing.ordered_ids(snapshot.db, collection_id, filters, "added")
        if not ids:
            raise Conflict("No picture meets the filters, so there are none to order. Remove one.")
    with snapshot.writing() as current:
        changes["album_id"] = filters.album_id
        if ids:
            albums.refuse_taken_name(current.db, collection_id, name)
            changes["album_id"] = albums.create(current.db, collection_id, name, ids).id
        scale = editing.store_subject(current, Attribute, collection_id, changes)
    return go_to(request, scale.path)
