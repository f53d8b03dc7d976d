"""Lists the files below a folder, without opening any."""

import fnmatch
import os
import stat
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from morelike.errors import Unavailable, explain
from morelike.indexing.scan import preview_folders
from morelike.library.folder import Folder
from morelike.media import placeholders
from morelike.names import composed, escape, folded
from morelike.settings import Settings

# Ends each message about a folder that is gone. Its page then asks for the folder's new place.
WHEN_AWAY = (
    "If it is on a drive, plug that in and scan again. If it has moved, give its new place on the "
    "collection's page, or with “morelike collections move”. No answer is lost."
)
_LEADS_OUTSIDE = "The link leads outside MORELIKE_ROOTS. Add its target there to have it followed."
_COVERED = "The link leads to a folder that is already covered."
_NAME_TAKEN = (
    "It has the name that the collection gives to {}, so it is not read. Rename it, or remove "
    "that folder from the collection and add it under another name."
)
_SYSTEM_NAMES = {"@eadir", "__macosx", "system volume information"}


class File(NamedTuple):
    path: str  # As an image's.
    size: int
    mtime_ns: int


@dataclass
class Scan:
    # The fields of each File. Plain tuples are made sooner, and the garbage collector skips them.
    entries: list[tuple[str, int, int]] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)  # The reason, by path.
    left_out: dict[str, str] = field(default_factory=dict)  # Likewise, for caches and stubs.
    placeholders: set[str] = field(default_factory=set)  # The files that must not be opened.
    folders: list[str] = field(default_factory=list)  # The full path of each that was listed.

    @property
    def files(self) -> list[File]:
        return [File(*entry) for entry in self.entries]

    def extend(self, other: "Scan") -> None:
        self.entries += other.entries
        self.problems |= other.problems
        self.left_out |= other.left_out
        self.placeholders |= other.placeholders
        self.folders += other.folders


def scan(
    root: Path,
    excludes: Sequence[str],
    settings: Settings,
    top: str = "",
    others: Sequence[Folder] = (),
) -> Scan:
    """Files in order of their paths. Links are followed, but no folder is read twice.

    The paths begin with `top`. `others` are the collection's other folders.
    """
    taken = {folded(other.name): other.place for other in others}
    found = Scan()
    patterns = [
        _folded(each).replace("\\", "/").removeprefix("./").rstrip("/") for each in excludes
    ]
    ours = {str(settings.data_dir), str(settings.cache_dir)}
    seen = {str(parent) for parent in root.parents}  # A link to a parent would also form a loop.
    pending = deque([(top, str(root))])
    while pending:
        prefix, folder = pending.popleft()
        if folder in seen or (prefix != top and _lies_in_any(folder, others)):
            found.problems[prefix[:-1]] = _COVERED
            continue
        seen.add(folder)
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError as error:
            if prefix == top:
                raise Unavailable(
                    f"The folder {escape(root)} cannot be read ({explain(error)}). {WHEN_AWAY}"
                ) from error
            found.problems[prefix[:-1]] = f"The folder cannot be read ({explain(error)})."
            continue
        folder_name = os.path.basename(folder)
        if prefix != top and (reason := preview_folders.reason_by_marker(folder_name, entries)):
            found.left_out[prefix[:-1]] = reason
            continue
        found.folders.append(folder)
        for name in sorted(entries):
            entry, is_stub = entries[name], False
            if name[0] == "." and (behind := placeholders.name_behind_stub(name)):
                name, is_stub = (name, False) if behind in entries else (behind, True)
            path = prefix + escape(name)
            if is_hidden(name) or (patterns and _is_excluded(name, path, patterns)):
                continue
            if not prefix and (place := taken.get(folded(path))) and os.path.isdir(entry.path):
                found.problems[path] = _NAME_TAKEN.format(place)
                continue
            if is_stub:
                found.left_out[path] = placeholders.REASON
                continue
            if entry.is_symlink() and not settings.may_follow(root, entry.path):
                found.left_out[path] = _LEADS_OUTSIDE
                continue
            try:
                status = entry.stat()
            except OSError as error:
                kind = "link leads nowhere" if entry.is_symlink() else "file cannot be read"
                found.problems[path] = f"The {kind} ({explain(error)})."
                continue
            if stat.S_ISREG(status.st_mode):
                found.entries.append((path, status.st_size, stamp_of(status)))
                if placeholders.is_placeholder(status):
                    found.placeholders.add(path)
            elif not stat.S_ISDIR(status.st_mode) or os.path.realpath(entry.path) in ours:
                continue
            elif reason := preview_folders.reason_to_leave_out(entry.path, root):
                found.left_out[path] = reason
            elif entry.is_symlink():
                # Links go last, so that pictures keep their real paths.
                pending.append((f"{path}/", os.path.realpath(entry.path)))
            else:
                pending.appendleft((f"{path}/", entry.path))
    found.entries.sort()
    return found


def stamp_of(status: os.stat_result) -> int:
    """The mtime, wrapped so that a date like 1601 fits in 64 bits. Only compare it for equality."""
    return status.st_mtime_ns % 2**63


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in _SYSTEM_NAMES


def _lies_in_any(folder: str, others: Sequence[Folder]) -> bool:
    return any(f"{folder}{os.sep}".startswith(os.path.join(each.root, "")) for each in others)


def _is_excluded(name: str, path: str, patterns: list[str]) -> bool:
    texts = (_folded(name), _folded(path))
    return any(fnmatch.fnmatchcase(text, pattern) for pattern in patterns for text in texts)


def _folded(text: str) -> str:
    return composed(text).lower()
