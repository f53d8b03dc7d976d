"""REST routes of a collection's folders."""

from fastapi import APIRouter
from pydantic import Field

from morelike.indexing.manage import folder_list, roots, upkeep
from morelike.library.status import CollectionReply, CountedFolder, collection_now, count_folders
from morelike.web.context import TheBackground, TheDatabase, TheLibrary
from morelike.web.schemas import Body, Listing, Stretch, Text

router = APIRouter(tags=["collections"], prefix="/collections/{collection_id}/folders")


class NewFolder(Body):
    folder: Text
    name: Text | None = Field(
        None, description="Its pictures' paths begin with it. By default, the folder's own"
    )


class FolderMove(Body):
    folder: Text = Field(description="Where it has moved to")
    force: bool = Field(False, description="Take `folder` even if most pictures are not in it")


@router.get("")
def list_folders(collection_id: int, db: TheDatabase, stretch: Stretch) -> Listing[CountedFolder]:
    return stretch.of(count_folders(db, collection_id), lambda each: each)


@router.post("", status_code=202)
def add_folder(
    collection_id: int, body: NewFolder, library: TheLibrary, background: TheBackground
) -> CollectionReply:
    """Index another folder in the background. What another collection holds is not encoded."""
    place = roots.allowed_folder(library.settings, body.folder)
    folder_list.add(library, collection_id, place, body.name)
    background.index(collection_id)
    return collection_now(library, collection_id)


@router.patch("/{folder_id}")
def move_folder(
    collection_id: int,
    folder_id: int,
    body: FolderMove,
    library: TheLibrary,
    background: TheBackground,
) -> CollectionReply:
    place = roots.allowed_folder(library.settings, body.folder)
    upkeep.point_at(library, collection_id, place, folder_id, force=body.force)
    background.index(collection_id)
    return collection_now(library, collection_id)


@router.delete("/{folder_id}", status_code=204)
def remove_folder(
    collection_id: int, folder_id: int, library: TheLibrary, background: TheBackground
) -> None:
    """Its pictures leave every list. Their answers are kept, and return with the folder."""
    folder_list.remove(library, collection_id, folder_id)
    background.index(collection_id)
