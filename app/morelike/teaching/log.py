"""Keeps in memory what has been read of a list that only grows, such as a subject's steps.

A request then reads only the entries that are new. The database has one writer at a time, so
entries appear in the order of their ids, whichever process adds them.
"""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, Self, TypeVar

from morelike.learning.geometry.cache import Cache
from morelike.selection.snapshot import Snapshot
from morelike.teaching.tables import SubjectRecord

_KEPT = Cache()


class _Numbered(Protocol):
    @property
    def id(self) -> int: ...


_Entry = TypeVar("_Entry", bound=_Numbered)


@dataclass(frozen=True)
class Log(Generic[_Entry]):
    """All requests share it, so neither it nor anything that it holds may be changed."""

    entries: list[_Entry]  # By ascending id.

    @property
    def nbytes(self) -> int:
        raise NotImplementedError

    @classmethod
    def read(
        cls,
        snapshot: Snapshot,
        subject: SubjectRecord,
        last_id: int,
        is_stored: Callable[[_Entry], bool],
        read_after: Callable[[int], list[_Entry]],
    ) -> Self:
        """The entries up to `last_id`, which is the highest id that the snapshot sees.

        An id can come back for another entry: after a rollback, a removal or a restored backup.
        So `is_stored` must say whether the snapshot holds that very entry.
        """
        key = cls.__name__, snapshot.library.database.folder, subject.id
        kept: Self = _KEPT.recall(key) or cls([])
        # Another request may have seen a later moment than this one does.
        known = kept.entries[: bisect_right(kept.entries, last_id, key=lambda entry: entry.id)]
        if known and not is_stored(known[-1]):
            known = []
        if newer := read_after(known[-1].id if known else 0):
            _KEPT.remember(key, log := cls(known + newer))
            return log
        return kept if len(known) == len(kept.entries) else cls(known)
