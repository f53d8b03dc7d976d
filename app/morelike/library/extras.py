"""What is stored about a picture besides its vector. A new kind of extra is an entry in EXTRAS."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL.Image import Image

from morelike.encoders import ENCODERS
from morelike.encoders.base import Encoder, Encoding
from morelike.library.vectors import look_records, region_records
from morelike.library.vectors.record_files import RecordFiles
from morelike.media.measures import measures_of


@dataclass(frozen=True)
class Extra:
    activity: str  # What the user is told while they are added.
    suffix: str  # Of the file of records.
    record_type: Callable[[type[Encoder]], np.dtype]
    # One picture's record. There is an encoding if `needs_encoding` asks for one.
    pack: Callable[[Encoder, Image, Encoding | None], bytes]
    comes_with: Callable[[type[Encoder]], bool]
    needs_encoding: Callable[[type[Encoder]], bool]


class Stored(NamedTuple):
    """The committed records of one store. It holds a file open, so keep it for one request."""

    name: str  # Records are only added under one name, so the name and their number identify them.
    records: np.ndarray  # Memory-mapped.
    rows: np.ndarray  # Each record's row of the vector file.


def _pack_regions(encoder: Encoder, _: Image, encoding: Encoding | None) -> bytes:
    assert encoding is not None
    return region_records.pack(encoder, encoding)


def _pack_looks(encoder: Encoder, picture: Image, encoding: Encoding | None) -> bytes:
    return look_records.pack(encoder, measures_of(picture), encoding.layers if encoding else None)


EXTRAS = {
    "regions": Extra(
        activity="Adding regions, so that searches find small things",
        suffix=".u4",
        record_type=region_records.record_type,
        pack=_pack_regions,
        comes_with=lambda encoder: len(encoder.regions) > 0,
        needs_encoding=lambda _: True,
    ),
    "looks": Extra(
        activity="Measuring how the pictures look",
        suffix=".records",
        record_type=look_records.record_type,
        pack=_pack_looks,
        comes_with=lambda _: True,
        needs_encoding=lambda encoder: all(encoder.layers),
    ),
}


def kinds_of(encoder: str | None) -> list[str]:
    """The extras that pictures can have under this encoder."""
    return [kind for kind, extra in EXTRAS.items() if extra.comes_with(_layout(encoder))]


def record_type(kind: str, encoder: str | None) -> np.dtype:
    return EXTRAS[kind].record_type(_layout(encoder))


def files_at(stem: Path, kind: str, encoder: str | None) -> RecordFiles:
    return RecordFiles(stem.with_suffix(EXTRAS[kind].suffix), record_type(kind, encoder))


def _layout(encoder: str | None) -> type[Encoder]:
    """An encoder from the hub has no regions or layers. To make its class would load its model."""
    return ENCODERS.get(str(encoder), Encoder)
