"""Finds what differs between a collection and its folders. Opens no file, and writes nothing."""

import time
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import sqlalchemy as sa

from morelike.errors import Unavailable
from morelike.indexing.scan.files import WHEN_AWAY, File, Scan, scan
from morelike.library.folder import Folder
from morelike.library.images import in_bulk
from morelike.library.library import Library
from morelike.library.tables import Collection, Image, PassedOver, listed_images
from morelike.media import placeholders, sidecars
from morelike.names import unescape

QUIET_SECONDS = 2.0  # A file that was written to more recently may still be being copied.


class Note(NamedTuple):
    """Why a file or a folder is not read at all."""

    reason: str
    left_out: bool  # On purpose, and not for a fault.


@dataclass
class Survey:
    found: Scan = field(default_factory=Scan)
    # Why, for each folder that cannot be read, by id. All that is stored about it stands.
    away: dict[int, str] = field(default_factory=dict)
    unread: list[File] = field(default_factory=list)  # New, changed, or skipped last time.
    unmatched: list[int] = field(default_factory=list)  # Images whose file has changed or gone.
    outdated: dict[int, str] = field(default_factory=dict)  # PassedOver's paths, by id.
    notes: dict[str, Note] = field(default_factory=dict)  # The new ones, by path.
    passed_over: int = 0  # How many of the files are known not to be read.
    is_waiting: bool = False  # For files that are still being written.
    has_changes: bool = False  # Whether a scan would do more than try skipped files again.

    def is_away(self, collection: Collection, path: str) -> bool:
        return bool(self.away) and collection.folder_of(path).id in self.away

    def leaves_out(self, path: str) -> bool:
        """Whether the file is left out, or lies in a folder that is."""
        is_placeholder = path in self.found.placeholders
        while path and path not in self.found.left_out:
            path = path.rpartition("/")[0]
        return is_placeholder or bool(path)

    def with_other_sidecars(self) -> list[str]:
        """The paths of the files whose sidecars have appeared, changed or gone."""
        unread, names = {file.path for file in self.unread}, defaultdict(list)
        for path in (*unread, *self.outdated.values()):
            if sidecars.may_be_sidecar(path):
                folder, _, name = path.rpartition("/")
                names[folder].append(unescape(name))
        changed = {folder: sidecars.Sidecars(some) for folder, some in names.items()}
        paths = []
        for path, _, _ in self.found.entries if changed else []:
            folder, _, name = path.rpartition("/")
            if folder in changed and path not in unread and changed[folder].of(unescape(name)):
                paths.append(path)
        return paths


def survey(library: Library, collection: Collection, *, patient: bool) -> Survey:
    """A `patient` survey leaves the files that are still being written as they are stored."""
    result = Survey()
    found = result.found
    for folder in collection.folders:
        try:
            found.extend(_scan_one(library, collection, folder))
        except Unavailable as error:
            result.away[folder.id] = str(error)
    if len(result.away) == len(collection.folders):
        return result
    listed = listed_images(collection.id).with_only_columns(
        Image.path, Image.size, Image.mtime_ns, Image.id
    )
    passed = sa.select(
        *(getattr(PassedOver, name) for name in (*File._fields, *Note._fields, "id"))
    ).where(PassedOver.collection_id == collection.id)
    here = [folder for folder in collection.folders if folder.id not in result.away]
    if result.away:
        listed = listed.where(sa.or_(*(collection.lies_in(f, Image.path) for f in here)))
        passed = passed.where(sa.or_(*(collection.lies_in(f, PassedOver.path) for f in here)))
    with library.database.read() as db:
        paths, *numbers = in_bulk(db, listed)
        records = {record[:3]: record for record in db.connection().execute(passed).all()}

    sizes, stamps, ids = (column.tolist() for column in numbers)
    images = dict(zip(zip(paths, sizes, stamps, strict=True), ids, strict=True))
    changed = [File(*file) for file in found.entries if images.pop(file, None) is None]
    indexed_paths = {path for path, _, _ in images}
    result.notes = {path: Note(reason, False) for path, reason in found.problems.items()}
    result.notes |= {path: Note(reason, True) for path, reason in found.left_out.items()}
    held_back = set()
    for file in changed:
        # Skipped pictures are tried again each time; files known to be something else are not.
        if (record := records.get(file)) and record.reason is None:
            del records[file]
            result.passed_over += 1
        elif file.path in found.placeholders and file.path in indexed_paths:
            held_back.add(file.path)  # Its vector and its thumbnail still serve.
        elif file.path in found.placeholders:
            result.notes[file.path] = Note(placeholders.REASON, True)
            result.passed_over += 1
        elif patient and abs(time.time() - file.mtime_ns / 1e9) < QUIET_SECONDS:
            held_back.add(file.path)
            result.is_waiting = True
        else:
            result.unread.append(file)

    for record in records.values():
        if result.notes.get(record.path) == (record.reason, record.left_out):
            del result.notes[record.path]
        elif record.path not in held_back:
            result.outdated[record.id] = record.path
    result.unmatched = [id for (path, _, _), id in images.items() if path not in held_back]
    retried = sum(file in records for file in result.unread)
    result.has_changes = bool(result.unmatched or result.notes) or (
        max(len(result.unread), len(result.outdated)) > retried
    )
    return result


def _scan_one(library: Library, collection: Collection, folder: Folder) -> Scan:
    others = [each for each in collection.folders if each.id != folder.id]
    found = scan(folder.root, collection.excludes, library.settings, folder.prefix, others)
    if not (found.entries or found.left_out):
        present = sa.select(Image.id).where(
            Image.collection_id == collection.id,
            ~Image.missing,
            collection.lies_in(folder, Image.path),
        )
        with library.database.read() as db:
            if db.scalar(present.limit(1)):
                raise Unavailable(f"The folder {folder.place} is empty now. {WHEN_AWAY}")
    return found
