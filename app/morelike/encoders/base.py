"""The interface that every encoder implements."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from morelike.errors import UserError
from morelike.settings import Settings

Vector = NDArray[np.float32]

# Called with what is being done, how much of it is done, and how much there is (0 if unknown).
Report = Callable[[str, int, int], None]


def report_nothing(activity: str, done: int, total: int) -> None:
    pass


@dataclass(frozen=True)
class Words:
    vector: Vector
    cut: bool  # Whether the text was truncated to the model's maximum length.


@dataclass(frozen=True)
class Encoding:
    """All that one pass over a picture gives."""

    vector: Vector
    regions: np.ndarray | None = None  # (regions, dimensions)
    layers: np.ndarray | None = None  # Of the shape `Encoder.layers`.


class Encoder(ABC):
    """Turns a picture, and perhaps words, into a vector. Safe to call from several threads."""

    name: ClassVar[str]
    summary: ClassVar[str]
    dimensions: ClassVar[int]
    # Changes whenever the vectors do, so that old and new ones are never mixed.
    revision: ClassVar[str] = "1"
    reads_words: ClassVar[bool] = False
    has_unit_length: ClassVar[bool] = False
    # The parts of a picture that get vectors too: left, top, right and bottom, as shares of a side.
    regions: ClassVar[np.ndarray] = np.zeros((0, 4))
    # Statistics of its early layers, which say how a picture looks: groups, and numbers in each.
    layers: ClassVar[tuple[int, int]] = (0, 0)

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @property
    def needs_download(self) -> bool:
        """The default encoder says so, since the first page warns of it."""
        return False

    def load(self, report: Report = report_nothing) -> None:  # noqa: B027
        """Download and load the model now, reporting progress, instead of at its first use."""

    @abstractmethod
    def encode(self, picture: Image) -> Vector:
        """The vector, shape (dimensions,), of an upright RGB picture."""

    def encode_fully(self, picture: Image) -> Encoding:
        return Encoding(self.encode(picture))

    def encode_words(self, text: str) -> Words:
        raise UserError(
            f"The {self.name} encoder reads no words. Search with a picture, "
            "or index the folder with the siglip2 encoder."
        )
