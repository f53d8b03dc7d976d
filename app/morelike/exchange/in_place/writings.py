"""Writes a list's keywords and stars into the sidecars beside its pictures, and undoes that.

What a file held is in the database before the file is touched, so a crash loses nothing.
"""

import hashlib
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import FileLock

from morelike.errors import Conflict, Forbidden, NotFound, Unavailable, UserError, explain
from morelike.exchange.export import formats, photo_editors, sidecar_merging
from morelike.exchange.export.contents import Export
from morelike.exchange.export.sidecar_merging import CannotKeep, Picture, Sidecar
from morelike.exchange.in_place import files
from morelike.exchange.in_place.outcome import LeftAlone, Outcome
from morelike.exchange.in_place.tables import Writing, WrittenSidecar
from morelike.library.folder import Folder
from morelike.library.library import Library
from morelike.library.tables import Collection, Image
from morelike.media import decoding, sidecars
from morelike.names import counted
from morelike.settings import Settings
from morelike.storage.database import Transaction, fetch, in_parts
from morelike.storage.files import flush

PICTURES_A_COMMIT = 1000
_WRITERS = 8


def write(library: Library, export: Export) -> Outcome:
    """A picture whose sidecars cannot be written is named in the outcome, and the rest go on."""
    pictures, marks = sidecar_merging.pictures_of(export), formats.marks_in_words(export)
    groups = sidecar_merging.by_short_name(pictures)
    writing = Writing(collection_id=export.collection.id, title=export.title, marks=marks)
    with _working_in(library, export.collection) as work:
        for start in range(0, len(groups), PICTURES_A_COMMIT):
            some = groups[start : start + PICTURES_A_COMMIT]
            plans = [_plan(work, export, group) for group in some]
            planned = [each for plan in plans for each in plan]
            _remember(library, work, writing, planned)
            _side_by_side(partial(_carry_out, work), plans)
            work.settle({sidecar.picture.path for sidecar in planned})
    if writing.id and not work.written:
        with library.database.write() as db:
            db.execute(sa.delete(Writing).where(Writing.id == writing.id))
    summary = f"Wrote {counted(len(work.written), 'sidecar')}, with {marks}."
    if not (work.written or work.left_alone):
        summary = f"Nothing was written: the sidecars already have {marks}."
        summary = summary if pictures else "Nothing was written: the list is empty."
    outcome = work.outcome(writing.id if work.written else None, summary)
    outcome.notes = photo_editors.notes(export)
    return outcome


def undo(library: Library, collection: Collection, writing_id: int | None = None) -> Outcome:
    """By default, the latest writing that stands. A sidecar that has changed since stays."""
    with _working_in(library, collection) as work:
        with library.database.read() as db:
            writing = _to_undo(db, collection, writing_id)
            if writing.undone:
                return work.outcome(
                    writing.id, f"The writing for “{writing.title}” was already undone."
                )
            rewritten = _written_since(db, writing)
            ours = sa.select(WrittenSidecar.id).where(WrittenSidecar.writing_id == writing.id)
            ids = db.scalars(ours.order_by(WrittenSidecar.id)).all()
        edited = []
        for some in in_parts(ids):
            with library.database.read() as db:
                query = sa.select(WrittenSidecar).where(WrittenSidecar.id.in_(some))
                records = db.scalars(query.order_by(WrittenSidecar.id)).all()
            # A later writing may have given a file the very same bytes.
            for path in rewritten.intersection(each.path for each in records):
                work.left_alone[path] = "It has been written again since. Undo that writing first."
            records = [each for each in records if each.path not in rewritten]
            are_back = _side_by_side(partial(_put_back, work), records)
            edited += [r.path for r, is_back in zip(records, are_back, strict=True) if not is_back]
            work.settle({each.picture for each in records})
        if not work.left_alone:  # Otherwise the next undo tries those files again.
            with library.database.write() as db:
                fetch(db, Writing, writing.id).undone = True
    for path in edited:
        work.left_alone[path] = "It has been edited, moved or removed since it was written."
    put_back = counted(len(work.written), "sidecar")
    return work.outcome(writing.id, f"Undid the writing of {put_back} for “{writing.title}”.")


