"""The pages that draw on every feature, and the API's own docs."""

from typing import Any

from fastapi import APIRouter, Request, Response

from morelike.encoders import DEFAULT_ENCODER, ENCODERS
from morelike.indexing.manage import roots
from morelike.judges import links
from morelike.kinds.registry import KINDS
from morelike.kinds.sessions.session import Session
from morelike.library import albums, images, lookup
from morelike.library.status import CollectionReply, describe_collection
from morelike.library.tables import UNFINISHED
from morelike.names import escape
from morelike.selection.snapshot import Snapshot
from morelike.teaching.subject import subjects_in
from morelike.web.context import TheSnapshot
from morelike.web.pages.covers import COVER_PICTURES, album_card, subject_card
from morelike.web.schemas import Id
from morelike.web.templating import is_partial, render

router = APIRouter()
_PLURALS = {"album": "albums"} | {name: kind.subject.plural for name, kind in KINDS.items()}
_RECENT = 10
_PAGE = 60


@router.get("/")
def home(request: Request, snapshot: TheSnapshot) -> Response:
    db = snapshot.db
    shelf = [
        (describe_collection(db, each.id), images.spread(db, each.id, COVER_PICTURES))
        for each in lookup.every(db)
    ]
    busy = any(collection.state in UNFINISHED for collection, _ in shelf)
    if is_partial(request):
        return render("parts/shelf.html", shelf=shelf, busy=busy)
    return render(
        "home.html",
        shelf=shelf,
        busy=busy,
        searchable=_searchable(snapshot, [collection for collection, _ in shelf]),
        sections=[_section(snapshot, kind, _RECENT) for kind in _PLURALS],
        has_live_albums=bool(albums.live(db)),
        encoders=ENCODERS,
        default_encoder=DEFAULT_ENCODER,
        needs_download=snapshot.library.encoder(DEFAULT_ENCODER).needs_download,
        own_pictures=_own_pictures(snapshot, [collection for collection, _ in shelf]),
        signed_in=snapshot.library.settings.token is not None,
    )


@router.get("/collections/{collection_id}/remove")
def before_removing(collection_id: int, snapshot: TheSnapshot) -> Response:
    collection = snapshot.collection(collection_id)
    subjects = subjects_in(snapshot, collection_id, look_ups=False)
    colleagues = [link.name for each in subjects for link in links.listed(each) if not link.revoked]
    return render(
        "remove.html",
        collection=collection,
        subjects=subjects,
        colleagues=colleagues,
        albums=albums.recent(snapshot.db, collection_id)[1],
    )


def all_of_a_kind(request: Request, snapshot: TheSnapshot, offset: Id = 0) -> Response:
    kind = request.url.path.rpartition("/")[2].removesuffix("s")
    return render("cards.html", section=_section(snapshot, kind, _PAGE, offset), offset=offset)


for _kind in _PLURALS:
    router.get(f"/{_kind}s")(all_of_a_kind)


@router.get("/docs")
def api_docs() -> Response:
    return render("docs.html")


def _own_pictures(snapshot: Snapshot, every: list[CollectionReply]) -> str | None:
    """Unless a collection has it already."""
    folder = roots.own_pictures(snapshot.library.settings)
    place = escape(folder) if folder else None
    return None if any(f.folder == place for each in every for f in each.folders) else place


def _searchable(snapshot: Snapshot, every: list[CollectionReply]) -> list[CollectionReply]:
    """Those that take a query from outside. The one that was searched last comes first."""
    last = [each.collection_id for each in Session.recent(snapshot, None, 1)[1]]
    found = (each for each in every if each.encoder_in_use)
    return sorted(found, key=lambda each: (not each.reads_words, each.id not in last, -each.images))


def _section(snapshot: Snapshot, kind: str, limit: int, offset: int = 0) -> dict[str, Any]:
    """The most recently used albums, or subjects of one kind."""
    if kind == "album":
        total, found = albums.recent(snapshot.db, None, limit, offset)
        cards = [album_card(snapshot, album) for album in found]
    else:
        total, subjects = KINDS[kind].subject.recent(snapshot, None, limit, offset, look_ups=False)
        cards = [*map(subject_card, subjects)]
    return {"kind": kind, "plural": _PLURALS[kind], "total": total, "cards": cards}
