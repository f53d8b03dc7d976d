"""A session's settings, as the history stores them and as the API gives them."""

from typing import Literal

from pydantic import BaseModel, Field

from morelike.learning.relevance.constraints import Relation
from morelike.library.plain_measures import Measure
from morelike.teaching.settings import Description, ImageId, ImageIds, Options, Stored

MOST_JUDGED_WORDS = 100
MOST_BOXES = 100


class SearchQuery(BaseModel):
    image_ids: ImageIds
    upload_ids: list[int]
    text: str | None
    not_text: str | None = Field(default=None, description="What the pictures should not show")
    text_cut: bool = Field(description="The encoder read only the start of the text")

    @property
    def quoted(self) -> str:
        """Its words as pages show them. Empty if it has none."""
        parts = (self.text and f"“{self.text}”", self.not_text and f"not “{self.not_text}”")
        return ", but ".join(filter(None, parts))


SortKey = Literal[Measure, "date"]
DateSort = Literal["newest", "oldest"]
DATE_SORTS: dict[str, tuple[SortKey, bool]] = {"newest": ("date", True), "oldest": ("date", False)}


class Quality(BaseModel):
    """What pictures can have more or less of: an attribute's quality, or else a plain measure."""

    attribute_id: int | None = None
    measure: SortKey | None = None

    @property
    def key(self) -> int | SortKey:
        return self.measure or self.attribute_id or 0


class Sorting(Quality):
    descending: bool


class Constraint(Quality):
    measure: Measure | None = None
    id: int
    image_id: ImageId
    relation: Relation
    level: float | None = Field(
        default=None, description="The image's measure, if a saved model brought it from elsewhere"
    )


class Sample(BaseModel):
    """The pictures that a check drew, and how many unanswered ones it drew them from."""

    matches: int
    open_above: int
    open_below: int
    above: list[ImageId]
    below: list[ImageId]
    depths: list[int]  # How far below the cut-off each of `below` lay, among the unanswered.


class Crop(BaseModel):
    """Where an upload in the query was cut from, so that the cut can be corrected or removed."""

    part_id: int  # The upload.
    image_id: ImageId | None  # The whole picture is an image, or else another upload.
    upload_id: int | None
    box: list[float]  # Left, top, right and bottom, as shares of the sides.


class BroughtVector(BaseModel):
    encoding: str  # The collection's, when the model was opened. With another, it is not used.
    vector: list[float]


class MarkedPart(BaseModel):
    """A box on a picture. It counts while the picture is in the query, or is a yes."""

    image_id: ImageId
    box: list[float]  # Left, top, right and bottom, as shares of the sides.
    brought: BroughtVector | None = None  # By a saved model, whose pictures may be elsewhere.


class _PublicSettings(Options):
    query: SearchQuery
    sort: Sorting | None
    fold: bool
    cutoff: int | None


class SessionSettings(_PublicSettings, Stored):
    constraints: list[Constraint]
    check: Sample | None
    kept_ids: ImageIds | None  # The matches, as they were when the line was placed by hand.
    crops: list[Crop]
    boxes: list[MarkedPart]
    words: dict[str, bool] | None  # Whether each suggestion that the user judged was accepted.


class LabelCounts(BaseModel):
    total: int
    relevant: int
    not_relevant: int
    skipped: int


class SessionReply(_PublicSettings, Description):
    labels: LabelCounts = Field(description="How many images have been answered, and how")
    accepted_words: list[str]
    refused_words: list[str]
    text_unused: bool = Field(description="The present encoder cannot read the query's text")
