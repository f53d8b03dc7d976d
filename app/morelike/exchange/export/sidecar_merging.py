"""Works out the sidecars that give pictures their keywords and stars, from those on the disk."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from morelike.errors import explain
from morelike.exchange.export.contents import Export, Marks
from morelike.media import decoding, placeholders, sidecars, xmp
from morelike.media.source import Unreadable
from morelike.media.tags import Tags
from morelike.media.xmp_editing import Packet
from morelike.names import folded

# In a sidecar, a date would outrank the file's EXIF, which it does not inside the file.
_DATES = ("exif:DateTimeOriginal", "photoshop:DateCreated")


class Picture(NamedTuple):
    path: str  # As the collection has it.
    file: Path
    media_type: str | None
    marks: Marks


class Sidecar(NamedTuple):
    picture: Picture
    file: Path
    before: bytes | None  # None if there is no such file yet.
    before_mtime_ns: int | None
    content: bytes
    is_short: bool  # Whether it is "a.xmp", and not "a.jpg.xmp".
    is_outdated: bool  # The picture has a later sidecar, which must stay the later one.


class CannotKeep(Exception):
    """What a file holds would be lost or hidden."""

    def __init__(self, file: Path, cause: str) -> None:
        super().__init__(cause)
        self.file = file


def pictures_of(export: Export) -> list[Picture]:
    facts = zip(export.files(), export.media_types, export.marks_of_each(), strict=True)
    return [Picture(path, file, type, marks) for (path, file), type, marks in facts]


def by_short_name(pictures: Iterable[Picture]) -> list[list[Picture]]:
    """The pictures that could read one "a.xmp" have their sidecars written together."""
    groups = defaultdict(list)
    for picture in pictures:
        groups[picture.file.parent, folded(picture.file.stem)].append(picture)
    return [groups[key] for key in sorted(groups)]


def in_writing_order(found: Iterable[Sidecar]) -> list[Sidecar]:
    """The sidecar that was written last counts. A JPEG's own must follow that of its RAW file."""
    return sorted(found, key=lambda each: (not each.is_outdated, not each.is_short))


def names_for(file: Path) -> list[str]:
    """That of darktable and digiKam, and Adobe's unless it would change another picture."""
    is_ours = file.suffix and sidecars.owns_short_name(file)
    return [f"{file.name}.xmp", *([f"{file.stem}.xmp"] if is_ours else [])]


def sidecars_of(picture: Picture) -> list[Sidecar]:
    """Raises CannotKeep."""
    found = []
    with keeping(picture.file):
        tags = tags_of(picture)
        for is_short, name in enumerate(names := names_for(picture.file)):
            existing = sidecars.named(picture.file, name)
            before = _read(existing) if existing else None
            if existing and existing not in tags.sidecars:
                continue  # It was written for another file.
            with keeping(existing or next(iter(tags.sidecars), picture.file)):
                packet = Packet(before) if existing else _new_sidecar(picture.file, tags)
            if is_short and not existing:
                packet.sign()  # Or darktable takes it for Lightroom's, and changes the colours.
            if is_short and (not existing or sidecars.has_namesake(picture.file)):
                packet.set(xmp.SIDECAR_FOR, picture.file.suffix[1:].upper())
            packet.forget_shown_stars()
            mark(packet, tags, picture.marks, is_original=bool(existing))
            if picture.marks.rating is None and not is_short:
                # It may now be read before a sidecar with newer stars, or with another picture's.
                is_overruled = existing and packet.tags.rating() not in (None, tags.rating())
                if is_overruled or (tags.rating() is None and len(names) == 1):
                    packet.note_shown_stars(tags.rating())
            file = existing or picture.file.with_name(name)
            is_outdated = existing in tags.sidecars[1:]
            mtime_ns, content = file.stat().st_mtime_ns if existing else None, packet.content()
            found.append(
                Sidecar(picture, file, before, mtime_ns, content, bool(is_short), is_outdated)
            )
    return found


def tags_of(picture: Picture) -> Tags:
    if picture.media_type is not None:
        return decoding.tags_of(picture.file)
    sidecars.add_to(tags := Tags(), picture.file)  # A video, say, whose vector was imported.
    return tags


def mark(packet: Packet, tags: Tags, marks: Marks, is_original: bool = False) -> None:
    """Give it the marks, and the stars and keywords that the picture has now, in its `tags`.

    An original, which the packet will replace, keeps its own rating and flags unless `marks` rate.
    """
    if marks.rating is not None:
        packet.rate(marks.rating)
    elif is_original:
        if packet.tags.rating() is None and tags.rating() is not None:
            packet.set(xmp.RATING, tags.rating())
    elif (tags.rating() or 0) != (packet.tags.rating() or 0):
        packet.rate(tags.rating() or 0)
    if marks.flag is not None:
        packet.flag(marks.flag)
    packet.add_keywords([*tags.keywords(), *marks.keywords])
    if refused := {*map(folded, marks.not_keywords)} - {*map(folded, marks.keywords)}:
        packet.keep_only_keywords([k for k in packet.tags.keywords() if folded(k) not in refused])


@contextmanager
def keeping(file: Path) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise CannotKeep(file, str(error)) from None
    except OSError as error:
        raise CannotKeep(file, f"It cannot be read ({explain(error)}).") from None


def _read(sidecar: Path) -> bytes:
    with keeping(sidecar):
        if not sidecar.is_file():
            raise Unreadable("It is not a file, or is a link that leads nowhere.")
        if placeholders.is_placeholder(sidecar.stat()):
            raise Unreadable("It is only in the cloud.")
        with sidecar.open("rb") as file:
            return file.read(xmp.MAX_BYTES + 1)


def _new_sidecar(picture: Path, tags: Tags) -> Packet:
    """It starts from the latest sidecar, or else the file's own XMP, so that it hides nothing.

    But an editor would apply any develop settings in it, so it takes none that the pixels already
    have, or that are for another file. darktable reads its history only from "a.jpg.xmp".
    """
    latest = next(iter(tags.sidecars), None)
    packet = Packet(_read(latest) if latest else tags.packet)
    unwanted = ["darktable:", xmp.SIDECAR_FOR, *(() if latest else _DATES)]
    is_applied = packet.tags.get("crs:AlreadyApplied", "").lower() == "true"
    if is_applied or (latest and not sidecars.owns_short_name(picture)):
        unwanted.append("crs:")
    packet.remove(lambda name: name.startswith(tuple(unwanted)))
    packet.keep_only_keywords(tags.keywords())
    return packet
