"""Subjects' lists, as pages name them and offer them as filters. Nothing here needs a fit."""

from dataclasses import dataclass

from morelike.library.filters import Filters
from morelike.selection.snapshot import Snapshot
from morelike.selection.value import Selection, Source
from morelike.teaching.subject import AnySubject, kinds_in, owner_of, subjects_in


@dataclass(frozen=True)
class TaughtList:
    address: str
    title: str
    part: str  # Such as "matches", or a class.
    path: str | None  # Of its subject, unless that has been removed.


def named(snapshot: Snapshot, source: Source, address: str | None = None) -> TaughtList:
    owner, kind = owner_of(snapshot, source), kinds_in(snapshot).get(source.kind)
    chosen = [_in_words(name, value) for name, value in source.options.items() if value]
    usual = owner.usual_scope if owner else source.scope
    if not chosen or source.scope not in (None, usual):
        chosen.append(source.scope or usual or "list")
    title = owner.title if owner else f"the removed {kind.noun if kind else 'list'}"
    path = owner.path if owner else None
    return TaughtList(address or source.address, title, ", ".join(chosen), path)


def in_use(snapshot: Snapshot, filters: Filters) -> TaughtList | None:
    return named(snapshot, Source.at(filters.among), filters.among) if filters.among else None


def offered(
    snapshot: Snapshot, collection_id: int, filters: Filters, user: AnySubject | None = None
) -> list[TaughtList]:
    """The one in use is among them. `user` is the subject that the filter is for."""

    def is_usable(source: Source) -> bool:
        selection = Selection(collection_id=collection_id, source=source)
        return user is None or not user.is_fed_by_itself(selection)

    subjects = subjects_in(snapshot, collection_id, look_ups=False)
    parts = (part for each in subjects for part in each.parts)
    found = [named(snapshot, part) for part in parts if is_usable(part)]
    chosen = in_use(snapshot, filters)
    return found if chosen is None or chosen in found else [chosen, *found]


def _in_words(option: str, value: object) -> str:
    """A class or a verdict speaks for itself, but a number does not."""
    text = " or ".join(map(str, value)) if isinstance(value, list) else str(value)
    return f"{option.replace('_', ' ')} {text}" if text.replace(".", "").isdigit() else text
