"""REST routes of albums."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from morelike.errors import UserError
from morelike.library import albums, images
from morelike.library.tables import Album
from morelike.selection import resolving
from morelike.selection.resolving import resolve
from morelike.selection.snapshot import Snapshot
from morelike.selection.value import Following, PlainSort, Selection
from morelike.storage.database import Moment, fetch
from morelike.teaching.albums import Combination, combine, create_live, editing
from morelike.teaching.newcomers import newcomers
from morelike.web.album_sources import ImageList
from morelike.web.api.subjects import saying
from morelike.web.context import TheSnapshot
from morelike.web.replies import ImageReply, describe_image
from morelike.web.schemas import Body, Id, Listing, ManyIds, Stretch, Text

router = APIRouter(prefix="/albums", tags=["albums"])


class NewAlbum(ImageList):
    collection_id: Id
    name: Text
    live: bool = Field(False, description="It follows its subject's list, and gains new pictures")


class AlbumChange(Body):
    name: Text | None = None
    live: bool | None = Field(None, description="False fixes it, with the pictures that it has now")


class Confirming(Body):
    keep: ManyIds = Field([], description="The images that belong")
    leave_out: ManyIds = Field([], description="Those that do not")


class Members(Body):
    image_ids: ManyIds


class Move(Members):
    before_id: Id | None = Field(None, description="Null moves them to the end")


class Combining(Body):
    other_id: Id
    how: Combination = Field(description="`without` keeps those that the other one lacks")
    name: Text


class AlbumReply(BaseModel):
    id: int
    collection_id: int
    name: str
    images: int = Field(description="How many files are listed")
    pictures: int = Field(description="The same, but a RAW file and its JPEG count as one")
    missing: int = Field(description="Members whose files have gone. They return with their files")
    live: bool
    follows: str | None = Field(description="A live album's list, as the filter `among` names it")
    new: int = Field(description="How many pictures have come to it, and are not confirmed yet")
    created_at: Moment
    updated_at: Moment


def describe_album(snapshot: Snapshot, album: Album) -> AlbumReply:
    listed, following = resolve(snapshot, Selection.of_album(album)), Following.of(album)
    derived = {
        "images": len(listed.ids),
        "pictures": listed.count,
        "missing": len(resolving.members(snapshot, album.id)) - len(listed.ids),
        "live": following is not None,
        "follows": following and following.source.address,
        "new": len(newcomers(snapshot, album)),
    }
    return AlbumReply.model_validate(album.values() | derived)


def _now(snapshot: Snapshot, album_id: int) -> AlbumReply:
    with snapshot.afresh() as current:
        return get_album(album_id, current)


@router.post("", status_code=201)
def add_album(body: NewAlbum, snapshot: TheSnapshot) -> AlbumReply:
    """An ordered list. Unless it is `live`, later answers and new pictures do not change it."""
    if body.live:
        following = body.following(snapshot, body.collection_id)
        return _now(snapshot, create_live(snapshot, body.collection_id, body.name, following).id)
    ids = body.ids(snapshot, body.collection_id)
    with snapshot.writing() as current:
        album = albums.create(current.db, body.collection_id, body.name, ids)
    return _now(snapshot, album.id)


@router.get("")
def list_albums(
    snapshot: TheSnapshot, stretch: Stretch, collection_id: Id | None = None
) -> Listing[AlbumReply]:
    """The most recently changed first."""
    total, found = albums.recent(snapshot.db, collection_id, stretch.limit, stretch.offset)
    return Listing(total=total, items=[describe_album(snapshot, album) for album in found])


@router.get("/{album_id}")
def get_album(album_id: int, snapshot: TheSnapshot) -> AlbumReply:
    return describe_album(snapshot, fetch(snapshot.db, Album, album_id))


@router.patch("/{album_id}")
def change_album(album_id: int, body: AlbumChange, snapshot: TheSnapshot) -> AlbumReply:
    if body.live and not fetch(snapshot.db, Album, album_id).follows:
        raise UserError("A fixed album cannot become live. Make a new one from the subject.")
    if body.name is not None:
        with editing(snapshot, album_id) as album:
            album.rename(body.name)
    if body.live is False:
        with editing(snapshot, album_id) as album:
            album.stop_following()
    return _now(snapshot, album_id)


@router.delete("/{album_id}", status_code=204)
def remove_album(album_id: int, snapshot: TheSnapshot) -> None:
    """Subjects and links that work on it keep the pictures that it has now."""
    with editing(snapshot, album_id) as album:
        album.remove()


@router.get("/{album_id}/images")
def list_album_images(
    album_id: int, snapshot: TheSnapshot, stretch: Stretch, sort: PlainSort = "added"
) -> Listing[ImageReply]:
    """By default in its order. To filter them, list the collection's images with `album_id`."""
    selection = Selection.of_album(fetch(snapshot.db, Album, album_id), sort=sort)
    some = resolving.stretch(snapshot, selection, stretch.limit, stretch.offset)
    return Listing(total=some.total, items=[*map(describe_image, some.images)])


