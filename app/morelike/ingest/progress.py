"""Progress of background work. It lives in the database, where every process can see it."""

import time

import sqlalchemy as sa

from morelike.collections.tables import Collection
from morelike.index.library import Library

_SECONDS_BETWEEN_WRITES = 0.5


class Progress:
    def __init__(self, library: Library, collection_id: int) -> None:
        self._library = library
        self._collection_id = collection_id
        self._activity = ""
        self._began = self._written = 0.0
        self._done_at_first, self._has_advanced = 0, False

    def report(self, activity: str, done: int = 0, total: int = 0) -> bool:
        """Return whether it was written, which is about twice a second."""
        moment = time.monotonic()
        if activity != self._activity:
            self._activity, self._began, self._done_at_first = activity, moment, done
            self._has_advanced = False
        elif not self._has_advanced and done > self._done_at_first:
            # The first step includes loading the model, so the pace is measured from its end.
            self._began, self._done_at_first, self._has_advanced = moment, done, True
        elif moment - self._written < _SECONDS_BETWEEN_WRITES:
            return False
        self._written = moment
        advanced, left = done - self._done_at_first, None
        if advanced > 0 and total >= done:  # The total is 0 while it is not known.
            left = (moment - self._began) / advanced * (total - done)
        with self._library.database.write() as db:
            db.execute(
                sa.update(Collection)
                .where(Collection.id == self._collection_id)
                .values(activity=activity, done=done, to_do=total, seconds_left=left)
            )
        return True


def time_left(seconds: float) -> str:
    if seconds < 55:
        return f"about {max(5, round(seconds / 5) * 5)} s left"
    if seconds < 90 * 60:
        return f"about {round(seconds / 60)} min left"
    return f"about {seconds / 3600:.1f} h left"
