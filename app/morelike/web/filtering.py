"""Filters as they travel in an address, and in the form of a page."""

from datetime import date
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import Depends, Query
from pydantic import BaseModel, ValidationError

from morelike.errors import UserError
from morelike.library.filters import MOST_STARS, Filters, Orientation
from morelike.storage.database import LARGEST_ID


class FilterForm(BaseModel):
    """A field that is left empty filters nothing."""

    folder: str = ""
    taken_from: str = ""
    taken_to: str = ""
    camera: str = ""
    file_name: str = ""
    orientation: str = ""
    min_rating: str = ""
    keyword: str = ""
    album_id: str = ""
    among: str = ""
    heading: list[str] = []
    cell: list[str] = []

    def filters(self) -> Filters:
        return _checked(**self.model_dump(include=set(FilterForm.model_fields)))


async def _in_address(
    folder: str | None = None,
    taken_from: date | None = None,
    taken_to: date | None = None,
    camera: str | None = None,
    file_name: str | None = None,
    orientation: Orientation | None = None,
    min_rating: Annotated[int | None, Query(ge=1, le=MOST_STARS)] = None,
    keyword: str | None = None,
    album_id: Annotated[int | None, Query(ge=1, le=LARGEST_ID)] = None,
    among: Annotated[str | None, Query(description="A subject's list, as in `filters`")] = None,
    heading: Annotated[list[str] | None, Query(description="Of an imported table")] = None,
    cell: Annotated[list[str] | None, Query(description="One for each heading")] = None,
) -> Filters:
    return _checked(**locals())


Filtered = Annotated[Filters, Depends(_in_address)]


def as_query(filters: Filters, **more: Any) -> str:
    """The end of an address that `Filtered` reads, with its question mark if it needs one."""
    fields = filters.stored() | {name: value for name, value in more.items() if value}
    columns = fields.pop("columns", {})
    query = urlencode(fields | {"heading": [*columns], "cell": [*columns.values()]}, doseq=True)
    return query and f"?{query}"


def from_json(text: str) -> Filters:
    try:
        return Filters.model_validate_json(text)
    except ValidationError as error:
        raise _refusal(error) from None


def _checked(heading: list[str] | None, cell: list[str] | None, **fields: Any) -> Filters:
    if len(heading or ()) != len(cell or ()):
        raise UserError("The filter cannot be used: give one cell for each heading.")
    columns = {name: text for name, text in zip(heading or (), cell or (), strict=True) if text}
    try:
        return Filters(columns=columns, **{name: each for name, each in fields.items() if each})
    except ValidationError as error:
        raise _refusal(error) from None


def _refusal(error: ValidationError) -> UserError:
    reason = error.errors()[0]["msg"].removeprefix("Value error, ")
    return UserError(f"The filter cannot be used: {reason}.")
