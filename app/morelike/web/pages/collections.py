"""Page routes of collections."""

from typing import Any

from fastapi import APIRouter, Request, Response

from morelike.collections import images
from morelike.encoders import ENCODERS
from morelike.errors import check_choice
from morelike.index.library import Library
from morelike.ingest import demo, folders, roots, upkeep
from morelike.names import escape
from morelike.web.context import TheBackground, TheLibrary
from morelike.web.replies import describe_collection
from morelike.web.shapes import FormText, Id
from morelike.web.templating import go_to, render

router = APIRouter(include_in_schema=False)
_TILES = 120
_SKIPPED = 500


@router.post("/collections")
def add_folder(
    request: Request,
    library: TheLibrary,
    background: TheBackground,
    folder: FormText = "",
    name: FormText = "",
    encoder: FormText = "",
) -> Response:
    path = roots.allowed_folder(library.settings, folder)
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
    parent = escape(here.parent) if roots.is_allowed(settings, here.parent) else ""
    places = [(escape(folder.name), escape(folder)) for folder in roots.subfolders(here)]
    return render("parts/folders.html", here=escape(here), parent=parent, places=places)


@router.get("/collections/{collection_id}/tiles")
def more_tiles(collection_id: int, offset: Id, library: TheLibrary) -> Response:
    return render("parts/collection_tiles.html", **collection_tiles(library, collection_id, offset))


@router.get("/collections/{collection_id}/status")
def collection_status(collection_id: int, library: TheLibrary) -> Response:
    collection = describe_collection(library, library.collection(collection_id))
    return render("parts/collection_status.html", collection=collection)


@router.get("/collections/{collection_id}/skipped")
def skipped_page(collection_id: int, library: TheLibrary, offset: Id = 0) -> Response:
    total, files = images.skipped(library, collection_id, _SKIPPED, offset)
    collection = library.collection(collection_id)
    return render("skipped.html", collection=collection, files=files, total=total, offset=offset)


@router.post("/collections/{collection_id}/scan")
def scan_again(
    request: Request,
    collection_id: int,
    library: TheLibrary,
    background: TheBackground,
    encoder: FormText = "",
    folder: FormText = "",
) -> Response:
    if encoder:
        upkeep.change_encoder(library, collection_id, check_choice("encoder", encoder, ENCODERS))
    elif folder:
        upkeep.point_at(library, collection_id, roots.allowed_folder(library.settings, folder))
    else:
        folders.request_scan(library, collection_id)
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


@router.get("/pictures/{image_id}")
def large_view(image_id: int, library: TheLibrary) -> Response:
    return render("parts/viewer.html", image=images.get(library, image_id))


def _show_indexing(request: Request, background: TheBackground, collection_id: int) -> Response:
    background.index(collection_id)
    return go_to(request, f"/collections/{collection_id}")


def collection_tiles(library: Library, collection_id: int, offset: int) -> dict[str, Any]:
    # The state is read first, so that "ready" never comes with an older list of images.
    collection = describe_collection(library, library.collection(collection_id))
    total, found = images.listed(library, collection_id, _TILES, offset, as_tiles=True)
    return {"collection": collection, "images": found, "total": total, "end": offset + len(found)}
