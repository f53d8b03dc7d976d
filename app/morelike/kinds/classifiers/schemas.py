"""A classifier's settings, as the history stores them and as the API gives them."""

from pydantic import BaseModel, Field

from morelike.teaching.subject import Description, Options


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
    guesses: dict[int, int]  # The id of each image's class then, by the image's id.


class _PublicSettings(Options):
    name: str
    classes: list[Class] = Field(description="There is always “none of these” besides")
    names_as_words: bool = Field(description="The classes' words count, if the encoder reads any")
    album_id: int | None


class ClassifierSettings(_PublicSettings):
    merged: dict[int, int]  # For the id of a class that was merged away, the id that it joined.
    check: Sample | None


class ClassifierReply(_PublicSettings, Description):
    labels: int = Field(description="How many images have been answered, skips included")
    uses_words: bool = Field(description="The classes' words are in use")
