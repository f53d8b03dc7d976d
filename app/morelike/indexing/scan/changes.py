"""Compares a scan with what is stored: what stayed, moved, changed, came and went."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from morelike.indexing.scan.files import File
from morelike.media import formats, placeholders
from morelike.names import composed

# A name that is used again and again, such as a webcam's, gathers ever more missing images.
_MOST_CANDIDATES = 3


class Known(NamedTuple):
    id: int
    path: str
    size: int | None
    mtime_ns: int | None
    content_hash: str | None
    missing: bool
    row: int | None


class Unread(NamedTuple):
    file: File
    candidates: list[Known]  # The images that it may turn out to be, the likeliest first.


@dataclass
class Changes:
    found: list[tuple[int, File]] = field(default_factory=list)  # Moved, touched, or back again.
    vanished: list[Known] = field(default_factory=list)
    to_read: list[Unread] = field(default_factory=list)


def compare(
    file_of: Callable[[str], Path], files: Sequence[File], known: Sequence[Known]
) -> Changes:
    """Match files to known images by content, so that a moved file keeps its id.

    Other content at a known path may be an edit or a different picture. Only reading it can tell.
    """
    known = sorted(known, key=lambda image: image.missing)  # Present images have first claim.
    unclaimed = {image.id: image for image in known}
    owners: dict[str, Known] = {}

    def claim(file: File, candidates: Sequence[Known]) -> None:
        free = [image for image in candidates if image.id in unclaimed]
        if free and file.path not in owners:
            owners[file.path] = unclaimed.pop(free[0].id)

    by_path = defaultdict(list)
    for image in known:
        by_path[composed(image.path)].append(image)

    def at_path_of(file: File) -> list[Known]:
        """However its accents are written."""
        return by_path.get(composed(file.path), [])

    for file in files:
        claim(file, [image for image in at_path_of(file) if image[1:4] == file])
    for file in files:
        claim(file, [image for image in at_path_of(file) if image[2:4] == file[1:]])

    # A file can match an unclaimed image only if it has the same size, so few files are hashed.
    by_content = defaultdict(list)
    for image in unclaimed.values():
        by_content[image.content_hash].append(image)
    sizes = {image.size for image in unclaimed.values()}
    same_size = [file for file in files if file.path not in owners and file.size in sizes]
    hashes = {file: hash_of(file_of(file.path)) for file in same_size}
    for file, content in hashes.items():
        claim(file, [image for image in at_path_of(file) if image.content_hash == content])
    for file, content in hashes.items():
        claim(file, by_content[content])

    changes = Changes()
    for file in files:
        if (owner := owners.get(file.path)) is None:
            earlier = [unclaimed.pop(old.id) for old in at_path_of(file) if old.id in unclaimed]
            earlier.sort(key=lambda image: (image.missing, -image.id))
            changes.to_read.append(Unread(file, earlier[:_MOST_CANDIDATES]))
        elif owner.row is None:
            changes.to_read.append(Unread(file, [owner]))
        elif owner.missing or owner[1:4] != file:
            changes.found.append((owner.id, file))
    changes.vanished = [image for image in unclaimed.values() if not image.missing]
    return changes


def hash_of(path: Path) -> str:
    """Empty for a file that must not be opened."""
    try:
        if formats.is_never_opened(path) or placeholders.is_placeholder(path.stat()):
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""  # Reading the picture will fail too, and give the reason.