def latest_first(collection_id: int) -> sa.Select[Writing]:
    query = sa.select(Writing).where(Writing.collection_id == collection_id)
    return query.order_by(Writing.id.desc())


def latest_standing(db: Transaction, collection_id: int) -> Writing | None:
    return db.scalar(latest_first(collection_id).where(~Writing.undone).limit(1))


@dataclass
class _Work:
    """What one writing or one undo has done so far."""

    library: Library
    collection: Collection
    refusals: dict[int, UserError]  # For the folders, by id, that nothing is written to.
    written: list[str] = field(default_factory=list)
    left_alone: dict[str, str] = field(default_factory=dict)
    changed_folders: set[Path] = field(default_factory=set)

    def path_of(self, file: Path) -> str:
        path = self.collection.path_of(file)
        assert path is not None
        return path

    def check(self, file: Path) -> None:
        """A folder that cannot be written to does not hold up the collection's others."""
        folder = self.collection.folder_of(self.path_of(file))
        if refusal := self.refusals.get(folder.id):
            raise Conflict(str(refusal))
        files.check(folder.root, file)

    @contextmanager
    def trying(self, file: Path) -> Iterator[None]:
        try:
            yield
        except CannotKeep as error:
            way_out = "Save it again from your photo editor, or move it away."
            self.left_alone[self.path_of(error.file)] = f"{error} {way_out}"
        except Conflict as error:
            self.left_alone[self.path_of(file)] = str(error)
        except OSError as error:
            self.left_alone[self.path_of(file)] = (
                f"It cannot be written ({explain(error)}). Check that its folder is there, is not "
                "read-only, and has room."
            )

    def replace(self, file: Path, old: bytes | None, new: bytes | None, mtime_ns: int) -> None:
        self.check(file)
        files.replace(file, old, new, mtime_ns)
        self.written.append(self.path_of(file))
        self.changed_folders.add(file.parent)

    def settle(self, pictures: Iterable[str]) -> None:
        """Make the changes survive a power cut, and show them without waiting for a scan."""
        while self.changed_folders:
            with suppress(OSError):  # Some shares cannot sync a folder.
                flush(self.changed_folders.pop())
        sidecars.forget_listings()
        facts = {}
        for path in pictures:
            with suppress(OSError, UserError):  # The next scan says what is wrong with it.
                tags = decoding.tags_of(self.collection.file(path))
                facts[path] = decoding.facts_in(tags)
        for paths in in_parts(list(facts)):
            with self.library.database.write() as db:
                fetch(db, Collection, self.collection.id).next_version()
                present = sa.select(Image.id, Image.path).where(
                    Image.collection_id == self.collection.id, ~Image.missing, Image.path.in_(paths)
                )
                if changes := [{"id": id, **facts[path]} for id, path in db.execute(present)]:
                    db.execute(sa.update(Image), changes)

    def outcome(self, id: int | None, summary: str) -> Outcome:
        if self.left_alone:
            summary += f" Left {counted(len(self.left_alone), 'file')} alone."
        return Outcome(
            id=id,
            summary=summary,
            written=sorted(self.written),
            left_alone=[
                LeftAlone(path=p, reason=why) for p, why in sorted(self.left_alone.items())
            ],
            next_steps=photo_editors.NEXT_STEPS if self.written else {},
        )


@contextmanager
def _working_in(library: Library, collection: Collection) -> Iterator[_Work]:
    settings = library.settings
    if collection.folder is None:
        raise Conflict(f"“{collection.name}” holds vectors with no pictures, and so no sidecars.")
    refusals = {each.id: why for each in collection.folders if (why := _refusal(settings, each))}
    if len(refusals) == len(collection.folders):
        raise next(iter(refusals.values()))
    # One lock for all collections, since several can share a folder.
    with FileLock(settings.data_dir / "locks" / "sidecars.lock"):
        sidecars.forget_listings()
        yield _Work(library, collection, refusals)


