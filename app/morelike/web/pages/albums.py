"""Page routes that make and change albums. browsing.py shows one."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response
from pydantic import Field, create_model

from morelike.errors import UserError
from morelike.library import albums
from morelike.library.tables import Album
from morelike.storage.database import LARGEST_ID, fetch
from morelike.teaching.albums import Combination, combine, create_live, editing
from morelike.teaching.subject import Narrowing, subjects_in
from morelike.web.album_sources import OF_SUBJECTS, SUBJECT_IDS, ImageList
from morelike.web.context import TheDatabase, TheSnapshot
from morelike.web.pages.browsing import ThePlace
from morelike.web.schemas import FormText, Id, Numbers
from morelike.web.templating import go_to, reload, render

router = APIRouter()


class Ticked(Narrowing):
    selected: Numbers = Field(default_factory=list)

    @property
    def ids(self) -> list[int]:
        if not self.selected:
            raise UserError("No picture is selected. Tick one first.")
        return self.selected


class Moving(Ticked):
    before_id: Id | None = None


class _Keeping(Ticked):
    """With no selection and no subject, the list is the place in the address."""

    name: str = ""
    into: Id | None = None  # An album to add to, and not a new one.
    first: int | None = Field(None, ge=1, le=LARGEST_ID)
    scope: str | None = None
    reverse: bool = False
    live: bool = False


Keeping: Any = create_model("Keeping", __base__=_Keeping, **OF_SUBJECTS)


@router.get("/collections/{collection_id}/albums/choices")
def album_choices(collection_id: Id, db: TheDatabase) -> Response:
    fixed = [album for album in albums.recent(db, collection_id)[1] if not album.follows]
    return render("parts/album_choices.html", albums=fixed)


@router.post("/collections/{collection_id}/albums")
def keep(
    request: Request, place: ThePlace, form: Annotated[Keeping, Form()], snapshot: TheSnapshot
) -> Response:
    collection_id = snapshot.collection(place.collection_id).id
    source = form.model_dump(
        exclude={"name", "into", "selected", "live"}, exclude_defaults=True, by_alias=True
    )
    if form.selected:
        source["image_ids"] = form.selected
    elif not source.keys() & SUBJECT_IDS:
        source |= {"filters": place.filters, "sort": place.sort}
    chosen = ImageList.model_validate(source)
    if form.live and form.into is None:
        made = create_live(
            snapshot, collection_id, form.name, chosen.following(snapshot, collection_id)
        )
        return go_to(request, f"/albums/{made.id}")
    if not (ids := chosen.ids(snapshot, collection_id)):
        raise UserError("This list has no pictures yet, so there is nothing to keep.")
    if (album_id := form.into) is None:
        with snapshot.writing() as current:
            album_id = albums.create(current.db, collection_id, form.name, ids).id
    else:
        with editing(
            snapshot, albums.of_collection(snapshot.db, collection_id, album_id).id
        ) as album:
            album.add(ids)
    return go_to(request, f"/albums/{album_id}")


@router.post("/albums/{album_id}/rename")
def rename(request: Request, album_id: int, snapshot: TheSnapshot, name: FormText = "") -> Response:
    with editing(snapshot, album_id) as album:
        album.rename(name)
    return go_to(request, f"/albums/{album_id}")


@router.post("/albums/{album_id}/take-out")
def take_out(album_id: int, form: Annotated[Ticked, Form()], snapshot: TheSnapshot) -> Response:
    with editing(snapshot, album_id) as album:
        album.take_out(form.ids)
    return _changed()


@router.post("/albums/{album_id}/move")
def move(album_id: int, form: Annotated[Moving, Form()], snapshot: TheSnapshot) -> Response:
    with editing(snapshot, album_id) as album:
        album.move(form.ids, form.before_id)
    return _changed()


@router.post("/albums/{album_id}/undo")
def undo(album_id: int, snapshot: TheSnapshot) -> Response:
    with editing(snapshot, album_id) as album:
        album.undo()
    return reload()


@router.post("/albums/{album_id}/redo")
def redo(album_id: int, snapshot: TheSnapshot) -> Response:
    with editing(snapshot, album_id) as album:
        album.redo()
    return reload()


def _changed() -> Response:
    """The page then renews its grid and its counts, and stays where it was scrolled to."""
    return Response(status_code=204, headers={"HX-Trigger": "album-changed"})


@router.post("/albums/{album_id}/combine")
def combine_with(
    request: Request,
    album_id: int,
    snapshot: TheSnapshot,
    other_id: Annotated[Id, Form()],
    how: Annotated[Combination, Form()],
    name: FormText = "",
) -> Response:
    made = combine(snapshot, album_id, other_id, how, name)
    return go_to(request, f"/albums/{made.id}")


@router.get("/albums/{album_id}/remove")
def before_removing(album_id: int, snapshot: TheSnapshot) -> Response:
    album = fetch(snapshot.db, Album, album_id)
    return render(
        "remove_album.html",
        album=album,
        collection=snapshot.collection(album.collection_id),
        subjects=[
            each
            for each in subjects_in(snapshot, album.collection_id, look_ups=False)
            if each.album == album
        ],
    )


@router.post("/albums/{album_id}/remove")
def remove(request: Request, album_id: int, snapshot: TheSnapshot) -> Response:
    with editing(snapshot, album_id) as album:
        album.remove()
    return go_to(request, f"/collections/{album.album.collection_id}")
