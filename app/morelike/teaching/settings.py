"""What the settings of every kind of subject have in common."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ValidationInfo

from morelike.library.filters import Filters
from morelike.selection.value import Source
from morelike.storage.database import Moment

Changes = dict[str, Any]  # New values for some of the settings, by name.


def _stand_in(id: int, info: ValidationInfo) -> int:
    return (info.context or {}).get(id, id)


def _stand_ins(ids: list[int], info: ValidationInfo) -> list[int]:
    return [*dict.fromkeys(_stand_in(id, info) for id in ids)] if info.context else ids


# As a subject's settings are read, a copy takes the place of an image whose file has gone.
ImageId = Annotated[int, AfterValidator(_stand_in)]
ImageIds = Annotated[list[int], AfterValidator(_stand_ins)]


class Options(BaseModel):
    """The settings that a saved model takes along."""

    name: str | None
    learner: str
    selector: str
    batch_size: int
    seed: int


class Stored(Options):
    """A kind's settings extend these. The two make its selection."""

    source: Source | None
    filters: Filters


class Description(BaseModel):
    """A kind's reply extends this."""

    id: int
    collection_id: int
    filters: Filters
    album_id: int | None
    created_at: Moment
    updated_at: Moment
