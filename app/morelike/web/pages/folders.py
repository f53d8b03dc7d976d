"""The page of a collection's folders."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from morelike.indexing.manage import folder_list, roots, upkeep
from morelike.library import lookup
from morelike.library.status import count_folders
from morelike.library.tables import Collection
from morelike.storage.database import fetch
from morelike.web.context import TheBackground, TheDatabase, TheLibrary
from morelike.web.schemas import FormText
from morelike.web.templating import go_to, render

router = APIRouter(prefix="/collections/{collection_id}/folders")


@router.get("")
def folders_page(collection_id: int, db: TheDatabase, library: TheLibrary) -> Response:
    collection = fetch(db, Collection, collection_id)
    alike = [c for c in lookup.every(db) if c.encoding == collection.encoding and not c.imported]
    known = [*collection.former_folders, *(folder for each in alike for folder in each.folders)]
    offers = {
        folder.place: None
        for folder in known
        if library.settings.is_below_roots(folder.root) and not collection.overlaps(folder.root)
    }
    folders = count_folders(db, collection_id)
    return render("folders.html", collection=collection, folders=folders, offers=offers)


@router.post("")
def add_folder(
    request: Request,
    collection_id: int,
    library: TheLibrary,
    background: TheBackground,
    folder: FormText = "",
    name: FormText = "",
) -> Response:
    place = roots.allowed_folder(library.settings, folder)
    folder_list.add(library, collection_id, place, name.strip() or None)
    background.index(collection_id)
    return go_to(request, f"/collections/{collection_id}")


@router.post("/{folder_id}/move")
def move_folder(
    request: Request,
    collection_id: int,
    folder_id: int,
    library: TheLibrary,
    background: TheBackground,
    folder: FormText = "",
    force: Annotated[bool, Form()] = False,
) -> Response:
    place = roots.allowed_folder(library.settings, folder)
    upkeep.point_at(library, collection_id, place, folder_id, force=force)
    background.index(collection_id)
    return go_to(request, f"/collections/{collection_id}")


@router.post("/{folder_id}/remove")
def remove_folder(
    request: Request,
    collection_id: int,
    folder_id: int,
    library: TheLibrary,
    background: TheBackground,
) -> Response:
    folder_list.remove(library, collection_id, folder_id)
    background.index(collection_id)
    return go_to(request, f"/collections/{collection_id}/folders")
