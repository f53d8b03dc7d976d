"""The value that says which pictures are meant. It can be stored."""

from pydantic import BaseModel, ConfigDict

from morelike.library.filters import Filters


class Source(BaseModel):
    """One of a subject's lists."""

    model_config = ConfigDict(frozen=True)

    kind: str
    id: int


class Selection(BaseModel):
    model_config = ConfigDict(frozen=True)

    collection_id: int
    source: Source | list[int] | None = None  # A list has image ids. None is the whole collection.
    filters: Filters = Filters()
