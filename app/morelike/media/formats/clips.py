"""Clips in MP4, MOV, WebM, MKV and AVI. A clip's own picture is its cover, from near its middle."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC
from functools import cache, partial
from typing import BinaryIO

from PIL import Image

from morelike.media import dates, frame_choice, video
from morelike.media.source import Frame, Source
from morelike.media.tags import Tags

SUFFIXES = ".3g2 .3gp .avi .m4v .mkv .mov .mp4 .webm"
_COVER_AT = (0.45, 0.7, 0.2, 0.9, 0.05)  # Shares of the length. The first that is not blank counts.
_APPLE = "com.apple.quicktime."


def read(file: BinaryIO) -> Source:
    with video.opened(file) as clip:
        duration, said = clip.duration(), clip.metadata
        size, orientation = clip.size_of(clip.first), video.orientation_of(clip.first)
        media_type, encoding = clip.media_type, clip.encoding

    def picture(frame: object, shorter_side: int) -> Image.Image:
        found = video.picture_of(frame, size, shorter_side)
        found.info["encoding"] = encoding
        return found

    def load_at(second: float, shorter_side: int) -> Image.Image:
        with video.opened(file) as clip:
            return picture(clip.frame_at(second), shorter_side)

    @cache
    def cover() -> tuple[float, object]:
        with video.opened(file) as clip:
            for share in _COVER_AT:
                frame = clip.frame_at(share * duration)
                if not frame_choice.is_blank(picture(frame, 64)):
                    break
            return clip.second_of(frame), frame

    def load(shorter_side: int) -> Image.Image:
        return picture(cover()[1], shorter_side)

    def frames(shorter_side: int) -> list[Frame]:
        samples = {cover()[0]: load(shorter_side)}
        if f"{_APPLE}content.identifier" not in said:  # A Live Photo is of one moment.
            with video.opened(file) as clip:
                for each in clip.samples(duration):
                    samples.setdefault(clip.second_of(each), picture(each, shorter_side))
        seconds, pictures = [*samples], [*samples.values()]
        return [
            Frame(seconds[at], share, replace(still, load=partial(_as_it_is, pictures[at])))
            for at, share in frame_choice.chosen(pictures, duration).items()
        ]

    still = Source(size, media_type, load, orientation, _tags(said))
    return replace(still, load_grey=load, duration=duration, load_at=load_at, frames=frames)


def _as_it_is(picture: Image.Image, shorter_side: int) -> Image.Image:
    return picture


def _tags(metadata: Mapping[str, str]) -> Tags:
    """Under EXIF's names, so that sidecars and file names rank as they do for a picture."""
    said, tags = {name.lower(): text for name, text in metadata.items()}, Tags()
    for name, android in (("Make", "manufacturer"), ("Model", "model")):
        for key in (f"{_APPLE}{name.lower()}", f"com.android.{android}", name.lower()):
            tags.add(name, said.get(key))
    tags.add("DateTimeOriginal", said.get(f"{_APPLE}creationdate"))
    for text in (said.get("creation_time", ""), said.get("date", "")):
        moment = dates.parse(text)
        if moment and dates.is_in_utc(text):
            if zone := said.get("com.samsung.android.utc_offset"):
                moment = dates.on_cameras_clock(moment, "", zone)
            else:
                moment = dates.in_local_time(moment.replace(tzinfo=UTC).timestamp())
        if moment and moment.year > 1970:  # Else the camera's clock was never set.
            tags.add("DateTimeDigitized", str(moment))
    return tags
