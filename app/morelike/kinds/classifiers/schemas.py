"""A classifier's settings, as the history stores them and as the API gives them."""

from typing import Self

from pydantic import BaseModel, Field, model_validator

from morelike.errors import UserError
from morelike.teaching.named import Named, Names
from morelike.teaching.settings import Description, ImageId, Options, Stored
from morelike.teaching.subject import Narrowing


class Class(Named):
    """An answer's value is its class's id."""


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


class ByClass(Narrowing):
    classes: Names = Field(
        [], alias="class", fail_fast=True, description="Only this class. Repeatable"
    )
    min_confidence: float = Field(0, description="Only pictures at least so sure, from 0 to 1")

    @model_validator(mode="after")
    def _is_a_chance(self) -> Self:
        if not 0 <= self.min_confidence <= 1:
            raise UserError("The least confidence must lie between 0 and 1. Write 90% as 0.9.")
        return self
