"""Page routes that narrow a search down: filters, and a part of the query's picture."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response
from pydantic import BaseModel, ValidationError

from morelike.collections import filters, images
from morelike.errors import UserError
from morelike.ingest import cropping
from morelike.teaching import editing
from morelike.teaching.kinds import reading
from morelike.teaching.sessions.session import Session
from morelike.web.context import TheLibrary, TheSession, TheSnapshot
from morelike.web.shapes import Id
from morelike.web.templating import go_to, reload, render

router = APIRouter()


class FilterForm(BaseModel):
    folder: str = ""
    camera: str = ""
    taken_from: str = ""
    taken_to: str = ""
    heading: list[str] = []
    cell: list[str] = []


@dataclass(frozen=True)
class _Cropped:
    image_id: Id | None = None
    upload_id: Id | None = None
    session_id: Id | None = None  # The search whose query it is in. None starts a new one.


Cropped = Annotated[_Cropped, Depends()]


@router.get("/sessions/{session_id}/filters")
def filter_form(session: TheSession) -> Response:
    facets = filters.facets(session.snapshot.db, session.collection.id)
    chosen = session.settings.filters
    return render("parts/session_filters.html", session=session, facets=facets, chosen=chosen)


@router.post("/sessions/{session_id}/filters")
def set_filters(session: TheSession, form: Annotated[FilterForm, Form()]) -> Response:
    given = {
        name: text for name, text in form.model_dump(exclude={"heading", "cell"}).items() if text
    }
    given["columns"] = {h: cell for h, cell in zip(form.heading, form.cell, strict=False) if cell}
    try:
        chosen = filters.Filters(**given)
    except ValidationError as error:
        reason = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise UserError(f"The filter cannot be used: {reason}.") from None
    editing.change(session, {"filters": chosen})
    return reload()


@router.get("/collections/{collection_id}/crop")
def crop_page(collection_id: int, cropped: Cropped, snapshot: TheSnapshot) -> Response:
    image_id = cropped.image_id or 0
    return render(
        "crop.html",
        collection=snapshot.collection(collection_id),
        image=None if cropped.upload_id else images.with_collection(snapshot.db, image_id),
        upload_id=cropped.upload_id,
        session=Session.open(snapshot, cropped.session_id) if cropped.session_id else None,
    )


@router.post("/collections/{collection_id}/crop")
def crop(
    request: Request,
    collection_id: Id,
    cropped: Cropped,
    percent: Annotated[list[float], Form(min_length=4, max_length=4)],
    library: TheLibrary,
) -> Response:
    picture = cropping.source(library, cropped.image_id, cropped.upload_id)
    part = cropping.crop(library, picture, [at / 100 for at in percent]).id
    with reading(library) as snapshot:  # Only now, so that it sees the new upload.
        if cropped.session_id is None:
            new = {"query": {"upload_ids": [part]}}
            return go_to(request, editing.create(snapshot, Session, collection_id, new).path)
        old = (session := Session.open(snapshot, cropped.session_id)).query
        query = {
            "image_ids": [each for each in old.image_ids if each != cropped.image_id],
            "upload_ids": [part, *(u for u in old.upload_ids if u != cropped.upload_id)],
            "text": old.text,
        }
        editing.change(session, {"query": query})
    return go_to(request, session.path)
