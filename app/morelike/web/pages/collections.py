"""Page routes of collections."""

import hashlib
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response

from morelike.encoders import ENCODERS
from morelike.errors import check_choice
from morelike.indexing.manage import demo, folder_list, folders, roots, upkeep
from morelike.indexing.scan.files import WHEN_AWAY
from morelike.indexing.steps import extras
from morelike.library import unlisted
from morelike.library.status import describe_collection, stuck_by
from morelike.library.tables import UNFINISHED, Collection
from morelike.names import escape
from morelike.storage.database import LARGEST_ID, Transaction, fetch
from morelike.web.context import TheBackground, TheDatabase, TheLibrary, TheSnapshot
from morelike.web.missing_images import describe_missing
from morelike.web.schemas import FormText, Id
from morelike.web.templating import go_to, render

router = APIRouter()
_FILES = 500


@router.post("/collections")
def add_folder(
    request: Request,
    library: TheLibrary,
    background: TheBackground,
    folder: FormText = "",
    name: FormText = "",
    encoder: FormText = "",
    into: Annotated[Id | None, Form()] = None,
) -> Response:
    path = roots.allowed_folder(library.settings, folder)
    if into is not None:
        folder_list.add(library, into, path, name.strip() or None)
        return _show_indexing(request, background, into)
    if encoder:
        check_choice("encoder", encoder, ENCODERS)
    collection = folders.add_folder(library, path, name.strip() or None, encoder or None)
    return _show_indexing(request, background, collection.id)


@router.post("/demo")
def add_demo(request: Request, library: TheLibrary, background: TheBackground) -> Response:
    return _show_indexing(request, background, demo.add_demo(library).id)


@router.get("/folders")
def browse_folders(library: TheLibrary, path: str = "") -> Response:
    settings = library.settings
    if not path:
        places = [(escape(root), escape(root)) for root in roots.roots(settings)]
        return render("parts/folders.html", here=None, parent=None, places=places)
    here = roots.allowed_folder(settings, path)
    parent = escape(here.parent) if settings.is_below_roots(here.parent) else ""
    places = [(escape(folder.name), escape(folder)) for folder in roots.subfolders(here)]
    return render("parts/folders.html", here=escape(here), parent=parent, places=places)


@router.get("/collections/{collection_id}/status")
def collection_status(collection_id: int, db: TheDatabase, seen: str = "") -> Response:
    """An open page keeps asking for this, so it costs little while nothing has changed."""
    record = db.get(Collection, collection_id) if 0 < collection_id <= LARGEST_ID else None
    if record is None:
        return render("parts/collection_removed.html")
    if (status := status_values(db, record))["seen"] == seen:
        return Response(status_code=204)
    collection = describe_collection(db, collection_id)
    return render("parts/collection_status.html", collection=collection, **status)


@router.post("/collections/{collection_id}/stop")
def stop_work(request: Request, collection_id: int, library: TheLibrary) -> Response:
    upkeep.stop_work(library, collection_id)
    return go_to(request, f"/collections/{collection_id}")


@router.get("/collections/{collection_id}/left-out")
def left_out_page(collection_id: int, db: TheDatabase, offset: Id = 0) -> Response:
    total, files = unlisted.left_out(db, collection_id, _FILES, offset)
    collection = fetch(db, Collection, collection_id)
    return render("left_out.html", collection=collection, files=files, total=total, offset=offset)


@router.get("/collections/{collection_id}/skipped")
def skipped_page(collection_id: int, db: TheDatabase, offset: Id = 0) -> Response:
    total, files = unlisted.skipped(db, collection_id, _FILES, offset)
    collection = fetch(db, Collection, collection_id)
    return render("skipped.html", collection=collection, files=files, total=total, offset=offset)


@router.get("/collections/{collection_id}/missing")
def missing_page(collection_id: int, snapshot: TheSnapshot, offset: Id = 0) -> Response:
    missing = describe_missing(snapshot, collection_id, _FILES, offset)
    collection, end = snapshot.collection(collection_id), offset + len(missing.items)
    return render("missing.html", collection=collection, missing=missing, end=end)


@router.post("/collections/{collection_id}/missing/clear")
def clear_missing(request: Request, collection_id: int, library: TheLibrary) -> Response:
    upkeep.clear_missing(library, collection_id)
    return go_to(request, f"/collections/{collection_id}/missing")


@router.post("/collections/{collection_id}/scan")
def scan_again(
    request: Request,
    collection_id: int,
    library: TheLibrary,
    background: TheBackground,
    encoder: FormText = "",
) -> Response:
    if encoder:
        upkeep.change_encoder(library, collection_id, check_choice("encoder", encoder, ENCODERS))
    else:
        folders.request_scan(library, collection_id)
    return _show_indexing(request, background, collection_id)


@router.post("/collections/{collection_id}/regions")
def choose_regions(
    request: Request,
    collection_id: int,
    library: TheLibrary,
    background: TheBackground,
    wanted: Annotated[bool, Form()] = False,
) -> Response:
    extras.choose_regions(library, collection_id, wanted)
    return _show_indexing(request, background, collection_id)


@router.post("/collections/{collection_id}/rename")
def rename(
    request: Request, collection_id: int, library: TheLibrary, name: FormText = ""
) -> Response:
    folders.rename(library, collection_id, name)
    return go_to(request, f"/collections/{collection_id}")


@router.post("/collections/{collection_id}/remove")
def remove(request: Request, collection_id: int, library: TheLibrary) -> Response:
    folders.remove(library, collection_id)
    return go_to(request, "/")


def _show_indexing(request: Request, background: TheBackground, collection_id: int) -> Response:
    background.index(collection_id)
    return go_to(request, f"/collections/{collection_id}")


def status_values(db: Transaction, collection: Collection) -> dict[str, Any]:
    """The page renews its status when `seen` changes, and its grid when `contents` does."""
    status = collection.values(), stuck_by(db, collection)
    return {
        "seen": hashlib.sha256(repr(status).encode()).hexdigest()[:16],
        "contents": "changing" if collection.state in UNFINISHED else collection.version,
        "away": WHEN_AWAY in (collection.failure or ""),
    }