def _refusal(settings: Settings, folder: Folder) -> UserError | None:
    if "roots" in settings.model_fields_set and not settings.is_below_roots(folder.root.resolve()):
        return Forbidden(
            f"{folder.place} is outside MORELIKE_ROOTS, so nothing is written there. Add it to "
            "that setting, or export the sidecars as a ZIP."
        )
    with suppress(OSError):
        if any(folder.root.iterdir()):  # An unplugged drive may leave an empty folder.
            return None
    return Unavailable(f"The folder {folder.place} is gone. Plug in its drive.")


def _plan(work: _Work, export: Export, group: Sequence[Picture]) -> list[Sidecar]:
    """None of the group's sidecars if none would change, or else all, to keep their order."""
    planned = []
    for picture in group:
        with work.trying(picture.file):
            if not export.is_readable(picture.path):
                raise Conflict("It is gone or cannot be read. Scan the folder again.")
            own, faults = sidecar_merging.sidecars_of(picture), len(work.left_alone)
            for sidecar in own:
                with work.trying(sidecar.file):
                    work.check(sidecar.file)
            # One sidecar alone could hide what the other holds.
            planned += own if len(work.left_alone) == faults else []
    is_new = any(each.content != each.before for each in planned)
    return sidecar_merging.in_writing_order(planned) if is_new else []


def _remember(library: Library, work: _Work, writing: Writing, planned: Sequence[Sidecar]) -> None:
    if not planned:
        return
    records = [
        {
            "path": work.path_of(each.file),
            "picture": each.picture.path,
            "before": each.before,
            "before_mtime_ns": each.before_mtime_ns,
            "digest": _digest(each.content),
        }
        for each in planned
    ]
    with library.database.write() as db:
        fetch(db, Collection, writing.collection_id)  # It may have been removed meanwhile.
        db.add(writing)
        db.flush()
        db.execute(sa.insert(WrittenSidecar), [{"writing_id": writing.id, **r} for r in records])


def _carry_out(work: _Work, plan: Sequence[Sidecar]) -> None:
    for sidecar in plan:
        with work.trying(sidecar.file):
            work.replace(sidecar.file, sidecar.before, sidecar.content, time.time_ns())


def _side_by_side(task: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
    """Most of the time goes into waiting for the disk, which can sync many files at once."""
    with ThreadPoolExecutor(_WRITERS) as pool:
        return list(pool.map(task, items))


def _to_undo(db: Transaction, collection: Collection, writing_id: int | None) -> Writing:
    if writing_id is None:
        if (writing := latest_standing(db, collection.id)) is None:
            raise Conflict(f"There are no written sidecars to undo in “{collection.name}”.")
    elif (writing := fetch(db, Writing, writing_id)).collection_id != collection.id:
        raise NotFound(f"The writing {writing_id} belongs to collection {writing.collection_id}.")
    return writing


def _written_since(db: Transaction, writing: Writing) -> set[str]:
    """The paths of the later writings that stand."""
    later = sa.select(Writing.id).where(
        Writing.collection_id == writing.collection_id, Writing.id > writing.id, ~Writing.undone
    )
    return set(
        db.scalars(sa.select(WrittenSidecar.path).where(WrittenSidecar.writing_id.in_(later)))
    )


def _put_back(work: _Work, record: WrittenSidecar) -> bool:
    """False if the file is neither as it was written, nor as it was before."""
    if reason := _why_it_waits(work, record.path):
        work.left_alone[record.path] = reason
        return True
    with work.trying(file := work.collection.file(record.path)):
        if not file.parent.is_dir():
            return False
        work.check(file)
        files.clear_draft(file)
        content = files.read(file)
        if content is None or _digest(content) != record.digest:
            return content == record.before
        # With its old time, since the latest of a picture's sidecars counts.
        work.replace(file, content, record.before, record.before_mtime_ns or 0)
    return True


def _why_it_waits(work: _Work, path: str) -> str | None:
    """A sidecar whose folder is away, or has been removed, can still be put back later."""
    collection = work.collection
    try:
        folder = collection.folder_of(path)
    except Conflict as error:
        return str(error)
    was_elsewhere = any(f.name and path.startswith(f.prefix) for f in collection.former_folders)
    if was_elsewhere and not folder.name and not collection.file(path).parent.is_dir():
        return f"Its folder has been removed from “{collection.name}”. Add that again."
    return str(work.refusals.get(folder.id, "")) or None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
