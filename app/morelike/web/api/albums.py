"""REST routes of albums."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field

from morelike.errors import UserError
from morelike.kinds import keeping
from morelike.kinds.registry import KINDS
from morelike.library import albums, browsing, lookup
from morelike.library.filters import Filters
from morelike.library.tables import Album
from morelike.selection import odd_ones
from morelike.selection.snapshot import Snapshot
from morelike.storage.database import LARGEST_ID, Moment, Transaction, fetch
from morelike.web.context import TheDatabase, TheLibrary, TheSnapshot
from morelike.web.replies import ImageReply, describe_image
from morelike.web.shapes import Body, Id, Listing, Stretch, Text

router = APIRouter(prefix="/albums", tags=["albums"])
# Only the size of a request limits them, since an album may hold a whole collection.
ManyIds = Annotated[list[Id], Field(fail_fast=True)]
FIRST_COUNTS_TILES = "Only this many, after `reverse`. Files that share a tile count as one"
_SOURCES = ("image_ids", "session_id", "attribute_id", "classifier_id", "filters")


class ImageList(Body):
    """Give one of image_ids, session_id, attribute_id, classifier_id and filters."""

    image_ids: ManyIds | None = None
    session_id: Id | None = Field(None, description="Its matches")
    attribute_id: Id | None = Field(None, description="Its ranking")
    classifier_id: Id | None = Field(None, description="Its pictures, the surest first")
    class_name: Text | Annotated[list[Text], Field(fail_fast=True)] | None = Field(
        None, alias="class", description="Only the pictures of that class, or of those classes"
    )
    min_confidence: float | None = Field(None, ge=0, le=1, description="Only those so sure")
    filters: Filters | None = Field(None, description="The images that meet them")
    scope: Text | None = Field(None, description="Of a subject, as in its export")
    sort: odd_ones.Sort | None = Field(None, description="Of the images that meet the filters")
    reverse: bool = False
    first: int | None = Field(None, ge=1, le=LARGEST_ID, description=FIRST_COUNTS_TILES)

    def ids(self, snapshot: Snapshot, collection_id: int) -> Sequence[int]:
        if sum(getattr(self, source) is not None for source in _SOURCES) != 1:
            raise UserError(f"Give exactly one of {', '.join(_SOURCES)}.")
        if self.scope and (self.image_ids is not None or self.filters is not None):
            raise UserError(
                "scope goes only with session_id, attribute_id or classifier_id. Leave it out."
            )
        if (self.class_name, self.min_confidence) != (None, None) and self.classifier_id is None:
            raise UserError("class and min_confidence go only with classifier_id. Leave them out.")
        if self.sort and self.filters is None:
            raise UserError("sort goes only with filters. Leave it out.")
        lookup.named_in_body(snapshot.db, collection_id)
        ids, tiles = self._whole_list(snapshot, collection_id)
        return [ids[at] for at in browsing.first_tiles(tiles, self.first, reverse=self.reverse)]

    def _whole_list(
        self, snapshot: Snapshot, collection_id: int
    ) -> tuple[Sequence[int], list[int]]:
        """The ids, and the tile of each."""
        db = snapshot.db
        if self.image_ids is not None:
            ids = albums.checked_ids(db, collection_id, [*dict.fromkeys(self.image_ids)])
        elif self.filters is not None:
            ids = odd_ones.ordered_ids(
                snapshot.library, db, collection_id, self.filters, self.sort or "added"
            )
        else:
            kind = next(kind for kind in KINDS if getattr(self, f"{kind}_id") is not None)
            id = getattr(self, f"{kind}_id")
            names = [self.class_name] if isinstance(self.class_name, str) else self.class_name
            results = keeping.list_to_keep(
                snapshot, collection_id, kind, id, self.scope, names or (), self.min_confidence or 0
            )
            return results.ids, results.tiles
        return ids, browsing.tiles_of(db, collection_id, ids)


class NewAlbum(ImageList):
    collection_id: Id
    name: Text


class AlbumChange(Body):
    name: Text | None = None


class Members(Body):
    image_ids: ManyIds


class Move(Members):
    before_id: Id | None = Field(None, description="Null moves them to the end")


class Combining(Body):
    other_id: Id
    how: albums.Combination = Field(description="`without` keeps those that the other one lacks")
    name: Text


class AlbumReply(BaseModel):
    id: int
    collection_id: int
    name: str
    images: int = Field(description="How many are listed")
    missing: int = Field(description="Members whose files have gone. They return with their files")
    created_at: Moment
    updated_at: Moment


def _describe(db: Transaction, album: Album) -> AlbumReply:
    listed = len(albums.listed_ids(db, album))
    counts = {"images": listed, "missing": len(album.ids) - listed}
    return AlbumReply.model_validate(album.values() | counts)


@router.post("", status_code=201)
def add_album(body: NewAlbum, snapshot: TheSnapshot) -> AlbumReply:
    """A fixed, ordered list: later answers do not change it."""
    ids = body.ids(snapshot, body.collection_id)
    with snapshot.writing() as current:
        return _describe(current.db, albums.create(current.db, body.collection_id, body.name, ids))


@router.get("")
def list_albums(
    db: TheDatabase, stretch: Stretch, collection_id: Id | None = None
) -> Listing[AlbumReply]:
    """The most recently changed first."""
    total, found = albums.recent(db, collection_id, stretch.limit, stretch.offset)
    return Listing(total=total, items=[_describe(db, album) for album in found])


@router.get("/{album_id}")
def get_album(album_id: int, db: TheDatabase) -> AlbumReply:
    return _describe(db, fetch(db, Album, album_id))


@router.patch("/{album_id}")
def change_album(album_id: int, body: AlbumChange, library: TheLibrary) -> AlbumReply:
    with library.database.write() as db:
        album = fetch(db, Album, album_id)
        if body.name is not None:
            albums.rename(album, body.name)
        return _describe(db, album)


@router.delete("/{album_id}", status_code=204)
def remove_album(album_id: int, snapshot: TheSnapshot) -> None:
    """Sessions and attributes that were confined to it go over to the whole collection.

    Their links are revoked, so that no colleague is shown pictures from outside it.
    """
    keeping.remove_album(snapshot, album_id)


@router.get("/{album_id}/images")
def list_album_images(album_id: int, db: TheDatabase, stretch: Stretch) -> Listing[ImageReply]:
    """In order. To filter or sort them, list the collection's images with `album_id`."""
    collection_id, within = fetch(db, Album, album_id).collection_id, Filters(album_id=album_id)
    some = browsing.stretch(db, collection_id, within, "added", stretch.limit, stretch.offset)
    return Listing(total=some.total, items=[*map(describe_image, some.images)])


