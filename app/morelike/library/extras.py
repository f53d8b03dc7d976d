"""What is stored about a picture besides its vector. A new kind of extra is an entry in EXTRAS."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL.Image import Image

from morelike.encoders import ENCODERS
from morelike.encoders.base import Encoder, Encoding
from morelike.library.vectors import frame_records, look_records, region_records
from morelike.library.vectors.record_files import RecordFiles
from morelike.media import shots
from morelike.media.measures import measures_of
from morelike.media.tags import Tags


class Reading(NamedTuple):
    """What one reading of a file gives. Each extra is made from it."""

    picture: Image
    grey: Image  # Large enough to show the focus.
    tags: Tags
    encoding: Encoding | None  # There is one if `needs_encoding` asks for it.
    frames: Sequence[tuple[float, Encoding]] = ()  # Of a clip, each with its second.


@dataclass(frozen=True)
class Extra:
    activity: str  # What the user is told while they are added.
    suffix: str  # Of the file of records.
    record_type: Callable[[type[Encoder]], np.dtype]
    pack: Callable[[Encoder, Reading], bytes]  # One picture's record, or one clip's records.
    comes_with: Callable[[type[Encoder]], bool]
    needs_encoding: Callable[[type[Encoder]], bool]
    only_clips: bool = False  # Whether pictures go without.


class Stored(NamedTuple):
    """The committed records of one store. It holds a file open, so keep it for one request."""

    name: str  # Records are only added under one name, so the name and their number identify them.
    records: np.ndarray  # Memory-mapped.
    rows: np.ndarray  # Each record's row of the vector file.


def _pack_regions(encoder: Encoder, read: Reading) -> bytes:
    assert read.encoding is not None
    return region_records.pack(encoder, read.encoding)


def _pack_looks(encoder: Encoder, read: Reading) -> bytes:
    layers = read.encoding.layers if read.encoding else None
    return look_records.pack(encoder, measures_of(read.picture), layers)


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
    "shots": Extra(
        activity="Measuring focus and exposure",
        suffix=".records",
        record_type=lambda _: shots.SHOT,
        pack=lambda _, read: shots.measure(read.picture, read.grey, read.tags).tobytes(),
        comes_with=lambda _: True,
        needs_encoding=lambda _: False,
    ),
    "frames": Extra(
        activity="Reading the frames of clips",
        suffix=".records",
        record_type=frame_records.record_type,
        pack=lambda encoder, read: b"".join(frame_records.pack(encoder, *f) for f in read.frames),
        comes_with=lambda encoder: encoder is not Encoder,  # See _layout.
        needs_encoding=lambda _: True,
        only_clips=True,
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
