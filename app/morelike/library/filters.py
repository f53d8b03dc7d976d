"""Narrows a collection down by album, by what is known of each file, and by its table's columns."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import cache
from typing import Annotated, Any, Literal

import sqlalchemy as sa
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from morelike.errors import UserError
from morelike.library.images import may_start_with
from morelike.library.tables import Image, listed_images
from morelike.names import composed, plain_words
from morelike.storage.database import LARGEST_ID, Transaction

_MOST_CHOICES = 200
_MOST_COLUMNS = 50
Words = Annotated[str, Field(max_length=4096, pattern=r"^[^\x00]*$")]
Orientation = Literal["landscape", "portrait", "square"]
MOST_STARS = 5
_ORIENTATION = sa.case(
    (Image.width > Image.height, "landscape"),
    (Image.width < Image.height, "portrait"),
    (Image.width == Image.height, "square"),
).label("orientation")


def _tidy_folder(folder: str) -> str:
    return folder.replace("\\", "/").removeprefix("./").strip("/")


class Filters(BaseModel):
    """A picture must meet them all."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    folder: Annotated[Words, AfterValidator(_tidy_folder)] | None = Field(
        None, description="A subfolder, with all that lies below it"
    )
    taken_from: date | None = None
    taken_to: date | None = Field(None, description="That day is included")
    camera: Words | None = None
    file_name: Words | None = Field(None, description="A part of it, in upper or lower case")
    orientation: Orientation | None = None
    min_rating: int | None = Field(None, ge=1, le=MOST_STARS, description="At least so many stars")
    keyword: Words | None = Field(None, description="A whole keyword, in upper or lower case")
    album_id: int | None = Field(None, ge=1, le=LARGEST_ID)
    among: Words | None = Field(
        None,
        description="A subject's list, named as its export is: `classifiers/2?class=Dog`",
        examples=["sessions/1"],
    )
    columns: dict[Words, Words] = Field(
        {}, max_length=_MOST_COLUMNS, description="Of an imported table: a cell for each heading"
    )

    @model_validator(mode="after")
    def _dates_in_order(self) -> "Filters":
        if self.taken_from and self.taken_to and self.taken_from > self.taken_to:
            raise ValueError("the first date lies after the last. Swap them")
        return self

    def stored(self) -> dict[str, Any]:
        return {name: value for name, value in self.model_dump(mode="json").items() if value}

    def without_album(self) -> "Filters":
        return self.model_copy(update={"album_id": None})

    def of_files(self) -> "Filters":
        """Those that a file meets by itself. The others name lists, which `selection` resolves."""
        return self.model_copy(update={"album_id": None, "among": None})

    def in_album(self, album_id: int | None) -> "Filters":
        """For a request that names an album beside its filters."""
        if album_id is not None and self.album_id not in (None, album_id):
            raise UserError("The filters name another album. Leave that out, or combine the two.")
        return self.model_copy(update={"album_id": album_id or self.album_id})


@dataclass(frozen=True)
class Sieve:
    """Filters that are ready for the database. `selection.resolving.sieve` makes one."""

    collection_id: int
    filters: Filters
    members: Sequence[int] | None  # The images that are in all the lists that the filters name.


class Facets(BaseModel):
    """What can be filtered by, with how many pictures have each value."""

    folders: dict[str, int]
    cameras: dict[str, int]
    first_taken: date | None
    last_taken: date | None
    columns: dict[str, dict[str, int]]
    orientations: dict[str, int]
    ratings: dict[int, int] = Field(description="How many have at least that many stars")
    keywords: dict[str, int]


def records_meeting(
    db: Transaction, sieve: Sieve, *columns: Any, order: Sequence[Any] = ()
) -> Iterator[Any]:
    """The id and these columns of each listed image that meets the filters."""
    conditions, checks = _conditions(sieve.filters), _checks(sieve)
    if sieve.filters.folder:
        condition, check = _in_folder(db, sieve.collection_id, sieve.filters.folder)
        conditions, checks = [*conditions, condition], [*checks, (Image.path, check)]
    wanted = {each.key: each for each in (Image.id, *columns, *(column for column, _ in checks))}
    query = listed_images(sieve.collection_id).where(*conditions).order_by(*order)
    records = db.connection().execute(query.with_only_columns(*wanted.values())).yield_per(10_000)
    places = [(list(wanted).index(column.key), check) for column, check in checks]
    if not places:
        return iter(records)
    return (each for each in records if all(check(each[place]) for place, check in places))


def ids_meeting(db: Transaction, sieve: Sieve, order: Sequence[Any] = ()) -> list[int]:
    return [id for id, *_ in records_meeting(db, sieve, order=order)]


