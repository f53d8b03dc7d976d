"""Page routes that search with a part of a picture."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response

from morelike.indexing import cropping
from morelike.kinds.registry import reading
from morelike.kinds.sessions import crops
from morelike.kinds.sessions.schemas import Crop
from morelike.kinds.sessions.session import Session
from morelike.library import images
from morelike.selection.snapshot import Snapshot
from morelike.teaching import editing
from morelike.web.context import TheSnapshot
from morelike.web.filtering import Filtered, as_query
from morelike.web.kinds.sessions import TheSession
from morelike.web.schemas import Id
from morelike.web.templating import go_to, render

router = APIRouter()


@dataclass(frozen=True)
class _Cropped:
    image_id: Id | None = None
    upload_id: Id | None = None
    session_id: Id | None = None  # The search whose query it is in. None starts a new one.


Cropped = Annotated[_Cropped, Depends()]


@router.get("/collections/{collection_id}/crop")
def crop_page(
    collection_id: int, cropped: Cropped, within: Filtered, snapshot: TheSnapshot
) -> Response:
    session, earlier = _session_and_earlier_crop(snapshot, cropped)
    whole = earlier or cropped
    return render(
        "crop.html",
        collection=snapshot.collection(collection_id),
        image=None if whole.upload_id else images.with_collection(snapshot.db, whole.image_id or 0),
        upload_id=whole.upload_id,
        session=session,
        earlier=earlier,
        query=as_query(within, session_id=session and session.id),
    )


@router.post("/collections/{collection_id}/crop")
def crop(
    request: Request,
    collection_id: Id,
    cropped: Cropped,
    within: Filtered,
    percent: Annotated[list[float], Form(min_length=4, max_length=4)],
    snapshot: TheSnapshot,
) -> Response:
    library, box = snapshot.library, [at / 100 for at in percent]
    session, earlier = _session_and_earlier_crop(snapshot, cropped)
    whole = earlier or cropped
    part = cropping.crop(library, cropping.source(library, whole.image_id, whole.upload_id), box)
    made = Crop(part_id=part.id, image_id=whole.image_id, upload_id=whole.upload_id, box=box)
    with reading(library) as current:  # A new snapshot, which sees the new upload.
        if session:
            crops.put_in(Session.open(current, session.id), made, earlier)
        else:
            new = {"query": {"upload_ids": [part.id]}, "crops": [made], "filters": within}
            session = editing.create(current, Session, collection_id, new)
    return go_to(request, session.path)


@router.post("/sessions/{session_id}/crops/{part_id}/remove")
def remove_crop(request: Request, session: TheSession, part_id: int) -> Response:
    if part_id in session.crops:  # Else another tab has removed it.
        crops.take_out(session, session.crops[part_id])
    return go_to(request, session.path)


def _session_and_earlier_crop(
    snapshot: Snapshot, cropped: _Cropped
) -> tuple[Session | None, Crop | None]:
    """Cropping a part again, or its whole picture, replaces that part."""
    if cropped.session_id is None:
        return None, None
    session = Session.open(snapshot, cropped.session_id)
    asked = (cropped.image_id, cropped.upload_id)
    for crop in session.crops.values():
        if asked in ((None, crop.part_id), (crop.image_id, crop.upload_id)):
            return session, crop
    return session, None
