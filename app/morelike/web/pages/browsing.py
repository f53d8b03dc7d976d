"""The pages of a collection and of an album: pictures with no search, filtered and sorted."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Form, Request, Response

from morelike.encoders import ENCODERS
from morelike.indexing.manage.folders import index_first
from morelike.kinds.registry import KINDS
from morelike.library import albums, browsing, images, plain_measures
from morelike.library.browsing import Period
from morelike.library.filters import Filters, Sieve, facets
from morelike.library.status import describe_collection
from morelike.library.tables import Album, Image
from morelike.selection import burst_tiles, resolving
from morelike.selection.snapshot import Snapshot
from morelike.selection.value import Following, Selection, Sort
from morelike.storage.database import fetch
from morelike.teaching.subject import AnySubject
from morelike.teaching.titles import titles_of
from morelike.web.api.albums import describe_album
from morelike.web.context import TheSnapshot
from morelike.web.filtering import Filtered, FilterForm, as_query
from morelike.web.pages import taught_lists
from morelike.web.pages.collections import status_values
from morelike.web.pages.covers import album_card
from morelike.web.pages.last_step import recap_of_album
from morelike.web.prefix import prefixed
from morelike.web.schemas import LONGEST_LIST, Id
from morelike.web.templating import go_to, render

router = APIRouter()
TILES_AT_ONCE = 120
_ALBUMS = 30
Bursts = Literal["stacked", "open"]


@dataclass(frozen=True)
class Place:
    """What is being looked at. It makes the addresses of the places next to it."""

    collection_id: int
    filters: Filters
    sort: Sort
    bursts: Bursts = "stacked"

    @property
    def selection(self) -> Selection:
        return Selection(collection_id=self.collection_id, filters=self.filters, sort=self.sort)

    def sieve(self, snapshot: Snapshot, **changes: Any) -> Sieve:
        filters = self.filters.model_copy(update=changes)
        return resolving.sieve(snapshot, self.collection_id, filters)

    @property
    def narrowing(self) -> Filters:
        """The filters that the user can take off. An album is a page of its own."""
        return self.filters.without_album()

    @property
    def path(self) -> str:
        album_id = self.filters.album_id
        page = f"/albums/{album_id}" if album_id else f"/collections/{self.collection_id}"
        return page + self.query

    @property
    def query(self) -> str:
        return as_query(self.narrowing, **self._layout)

    @property
    def period(self) -> Period | None:
        return browsing.chosen_period(self.filters)

    def link(self, sort: Sort | None = None, **changes: Any) -> str:
        filters = self.filters.model_copy(update=changes)
        return prefixed(replace(self, filters=filters, sort=sort or self.sort).path)

    def link_with(self, bursts: Bursts) -> str:
        return prefixed(replace(self, bursts=bursts).path)

    def link_to(self, period: Period | None) -> str:
        return self.link(taken_from=period and period.first, taken_to=period and period.last)

    @property
    def unfiltered_link(self) -> str:
        return prefixed(replace(self, filters=Filters(album_id=self.filters.album_id)).path)

    def route(self, name: str, **more: Any) -> str:
        """The address of a route of the collection that works on this place."""
        query = as_query(self.filters, **self._layout, **more)
        return prefixed(f"/collections/{self.collection_id}/{name}{query}")

    def heading_of(self, image: Image) -> str:
        """Pictures in order of date lie under their month or, within one month, their day."""
        if self.sort not in ("newest", "oldest"):
            return ""
        unit: browsing.Unit = "day" if self.period and self.period.unit != "year" else "month"
        return Period.around(image.taken_at.date(), unit).name if image.taken_at else "No date"

    @property
    def _layout(self) -> dict[str, str]:
        """An address leaves out what is usual."""
        chosen = {"sort": self.sort, "bursts": self.bursts}
        return {name: each for name, each in chosen.items() if each not in ("added", "stacked")}


async def _place(
    collection_id: int, filters: Filtered, sort: Sort = "added", bursts: Bursts = "stacked"
) -> Place:
    return Place(collection_id, filters, sort, bursts)


ThePlace = Annotated[Place, Depends(_place)]


class BrowseForm(FilterForm):
    sort: Sort = "added"
    bursts: Bursts = "stacked"


@router.get("/collections/{collection_id}")
def collection_page(request: Request, place: ThePlace, snapshot: TheSnapshot) -> Response:
    collection = snapshot.collection(place.collection_id)
    if place.filters.album_id:
        return go_to(request, place.path)
    index_first(snapshot.library, collection, place.filters.folder)
    return render(
        "collection.html",
        **_page(snapshot, place),
        **status_values(snapshot.db, collection),
        encoders=ENCODERS,
        imported=collection.imported,
    )


@router.get("/albums/{id}")
def album_page(id: int, filters: Filtered, snapshot: TheSnapshot, sort: Sort = "added") -> Response:
    album = fetch(snapshot.db, Album, id)
    place = Place(album.collection_id, filters.model_copy(update={"album_id": id}), sort)
    return render(
        "album.html",
        **_page(snapshot, place),
        album=describe_album(snapshot, album),
        follows=(live := Following.of(album)) and taught_lists.named(snapshot, live.source),
        others=[
            each for each in albums.recent(snapshot.db, album.collection_id)[1] if each != album
        ],
        recap=recap_of_album(snapshot, id),
    )


@router.get("/collections/{collection_id}/tiles")
def more_tiles(
    place: ThePlace, snapshot: TheSnapshot, offset: Id = 0, at_least: Id = 0, under: str = ""
) -> Response:
    """`under` is the heading that the tiles before these lie under."""
    number = min(max(at_least, TILES_AT_ONCE), LONGEST_LIST)
    values = _tiles(snapshot, place, number, offset, under)
    return render("parts/collection_tiles.html", **values, is_renewal=offset == 0)


@router.get("/collections/{collection_id}/burst")
def open_burst(place: ThePlace, snapshot: TheSnapshot, image_id: Id, under: str = "") -> Response:
    """The tiles that take the place of a burst's."""
    ids = burst_tiles.frames_beside(snapshot, place.selection, image_id)
    frames = images.with_ids(snapshot.db, place.collection_id, ids)
    stretch = burst_tiles.Tiles(len(ids), frames, len(ids), len(ids))
    return render("parts/collection_tiles.html", **_showing(snapshot, place, stretch, under))


