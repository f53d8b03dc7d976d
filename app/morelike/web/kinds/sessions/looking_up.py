"""Page routes of the search box."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Depends, File, Form, Request, Response, UploadFile

from morelike.errors import UserError
from morelike.indexing import uploads
from morelike.kinds.registry import reading
from morelike.kinds.sessions.negation import read_words, split_negation
from morelike.kinds.sessions.session import Session
from morelike.library.filters import Filters
from morelike.teaching import editing
from morelike.teaching.settings import Changes
from morelike.web.context import TheLibrary, TheSnapshot
from morelike.web.filtering import Filtered
from morelike.web.schemas import FormText, Id
from morelike.web.templating import go_to

router = APIRouter()
_FormId = Annotated[Id, Form()]


def _query(
    library: TheLibrary,
    text: FormText = "",
    image_id: Annotated[list[Id] | None, Form()] = None,
    files: Annotated[list[UploadFile] | None, File()] = None,
) -> Changes:
    # A form with no file chosen still sends a part, with no name.
    chosen = [file for file in files or [] if file.filename]
    upload_ids = [uploads.add(library, file.file.read()).id for file in chosen]
    text, not_text = split_negation(text)
    return {"image_ids": image_id, "upload_ids": upload_ids, "text": text, "not_text": not_text}


_TheQuery = Annotated[Changes, Depends(_query)]


@router.post("/collections/{collection_id}/search")
def start_search(
    request: Request, collection_id: Id, library: TheLibrary, filters: Filtered, query: _TheQuery
) -> Response:
    with reading(library) as snapshot:  # Only now, so that it sees the uploads.
        settings = {"query": query, "filters": filters}
        session = editing.create(snapshot, Session, collection_id, settings)
    return go_to(request, session.path)


@router.post("/search")
def start_search_at_home(
    request: Request, collection_id: _FormId, library: TheLibrary, query: _TheQuery
) -> Response:
    return start_search(request, collection_id, library, Filters(), query)


@router.post("/typing", status_code=204)
def while_typing(collection_id: _FormId, snapshot: TheSnapshot, text: FormText = "") -> None:
    """Loads the catalog and the text model, and reads the words so far, so that Enter need not."""
    with suppress(UserError):  # Enter meets the same fault, and reports it.
        collection = snapshot.collection(collection_id)
        if snapshot.catalog(collection):
            words, not_words = split_negation(text)
            read_words(snapshot.library, collection, words.strip() or "a picture", not_words)
