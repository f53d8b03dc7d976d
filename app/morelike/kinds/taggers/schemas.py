"""A tagger's settings, as the history stores them and as the API gives them."""

from typing import Annotated

from pydantic import Field

from morelike.teaching.named import Named, Names
from morelike.teaching.settings import Description, Options, Stored
from morelike.teaching.subject import Narrowing

Threshold = Annotated[float, Field(ge=0.01, le=1)]


class Tag(Named):
    fixed_threshold: float | None = Field(None, description="The user's own. Null is automatic")


class _PublicSettings(Options):
    name: str
    tags: list[Tag]
    names_as_words: bool = Field(description="The tags' words count, if the encoder reads any")


class TaggerSettings(_PublicSettings, Stored):
    pass


class TaggerReply(_PublicSettings, Description):
    labels: int = Field(description="How many images have an answer on any tag, skips included")
    uses_words: bool = Field(description="The tags' words are in use")


class ByTag(Narrowing):
    tags: Names = Field(
        [], alias="tag", fail_fast=True, description="Only pictures with this tag. Repeatable"
    )