def facets(db: Transaction, sieve: Sieve) -> Facets:
    """Of each kind, the commonest values. Those that a filter takes alike count as the first."""
    folders, cameras, orientations, keywords = (Counter[str]() for _ in range(4))
    ratings, days, spellings, fold = Counter[int](), set(), dict[str, str](), cache(_folded)
    columns: dict[str, Counter[str]] = {}
    wanted = (Image.path, Image.camera, Image.taken_at, Image.details, Image.rating, Image.keywords)
    records = records_meeting(db, sieve, *wanted, _ORIENTATION)
    for _, path, camera, taken_at, details, rating, words, orientation in records:
        while path := path.rpartition("/")[0]:
            folders[composed(path)] += 1
        cameras[spellings.setdefault(fold(camera or ""), camera or "")] += 1
        orientations[orientation or ""] += 1
        days.add(taken_at and taken_at.date())
        for stars in range(1, (rating or 0) + 1):
            ratings[stars] += 1
        for word in words or ():
            keywords[spellings.setdefault(fold(word), composed(word))] += 1
        for heading, cell in (details or {}).items():
            columns.setdefault(heading, Counter())[composed(cell)] += 1
    dated = [day for day in days if day]
    return Facets(
        folders=_commonest(folders),
        cameras=_commonest(cameras),
        first_taken=min(dated, default=None),
        last_taken=max(dated, default=None),
        columns={heading: _commonest(cells) for heading, cells in columns.items()},
        orientations=_commonest(orientations),
        ratings=dict(ratings),
        keywords=_commonest(keywords),
    )


def _commonest(counts: Counter[str]) -> dict[str, int]:
    return dict(sorted(pair for pair in counts.most_common(_MOST_CHOICES) if pair[0]))


def _in_folder(
    db: Transaction, collection_id: int, folder: str
) -> tuple[sa.ColumnElement[bool], Callable[[str], bool]]:
    """Letter case counts only if a folder has just that name, since a disk may tell two apart."""

    def is_inside(path: str) -> bool:
        return composed(path).startswith(prefix)

    prefix = composed(f"{folder}/")
    paths = sa.select(Image.path).where(Image.collection_id == collection_id)
    with db.connection().scalars(paths.where(may_start_with(prefix))) as alike:
        if any(map(is_inside, alike)):
            return may_start_with(prefix), is_inside
    return sa.true(), lambda path: composed(path).casefold().startswith(prefix.casefold())


def _conditions(filters: Filters) -> list[sa.ColumnElement[bool]]:
    conditions: list[sa.ColumnElement[bool]] = []
    if filters.camera:
        conditions.append(Image.camera.is_not(None))
    if filters.taken_from:
        conditions.append(Image.taken_at >= datetime.combine(filters.taken_from, time.min))
    if filters.taken_to:
        conditions.append(Image.taken_at <= datetime.combine(filters.taken_to, time.max))
    if filters.orientation:
        conditions.append(_ORIENTATION.in_([filters.orientation]))
    if filters.min_rating:
        conditions.append(Image.rating >= filters.min_rating)
    if filters.keyword:
        conditions.append(Image.keywords.is_not(None))
    return conditions


def _checks(sieve: Sieve) -> list[tuple[Any, Callable[[Any], bool]]]:
    """What the databases cannot check, such as accents and case: a column, and its test."""
    checks: list[tuple[Any, Callable[[Any], bool]]] = []
    filters = sieve.filters
    if sieve.members is not None:
        checks.append((Image.id, set(sieve.members).__contains__))
    if filters.camera:
        is_named = cache(lambda camera: _folded(camera) == _folded(filters.camera or ""))
        checks.append((Image.camera, is_named))
    if filters.file_name:
        part = _folded(filters.file_name)
        checks.append((Image.path, lambda path: part in _folded(path.rpartition("/")[2])))
    if filters.keyword:
        keyword = _folded(filters.keyword)
        checks.append((Image.keywords, lambda keywords: keyword in map(_folded, keywords)))
    if filters.columns:
        cells = {_folded(heading): _folded(cell) for heading, cell in filters.columns.items()}
        folded_heading = cache(_folded)

        def has_cells(details: dict[str, str] | None) -> bool:
            own = {folded_heading(heading): cell for heading, cell in (details or {}).items()}
            return all(_folded(own.get(heading, "")) == cell for heading, cell in cells.items())

        checks.append((Image.details, has_cells))
    return checks


def _folded(text: str) -> str:
    return plain_words(text).casefold()
