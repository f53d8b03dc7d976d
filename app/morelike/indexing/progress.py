"""Progress of background work. It lives in the database, where every process can see it."""

import time

import sqlalchemy as sa

from morelike.library.library import Library
from morelike.library.tables import Collection

SECONDS_BETWEEN_WRITES = 0.5


class Pace:
    """The first step includes loading the model, so the pace is measured from its end."""

    def __init__(self, done: int = 0) -> None:
        self._done_at_first = done
        self._began: float | None = None

    def note(self, done: int, moment: float) -> bool:
        """Return whether this is the end of the first step."""
        if self._began is not None or done <= self._done_at_first:
            return False
        self._began, self._done_at_first = moment, done
        return True

    def seconds_left(self, done: int, total: int, moment: float) -> float | None:
        """The total is 0 while it is not known."""
        if self._began is None or not self._done_at_first < done <= total:
            return None
        return (moment - self._began) / (done - self._done_at_first) * (total - done)


class Progress:
    def __init__(self, library: Library, collection_id: int) -> None:
        self._library = library
        self._collection_id = collection_id
        self._activity = ""
        self._pace, self._written = Pace(), 0.0

    def report(self, activity: str, done: int = 0, total: int = 0) -> bool:
        """Return whether it was written, which is about twice a second."""
        moment = time.monotonic()
        if activity != self._activity:
            self._activity, self._pace = activity, Pace(done)
        elif not self._pace.note(done, moment) and moment - self._written < SECONDS_BETWEEN_WRITES:
            return False
        self._written, left = moment, self._pace.seconds_left(done, total, moment)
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
