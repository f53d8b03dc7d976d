"""Every change to an album. Each is one step of its history, which undo and redo reverse.

The album itself holds the present list. A step holds the members that went and those that came,
each with its place, so it can be applied in either direction. A live album has no list, so
its steps hold what the owner said of single pictures.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal

import numpy as np
import sqlalchemy as sa
from pydantic import BaseModel

from morelike.errors import Conflict, UserError
from morelike.library import albums, images
from morelike.library.stacks import exposures, identical
from morelike.library.tables import Album
from morelike.selection.pictures import Pictures
from morelike.selection.resolving import members
from morelike.selection.snapshot import Snapshot
from morelike.selection.value import Following
from morelike.storage.database import fetch, now
from morelike.teaching.answers import Answer
from morelike.teaching.editing import store_answers
from morelike.teaching.history import History, Step, StepSummary
from morelike.teaching.subject import owner_of
from morelike.teaching.tables import SubjectRecord

Combination = Literal["both", "either", "without"]
_KIND = "album"  # Steps belong to a record of the subjects' table, so its first change adds one.


class _Members(BaseModel):
    ids: list[int] = []
    places: list[int] = []  # Ascending.


class _Change(BaseModel):
    verb: Literal["adding", "taking out", "moving", "renaming", "judging", "fixing"]
    went: _Members = _Members()
    came: _Members = _Members()
    names: tuple[str, str] | None = None  # The old one and the new, as in all pairs below.
    follows: tuple[Following | None, Following | None] | None = None
    # By image id: a live album's own verdicts, and the values of the answers for its subject.
    verdicts: dict[int, tuple[bool | None, bool | None]] = {}
    answers: dict[int, tuple[int | None, int | None]] = {}

    def reversed(self) -> "_Change":
        return _Change(
            verb=self.verb,
            went=self.came,
            came=self.went,
            names=self.names and self.names[::-1],
            follows=self.follows and self.follows[::-1],
            verdicts={id: pair[::-1] for id, pair in self.verdicts.items()},
            answers={id: pair[::-1] for id, pair in self.answers.items()},
        )


class AlbumHistory:
    """One album in one snapshot. To change it, use `editing`."""

    def __init__(self, snapshot: Snapshot, album_id: int) -> None:
        self._snapshot, self._db = snapshot, snapshot.db
        self.album = fetch(snapshot.db, Album, album_id)
        self._following = Following.of(self.album)
        own = {"kind": _KIND, "number": album_id, "collection_id": self.album.collection_id}
        stored = self._db.scalar(sa.select(SubjectRecord).filter_by(**own))
        self._record = stored or SubjectRecord(**own)
        self.history = History(snapshot, self._record)

    def summary_of(self, step: Step) -> StepSummary:
        change, collection_id = _Change.model_validate(step.settings), self.album.collection_id
        if change.names:
            return StepSummary("renaming “{}” to “{}”".format(*change.names))
        if change.follows:
            return StepSummary("making it a fixed list")
        ids = change.came.ids or change.went.ids or [*(change.answers | change.verdicts)]
        shown = Pictures.of(ids, exposures.shown_ids(self._db, collection_id, ids)).shown_ids
        return StepSummary(
            f"{change.verb} {images.in_words(self._db, collection_id, shown)}", shown
        )

    def rename(self, name: str) -> None:
        if (name := self._unique(name)) != self.album.name:
            self._do(_Change(verb="renaming", names=(self.album.name, name)))

    def add(self, ids: Sequence[int]) -> None:
        """At the end. One that is a member already keeps its place."""
        if self._following:
            self._bring_back(self._following, ids)
            return
        new, size = albums.each_once(ids), len(self.album.ids)
        if len(new := new[~np.isin(new, self._members)]):
            came = _Members(ids=new.tolist(), places=[*range(size, size + len(new))])
            self._do(_Change(verb="adding", came=came))

    def take_out(self, ids: Sequence[int]) -> None:
        if self._following:
            shown = np.array(self._shown(ids), int)
            inside = shown[np.isin(shown, members(self._snapshot, self.album.id))].tolist()
            self._judge("taking out", dict.fromkeys(inside, False))
        elif (went := self._places_of(self._with_files(ids))).ids:
            self._do(_Change(verb="taking out", went=went))

    def move(self, ids: Sequence[int], before_id: int | None) -> None:
        """Put these members, in the order given, before another one or else at the end."""
        if self._following:
            raise self._only_if_fixed("has its subject's order")
        listed, named = (
            self._members,
            self._now([*ids, *([] if before_id is None else [before_id])]),
        )
        if len(strangers := named[~np.isin(named, listed)]):
            raise UserError(f"Image {strangers[0]} is not in “{self.album.name}”. Add it first.")
        went = self._places_of(files := self._with_files(ids))
        turn = {id: place for place, id in enumerate(files)}
        moved = self.album.ids[sorted(went.places, key=lambda at: turn[listed[at]])].tolist()
        end = len(listed)
        if before_id is not None:  # Before all the files of that picture.
            shown = exposures.shown_ids(self._db, self.album.collection_id, [int(named[-1])])
            end = self._places_of(self._with_files(shown)).places[0]
        start = end - int(np.searchsorted(went.places, end))
        if (came := _Members(ids=moved, places=[*range(start, start + len(moved))])) != went:
            self._do(_Change(verb="moving", went=went, came=came))

    def confirm(self, verdicts: Mapping[int, bool]) -> None:
        """Say of each image whether it belongs. The subject learns what an answer can tell it."""
        if self._following is None:
            raise Conflict(f"“{self.album.name}” is not live, so it has nothing new to confirm.")
        images.checked_ids(self._db, self.album.collection_id, [*verdicts])
        source, own = self._following.source, dict[int, bool | None]()
        subject, answers = owner_of(self._snapshot, source), {}
        said = {a.left_id: a.value for a in (subject.answers if subject else ()) if not a.annotator}
        for id, belongs in zip(self._shown([*verdicts]), verdicts.values(), strict=True):
            answer = subject.answer_about(source, id, belongs=belongs) if subject else None
            own[id] = None if answer else belongs
            if answer and answer.value != said.get(id):
                answers[id] = (said.get(id), answer.value)
        self._judge("judging", own, answers)

    def stop_following(self) -> None:
        """A live album becomes a fixed list of the pictures that it has now."""
        if self._following:
            ids = members(self._snapshot, self.album.id).tolist()
            came = _Members(ids=ids, places=[*range(len(ids))])
            self._do(_Change(verb="fixing", came=came, follows=(self._following, None)))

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
        self.stop_following()
        self.album.removed = True
        if self._record in self._db:
            self._db.delete(self._record)

    @property
    def _members(self) -> np.ndarray:
        """For each place, the image that is listed there."""
        return self._now(self.album.ids)

    def _bring_back(self, following: Following, ids: Sequence[int]) -> None:
        shown, inside = self._shown(ids), members(self._snapshot, self.album.id).tolist()
        if not {*following.left_out, *inside}.issuperset(shown):
            raise self._only_if_fixed("takes only what its subject lists")
        self._judge("adding", dict.fromkeys(set(following.left_out).intersection(shown), True))

    def _judge(
        self,
        verb: Literal["adding", "taking out", "judging"],
        verdicts: Mapping[int, bool | None],
        answers: dict[int, tuple[int | None, int | None]] | None = None,
    ) -> None:
        assert self._following is not None
        old = self._following.verdicts
        changed = {id: (old.get(id), new) for id, new in verdicts.items() if new != old.get(id)}
        if changed or answers:
            self._do(_Change(verb=verb, verdicts=changed, answers=answers or {}))

    def _only_if_fixed(self, cause: str) -> Conflict:
        return Conflict(
            f"“{self.album.name}” is live, so it {cause}. Teach that, or make the album a fixed "
            "list first."
        )

    def _shown(self, ids: Sequence[int]) -> Sequence[int]:
        return exposures.shown_ids(self._db, self.album.collection_id, self._now(ids).tolist())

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
        self._apply(
            change, Step("change", settings=change.model_dump(mode="json", exclude_defaults=True))
        )

    def _apply(self, change: _Change, step: Step) -> None:
        others, came = np.delete(self.album.ids, change.went.places), change.came
        before = np.array(came.places, int) - np.arange(len(came.places))
        self.album.image_ids = np.insert(others, before, came.ids).tobytes()
        if change.names:  # On an undo, another album may have taken the name meanwhile.
            self.album.name = self._unique(change.names[1])
        following = change.follows[1] if change.follows else self._following
        self.album.follows = self._after(following, change) if following else None
        self.album.updated_at = now()
        self._db.add(self._record)
        self._db.flush()
        self.history.add([step])

    def _after(self, following: Following, change: _Change) -> dict[str, Any]:
        """As it is stored. The subject is given its answers on the way."""
        if change.answers and (subject := owner_of(self._snapshot, following.source)):
            values = {id: new for id, (_, new) in change.answers.items()}
            given = [Answer(id, id, value, withdrawn=value is None) for id, value in values.items()]
            store_answers(subject, given, None)
        verdicts = following.verdicts | {id: new for id, (_, new) in change.verdicts.items()}
        kept = {id: belongs for id, belongs in verdicts.items() if belongs is not None}
        return following.model_copy(update={"verdicts": kept}).model_dump(mode="json")


def create_live(snapshot: Snapshot, collection_id: int, name: str, following: Following) -> Album:
    with snapshot.writing() as current:
        if (subject := owner_of(current, source := following.source)) is None:
            raise Conflict(f"That {source.kind} has just been removed. Choose another list.")
        subject.record.is_look_up = False
        album = albums.create(current.db, collection_id, name, [])
        spelt_out = {"source": subject.part(source.scope, source.options)}
        album.follows = following.model_copy(update=spelt_out).model_dump(mode="json")
    return album


def combine(snapshot: Snapshot, album_id: int, other_id: int, how: Combination, name: str) -> Album:
    """A new, fixed album in the first one's order. Those that only the other has come last."""
    collection_id = fetch(snapshot.db, Album, album_id).collection_id
    other = albums.of_collection(snapshot.db, collection_id, other_id)
    ours, theirs = members(snapshot, album_id), members(snapshot, other.id)
    shared = np.isin(ours, theirs)
    ids = {"both": ours[shared], "either": np.concatenate([ours, theirs]), "without": ours[~shared]}
    with snapshot.writing() as current:
        return albums.create(current.db, collection_id, name, ids[how])


@contextmanager
def editing(snapshot: Snapshot, album_id: int) -> Iterator[AlbumHistory]:
    """The album as it is now, in a write transaction. Make one change in each."""
    if fetch(snapshot.db, Album, album_id).follows:
        members(snapshot, album_id)  # Its subject is fitted here, where no writer waits.
    with snapshot.writing() as current:
        yield AlbumHistory(current, album_id)