@router.post("/{album_id}/images")
def add_to_album(album_id: int, body: ImageList, snapshot: TheSnapshot) -> AlbumReply:
    """At the end. An image that is in the album already keeps its place."""
    ids = body.ids(snapshot, fetch(snapshot.db, Album, album_id).collection_id)
    with editing(snapshot, album_id) as album:
        album.add(ids)
    return _now(snapshot, album_id)


@router.post("/{album_id}/images/remove")
def take_out_of_album(album_id: int, body: Members, snapshot: TheSnapshot) -> AlbumReply:
    """An image that is not in the album changes nothing, so a request can be sent twice."""
    with editing(snapshot, album_id) as album:
        album.take_out(body.image_ids)
    return _now(snapshot, album_id)


@router.post("/{album_id}/images/move")
def move_in_album(album_id: int, body: Move, snapshot: TheSnapshot) -> AlbumReply:
    """They end up side by side, in the order given. Give them all to reorder the whole album."""
    with editing(snapshot, album_id) as album:
        album.move(body.image_ids, body.before_id)
    return _now(snapshot, album_id)


@router.get("/{album_id}/new")
def list_newcomers(album_id: int, snapshot: TheSnapshot, stretch: Stretch) -> Listing[ImageReply]:
    """The pictures that have come to a live album, and that nobody has confirmed or answered."""
    ids = newcomers(snapshot, album := fetch(snapshot.db, Album, album_id))
    some = images.with_ids(snapshot.db, album.collection_id, ids[stretch.offset :][: stretch.limit])
    return Listing(total=len(ids), items=[*map(describe_image, some)])


@router.post("/{album_id}/new")
def confirm_newcomers(album_id: int, body: Confirming, snapshot: TheSnapshot) -> AlbumReply:
    """They become answers for the album's subject, where it has an answer that says the same."""
    if both := set(body.keep) & set(body.leave_out):
        raise UserError(f"Image {min(both)} is in both keep and leave_out. Name it in one.")
    snapshot.library.settings.check_answer_count(len(body.keep) + len(body.leave_out))
    with editing(snapshot, album_id) as album:
        album.confirm(dict.fromkeys(body.keep, True) | dict.fromkeys(body.leave_out, False))
    return _now(snapshot, album_id)


@router.post("/{album_id}/undo", response_model=saying(AlbumReply, "undone"))
def undo_album(album_id: int, snapshot: TheSnapshot) -> Any:
    """Reverse the last change of its pictures, their order or its name."""
    with editing(snapshot, album_id) as album:
        summary = album.undo()
    return dict(_now(snapshot, album_id), undone=summary and summary.after("undo"))


@router.post("/{album_id}/redo", response_model=saying(AlbumReply, "redone"))
def redo_album(album_id: int, snapshot: TheSnapshot) -> Any:
    """Reverse the last undo, if nothing has been done since."""
    with editing(snapshot, album_id) as album:
        summary = album.redo()
    return dict(_now(snapshot, album_id), redone=summary and summary.after("redo"))


@router.post("/{album_id}/combine", status_code=201)
def combine_albums(album_id: int, body: Combining, snapshot: TheSnapshot) -> AlbumReply:
    """Makes a new album, and leaves the two as they are."""
    return _now(snapshot, combine(snapshot, album_id, body.other_id, body.how, body.name).id)
