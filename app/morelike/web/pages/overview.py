"""The pages that draw on every feature, and the API's own docs."""

from fastapi import APIRouter, Request, Response

from morelike.collections import images, lookup
from morelike.collections.tables import UNFINISHED
from morelike.encoders import DEFAULT_ENCODER, ENCODERS
from morelike.index.status import describe_collection
from morelike.teaching.attributes.attribute import Attribute
from morelike.teaching.kinds import subjects_in
from morelike.teaching.sessions.session import Session
from morelike.teaching.team import links
from morelike.web.context import TheSnapshot
from morelike.web.pages.collections import collection_tiles, status_values
from morelike.web.shapes import Id
from morelike.web.templating import is_partial, render

router = APIRouter()
_COVER_PICTURES = 3
_RECENT = 12
_PAGE = 60


@router.get("/")
def home(request: Request, snapshot: TheSnapshot) -> Response:
    db = snapshot.db
    shelf = [
        (describe_collection(db, each.id), images.spread(db, each.id, _COVER_PICTURES))
        for each in lookup.every(db)
    ]
    busy = any(collection.state in UNFINISHED for collection, _ in shelf)
    if is_partial(request):
        return render("parts/shelf.html", shelf=shelf, busy=busy)
    total, searches = Session.recent(snapshot, None, _RECENT)
    return render(
        "home.html",
        shelf=shelf,
        busy=busy,
        searches=searches,
        scales=Attribute.recent(snapshot, None, _RECENT)[1],
        total=total,
        encoders=ENCODERS,
        default_encoder=DEFAULT_ENCODER,
        signed_in=snapshot.library.settings.token is not None,
    )


@router.get("/collections/{collection_id}")
def collection_page(collection_id: int, snapshot: TheSnapshot) -> Response:
    tiles = collection_tiles(snapshot.db, collection_id, 0)
    return render(
        "collection.html",
        **tiles,
        **status_values(snapshot.collection(collection_id)),
        scales=Attribute.recent(snapshot, collection_id)[1],
        encoders=ENCODERS,
        imported=snapshot.collection(collection_id).imported,
    )


@router.get("/collections/{collection_id}/remove")
def before_removing(collection_id: int, snapshot: TheSnapshot) -> Response:
    collection = snapshot.collection(collection_id)
    subjects = subjects_in(snapshot, collection_id)
    colleagues = [link.name for each in subjects for link in links.listed(each) if not link.revoked]
    return render("remove.html", collection=collection, subjects=subjects, colleagues=colleagues)


@router.get("/sessions")
def all_searches(snapshot: TheSnapshot, offset: Id = 0) -> Response:
    total, searches = Session.recent(snapshot, None, _PAGE, offset)
    return render("searches.html", searches=searches, total=total, offset=offset)


@router.get("/docs")
def api_docs() -> Response:
    return render("docs.html")
