"""A classifier's settings, as the history stores them and as the API gives them."""

from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from morelike.errors import UserError
from morelike.teaching.settings import Description, ImageId, Options, Stored
from morelike.teaching.subject import Narrowing


class Class(BaseModel):
    """An answer's value is its class's id, so renaming a class changes no answer."""

    id: int
    name: str
    text: str | None = Field(description="The words that describe it, if its name does not")

    @property
    def words(self) -> str:
        """What the encoder reads."""
        return self.text or self.name.replace("_", " ")


NONE_OF_THESE = Class(id=0, name="none of these", text=None)  # Every classifier has it.


class Sample(BaseModel):
    """The pictures that a check drew, and how things stood when it drew them."""

    pictures: int
    unanswered: int
    guesses: dict[ImageId, int]  # The id of each image's class then, by the image's id.


class _PublicSettings(Options):
    name: str
    classes: list[Class] = Field(description="There is always “none of these” besides")
    names_as_words: bool = Field(description="The classes' words count, if the encoder reads any")


class ClassifierSettings(_PublicSettings, Stored):
    merged: dict[int, int]  # For the id of a class that was merged away, the id that it joined.
    check: Sample | None


class ClassifierReply(_PublicSettings, Description):
    labels: int = Field(description="How many images have been answered, skips included")
    uses_words: bool = Field(description="The classes' words are in use")


_ONE_OR_MANY = BeforeValidator(
    lambda names: [names] if isinstance(names, str) else names, str | list[str]
)


class ByClass(Narrowing):
    classes: Annotated[list[str], _ONE_OR_MANY] = Field(
        [], alias="class", fail_fast=True, description="Only this class. Repeatable"
    )
    min_confidence: float = Field(0, description="Only pictures at least so sure, from 0 to 1")

    @model_validator(mode="after")
    def _is_a_chance(self) -> Self:
        if not 0 <= self.min_confidence <= 1:
            raise UserError("The least confidence must lie between 0 and 1. Write 90% as 0.9.")
        return self
