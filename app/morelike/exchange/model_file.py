"""The format of a saved model: one JSON document, with the answers and no fitted weights."""

from typing import Literal

from pydantic import BaseModel, ValidationError, model_validator

from morelike.collections.filters import Filters
from morelike.errors import Conflict, UserError
from morelike.exchange.saved_pictures import Index, Saved, SavedEncoder, SavedPicture, SavedText
from morelike.learning.relevance.constraints import Relation
from morelike.teaching.attributes.saving import SavedAnswer, SavedAttribute, SavedOptions

VERSION = 1
SUFFIX = ".morelike.json"


class SavedLabel(SavedAnswer):
    picture: Index
    relevant: bool | None


class SavedConstraint(Saved):
    attribute: Index
    picture: Index
    relation: Relation


class SavedSession(Saved):
    options: SavedOptions
    query: list[Index]
    text: SavedText | None
    labels: list[SavedLabel]
    constraints: list[SavedConstraint]
    sort: Index | None
    descending: bool
    filters: Filters
    fold: bool
    line: float | None  # The user's own, as the merit that a match must pass.


class _Heading(BaseModel):
    format: Literal["morelike-model"]
    version: int


class ModelFile(Saved):
    """A session with the attributes that it uses, or one attribute."""

    format: Literal["morelike-model"] = "morelike-model"
    version: Literal[1] = 1
    encoder: SavedEncoder
    session: SavedSession | None
    attributes: list[SavedAttribute]
    pictures: list[SavedPicture]

    @property
    def name(self) -> str:
        return (self.session or self.attributes[0]).options.name

    @model_validator(mode="after")
    def _refers_to_what_it_holds(self) -> "ModelFile":
        pictures = [index for attribute in self.attributes for index in attribute.pictures()]
        attributes = [0]
        if session := self.session:
            pictures += session.query + [label.picture for label in session.labels]
            pictures += [constraint.picture for constraint in session.constraints]
            attributes = [constraint.attribute for constraint in session.constraints]
            attributes += [] if session.sort is None else [session.sort]
            if not session.query and not session.text:
                raise ValueError("its query is empty")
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
