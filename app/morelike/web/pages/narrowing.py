"""Page routes that narrow a search down: filters, and a part of the query's picture."""

from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response
from pydantic import BaseModel, ValidationError

from morelike.collections import filters, images
from morelike.errors import UserError
from morelike.ingest import cropping
from morelike.teaching.options import Options
from morelike.teaching.sessions import operations
from morelike.teaching.sessions.cards import card_of
from morelike.teaching.sessions.operations import Query, Refinement
from morelike.web.context import TheLibrary
from morelike.web.shapes import Id
from morelike.web.templating import go_to, reload, render

router = APIRouter(include_in_schema=False)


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
    session_id: Id | None = (
        None  # The search whose query it is in. Without one, it starts a search.
    )


Cropped = Annotated[_Cropped, Depends()]


@router.get("/sessions/{session_id}/filters")
def filter_form(session_id: int, library: TheLibrary) -> Response:
    session = operations.get(library, session_id)
    facets, chosen = (
        filters.facets(library, session.collection_id),
        filters.Filters(**session.filters),
    )
    return render("parts/session_filters.html", session=session, facets=facets, chosen=chosen)


@router.post("/sessions/{session_id}/filters")
def set_filters(
    session_id: int, form: Annotated[FilterForm, Form()], library: TheLibrary
) -> Response:
    given = {
        name: text for name, text in form.model_dump(exclude={"heading", "cell"}).items() if text
    }
    given["columns"] = {h: cell for h, cell in zip(form.heading, form.cell, strict=False) if cell}
    try:
        chosen = filters.Filters(**given)
    except ValidationError as error:
        reason = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise UserError(f"The filter cannot be used: {reason}.") from None
    operations.change(library, session_id, Options(), Refinement(filters=chosen))
    return reload()


@router.get("/collections/{collection_id}/crop")
def crop_page(collection_id: int, cropped: Cropped, library: TheLibrary) -> Response:
    card = (
        card_of(library, operations.get(library, cropped.session_id))
        if cropped.session_id
        else None
    )
    return render(
        "crop.html",
        collection=library.collection(collection_id),
        image=None if cropped.upload_id else images.get(library, cropped.image_id or 0),
        upload_id=cropped.upload_id,
        card=card,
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
    query = Query(upload_ids=[cropping.crop(library, picture, [at / 100 for at in percent]).id])
    if cropped.session_id is None:
        session = operations.start(library, collection_id, query, Options())
    else:
        session = operations.get(library, cropped.session_id)
        query = replace(
            query,
            image_ids=[id for id in session.image_ids if id != cropped.image_id],
            upload_ids=[
                *query.upload_ids,
                *(u for u in session.upload_ids if u != cropped.upload_id),
            ],
            text=session.text,
        )
        operations.change(library, session.id, Options(), Refinement(query=query))
    return go_to(request, f"/sessions/{session.id}")
