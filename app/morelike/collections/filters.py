"""Narrows a collection down by subfolder, date taken, camera and the columns of its table."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, time
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from morelike.collections.images import may_start_with
from morelike.collections.tables import Collection, Image, listed_images
from morelike.names import composed
from morelike.storage.database import LARGEST_ID, Transaction, fetch

_MOST_CHOICES = 200
_MOST_COLUMNS = 50
Words = Annotated[str, Field(max_length=4096, pattern=r"^[^\x00]*$")]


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
    album_id: int | None = Field(None, ge=1, le=LARGEST_ID)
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


class Facets(BaseModel):
    """What can be filtered by, with how many pictures have each value."""

    folders: dict[str, int]
    cameras: dict[str, int]
    first_taken: date | None
    last_taken: date | None
    columns: dict[str, dict[str, int]]


def ids_meeting(db: Transaction, collection_id: int, filters: Filters) -> Sequence[int]:
    """It leaves the album to the caller, who has a quicker way to apply that."""
    query = listed_images(collection_id).where(*_conditions(filters))
    if not (filters.columns or filters.folder):
        return db.scalars(query.with_only_columns(Image.id)).all()
    wanted = {heading.lower(): cell.casefold() for heading, cell in filters.columns.items()}
    prefix = composed(f"{filters.folder}/") if filters.folder else ""
    columns = (Image.id, Image.path, Image.details if wanted else sa.null())
    return [
        id
        for id, path, details in db.execute(query.with_only_columns(*columns))
        if composed(path).startswith(prefix)
        and all((details or {}).get(h, "").casefold() == cell for h, cell in wanted.items())
    ]


def facets(db: Transaction, collection_id: int) -> Facets:
    """Of each kind, the commonest values."""
    folders, cameras, days = Counter[str](), Counter[str](), set()
    columns: dict[str, Counter[str]] = {}
    wanted = (Image.path, Image.camera, Image.taken_at, Image.details)
    fetch(db, Collection, collection_id)
    query = listed_images(collection_id).with_only_columns(*wanted)
    for path, camera, taken_at, details in db.execute(query).yield_per(10_000):
        while path := path.rpartition("/")[0]:
            folders[composed(path)] += 1
        cameras[camera or ""] += 1
        days.add(taken_at and taken_at.date())
        for heading, cell in (details or {}).items():
            columns.setdefault(heading, Counter())[cell] += 1
    dated = [day for day in days if day]
    return Facets(
        folders=_commonest(folders),
        cameras=_commonest(cameras),
        first_taken=min(dated, default=None),
        last_taken=max(dated, default=None),
        columns={heading: _commonest(cells) for heading, cells in columns.items()},
    )


def _commonest(counts: Counter[str]) -> dict[str, int]:
    return dict(sorted(pair for pair in counts.most_common(_MOST_CHOICES) if pair[0]))


def _conditions(filters: Filters) -> list[sa.ColumnElement[bool]]:
    conditions = []
    if filters.folder:
        conditions.append(may_start_with(f"{filters.folder}/"))  # `ids_meeting` checks the rest.
    if filters.camera:
        conditions.append(sa.func.lower(Image.camera) == sa.func.lower(filters.camera))
    if filters.taken_from:
        conditions.append(Image.taken_at >= datetime.combine(filters.taken_from, time.min))
    if filters.taken_to:
        conditions.append(Image.taken_at <= datetime.combine(filters.taken_to, time.max))
    return conditions
