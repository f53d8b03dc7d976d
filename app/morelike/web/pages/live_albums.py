"""Page routes of live albums. Their pictures need a fit, so the home page fetches them apart."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from pydantic import BaseModel

from morelike.library import albums, images
from morelike.library.tables import Album
from morelike.selection.value import Following
from morelike.storage.database import fetch
from morelike.teaching.albums import editing
from morelike.teaching.newcomers import newcomers
from morelike.teaching.subject import owner_of
from morelike.web.context import TheSnapshot
from morelike.web.pages.covers import COVER_PICTURES, filled_album_card
from morelike.web.schemas import Id
from morelike.web.templating import go_to, render

router = APIRouter()
_IN_A_GRID = 60


class Confirming(BaseModel):
    shown: list[Id] = []
    no: list[Id] = []


@router.get("/news")
def news(snapshot: TheSnapshot) -> Response:
    found = [
        (album, len(ids), images.with_ids(snapshot.db, album.collection_id, ids[:COVER_PICTURES]))
        for album in albums.live(snapshot.db)
        if (ids := newcomers(snapshot, album))
    ]
    return render("parts/album_news.html", news=found)


@router.get("/albums/{album_id}/card")
def card(album_id: int, snapshot: TheSnapshot) -> Response:
    album = fetch(snapshot.db, Album, album_id)
    return render("parts/album_card.html", card=filled_album_card(snapshot, album))


@router.get("/albums/{album_id}/new")
def grid(request: Request, album_id: int, snapshot: TheSnapshot) -> Response:
    album = fetch(snapshot.db, Album, album_id)
    following, ids = Following.of(album), newcomers(snapshot, album)
    if not (following and ids and (subject := owner_of(snapshot, following.source))):
        return go_to(request, f"/albums/{album_id}")
    teaches = [subject.answer_about(following.source, ids[0], belongs=b) for b in (True, False)]
    return render(
        "album_newcomers.html",
        album=album,
        subject=subject,
        total=len(ids),
        images=subject.images(ids[:_IN_A_GRID]),
        teaches_yes=teaches[0] is not None,
        teaches_no=teaches[1] is not None,
    )


@router.post("/albums/{album_id}/new")
def confirm(
    request: Request, album_id: int, form: Annotated[Confirming, Form()], snapshot: TheSnapshot
) -> Response:
    # A page that is out of date must not overrule what has been said since.
    waiting = set(newcomers(snapshot, fetch(snapshot.db, Album, album_id)))
    verdicts = {id: id not in form.no for id in form.shown if id in waiting or id in form.no}
    with editing(snapshot, album_id) as album:
        album.confirm(verdicts)
    return go_to(request, f"/albums/{album_id}/new")


@router.post("/albums/{album_id}/stop-following")
def stop_following(request: Request, album_id: int, snapshot: TheSnapshot) -> Response:
    with editing(snapshot, album_id) as album:
        album.stop_following()
    return go_to(request, f"/albums/{album_id}")
