"""The value that says which pictures are meant. It can be stored."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, JsonValue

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
