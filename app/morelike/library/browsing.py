"""A collection or an album with no search: its images in order, and its folders and dates."""

from calendar import monthrange
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

import sqlalchemy as sa

from morelike.library import albums, images
from morelike.library.filters import Filters, ids_meeting, records_meeting
from morelike.library.tables import Collection, Image, listed_images
from morelike.names import composed
from morelike.storage.database import Transaction, fetch, in_parts, stretch_of

# "added" is the order of the ids or, in an album, the album's own.
Sort = Literal["added", "newest", "oldest", "name"]
Unit = Literal["year", "month", "day"]

# Trimming every character but the slash off a path's end leaves its folder.
_FOLDER = sa.func.rtrim(Image.path, sa.func.replace(Image.path, "/", ""))
_ORDERS: dict[Sort, tuple[Any, ...]] = {
    "added": (Image.id,),
    "newest": (Image.taken_at.desc().nulls_last(), Image.id.desc()),
    "oldest": (Image.taken_at.asc().nulls_last(), Image.id),
    "name": (sa.func.lower(sa.func.substr(Image.path, sa.func.length(_FOLDER) + 1)), Image.id),
}


@dataclass(frozen=True)
class Stretch:
    total: int
    images: Sequence[Image]
    end: int  # The offset of the next stretch.


@dataclass(frozen=True, order=True)
class Period:
    first: date
    last: date
    unit: Unit

    @classmethod
    def around(cls, day: date, unit: Unit) -> "Period":
        if unit == "year":
            return cls(date(day.year, 1, 1), date(day.year, 12, 31), unit)
        if unit == "month":
            return cls(
                day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1]), unit
            )
        return cls(day, day, unit)

    @property
    def name(self) -> str:
        day = self.first
        month = f"{day:%B} {day.year}"
        return {"year": str(day.year), "month": month, "day": f"{day.day} {month}"}[self.unit]


def _order(db: Transaction, collection_id: int, sort: Sort) -> tuple[Any, ...]:
    """A scan fills in its ids in any order. Until it ends, its images are listed as they arrive."""
    if sort == "added" and (first := fetch(db, Collection, collection_id).arriving_from):
        return sa.case((Image.id >= first, Image.version), else_=0), Image.id
    return _ORDERS[sort]


def ordered_ids(db: Transaction, collection_id: int, filters: Filters, sort: Sort) -> list[int]:
    if filters.album_id is None or sort != "added":
        return ids_meeting(db, collection_id, filters, _order(db, collection_id, sort))
    ids = albums.listed_ids(db, albums.of_collection(db, collection_id, filters.album_id))
    if not (others := filters.without_album()).stored():
        return ids
    meeting = set(ids_meeting(db, collection_id, others))
    return [id for id in ids if id in meeting]


def stretch(
    db: Transaction,
    collection_id: int,
    filters: Filters,
    sort: Sort,
    limit: int,
    offset: int = 0,
    *,
    as_tiles: bool = False,
) -> Stretch:
    """`as_tiles` leaves out a RAW file whose JPEG is in the list too."""
    fetch(db, Collection, collection_id)
    if not filters.stored():  # The database can then find the stretch by itself.
        query = listed_images(collection_id).order_by(*_order(db, collection_id, sort))
        if as_tiles:
            query = query.where(Image.companion_of.is_(None))
        total, found = stretch_of(db, query, limit, offset)
        return Stretch(total, found, offset + len(found))
    ids = ordered_ids(db, collection_id, filters, sort)
    return stretch_of_ids(db, collection_id, ids, limit, offset, as_tiles=as_tiles)


def stretch_of_ids(
    db: Transaction, collection_id: int, ids: list[int], limit: int, offset: int, *, as_tiles: bool
) -> Stretch:
    found = images.with_ids(db, collection_id, ids[offset : offset + limit])
    end = offset + len(found)
    if as_tiles:
        jpegs = {image.companion_of for image in found}.intersection(ids)
        found = [image for image in found if image.companion_of not in jpegs]
    return Stretch(len(ids), found, end)


def files_of_tiles(db: Transaction, collection_id: int, ids: Sequence[int]) -> list[int]:
    """Each of these images, followed by the RAW files that share its tile."""
    companions: dict[int | None, list[int]] = {}
    query = listed_images(collection_id).with_only_columns(Image.companion_of, Image.id)
    for part in in_parts(ids):
        for jpeg, raw in db.execute(query.where(Image.companion_of.in_(part))):
            companions.setdefault(jpeg, []).append(raw)
    return [each for id in ids for each in (id, *companions.get(id, ()))]


def tiles_of(db: Transaction, collection_id: int, ids: Sequence[int]) -> list[int]:
    """For each image, a number that only a RAW file and its JPEG share."""
    query = listed_images(collection_id).with_only_columns(Image.id, Image.companion_of)
    raws, jpegs = images.in_bulk(db, query.where(Image.companion_of.is_not(None)))
    jpeg_of = dict(zip(raws.tolist(), jpegs.tolist(), strict=True))
    return [jpeg_of.get(id, id) for id in ids]


def first_tiles(tiles: Sequence[int], first: int | None, *, reverse: bool) -> Sequence[int]:
    """Given each file's tile, the places in the list of all the files of the first few tiles."""
    places = range(len(tiles))[:: -1 if reverse else 1]
    if first is None:
        return places
    wanted = set([*dict.fromkeys(tiles[place] for place in places)][:first])
    return [place for place in places if tiles[place] in wanted]


def subfolders(db: Transaction, collection_id: int, filters: Filters) -> dict[str, int]:
    """Those directly in the filter's folder, by name, with how many images lie below each."""
    records = records_meeting(db, collection_id, filters, Image.path)
    return _by_subfolder(filters.folder, (path for _, path, *_ in records))


def waiting_subfolders(db: Transaction, collection_id: int, filters: Filters) -> dict[str, int]:
    """The same for the pictures that are not indexed yet, of which only the paths are known."""
    if filters.stored().keys() - {"folder"}:
        return {}
    return _by_subfolder(filters.folder, images.waiting_paths(db, collection_id))


def _by_subfolder(folder: str | None, paths: Iterable[str]) -> dict[str, int]:
    prefix = composed(f"{folder}/") if folder else ""
    below = (path for path in map(composed, paths) if path.startswith(prefix))
    parts = (path[len(prefix) :].partition("/") for path in below)
    counts = Counter(name for name, slash, _ in parts if slash)
    return dict(sorted(counts.items(), key=lambda pair: pair[0].casefold()))


def chosen_period(filters: Filters) -> Period | None:
    """The year, month or day that the filter's dates span exactly, if there is one."""
    units: tuple[Unit, ...] = ("year", "month", "day")
    span = (filters.taken_from, filters.taken_to)
    around = (Period.around(span[0], unit) for unit in units if span[0])
    return next((period for period in around if (period.first, period.last) == span), None)


def periods(db: Transaction, collection_id: int, filters: Filters) -> dict[Period, int]:
    """The years that have images or, within a year, its months or, within a month, its days."""
    chosen = chosen_period(filters)
    unit: Unit = "year" if chosen is None else "month" if chosen.unit == "year" else "day"
    records = records_meeting(db, collection_id, filters, Image.taken_at)
    counts = Counter[Period]()
    for day, number in Counter(r.taken_at.date() for r in records if r.taken_at).items():
        counts[Period.around(day, unit)] += number
    return dict(sorted(counts.items(), reverse=unit == "year"))
