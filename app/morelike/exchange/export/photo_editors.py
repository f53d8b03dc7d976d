"""ZIPs that take keywords and stars to photo editors: in sidecars, or inside copies."""

import posixpath
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, BinaryIO

from morelike.errors import Conflict
from morelike.exchange.export import sidecar_merging, zipping
from morelike.exchange.export.contents import Export
from morelike.exchange.export.sidecar_merging import CannotKeep, Picture, keeping
from morelike.exchange.export.zipping import Member
from morelike.library.tables import Collection
from morelike.media.xmp_editing import Packet
from morelike.media.xmp_embedding import Embedder, Splice, embedder_for, spliced
from morelike.names import escape

# What makes each editor show new sidecars.
NEXT_STEPS = {
    "Lightroom Classic": "Select the pictures, and choose Metadata > Read Metadata from Files. It "
    "ignores the sidecar of a JPEG, PNG, TIFF or DNG, so export copies with XMP for those.",
    "darktable": "Turn on “look for updated XMP files on startup” in Preferences > Storage. "
    "Restart it, and keep the XMP edits.",
    "digiKam": "It reads no sidecar until you turn on “Read from sidecar files” in Settings > "
    "Metadata > Sidecars. Then choose Item > Reread Metadata From File.",
}
# What the user must do next with each format for a photo editor.
ADVICE: dict[str, Callable[[Collection], str]] = {
    "xmp": lambda collection: (
        f"Unpack {where_sidecars_go(collection.places)}, and have your editor read metadata from "
        "files. digiKam reads no sidecar until that is turned on in its settings. Unpacking "
        "overwrites any edit made in between, so on this machine prefer “morelike sidecars”."
    ),
    "xmp-copies": lambda collection: (
        "Your originals are unchanged. Unpack the ZIP into a new folder outside "
        f"{' and '.join(collection.places.values())}, and import that into your editor."
    ),
}
_ZIP_TICK_SECONDS = 2


def where_sidecars_go(places: Mapping[str, str]) -> str:
    parts = [f"what the ZIP has in “{name}” into {at}" for name, at in places.items() if name]
    if "" in places:
        parts.append(f"{'the rest' if parts else 'the ZIP'} into {places['']}")
    return ", ".join(parts)


def count_sidecars(export: Export) -> int:
    return _count(sidecar_merging.pictures_of(export))


def count_copies(export: Export) -> int:
    """The copies, and the sidecars of those that cannot hold XMP."""
    pictures = sidecar_merging.pictures_of(export)
    return export.total + _count(each for each in pictures if not _embedder(each))


def notes(export: Export) -> list[str]:
    if any("," in keyword for keyword in export.marks.keywords):
        return ["darktable splits a keyword at each comma."]
    return []


def zip_of_sidecars(export: Export) -> Iterator[bytes]:
    """It is made whole before any of it is sent, since the last sidecar may still be refused."""
    # A sidecar must have its picture's very name. But on Windows, a backslash would be a folder.
    names = {path: path.replace("\\", "_") for path, _ in export.originals()}
    with ExitStack() as stack, _refusing():
        draft = stack.enter_context(tempfile.TemporaryFile())
        draft.writelines(zipping.zipped(_sidecars(sidecar_merging.pictures_of(export), names)))
        stack.pop_all()
    return _read_and_close(draft)


def copies(export: Export, names: Sequence[str]) -> Iterator[Member]:
    """Each is tried before the first is given, so that a refusal comes in time."""
    name_of = dict(zip((path for path, _ in export.originals()), names, strict=True))
    pictures = sidecar_merging.pictures_of(export)
    with _refusing():
        beside = list(_sidecars([each for each in pictures if not _embedder(each)], name_of))
        for picture in pictures:
            with keeping(picture.file), picture.file.open("rb") as file:
                _splices(picture, file)

    def members() -> Iterator[Member]:
        for picture in pictures:
            with picture.file.open("rb") as file:
                pieces = spliced(file, _splices(picture, file))
                yield zipping.entry_for(picture.file, name_of[picture.path]), pieces
        yield from beside

    return members()


def _count(pictures: Iterable[Picture]) -> int:
    count = 0
    for picture in pictures:
        with suppress(OSError):  # Its folder is gone, which the export itself will say.
            count += len(sidecar_merging.names_for(picture.file))
    return count


def _embedder(picture: Picture) -> Embedder | None:
    return embedder_for(picture.media_type, picture.file.name)


def _sidecars(pictures: Sequence[Picture], names: Mapping[str, str]) -> Iterator[Member]:
    """`names` has each picture's path in the ZIP."""
    now, taken = time.time(), set()
    for group in sidecar_merging.by_short_name(pictures):
        found = (each for picture in group for each in sidecar_merging.sidecars_of(picture))
        for sidecar in sidecar_merging.in_writing_order(found):
            name = names[sidecar.picture.path]
            name = posixpath.splitext(name)[0] if sidecar.is_short else name
            if name in taken:  # Two names can become one in a ZIP.
                continue
            taken.add(name)
            # With the old one's suffix, such as ".XMP", ours takes its place on any file system.
            entry, pieces = zipping.of_text(sidecar.content, name + sidecar.file.suffix)
            entry.date_time = time.localtime(now - _ZIP_TICK_SECONDS * sidecar.is_outdated)[:6]
            yield entry, pieces


def _splices(picture: Picture, file: BinaryIO) -> list[Splice]:
    """The copy keeps the file's own XMP, with the stars and keywords of its sidecars."""
    if (embedder := _embedder(picture)) is None:
        return []
    tags = sidecar_merging.tags_of(picture)
    packet = Packet(tags.packet)
    packet.keep_only_keywords([*tags.keywords(), *picture.marks.keywords])
    sidecar_merging.mark(packet, tags, picture.marks)
    stars = tags.rating() if picture.marks.rating is None else picture.marks.rating
    return embedder(file, packet.content(), stars)


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except CannotKeep as error:
        raise Conflict(
            f"Nothing was exported, because what {escape(error.file)} holds could not be kept. "
            f"{error} Save it again from your photo editor, move it away, or export another format."
        ) from None


def _read_and_close(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while piece := file.read(zipping.BYTES_A_PIECE):
            yield piece
