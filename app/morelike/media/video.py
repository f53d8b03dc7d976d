"""Decodes the frames of one open file with PyAV. No other module knows FFmpeg."""

import importlib.util
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from itertools import islice
from typing import Any, BinaryIO

import numpy as np
from PIL import Image

from morelike.media.colour import Encoding
from morelike.media.source import Unreadable

NEEDS_EXTRA = "Clips need morelike's video extra. Install it, and scan the folder again."

# A file's start, FFmpeg's reader for it, and its media type. FFmpeg is never left to guess, since
# some of its formats are lists of other files and addresses.
_CONTAINERS = (
    (rb"RIFF....AVI ", "avi", "video/x-msvideo"),
    (rb"\x1aE\xdf\xa3.{0,48}webm", "matroska", "video/webm"),
    (rb"\x1aE\xdf\xa3", "matroska", "video/x-matroska"),
    (rb"....(ftypqt  |moov|mdat|wide|free|skip|pnot)", "mov", "video/quicktime"),
    (rb"....ftyp", "mov", "video/mp4"),
)
_LIMITS = {"max_pixels": str(8192 * 8192)}
_MOST_SAMPLES, _LEAST_GAP = 96, 0.5  # Seconds.
# Pixels that are decoded in one go. The larger is a minute of 1080p, and bounds the time.
_CHEAP, _AFFORDABLE = 3e8, 4e9
_LEAST_COST = 200_000  # Of a frame, in pixels, however small it is.
_FOR_EVER = 10**7  # Seconds.
# As EXIF numbers them, by the signs of the display matrix's a, b, c and d.
_ORIENTATIONS = {
    (-1, 0, 0, 1): 2,
    (-1, 0, 0, -1): 3,
    (1, 0, 0, -1): 4,
    (0, 1, 1, 0): 5,
    (0, 1, -1, 0): 6,
    (0, -1, -1, 0): 7,
    (0, -1, 1, 0): 8,
}


def can_be_read() -> bool:
    return importlib.util.find_spec("av") is not None


@contextmanager
def opened(file: BinaryIO) -> Iterator["Video"]:
    """A decoder holds several whole frames, so it is closed after each use."""
    if not can_be_read():
        raise Unreadable(NEEDS_EXTRA)
    import av

    file.seek(0)
    start = file.read(64)
    known = (each[1:] for each in _CONTAINERS if re.match(each[0], start, re.DOTALL))
    format, media_type = next(known, (None, ""))
    if format is None:
        raise Unreadable("The file is not an MP4, MOV, WebM, MKV or AVI clip. Convert it to one.")
    file.seek(0)
    try:
        options = _LIMITS | {"protocol_whitelist": "none"}
        with av.open(file, "r", format, options, metadata_errors="replace") as container:
            yield Video(container, media_type)
    except av.FFmpegError as error:
        raise _damaged(error.strerror) from None


