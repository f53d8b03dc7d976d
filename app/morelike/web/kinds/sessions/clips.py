"""Page routes of a clip's large view: its frames, and a search with one of them."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from morelike.indexing import cropping
from morelike.kinds.registry import reading
from morelike.kinds.sessions.session import Session
from morelike.library import frames, picture_files
from morelike.teaching import editing
from morelike.web.context import TheLibrary
from morelike.web.schemas import Second
from morelike.web.templating import go_to, render

router = APIRouter()


@router.get("/pictures/{image_id}/frames")
def list_frames(image_id: int, library: TheLibrary) -> Response:
    image = library.image(image_id)
    return render("parts/clip_frames.html", image=image, seconds=frames.seconds_in(library, image))


@router.post("/pictures/{image_id}/frames/search")
def search_with_frame(
    request: Request, image_id: int, at: Annotated[Second, Form()], library: TheLibrary
) -> Response:
    image = library.image(image_id)
    frame = cropping.crop(library, picture_files.large(library, image, at), (0, 0, 1, 1))
    with reading(library) as snapshot:
        query = {"query": {"upload_ids": [frame.id]}}
        return go_to(request, editing.create(snapshot, Session, image.collection_id, query).path)
