"""The titles of a collection's subjects, for menus that are shown at every step."""

from collections import Counter

import sqlalchemy as sa

from morelike.learning.geometry.cache import Cache
from morelike.selection.snapshot import Snapshot
from morelike.teaching.subject import kinds_in
from morelike.teaching.tables import SubjectRecord

_KEPT = Cache()


class Titles(dict[int, str]):
    """By id, the oldest first. The API lets two have one name, so the later ones are numbered."""

    @property
    def nbytes(self) -> int:
        return 300 * len(self)


def titles_of(snapshot: Snapshot, collection_id: int, kind: str) -> Titles:
    """Each title takes a replay of a history, so they are kept until a subject changes."""

    def read() -> Titles:
        found, seen = Titles(), Counter[str]()
        subjects = kinds_in(snapshot)[kind].recent(snapshot, collection_id)[1]
        for id, title in sorted((each.id, each.title) for each in subjects):
            seen[title] += 1
            found[id] = title if seen[title] == 1 else f"{title} ({seen[title]})"
        return found

    state = sa.select(sa.func.count(), sa.func.max(SubjectRecord.updated_at)).where(
        SubjectRecord.kind == kind, SubjectRecord.collection_id == collection_id
    )
    key = snapshot.library.database.folder, collection_id, kind, *snapshot.db.execute(state).one()
    return _KEPT.get(key, read)
