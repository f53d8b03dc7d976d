"""The pages of a collection and of an album: pictures with no search, filtered and sorted."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Request, Response

from morelike.encoders import ENCODERS
from morelike.indexing.folders import index_first
from morelike.kinds.attributes.attribute import Attribute
from morelike.kinds.classifiers.classifier import Classifier
from morelike.library import albums, browsing
from morelike.library.browsing import Period
from morelike.library.filters import Filters, facets
from morelike.library.status import describe_collection
from morelike.library.tables import Album, Image
from morelike.selection import odd_ones
from morelike.selection.odd_ones import Sort
from morelike.selection.snapshot import Snapshot
from morelike.storage.database import fetch
from morelike.teaching.subject import AnySubject
from morelike.web.context import TheDatabase, TheSnapshot
from morelike.web.filtering import Filtered, FilterForm, as_query
from morelike.web.pages.collections import status_values
from morelike.web.pages.covers import album_card, subject_card
from morelike.web.prefix import prefixed
from morelike.web.shapes import LONGEST_LIST, Id
from morelike.web.templating import go_to, render

router = APIRouter()
_TILES = 120
_ALBUMS = 30


@dataclass(frozen=True)
class Place:
    """What is being looked at. It makes the addresses of the places next to it."""

    collection_id: int
    filters: Filters
    sort: Sort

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
        return as_query(self.narrowing, sort=self._sort_in_address)

    @property
    def period(self) -> Period | None:
        return browsing.chosen_period(self.filters)

    def link(self, sort: Sort | None = None, **changes: Any) -> str:
        filters = self.filters.model_copy(update=changes)
        return prefixed(replace(self, filters=filters, sort=sort or self.sort).path)

    def link_to(self, period: Period | None) -> str:
        return self.link(taken_from=period and period.first, taken_to=period and period.last)

    @property
    def unfiltered_link(self) -> str:
        return prefixed(replace(self, filters=Filters(album_id=self.filters.album_id)).path)

    def route(self, name: str, **more: Any) -> str:
        """The address of a route of the collection that works on this place."""
        query = as_query(self.filters, sort=self._sort_in_address, **more)
        return prefixed(f"/collections/{self.collection_id}/{name}{query}")

    def heading_of(self, image: Image) -> str:
        """Pictures in order of date lie under their month or, within one month, their day."""
        if self.sort not in ("newest", "oldest"):
            return ""
        unit: browsing.Unit = "day" if self.period and self.period.unit != "year" else "month"
        return Period.around(image.taken_at.date(), unit).name if image.taken_at else "No date"

    @property
    def _sort_in_address(self) -> str:
        return "" if self.sort == "added" else self.sort


async def _place(collection_id: int, filters: Filtered, sort: Sort = "added") -> Place:
    return Place(collection_id, filters, sort)


ThePlace = Annotated[Place, Depends(_place)]


class BrowseForm(FilterForm):
    sort: Sort = "added"


@router.get("/collections/{collection_id}")
def collection_page(request: Request, place: ThePlace, snapshot: TheSnapshot) -> Response:
    collection = snapshot.collection(place.collection_id)
    if place.filters.album_id:
        return go_to(request, place.path)
    index_first(snapshot.library, collection, place.filters.folder)
    return render(
        "collection.html",
        **_page(snapshot, place),
        **status_values(collection),
        encoders=ENCODERS,
        imported=collection.imported,
    )


@router.get("/albums/{id}")
def album_page(id: int, filters: Filtered, snapshot: TheSnapshot, sort: Sort = "added") -> Response:
    return show_album(snapshot, id, filters, sort)


def show_album(
    snapshot: Snapshot, id: int, filters: Filters, sort: Sort, taken: dict[int, int] | None = None
) -> Response:
    """`taken` has those that were just taken out, with their places."""
    album = fetch(snapshot.db, Album, id)
    place = Place(album.collection_id, filters.model_copy(update={"album_id": id}), sort)
    values = _page(snapshot, place)
    is_whole = not place.narrowing.stored()
    listed = values["stretch"].total if is_whole else len(albums.listed_ids(snapshot.db, album))
    others = [each for each in albums.recent(snapshot.db, album.collection_id)[1] if each != album]
    counts = {"listed": listed, "missing": len(album.ids) - listed}
    return render("album.html", **values, **counts, album=album, others=others, taken=taken)


@router.get("/collections/{collection_id}/tiles")
def more_tiles(
    place: ThePlace, snapshot: TheSnapshot, offset: Id = 0, at_least: Id = 0, under: str = ""
) -> Response:
    """`under` is the heading that the tiles before these lie under."""
    number = min(max(at_least, _TILES), LONGEST_LIST)
    return render("parts/collection_tiles.html", **_tiles(snapshot, place, number, offset, under))


@router.get("/collections/{collection_id}/subfolders")
def folders_menu(place: ThePlace, snapshot: TheSnapshot) -> Response:
    collection = snapshot.collection(place.collection_id)
    folders = browsing.subfolders(snapshot.db, collection.id, place.filters)
    waiting = browsing.waiting_subfolders(snapshot.db, collection.id, place.filters)
    return render("parts/collection_folders.html", place=place, folders=folders, waiting=waiting)


@router.get("/collections/{collection_id}/dates")
def dates_menu(place: ThePlace, snapshot: TheSnapshot) -> Response:
    collection, chosen = snapshot.collection(place.collection_id), place.period
    wider = None
    if chosen and chosen.unit != "year":
        wider = Period.around(chosen.first, "month" if chosen.unit == "day" else "year")
    # A day has nothing below it, so the other days of its month are offered.
    span = wider if chosen and chosen.unit == "day" else chosen
    dates = {"taken_from": span and span.first, "taken_to": span and span.last}
    periods = browsing.periods(snapshot.db, collection.id, place.filters.model_copy(update=dates))
    return render("parts/collection_dates.html", place=place, periods=periods, wider=wider)


@router.get("/collections/{collection_id}/filters")
def filter_menu(place: ThePlace, db: TheDatabase) -> Response:
    found = facets(db, place.collection_id, Filters(album_id=place.filters.album_id))
    return render("parts/collection_filters.html", place=place, facets=found)


@router.post("/collections/{collection_id}/filters")
def set_filters(
    request: Request, collection_id: int, form: Annotated[BrowseForm, Form()]
) -> Response:
    return go_to(request, Place(collection_id, form.filters(), form.sort).path)


@router.get("/collections/{collection_id}/albums")
def albums_menu(collection_id: Id, snapshot: TheSnapshot) -> Response:
    total, found = albums.recent(snapshot.db, collection_id, _ALBUMS)
    cards = [album_card(snapshot, album) for album in found]
    return render("parts/collection_albums.html", cards=cards, total=total)


@router.get("/collections/{collection_id}/classifiers")
def classifiers_menu(place: ThePlace, snapshot: TheSnapshot) -> Response:
    cards = [*map(subject_card, _within(place, Classifier, snapshot))]
    return render("parts/collection_classifiers.html", cards=cards)


@router.get("/collections/{collection_id}/classifiers/folders")
def folders_as_classes(place: ThePlace, snapshot: TheSnapshot) -> Response:
    collection = snapshot.collection(place.collection_id)
    folders = browsing.subfolders(snapshot.db, collection.id, place.filters)
    return render("parts/classifier_folders.html", folders=folders)


def _page(snapshot: Snapshot, place: Place) -> dict[str, Any]:
    return _tiles(snapshot, place) | {
        "scales": _within(place, Attribute, snapshot),
        "has_classifiers": bool(_within(place, Classifier, snapshot)),
    }


def _within(place: Place, kind: type[AnySubject], snapshot: Snapshot) -> list[AnySubject]:
    """An album's page offers only those that are confined to it."""
    found = kind.recent(snapshot, place.collection_id)[1]
    return [each for each in found if place.filters.album_id in (None, each.settings.album_id)]


def _tiles(
    snapshot: Snapshot, place: Place, number: int = _TILES, offset: int = 0, under: str = ""
) -> dict[str, Any]:
    db, id, filters = snapshot.db, place.collection_id, place.filters
    if place.sort == "odd":
        ids, _ = odd_ones.ranked(snapshot.library, db, id, filters)
        stretch = browsing.stretch_of_ids(db, id, ids, number, offset, as_tiles=True)
    else:
        stretch = browsing.stretch(db, id, filters, place.sort, number, offset, as_tiles=True)
    collection = describe_collection(db, id)
    return {"collection": collection, "place": place, "stretch": stretch, "under": under}
