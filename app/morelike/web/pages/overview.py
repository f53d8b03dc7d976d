"""The pages that draw on every feature, and the API's own docs."""

from fastapi import APIRouter, Request, Response

from morelike.collections import images
from morelike.collections.tables import UNFINISHED
from morelike.encoders import ENCODERS
from morelike.index.library import Library
from morelike.teaching.attributes import operations as attributes
from morelike.teaching.attributes.schemas import AttributeReply, describe_attribute
from morelike.teaching.sessions.cards import recent_cards
from morelike.teaching.sessions.holdings import holdings_of
from morelike.web.context import TheLibrary
from morelike.web.pages.collections import collection_tiles
from morelike.web.replies import describe_collection
from morelike.web.shapes import LONGEST_LIST, Id
from morelike.web.templating import is_partial, render

router = APIRouter(include_in_schema=False)
_COVER_PICTURES = 3
_RECENT = 12
_PAGE = 60


@router.get("/")
def home(request: Request, library: TheLibrary) -> Response:
    shelf = [
        (describe_collection(library, c), images.spread(library, c.id, _COVER_PICTURES))
        for c in library.collections()
    ]
    busy = any(collection.state in UNFINISHED for collection, _ in shelf)
    if is_partial(request):
        return render("parts/shelf.html", shelf=shelf, busy=busy)
    total, searches = recent_cards(library, _RECENT)
    scales = _scales(library, _RECENT)
    return render(
        "home.html",
        shelf=shelf,
        busy=busy,
        searches=searches,
        scales=scales,
        total=total,
        encoders=ENCODERS,
        signed_in=library.settings.token is not None,
    )


@router.get("/collections/{collection_id}")
def collection_page(collection_id: int, library: TheLibrary) -> Response:
    tiles = collection_tiles(library, collection_id, 0)
    scales = _scales(library, LONGEST_LIST, collection_id)
    imported = library.collection(collection_id).imported
    return render("collection.html", scales=scales, encoders=ENCODERS, imported=imported, **tiles)


@router.get("/collections/{collection_id}/remove")
def before_removing(collection_id: int, library: TheLibrary) -> Response:
    collection, holdings = (
        library.collection(collection_id),
        holdings_of(library, collection_id),
    )
    return render("remove.html", collection=collection, holdings=holdings)


@router.get("/sessions")
def all_searches(library: TheLibrary, offset: Id = 0) -> Response:
    total, searches = recent_cards(library, _PAGE, offset)
    return render("searches.html", searches=searches, total=total, offset=offset)


@router.get("/docs")
def api_docs() -> Response:
    return render("docs.html")


def _scales(library: Library, limit: int, collection_id: int | None = None) -> list[AttributeReply]:
    _, found = attributes.recent(library, limit, 0, collection_id)
    return [describe_attribute(library, attribute) for attribute in found]
