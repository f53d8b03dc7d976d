"""A cull's answers and settings, as the history stores them and as the API gives them."""

from typing import Literal, NamedTuple, get_args

from pydantic import BaseModel, Field

from morelike.library.filters import MOST_STARS
from morelike.names import counted
from morelike.teaching.answers import PATH, Shape
from morelike.teaching.settings import Description, Options, Stored

Verdict = Literal["keep", "spare", "reject"]
StackedBy = Literal["bursts", "copies"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
KEEP, SPARE, REJECT = range(3)  # Places in VERDICTS.
NO_STARS = -1


class Label(NamedTuple):
    """What one answer says. Both parts are in its value, so changing either is a change."""

    verdict: int
    stars: int = NO_STARS

    @classmethod
    def of(cls, value: int) -> "Label":
        return cls(value % 10 - 1, value // 10 - 1)

    @property
    def value(self) -> int:
        return 1 + self.verdict + 10 * (1 + self.stars)

    def __str__(self) -> str:
        stars = "" if self.stars == NO_STARS else f" with {counted(self.stars, 'star')}"
        return VERDICTS[self.verdict] + stars


_STARRED = [Label(each, stars) for each in (KEEP, SPARE, REJECT) for stars in range(MOST_STARS + 1)]
SHAPE = Shape(
    (PATH, ("verdict", "flag", "decision", "label", "answer")),
    {name: Label(at).value for at, name in enumerate(VERDICTS)} | {"skip": None},
    {str(label): label.value for label in _STARRED}
    | dict.fromkeys(["keeper", "kept", "pick", "picked", "accepted"], Label(KEEP).value)
    | {"rejected": Label(REJECT).value, "unflagged": Label(SPARE).value},
    lambda value: "skip" if value is None else str(Label.of(value)),
    noun="verdict",
)


class _PublicSettings(Options):
    name: str
    stacks: StackedBy


class CullSettings(_PublicSettings, Stored):
    by_hand: list[list[int]]  # Each is a stack that the user has split off or joined.
    taste: list[float] | None  # What a saved model had learnt on other pictures.


class Tally(BaseModel):
    keep: int = 0
    spare: int = 0
    reject: int = 0
    stacks_found: int = Field(0, description="Those of several pictures")
    stacks_left: int = Field(0, description="Those of them, and lone rejects, that await an answer")
    bytes_freed: int = Field(0, description="The size of the files that are not kept")
    unmeasured: int = Field(0, description="Pictures whose focus and exposure are not known yet")


class CullReply(_PublicSettings, Description, Tally):
    labels: int = Field(description="How many images have been answered, skips included")