@router.post("/{album_id}/images")
def add_to_album(album_id: int, body: ImageList, snapshot: TheSnapshot) -> AlbumReply:
    """At the end. An image that is in the album already keeps its place."""
    ids = body.ids(snapshot, fetch(snapshot.db, Album, album_id).collection_id)
    with snapshot.writing() as current:
        albums.add(album := fetch(current.db, Album, album_id), ids)
        return _describe(current.db, album)


@router.post("/{album_id}/images/remove")
def take_out_of_album(album_id: int, body: Members, library: TheLibrary) -> AlbumReply:
    """An image that is not in the album changes nothing, so a request can be sent twice."""
    with library.database.write() as db:
        albums.take_out(album := fetch(db, Album, album_id), body.image_ids)
        return _describe(db, album)


@router.post("/{album_id}/images/move")
def move_in_album(album_id: int, body: Move, library: TheLibrary) -> AlbumReply:
    """They end up side by side, in the order given. Give them all to reorder the whole album."""
    with library.database.write() as db:
        albums.move(album := fetch(db, Album, album_id), body.image_ids, body.before_id)
        return _describe(db, album)


@router.post("/{album_id}/combine", status_code=201)
def combine_albums(album_id: int, body: Combining, library: TheLibrary) -> AlbumReply:
    """Makes a new album, and leaves the two as they are."""
    with library.database.write() as db:
        album = fetch(db, Album, album_id)
        return _describe(db, albums.combine(db, album, body.other_id, body.how, body.name))
