"""An attribute's settings, as the history stores them and as the API gives them."""

from typing import Self

from pydantic import BaseModel, Field, model_validator

from morelike.teaching.answers import Note
from morelike.teaching.settings import Description, ImageIds, Options, Stored

# The note on the answer to a check: whether the order had it right, or None if it had no view.
FORESEEN = Note[bool | None]("foreseen")
BACKUP = Note[list[int]]("backup")  # DEGAL's backup set, on the answer that closes a round.


class ScaleHint(BaseModel):
    """Words for the two ends of the scale."""

    more: str
    less: str
    cut: bool = Field(description="The encoder read only the start of the words")


class StudyDesign(BaseModel):
    """How a study chooses its pairs, and when it has enough answers."""

    precision: float = Field(description="The wanted mean half-width of the votes' intervals")
    all_pairs: bool = Field(description="Every pair is asked, in an order that no vote changes")


class _PublicSettings(Options):
    name: str
    hint: ScaleHint | None
    best: int | None  # How many it picks. Its questions then aim at those, not at the whole order.
    study: StudyDesign | None  # With one, pairs are chosen from the votes alone.
    variety: float  # Of the picks: from 0, the plain top, to 1.
    pinned: ImageIds  # The images that are picked whatever they score, the earliest pin first.
    thrown_out: ImageIds  # The images that are never picked.


class AttributeSettings(_PublicSettings, Stored):
    # The scales that its carried answers were first given to, each with the id of the last of them.
    origins: dict[int, int] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _pins_come_first(self) -> Self:
        """A copy that was thrown out may have taken the place of a pinned file."""
        pinned = set(self.pinned)
        self.thrown_out = [id for id in self.thrown_out if id not in pinned]
        return self


class AttributeReply(_PublicSettings, Description):
    session_id: int | None = Field(description="The session whose best results it asks about")
    comparisons: int = Field(description="How many there are, skips included")
    grades: int
    hint_unused: bool = Field(description="The present encoder cannot read the hint")
