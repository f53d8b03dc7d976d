"""The format of a saved model: one JSON document, with the answers and no fitted weights."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AwareDatetime,
    BaseModel,
    Field,
    ValidationError,
    field_serializer,
    model_validator,
)

from morelike.errors import Conflict, UserError
from morelike.exchange.saved_pictures import Index, Saved, SavedEncoder, SavedPicture, SavedText
from morelike.indexing.cropping import holds_a_part
from morelike.kinds.attributes.attribute import HIGHEST_LEVEL, MOST_PICKS, Side
from morelike.kinds.sessions.schemas import MOST_BOXES, MOST_JUDGED_WORDS
from morelike.learning.relevance.constraints import Relation
from morelike.library.filters import Filters
from morelike.storage.database import LARGEST_ID

VERSION = 2  # It added classifiers. Other models are written as 1, which earlier releases open.
SUFFIX = ".morelike.json"
_Item = TypeVar("_Item")
# Describing every fault of a long, damaged list would take far more memory than the file does.
_List = Annotated[list[_Item], Field(fail_fast=True)]


class SavedOptions(Saved):
    name: SavedText
    learner: SavedText
    selector: SavedText
    batch_size: int
    seed: Annotated[int, Field(ge=0, le=LARGEST_ID)]


class _Stamped(Saved):
    annotator: SavedText | None
    time: Annotated[
        AwareDatetime,
        Field(gt=datetime(1970, 1, 1, tzinfo=UTC), lt=datetime(9999, 1, 1, tzinfo=UTC)),
    ]
    # It is written only where it is true, so that earlier releases can open most models.
    set_aside: bool = Field(False, exclude_if=lambda set_aside: not set_aside)

    @property
    def pictures(self) -> list[int]:
        return [index for name, index in self if name in ("picture", "left", "right")]


class SavedLabel(_Stamped):
    picture: Index
    relevant: bool | None
    second_look: bool = Field(False, exclude_if=lambda second_look: not second_look)


class SavedComparison(_Stamped):
    left: Index
    right: Index
    answer: Side


class SavedGrade(_Stamped):
    picture: Index
    level: Annotated[int, Field(ge=1, le=HIGHEST_LEVEL)] | None


class SavedClassLabel(_Stamped):
    picture: Index
    class_name: SavedText | None  # None is a skip.


SavedAnswer = SavedLabel | SavedComparison | SavedGrade | SavedClassLabel


class SavedClass(Saved):
    name: SavedText
    text: SavedText | None


class SavedClassifier(Saved):
    options: SavedOptions
    classes: _List[SavedClass]
    names_as_words: bool
    labels: _List[SavedClassLabel]


class SavedAttribute(Saved):
    options: SavedOptions
    hint: tuple[SavedText, SavedText] | None  # More, and less.
    answers: _List[SavedComparison | SavedGrade]
    # Pins and throw-outs are not saved, since they are about the pictures of one collection.
    best: int | None = Field(None, ge=1, le=MOST_PICKS, exclude_if=lambda best: best is None)
    variety: float = Field(0, ge=0, le=1, exclude_if=lambda variety: not variety)

    @property
    def hint_by_name(self) -> dict[str, str] | None:
        return {"more": self.hint[0], "less": self.hint[1]} if self.hint else None


class SavedConstraint(Saved):
    attribute: Index
    picture: Index
    relation: Relation


class SavedPart(Saved):
    picture: Index
    box: Annotated[list[Annotated[float, Field(ge=0, le=1)]], Field(min_length=4, max_length=4)]
    vector: str | None  # As a picture's. None if the box was not in use.

    @model_validator(mode="after")
    def _is_not_empty(self) -> "SavedPart":
        if not holds_a_part(self.box):
            raise ValueError("its box is empty")
        return self


class SavedSession(Saved):
    options: SavedOptions
    query: _List[Index]
    text: SavedText | None
    # It is written only where there is one, so that earlier releases can open most models.
    not_text: SavedText | None = Field(None, exclude_if=lambda not_text: not_text is None)
    words: dict[SavedText, bool] | None = Field(
        None, max_length=MOST_JUDGED_WORDS, exclude_if=lambda words: words is None
    )
    # Besides the boxes, each of the query's pictures may be a crop.
    parts: _List[SavedPart] = Field(
        [], max_length=10 * MOST_BOXES, exclude_if=lambda parts: not parts
    )
    labels: _List[SavedLabel]
    constraints: _List[SavedConstraint]
    sort: Index | None
    descending: bool
    filters: Filters
    fold: bool
    line: float | None  # The user's own, as the merit that a match must pass.

    @field_serializer("filters")
    def _those_in_use(self, filters: Filters) -> dict[str, Any]:
        """An earlier release can then open a model that uses none of the newer filters."""
        return filters.stored()


class _Heading(BaseModel):
    format: Literal["morelike-model"]
    version: int


class ModelFile(Saved):
    """A session with the attributes that it uses, or one attribute, or one classifier."""

    format: Literal["morelike-model"] = "morelike-model"
    version: Literal[1, 2] = 1
    encoder: SavedEncoder
    session: SavedSession | None
    attributes: _List[SavedAttribute]
    classifier: SavedClassifier | None = Field(None, exclude_if=lambda saved: saved is None)
    pictures: _List[SavedPicture]

    @property
    def name(self) -> str:
        return (self.classifier or self.session or self.attributes[0]).options.name

    @model_validator(mode="after")
    def _refers_to_what_it_holds(self) -> "ModelFile":
        pictures = [
            i for each in self.attributes for answer in each.answers for i in answer.pictures
        ]
        attributes = [0]
        if self.classifier:
            if self.session or self.attributes:
                raise ValueError("it holds more than its classifier")
            pictures, attributes = [label.picture for label in self.classifier.labels], []
        if session := self.session:
            pictures += session.query + [label.picture for label in session.labels]
            pictures += [constraint.picture for constraint in session.constraints]
            pictures += [part.picture for part in session.parts]
            attributes = [constraint.attribute for constraint in session.constraints]
            attributes += [] if session.sort is None else [session.sort]
            if not session.query and not session.text:
                raise ValueError("its query is empty")
            if session.filters.album_id:
                raise ValueError("it names an album, which no other collection has")
        for indices, held in ((pictures, self.pictures), (attributes, self.attributes)):
            if max(indices, default=-1) >= len(held):
                raise ValueError("it refers to a picture or an attribute that it does not hold")
        return self


def read(content: bytes, name: str) -> ModelFile:
    try:
        version = _Heading.model_validate_json(content).version
    except ValidationError:
        raise UserError(
            f"{name} is not a whole morelike model. Give a {SUFFIX} file that morelike saved."
        ) from None
    if version > VERSION:
        raise Conflict(f"{name} was saved by a newer morelike. Upgrade morelike.")
    try:
        return ModelFile.model_validate_json(content)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))[:100]
        raise UserError(f"{name} is damaged ({place}: {fault['msg']}). Save it again.") from None