@router.get("/collections/{collection_id}/subfolders")
def folders_menu(place: ThePlace, snapshot: TheSnapshot) -> Response:
    collection = snapshot.collection(place.collection_id)
    folders = browsing.subfolders(snapshot.db, place.sieve(snapshot))
    waiting = browsing.waiting_subfolders(snapshot.db, collection.id, place.filters)
    return render("parts/collection_folders.html", place=place, folders=folders, waiting=waiting)


@router.get("/collections/{collection_id}/dates")
def dates_menu(place: ThePlace, snapshot: TheSnapshot) -> Response:
    chosen, wider = place.period, None
    if chosen and chosen.unit != "year":
        wider = Period.around(chosen.first, "month" if chosen.unit == "day" else "year")
    # A day has nothing below it, so the other days of its month are offered.
    span = wider if chosen and chosen.unit == "day" else chosen
    dates = {"taken_from": span and span.first, "taken_to": span and span.last}
    periods = browsing.periods(snapshot.db, place.sieve(snapshot, **dates))
    return render("parts/collection_dates.html", place=place, periods=periods, wider=wider)


@router.get("/collections/{collection_id}/filters")
def filter_menu(place: ThePlace, snapshot: TheSnapshot) -> Response:
    whole = resolving.sieve(snapshot, place.collection_id, Filters(album_id=place.filters.album_id))
    return render(
        "parts/collection_filters.html",
        place=place,
        facets=facets(snapshot.db, whole),
        lists=taught_lists.offered(snapshot, place.collection_id, place.filters),
    )


@router.post("/collections/{collection_id}/filters")
def set_filters(
    request: Request, collection_id: int, form: Annotated[BrowseForm, Form()]
) -> Response:
    return go_to(request, Place(collection_id, form.filters(), form.sort, form.bursts).path)


@router.get("/collections/{collection_id}/albums")
def albums_menu(collection_id: Id, snapshot: TheSnapshot) -> Response:
    total, found = albums.recent(snapshot.db, collection_id, _ALBUMS)
    cards = [album_card(snapshot, album) for album in found]
    return render("parts/collection_albums.html", cards=cards, total=total)


def _page(snapshot: Snapshot, place: Place) -> dict[str, Any]:
    subjects = {name: within(place, kind.subject, snapshot) for name, kind in KINDS.items()}
    sorts = {} if snapshot.collection(place.collection_id).imported else plain_measures.SORTS
    among = taught_lists.in_use(snapshot, place.filters)
    titles = {name: partial(titles_of, snapshot, place.collection_id, name) for name in KINDS}
    values = {"subjects": subjects, "titles_of": titles}
    return _tiles(snapshot, place) | values | {"measure_sorts": sorts, "among": among}


def within(place: Place, kind: type[AnySubject], snapshot: Snapshot) -> list[AnySubject]:
    """An album's page offers only those that are confined to it."""
    found = kind.recent(snapshot, place.collection_id, look_ups=False)[1]
    album_id = place.filters.album_id
    return [
        each for each in found if album_id is None or album_id == each.settings.filters.album_id
    ]


def _tiles(
    snapshot: Snapshot, place: Place, number: int = TILES_AT_ONCE, offset: int = 0, under: str = ""
) -> dict[str, Any]:
    stacked = place.bursts == "stacked"
    stretch = burst_tiles.stretch(snapshot, place.selection, number, offset, stacked=stacked)
    return _showing(snapshot, place, stretch, under)


def _showing(
    snapshot: Snapshot, place: Place, stretch: burst_tiles.Tiles, under: str
) -> dict[str, Any]:
    collection = describe_collection(snapshot.db, place.collection_id)
    return {"collection": collection, "place": place, "stretch": stretch, "under": under}