class Video:
    """Times are in seconds from the start, as a player counts them."""

    def __init__(self, container: Any, media_type: str) -> None:
        self.media_type, self._container = media_type, container
        moving = (
            s for s in container.streams.video if not s.disposition & s.disposition.attached_pic
        )
        if (stream := next(moving, None)) is None:
            raise Unreadable("The clip has no picture, only sound or data.")
        if stream.codec_context is None:
            raise Unreadable("The clip's codec cannot be read. Convert it to H.264.")
        stream.codec_context.options, stream.thread_count = dict(_LIMITS), 1
        self._stream, self._start = stream, Fraction(container.start_time or 0, 10**6)
        self._cost = max(stream.width * stream.height, _LEAST_COST)
        # Always decoded first, since some encoders say only there how to decode the others.
        self.first = self.frame_at(0)
        self.encoding = Encoding.from_codes(stream.color_primaries, stream.color_trc)
        self.metadata: dict[str, str] = stream.metadata | container.metadata

    def duration(self) -> float:
        """From its last packets, since a header may give none, or outlast a file that was cut."""
        stated, end = (self._container.duration or 0) / 1e6, 0.0
        if self._container.format.name == "avi":  # FFmpeg shortens its length to fit the file.
            stated = max(stated, float(self._stream.frames * self._stream.time_base))
        self._seek(stated or _FOR_EVER)
        for packet in self._container.demux():
            if packet.size and packet.stream.type in ("video", "audio"):
                ticks = (packet.pts or packet.dts or 0) + (packet.duration or 0)
                end = max(end, float(ticks * packet.time_base - self._start))
        if end < min(0.9 * stated, stated - 1):
            raise _damaged(f"it should last {stated:.0f} seconds, and ends sooner")
        return round(max(min(stated or end, end + 1), 0.001), 3)

    def second_of(self, frame: Any) -> float:
        """Of a frame or a packet. It is rounded up, so that a player shows no earlier frame."""
        ticks = (frame.dts or 0) if frame.pts is None else frame.pts
        return max(math.ceil(1000 * (ticks * self._stream.time_base - self._start)), 0) / 1000

    def frame_at(self, second: float) -> Any:
        """The first frame from then on, or the last that can be reached."""
        found = None
        # Frames are stored out of order, so a seek may land a little late.
        for earlier in (0, 1, _FOR_EVER):
            for count, found in enumerate(self._frames_from(second - earlier)):
                if (at := self.second_of(found)) >= second:
                    if count or earlier or at == second or not second:
                        return found
                    break
            else:
                if found is not None:
                    return found
        raise _damaged("none of its frames can be decoded")

    def samples(self, duration: float) -> Iterator[Any]:
        """Frames from all over the clip. Key frames are quick, and serve if they are many."""
        gap, due = max(duration / _MOST_SAMPLES, _LEAST_GAP), 0.0
        times = np.arange(gap / 2, duration, gap).tolist()
        keys = sorted({self._key_before(second) for second in times})
        cost = duration * float(self._stream.guessed_rate or 30) * self._cost
        if cost <= _CHEAP or len(keys) < len(times) / 4:
            for frame in self._frames_from(0):
                if (second := self.second_of(frame)) >= due:
                    due = (second // gap + 1) * gap
                    yield frame
        for second in keys:
            if second >= due:
                yield from islice(self._frames_from(second), 1)

    def size_of(self, frame: Any) -> tuple[int, int]:
        """With square pixels, and before it is turned."""
        stretch = min(max(self._stream.sample_aspect_ratio or 1, 0.25), 4)
        return max(round(frame.width * stretch), 1), frame.height

    def _seek(self, second: float) -> None:
        import av

        ticks = math.floor((max(second, 0) + self._start) / self._stream.time_base)
        try:
            self._container.seek(ticks, stream=self._stream)
        except av.FFmpegError:  # No key frame lies before it.
            self._container.seek(ticks, stream=self._stream, backward=False)

    def _key_before(self, second: float) -> float:
        self._seek(second)
        return self.second_of(next(self._container.demux(self._stream)))

    def _frames_from(self, second: float) -> Iterator[Any]:
        """From the key frame before it, as far as is affordable."""
        import av

        self._seek(second)
        for packet in islice(self._container.demux(self._stream), int(_AFFORDABLE / self._cost)):
            with suppress(av.InvalidDataError):  # Players too go on after a broken frame.
                yield from packet.decode()


def orientation_of(frame: Any) -> int:
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return 1
    signs = np.sign(np.frombuffer(matrix, np.int32)[[0, 1, 3, 4]])
    return _ORIENTATIONS.get(tuple(signs.tolist()), 1)


def picture_of(frame: Any, size: tuple[int, int], shorter_side: int) -> Image.Image:
    """At that size, or less, but not below the shorter side."""
    width, height = (math.ceil(side * min(1, shorter_side / min(size))) for side in size)
    return frame.to_image(width=width, height=height, interpolation="AREA")


def _damaged(why: str | None) -> Unreadable:
    return Unreadable(f"The clip is damaged or cut short ({why}). Copy it again, or convert it.")
