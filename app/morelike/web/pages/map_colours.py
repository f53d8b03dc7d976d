"""What a map can be coloured by. Each colouring is some named groups of the list's pictures."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from itertools import takewhile

import numpy as np

from morelike.library.browsing import Period, Unit
from morelike.library.filters import Sieve, records_meeting
from morelike.library.tables import Image
from morelike.names import composed
from morelike.selection.snapshot import Snapshot
from morelike.selection.value import Source
from morelike.teaching.subject import AnySubject, subjects_in
from morelike.web.pages import taught_lists

_SCORES = "/scores"
_SCORE_BANDS = 7


@dataclass(frozen=True)
class Colouring:
    groups: list[tuple[str, Sequence[int]]]  # A picture may be in several, as with tags.
    rest: str  # What the pictures in none of them are called.
    is_ordered: bool = False  # Whether the groups run from high to low.


@dataclass(frozen=True)
class Choice:
    words: str
    colouring: Callable[[Sieve], Colouring]


def subjects_offered(snapshot: Snapshot, collection_id: int, colour: str) -> list[AnySubject]:
    """Mere look-ups are left out, but for the one whose colours are shown."""
    return [
        subject
        for subject in subjects_in(snapshot, collection_id)
        if not subject.record.is_look_up or subject.path[1:] == colour.removesuffix(_SCORES)
    ]


def choices(snapshot: Snapshot, subjects: Sequence[AnySubject]) -> dict[str, Choice]:
    """By their names in the page's address. Listing them needs no fit."""
    found = {
        "folder": Choice("Folder", partial(_by_folder, snapshot)),
        "date": Choice("Date", partial(_by_date, snapshot)),
    }
    for subject in subjects:
        title = f"{subject.noun.capitalize()} “{subject.title}”"
        if subject.parts:
            found[subject.path[1:]] = Choice(title, partial(_by_part, subject))
        found[subject.path[1:] + _SCORES] = Choice(f"{title}: scores", partial(_by_score, subject))
    return found


def usual_for(subject: AnySubject) -> str:
    """One list alone says less than the scores do."""
    return subject.path[1:] + ("" if len(subject.parts) > 1 else _SCORES)


def whole_list(subject: AnySubject) -> Source:
    """The one with all the pictures that it works on."""
    return subject.part("all" if "all" in subject.scopes else subject.scopes[0])


def _by_part(subject: AnySubject, _: Sieve) -> Colouring:
    groups = [
        (taught_lists.named(subject.snapshot, part).part, subject.pictures_of(part).ids)
        for part in subject.parts
    ]
    return Colouring(groups, "The rest")


def _by_score(subject: AnySubject, sieve: Sieve) -> Colouring:
    """The bands are equally wide, and span the scores of the map's own pictures."""
    pictures = subject.pictures_of(whole_list(subject))
    ids, scores = np.array(pictures.ids, int), np.array(pictures.scores, float)
    shown = np.isin(ids, [id for (id, *_) in records_meeting(subject.snapshot.db, sieve)])
    ids, scores = ids[shown], scores[shown]
    edges = np.unique(np.linspace(scores.min(), scores.max(), _SCORE_BANDS + 1) if len(ids) else [])
    if len(edges) < 2:
        return Colouring([("All the same", ids.tolist())], "No score", is_ordered=True)
    bands = np.digitize(scores, edges[1:-1])
    digits = max(1 - int(np.floor(np.log10(edges[1] - edges[0]))), 0)
    texts = [f"{edge:z.{digits}f}".replace("-", "−") for edge in edges]
    groups: list[tuple[str, Sequence[int]]] = [
        (f"{texts[band]} to {texts[band + 1]}", ids[bands == band].tolist())
        for band in reversed(range(len(edges) - 1))
    ]
    return Colouring(groups, "No score", is_ordered=True)


def _by_folder(snapshot: Snapshot, sieve: Sieve) -> Colouring:
    """By the highest folders in which the pictures differ."""
    records = records_meeting(snapshot.db, sieve, Image.path)
    folders = {id: composed(path).split("/")[:-1] for id, path, *_ in records}
    levels = zip(*folders.values(), strict=False)
    depth = len([*takewhile(lambda names: len(set(names)) == 1, levels)])
    groups = defaultdict[str, list[int]](list)
    for id, names in folders.items():
        if names:
            groups["/".join(names[max(depth - 1, 0) : depth + 1])].append(id)
    return Colouring(sorted(groups.items(), key=lambda pair: pair[0].casefold()), "In no subfolder")


def _by_date(snapshot: Snapshot, sieve: Sieve) -> Colouring:
    """By year, month or day: the longest that tells some pictures apart."""
    days = defaultdict[date, list[int]](list)
    for record in records_meeting(snapshot.db, sieve, Image.taken_at):
        if record.taken_at:
            days[record.taken_at.date()].append(record.id)
    years, months = {day.year for day in days}, {day.month for day in days}
    unit: Unit = "year" if len(years) > 1 else "month" if len(months) > 1 else "day"
    groups = defaultdict[str, list[int]](list)
    for day in sorted(days, reverse=True):
        groups[Period.around(day, unit).name] += days[day]
    return Colouring([*groups.items()], "No date", is_ordered=True)
