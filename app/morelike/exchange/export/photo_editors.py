"""Takes keywords and stars to photo editors: in XMP sidecars, or inside copies of the pictures."""

import posixpath
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, BinaryIO, NamedTuple

from morelike.errors import Conflict, explain
from morelike.exchange.export import zipping
from morelike.exchange.export.contents import Export, Marks
from morelike.exchange.export.file_names import safe_paths
from morelike.exchange.export.zipping import Member
from morelike.media import decoding, sidecars, xmp
from morelike.media.formats import raw
from morelike.media.source import Unreadable
from morelike.media.xmp_editing import edited
from morelike.media.xmp_embedding import Embedder, Splice, embedder_for, spliced
from morelike.names import escape


class _Picture(NamedTuple):
    name: str  # Its path in the ZIP.
    file: Path
    media_type: str | None
    marks: Marks

    @property
    def embedder(self) -> Embedder | None:
        return embedder_for(self.media_type, self.file.name)


class _Sidecar(NamedTuple):
    picture: _Picture
    own_name: str  # What it is called beside the original.


def count_sidecars(export: Export) -> int:
    return len({name for path in export.paths() for name in _namings(path)})


def count_copies(export: Export) -> int:
    """The copies, and the sidecars of those that cannot hold XMP."""
    names = zip(safe_paths(export.paths()), export.media_types, strict=True)
    beside = {each for n, type in names if not embedder_for(type, n) for each in _namings(n)}
    return export.total + len(beside)


def zip_of_sidecars(export: Export) -> Iterator[bytes]:
    """It is made whole before any of it is sent, since the last sidecar may still be refused."""
    # A sidecar must have its picture's very name. But on Windows, a backslash would be a folder.
    names = [path.replace("\\", "_") for path in export.paths()]
    members = _sidecars(_pictures(export, names))
    with ExitStack() as stack:
        draft = stack.enter_context(tempfile.TemporaryFile())
        draft.writelines(zipping.zipped(members))
        stack.pop_all()
    return _read_and_close(draft)


def copies(export: Export, names: Sequence[str]) -> Iterator[Member]:
    """Each is tried before the first is given, so that a refusal comes in time."""
    pictures = _pictures(export, names)
    beside = list(_sidecars([each for each in pictures if not each.embedder]))
    for picture in pictures:
        with _refusing(picture.file), picture.file.open("rb") as file:
            _splices(picture, file)

    def members() -> Iterator[Member]:
        for picture in pictures:
            with picture.file.open("rb") as file:
                pieces = spliced(file, _splices(picture, file))
                yield zipping.entry_for(picture.file, picture.name), pieces
        yield from beside

    return members()


def _pictures(export: Export, names: Sequence[str]) -> list[_Picture]:
    files = (file for _, file in export.originals())
    facts = zip(names, files, export.media_types, export.marks_of_each(), strict=True)
    return [_Picture(*each) for each in facts]


def _namings(path: str) -> tuple[str, str]:
    """Adobe's, and that of darktable and digiKam."""
    return f"{posixpath.splitext(path)[0]}.xmp", f"{path}.xmp"


def _sidecars(pictures: Sequence[_Picture]) -> Iterator[Member]:
    wanted: dict[str, _Sidecar] = {}
    # A RAW file and a JPEG share Adobe's naming, and Adobe reads it for the RAW file.
    for picture in sorted(pictures, key=lambda each: each.media_type != raw.MEDIA_TYPE):
        for name, own in zip(_namings(picture.name), _namings(picture.file.name), strict=True):
            wanted.setdefault(name, _Sidecar(picture, own))
    for name, (picture, own_name) in sorted(wanted.items()):
        existing = sidecars.named(picture.file, own_name)
        # With the old one's suffix, such as ".XMP", ours takes its place on any file system.
        name = name.removesuffix(".xmp") + (existing.suffix if existing else ".xmp")
        yield zipping.of_text(_sidecar(picture, existing), name)


def _sidecar(picture: _Picture, existing: Path | None) -> bytes:
    """It starts from the one that it replaces, or else another sidecar, or the file's own XMP."""
    packet, known, rating = None, [], picture.marks.rating
    if existing is None and picture.media_type is not None:
        with _refusing(picture.file):
            tags = decoding.tags_of(picture.file)
        existing, packet, known = next(iter(tags.sidecars), None), tags.packet, tags.keywords()
        rating = tags.rating() if rating is None else rating
    with _refusing(existing or picture.file):
        if existing is not None:
            with existing.open("rb") as file:
                packet = file.read(xmp.MAX_BYTES + 1)
        return edited(packet, picture.marks.keywords, rating, known)


def _splices(picture: _Picture, file: BinaryIO) -> list[Splice]:
    """The copy keeps the file's own XMP, and gains the stars and keywords of its sidecars."""
    if picture.embedder is None:
        return []
    tags, marks = decoding.tags_of(picture.file), picture.marks
    rating = tags.rating() if marks.rating is None else marks.rating
    return picture.embedder(file, edited(tags.packet, marks.keywords, rating, tags.keywords()))


@contextmanager
def _refusing(file: Path) -> Iterator[None]:
    try:
        yield
    except (Unreadable, OSError) as error:
        cause = f"It cannot be read ({explain(error)})." if isinstance(error, OSError) else error
        raise Conflict(
            f"Nothing was exported, because what {escape(file)} holds could not be kept. {cause} "
            "Save it again from your photo editor, move it away, or export another format."
        ) from None


def _read_and_close(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while piece := file.read(zipping.BYTES_A_PIECE):
            yield piece
