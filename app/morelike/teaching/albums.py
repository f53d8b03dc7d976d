"""Every change to an album. Each is one step of its history, which undo and redo reverse.

The album itself holds the present list. A step holds the members that went and those that came,
each with its place, so it can be applied in either direction.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

import numpy as np
import sqlalchemy as sa
from pydantic import BaseModel

from morelike.errors import UserError
from morelike.library import albums, images
from morelike.library.stacks import exposures, identical
from morelike.library.tables import Album
from morelike.selection.pictures import Pictures
from morelike.selection.snapshot import Snapshot
from morelike.storage.database import fetch, now
from morelike.teaching.history import History, Step, StepSummary
from morelike.teaching.tables import SubjectRecord

_KIND = "album"  # Steps belong to a record of the subjects' table, so its first change adds one.


class _Members(BaseModel):
    ids: list[int] = []
    places: list[int] = []  # Ascending.


class _Change(BaseModel):
    verb: Literal["adding", "taking out", "moving", "renaming"]
    went: _Members = _Members()
    came: _Members = _Members()
    names: tuple[str, str] | None = None  # The old one and the new.

    def reversed(self) -> "_Change":
        names = self.names and (self.names[1], self.names[0])
        return _Change(verb=self.verb, went=self.came, came=self.went, names=names)


class AlbumHistory:
    """One album in one snapshot. To change it, use `editing`."""

    def __init__(self, snapshot: Snapshot, album_id: int) -> None:
        self._db, self.album = snapshot.db, fetch(snapshot.db, Album, album_id)
        own = {"kind": _KIND, "number": album_id, "collection_id": self.album.collection_id}
        stored = self._db.scalar(sa.select(SubjectRecord).filter_by(**own))
        self._record = stored or SubjectRecord(**own)
        self.history = History(snapshot, self._record)

    def summary_of(self, step: Step) -> StepSummary:
        change, collection_id = _Change.model_validate(step.settings), self.album.collection_id
        if change.names:
            return StepSummary("renaming “{}” to “{}”".format(*change.names))
        ids = change.came.ids or change.went.ids
        shown = Pictures.of(ids, exposures.shown_ids(self._db, collection_id, ids)).shown_ids
        return StepSummary(
            f"{change.verb} {images.in_words(self._db, collection_id, shown)}", shown
        )

    def rename(self, name: str) -> None:
        if (name := self._unique(name)) != self.album.name:
            self._do(_Change(verb="renaming", names=(self.album.name, name)))

    def add(self, ids: Sequence[int]) -> None:
        """At the end. One that is a member already keeps its place."""
        new, size = albums.each_once(ids), len(self.album.ids)
        if len(new := new[~np.isin(new, self._members)]):
            came = _Members(ids=new.tolist(), places=[*range(size, size + len(new))])
            self._do(_Change(verb="adding", came=came))

    def take_out(self, ids: Sequence[int]) -> None:
        if (went := self._places_of(self._with_files(ids))).ids:
            self._do(_Change(verb="taking out", went=went))

    def move(self, ids: Sequence[int], before_id: int | None) -> None:
        """Put these members, in the order given, before another one or else at the end."""
        members, named = (
            self._members,
            self._now([*ids, *([] if before_id is None else [before_id])]),
        )
        if len(strangers := named[~np.isin(named, members)]):
            raise UserError(f"Image {strangers[0]} is not in “{self.album.name}”. Add it first.")
        went = self._places_of(files := self._with_files(ids))
        turn = {id: place for place, id in enumerate(files)}
        moved = self.album.ids[sorted(went.places, key=lambda at: turn[members[at]])].tolist()
        end = len(members)
        if before_id is not None:  # Before all the files of that picture.
            shown = exposures.shown_ids(self._db, self.album.collection_id, [int(named[-1])])
            end = self._places_of(self._with_files(shown)).places[0]
        start = end - int(np.searchsorted(went.places, end))
        if (came := _Members(ids=moved, places=[*range(start, start + len(moved))])) != went:
            self._do(_Change(verb="moving", went=went, came=came))

    def undo(self) -> StepSummary | None:
        """Returns what it reversed."""
        if (step := next(self.history.undoable(None), None)) is None:
            return None
        self._apply(
            _Change.model_validate(step.settings).reversed(), Step("undo", target_id=step.id)
        )
        return self.summary_of(step)

    def redo(self) -> StepSummary | None:
        if (undo := self.history.to_redo(None)) is None:
            return None
        step = self.history.substance_of(undo)
        self._apply(_Change.model_validate(step.settings), Step("redo", target_id=undo.id))
        return self.summary_of(step)

    def remove(self) -> None:
        """Whatever works on it keeps the pictures that it has now."""
        self.album.removed = True
        if self._record in self._db:
            self._db.delete(self._record)

    @property
    def _members(self) -> np.ndarray:
        """For each place, the image that is listed there."""
        return self._now(self.album.ids)

    def _unique(self, name: str) -> str:
        return albums.unique_name(self._db, self.album.collection_id, name, self.album.id)

    def _now(self, ids: Sequence[int] | np.ndarray) -> np.ndarray:
        return identical.with_stand_ins(self._db, self.album.collection_id, ids)

    def _with_files(self, ids: Sequence[int]) -> list[int]:
        return exposures.with_raw_files(self._db, self.album.collection_id, self._now(ids).tolist())

    def _places_of(self, ids: Sequence[int]) -> _Members:
        places = np.flatnonzero(np.isin(self._members, ids))
        return _Members(ids=self.album.ids[places].tolist(), places=places.tolist())

    def _do(self, change: _Change) -> None:
        self._apply(change, Step("change", settings=change.model_dump(exclude_defaults=True)))

    def _apply(self, change: _Change, step: Step) -> None:
        others, came = np.delete(self.album.ids, change.went.places), change.came
        before = np.array(came.places, int) - np.arange(len(came.places))
        self.album.image_ids = np.insert(others, before, came.ids).tobytes()
        if change.names:  # On an undo, another album may have taken the name meanwhile.
            self.album.name = self._unique(change.names[1])
        self.album.updated_at = now()
        self._db.add(self._record)
        self._db.flush()
        self.history.add([step])


@contextmanager
def editing(snapshot: Snapshot, album_id: int) -> Iterator[AlbumHistory]:
    """The album as it is now, in a write transaction. Make one change in each."""
    with snapshot.writing() as current:
        yield AlbumHistory(current, album_id)
