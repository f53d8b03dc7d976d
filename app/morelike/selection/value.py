"""The value that says which pictures are meant. It can be stored."""

import re
from typing import Any, Literal
from urllib.parse import parse_qs, urlencode

from pydantic import BaseModel, ConfigDict, JsonValue

from morelike.errors import UserError
from morelike.library.filters import Filters
from morelike.library.plain_measures import MeasureSort
from morelike.library.tables import Album

# "added" is the source's own order or, for a collection, that of the ids.
PlainSort = Literal["added", "newest", "oldest", "name", MeasureSort]
Sort = Literal[PlainSort, "odd"]


class Source(BaseModel):
    """One of a subject's lists."""

    model_config = ConfigDict(frozen=True)

    kind: str
    id: int
    scope: str | None = None  # By default, the list that the subject's page shows.
    options: dict[str, JsonValue] = {}  # The fields of its kind's `Narrowing`.

    @classmethod
    def at(cls, address: str) -> "Source":
        if not (parts := re.fullmatch(r"/?([a-z]+)s/([0-9]{1,18})(?:\?(.*))?", address)):
            raise UserError(
                f"The filter cannot be used: {address[:200]!r} names no list. Write one as "
                "sessions/3, or as classifiers/2?class=Dog."
            )
        given = parse_qs(parts[3] or "")
        scope = given.pop("scope", [None])[-1]
        options: dict[str, Any] = {name: v if v[1:] else v[0] for name, v in given.items()}
        return cls(kind=parts[1], id=int(parts[2]), scope=scope, options=options)

    @property
    def address(self) -> str:
        """How the filter `among` names it."""
        given = {name: v for name, v in ({"scope": self.scope} | self.options).items() if v}
        return f"{self.kind}s/{self.id}?{urlencode(given, doseq=True)}".removesuffix("?")


class Selection(BaseModel):
    """An album is named in the filters. Unless there is another source, it gives the order too."""

    model_config = ConfigDict(frozen=True)

    collection_id: int
    source: Source | list[int] | None = None  # A list has image ids. None is the whole collection.
    filters: Filters = Filters()
    sort: Sort = "added"
    reverse: bool = False
    first: int | None = None  # Counted after `reverse`, in pictures and not in files.

    @classmethod
    def of_album(
        cls, album: Album, filters: Filters | None = None, sort: Sort = "added"
    ) -> "Selection":
        within = (filters or Filters()).in_album(album.id)
        return cls(collection_id=album.collection_id, filters=within, sort=sort)


class Following(BaseModel):
    """What a live album holds: a subject's list as it is now, but for what the owner left out."""

    model_config = ConfigDict(frozen=True)

    source: Source
    reverse: bool = False
    first: int | None = None
    # By image id: whether it belongs. It has only what the subject's own answers cannot say.
    verdicts: dict[int, bool] = {}

    @classmethod
    def of(cls, album: Album) -> "Following | None":
        return None if album.follows is None else cls.model_validate(album.follows)

    @property
    def left_out(self) -> list[int]:
        return [id for id, belongs in self.verdicts.items() if not belongs]
