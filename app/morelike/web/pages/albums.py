"""Page routes that make and change albums. browsing.py shows one."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from pydantic import BaseModel, BeforeValidator, Field

from morelike.errors import UserError
from morelike.kinds import keeping
from morelike.kinds.registry import reading
from morelike.library import albums, browsing
from morelike.library.tables import Album
from morelike.selection import odd_ones
from morelike.storage.database import LARGEST_ID, Transaction, fetch
from morelike.web.api.albums import ImageList, ManyIds
from morelike.web.context import TheDatabase, TheLibrary, TheSnapshot
from morelike.web.filtering import Filtered
from morelike.web.pages.browsing import ThePlace, show_album
from morelike.web.shapes import FormText, Id
from morelike.web.templating import go_to, reload, render

router = APIRouter()
_EMPTY_IS_NONE = BeforeValidator(lambda text: text or None)


# One field holds them all, with spaces between, since a form may have only so many fields.
_Numbers = Annotated[ManyIds, BeforeValidator(lambda texts: " ".join(texts).split())]


class Selection(BaseModel):
    selected: _Numbers = Field(default_factory=list)

    def files(self, db: Transaction, collection_id: int) -> list[int]:
        if not self.selected:
            raise UserError("No picture is selected. Tick one first.")
        return browsing.files_of_tiles(db, collection_id, self.selected)


class Taken(BaseModel):
    image_ids: _Numbers
    places: _Numbers


class Moving(Selection):
    before_id: Annotated[Id | None, _EMPTY_IS_NONE] = None


class Keeping(Selection):
    """With no selection and no subject, the list is the place in the address."""

    name: str = ""
    into: Annotated[Id | None, _EMPTY_IS_NONE] = None  # An album to add to, and not a new one.
    first: Annotated[Annotated[int, Field(ge=1, le=LARGEST_ID)] | None, _EMPTY_IS_NONE] = None
    session_id: Id | None = None
    attribute_id: Id | None = None
    classifier_id: Id | None = None
    class_name: Annotated[str | None, _EMPTY_IS_NONE] = None
    scope: str | None = None
    reverse: bool = False


@router.get("/collections/{collection_id}/albums/choices")
def album_choices(collection_id: Id, db: TheDatabase) -> Response:
    return render("parts/album_choices.html", albums=albums.recent(db, collection_id)[1])


@router.post("/collections/{collection_id}/albums")
def keep(
    request: Request, place: ThePlace, form: Annotated[Keeping, Form()], snapshot: TheSnapshot
) -> Response:
    collection_id = snapshot.collection(place.collection_id).id
    source = form.model_dump(exclude={"name", "into", "selected"})
    if form.selected:
        source["image_ids"] = form.files(snapshot.db, collection_id)
    elif form.session_id is form.attribute_id is form.classifier_id is None:
        source |= {"filters": place.filters, "sort": place.sort}
    if not (ids := ImageList.model_construct(**source).ids(snapshot, collection_id)):
        raise UserError("This list has no pictures yet, so there is nothing to keep.")
    with snapshot.writing() as current:
        if form.into is None:
            albums.refuse_taken_name(current.db, collection_id, form.name)
            album = albums.create(current.db, collection_id, form.name, ids)
        else:
            albums.add(album := albums.of_collection(current.db, collection_id, form.into), ids)
    return go_to(request, f"/albums/{album.id}")


@router.post("/albums/{album_id}/rename")
def rename(request: Request, album_id: int, library: TheLibrary, name: FormText = "") -> Response:
    with library.database.write() as db:
        album = fetch(db, Album, album_id)
        albums.refuse_taken_name(db, album.collection_id, name, album_id)
        albums.rename(album, name)
    return go_to(request, f"/albums/{album_id}")


@router.post("/albums/{id}/take-out")
def take_out(
    id: int,
    form: Annotated[Selection, Form()],
    library: TheLibrary,
    filters: Filtered,
    sort: odd_ones.Sort = "added",
) -> Response:
    """The page takes its counts, and the offer to undo, from the reply."""
    with library.database.write() as db:
        album = fetch(db, Album, id)
        taken = albums.take_out(album, form.files(db, album.collection_id))
    with reading(library) as snapshot:
        reply = show_album(snapshot, id, filters, sort, taken)
    reply.headers["HX-Trigger"] = "moved"
    return reply


@router.post("/albums/{album_id}/put-back")
def put_back(album_id: int, form: Annotated[Taken, Form()], library: TheLibrary) -> Response:
    if len(form.image_ids) != len(form.places):
        raise UserError("The page sent pictures without their places. Reload it.")
    with library.database.write() as db:
        album = fetch(db, Album, album_id)
        albums.checked_ids(db, album.collection_id, form.image_ids)
        albums.put_back(album, dict(zip(form.image_ids, form.places, strict=True)))
    return reload()


@router.post("/albums/{album_id}/move")
def move(album_id: int, form: Annotated[Moving, Form()], library: TheLibrary) -> Response:
    with library.database.write() as db:
        album = fetch(db, Album, album_id)
        members = set(album.ids.tolist())  # A tile's RAW file need not be among them.
        files = [id for id in form.files(db, album.collection_id) if id in members]
        albums.move(album, files, form.before_id)
    return Response(status_code=204, headers={"HX-Trigger": "moved"})


@router.post("/albums/{album_id}/combine")
def combine(
    request: Request,
    album_id: int,
    library: TheLibrary,
    other_id: Annotated[Id, Form()],
    how: Annotated[albums.Combination, Form()],
    name: FormText = "",
) -> Response:
    with library.database.write() as db:
        album = fetch(db, Album, album_id)
        albums.refuse_taken_name(db, album.collection_id, name)
        made = albums.combine(db, album, other_id, how, name)
    return go_to(request, f"/albums/{made.id}")


@router.get("/albums/{album_id}/remove")
def before_removing(album_id: int, snapshot: TheSnapshot) -> Response:
    album = fetch(snapshot.db, Album, album_id)
    return render(
        "remove_album.html",
        album=album,
        collection=snapshot.collection(album.collection_id),
        subjects=keeping.confined_to(snapshot, album),
        links=keeping.links_into(snapshot, album),
    )


@router.post("/albums/{album_id}/remove")
def remove(request: Request, album_id: int, snapshot: TheSnapshot) -> Response:
    collection_id = fetch(snapshot.db, Album, album_id).collection_id
    keeping.remove_album(snapshot, album_id)
    return go_to(request, f"/collections/{collection_id}")
