"""Lays pictures out as SPLIT/CLASS/FILE, for torchvision's ImageFolder and Hugging Face's loader.

Both loaders pass over files in silence, by their names. So the names are chosen with care, and a
picture in a format that either would pass over becomes a JPEG. One that they would raise on, or
load otherwise than morelike shows it, is written anew in its own format.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

from morelike.errors import Conflict, UserError
from morelike.exchange.export.file_names import distinct, portable
from morelike.lazy import lazy
from morelike.media import decoding, plain_pictures
from morelike.names import escape

# The formats that both loaders read, and the suffixes by which both know them.
_SUFFIXES = {
    "image/jpeg": (".jpg", ".jpeg"),
    "image/png": (".png",),
    "image/webp": (".webp",),
    "image/bmp": (".bmp",),
    "image/tiff": (".tif", ".tiff"),
}
# Hugging Face takes a name with one of these words for a split's, but only in small letters.
_SPLIT_WORD = re.compile(
    r"(?<![^-._ 0-9])(train(ing)?|val(id(ation)?)?|dev|test(ing)?|eval(uation)?)(?![^-._ 0-9])"
)
_HIDING_START = re.compile(r"^(\.|__)[._]*")  # Hugging Face passes over names that begin so.


class Picture(NamedTuple):
    path: str
    media_type: str | None
    class_name: str
    part: str | None
    is_beside_jpeg: bool  # A RAW file whose JPEG is exported too. The loaders read the JPEG.

    @property
    def is_clip(self) -> bool:
        return (self.media_type or "").startswith("video/")

    @property
    def needs_converting(self) -> bool:
        is_kept = self.is_beside_jpeg or self.is_clip
        return self.media_type not in (None, *_SUFFIXES) and not is_kept

    @property
    def loaded_as(self) -> str | None:
        """The media type of the file that the loaders read, if they read it."""
        if self.needs_converting:
            return "image/jpeg"
        return self.media_type if self.media_type in _SUFFIXES else None


@dataclass(frozen=True)
class Tree:
    pictures: list[Picture]
    folders: dict[str, str]  # By class.
    classes: int
    # torchvision numbers the classes by the folders that it finds, so each part needs them all.
    empty_folders: list[str]
    max_megapixels: float
    picture_folders: list[Path]  # Those of all collections. The tree may lie in none of them.

    @lazy
    def names(self) -> list[str]:
        """One for each picture."""
        return paths_in_tree(self.pictures, self.folders)

    def check(self, files: Sequence[Path]) -> None:
        """Opens each, so that a refusal comes before any of a ZIP is sent."""
        for file, picture in zip(files, self.pictures, strict=True):
            if picture.loaded_as:
                with _opened(file, picture) as content:
                    decoding.open_source(content)

    def members(self, files: Sequence[Path]) -> Iterator[tuple[Path, str, bytes | None]]:
        """Each file with its name and, unless the file itself will do, what takes its place."""
        for file, name, picture in zip(files, self.names, self.pictures, strict=True):
            yield file, name, self._written_anew(file, picture)

    def _written_anew(self, file: Path, picture: Picture) -> bytes | None:
        if picture.loaded_as is None:
            return None
        with _opened(file, picture) as content:
            if plain_pictures.loads_as_shown(content, self.max_megapixels):
                return None
            return plain_pictures.as_shown(content, picture.loaded_as, self.max_megapixels)


@contextmanager
def _opened(file: Path, picture: Picture) -> Iterator[BinaryIO]:
    try:
        with file.open("rb") as content:
            yield content
    except UserError as error:
        failure = "made a JPEG" if picture.needs_converting else "read"
        raise Conflict(f"{escape(file)} could not be {failure}. {error}") from None


def folder_names(classes: Sequence[str]) -> dict[str, str]:
    """By class. A class whose own name will do keeps it, whatever the others are changed to."""
    wanted = {name: portable(_visible(_unlike_a_split(name))) for name in classes}
    order = sorted(classes, key=lambda name: (wanted[name] != name, name))
    return dict(zip(order, distinct(wanted[name] for name in order), strict=True))


def paths_in_tree(pictures: Sequence[Picture], folders: dict[str, str]) -> list[str]:
    """There are no deeper folders, for Hugging Face would take those for the classes."""
    order = sorted(pictures, key=lambda picture: picture.path)
    names = distinct(f"{folders[each.class_name]}/{_file_name(each)}" for each in order)
    name_of = dict(zip(order, names, strict=True))
    return [posixpath.join(each.part or "", name_of[each]) for each in pictures]


def _file_name(picture: Picture) -> str:
    name = posixpath.basename(picture.path)
    suffixes = _SUFFIXES.get(picture.loaded_as or "")
    if suffixes and (picture.needs_converting or not name.lower().endswith(suffixes)):
        name += suffixes[0]
    # Hugging Face looks for splits in the names of files only if it finds none in the folders'.
    return portable(_visible(name if picture.part else _unlike_a_split(name)))


def _unlike_a_split(name: str) -> str:
    """What Windows forbids becomes "_" first, since that can set such a word apart."""
    return _SPLIT_WORD.sub(lambda word: word[0].capitalize(), portable(name))


def _visible(name: str) -> str:
    return _HIDING_START.sub("_", name)
