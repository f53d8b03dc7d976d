"""The folders and the dates that a collection or an album can be browsed by."""

from calendar import monthrange
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Literal

from morelike.library import images
from morelike.library.filters import Filters, Sieve, records_meeting
from morelike.library.stacks import exposures
from morelike.library.tables import Image
from morelike.names import composed
from morelike.storage.database import Transaction

Unit = Literal["year", "month", "day"]

_IS_SHOWN = exposures.IS_SHOWN.label("is_shown")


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


def subfolders(db: Transaction, sieve: Sieve) -> dict[str, int]:
    """Those directly in the filter's folder, by name, with how many pictures lie below each."""
    records = records_meeting(db, sieve, Image.path, _IS_SHOWN)
    return _by_subfolder(sieve.filters.folder, (each.path for each in records if each.is_shown))


def waiting_subfolders(db: Transaction, collection_id: int, filters: Filters) -> dict[str, int]:
    """The same for the pictures that are not indexed yet, of which only the paths are known."""
    if filters.stored().keys() - {"folder"}:
        return {}
    prefix, paths = composed(f"{filters.folder}/"), images.waiting_paths(db, collection_id)
    below = (path for path in paths if not filters.folder or composed(path).startswith(prefix))
    return _by_subfolder(filters.folder, below)


def _by_subfolder(folder: str | None, paths: Iterable[str]) -> dict[str, int]:
    """The paths all lie below that folder."""
    depth = len(folder.split("/")) if folder else 0
    folders = (composed(path).split("/")[depth:-1] for path in paths)
    counts = Counter(names[0] for names in folders if names)
    return dict(sorted(counts.items(), key=lambda pair: pair[0].casefold()))


def chosen_period(filters: Filters) -> Period | None:
    """The year, month or day that the filter's dates span exactly, if there is one."""
    units: tuple[Unit, ...] = ("year", "month", "day")
    span = (filters.taken_from, filters.taken_to)
    around = (Period.around(span[0], unit) for unit in units if span[0])
    return next((period for period in around if (period.first, period.last) == span), None)


def periods(db: Transaction, sieve: Sieve) -> dict[Period, int]:
    """The years that have images or, within a year, its months or, within a month, its days."""
    chosen = chosen_period(sieve.filters)
    unit: Unit = "year" if chosen is None else "month" if chosen.unit == "year" else "day"
    records = records_meeting(db, sieve, Image.taken_at, _IS_SHOWN)
    counts = Counter[Period]()
    for day, number in Counter(
        r.taken_at.date() for r in records if r.taken_at and r.is_shown
    ).items():
        counts[Period.around(day, unit)] += number
    return dict(sorted(counts.items(), reverse=unit == "year"))
