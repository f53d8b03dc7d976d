"""What the kinds share whose answers choose among the user's own names: classes and tags."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any, ClassVar, Generic, TypeVar

import numpy as np
from pydantic import BaseModel, BeforeValidator, Field

from morelike.encoders.base import Words
from morelike.errors import NotFound, TooLarge, Unavailable, UserError
from morelike.lazy import lazy
from morelike.library.status import reads_words
from morelike.library.tables import Collection
from morelike.library.vectors.catalog import Catalog
from morelike.names import checked_name, folded
from morelike.selection.snapshot import Snapshot
from morelike.selection.value import Source
from morelike.teaching import editing
from morelike.teaching.answers import Answer
from morelike.teaching.fit import Fit
from morelike.teaching.history import StepSummary
from morelike.teaching.settings import Changes, Stored
from morelike.teaching.subject import Subject
from morelike.teaching.tables import next_number

_MOST_NAMED = 20
_SEPARATORS = ",;\t，；、"
_PART = re.compile(f"([{_SEPARATORS}]?)([^{_SEPARATORS}]*)")
_IN_A_TITLE = 3

# For a narrowing. An address with one name holds it as a string.
Names = Annotated[
    list[str],
    BeforeValidator(lambda names: [names] if isinstance(names, str) else names, str | list[str]),
]


class Named(BaseModel):
    """Answers hold its id, so renaming it changes none."""

    id: int
    name: str
    text: str | None = Field(description="The words that describe it, if its name does not")

    @property
    def words(self) -> str:
        """What the encoder reads."""
        return self.text or self.name.replace("_", " ")


class UnreadableNames(Unavailable):
    """The encoder's text model cannot be used. The subject can do without it."""

    def __init__(self, plural: str, cause: str) -> None:
        super().__init__(
            f"The {plural}' names cannot be read as words. {cause} To go on without them, open the "
            f"{plural}' page, or set “names_as_words” to false over the API."
        )
        self.cause = cause


_Settings = TypeVar("_Settings", bound=Stored)
_Fit = TypeVar("_Fit", bound=Fit)
_Named = TypeVar("_Named", bound=Named)


class WithNames(Subject[_Settings, _Fit], Generic[_Settings, _Fit, _Named]):
    """Its settings have `names_as_words`, and list the entries under its `plural`."""

    entry: ClassVar[str]  # What one of them is called.
    most_entries: ClassVar[int]

    @property
    def own_entries(self) -> list[_Named]:
        """Those that the user named."""
        return getattr(self.settings, self.plural)

    @property
    def entries(self) -> list[_Named]:
        return self.own_entries

    @classmethod
    def prepare(cls, snapshot: Snapshot, collection: Collection, changes: Changes) -> Changes:
        """An entry is given by its `name` and `text`, and by its `id` unless it is new."""
        if (given := changes.get(cls.plural)) is None:
            return changes
        if not given:
            raise UserError(f"There must be at least one {cls.entry}. Name one.")
        if len(given) > cls.most_entries:
            raise TooLarge(
                f"That makes {len(given):,} {cls.plural}, and the limit is {cls.most_entries:,}."
            )
        checked: dict[str, Changes] = {}
        for each in given:
            name = checked_name(each["name"], f"{cls.entry}'s name")
            cls._check_name(name, is_taken=folded(name) in checked)
            snapshot.library.settings.check_text_length(text := (each.get("text") or "").strip())
            checked[folded(name)] = each | {"name": name, "text": text or None}
        return changes | {cls.plural: list(checked.values())}

    @classmethod
    def _check_name(cls, name: str, *, is_taken: bool) -> None:
        if is_taken:
            raise UserError(f"Two {cls.plural} are named “{name}”. Rename one.")

    def consequences(self, changes: Changes) -> tuple[Changes, list[Answer]]:
        if self.plural not in changes:
            return changes, []
        # An id is never used again, so an undone entry cannot pass its answers to a new one.
        db, given = self.snapshot.db, changes[self.plural]
        entries = [e if "id" in e else e | {"id": next_number(db, self._counter)} for e in given]
        return changes | {self.plural: entries}, []

    @property
    def _counter(self) -> str:
        return self.entry

    def find_named(self, name: str) -> _Named | None:
        """Letter case does not matter."""
        return self._by_name.get(folded(name))

    def named(self, name: str) -> _Named:
        if (found := self.find_named(name)) is None:
            known = ", ".join(each.name for each in self.entries[:_MOST_NAMED])
            more = ", …" if len(self.entries) > _MOST_NAMED else ""
            raise UserError(
                f"“{self.title}” has no {self.entry} {name[:200]!r}. Add it, or use one of: "
                f"{known}{more}."
            )
        return found

    def once_named(self, name: str) -> _Named:
        """Filters and live albums hold a name, and follow its entry when that gets another."""
        if folded(name) not in self._by_name:
            for entries in reversed(self.history.values_of(self.plural)):
                ids = (each["id"] for each in entries if folded(each["name"]) == folded(name))
                if found := next(filter(None, map(self.with_id, ids)), None):
                    return found
        return self.named(name)

    def with_id(self, id: int) -> _Named | None:
        """None if it has been removed."""
        return self._by_id.get(id)

    @property
    def parts(self) -> list[Source]:
        return [self.part(options={self.entry: each.name}) for each in self.entries]

    def summary_of(self, before: _Settings, after: _Settings) -> StepSummary | None:
        old, new = ({e.id: e for e in getattr(them, self.plural)} for them in (before, after))
        for id, each in old.items():
            which = f"the {self.entry} “{each.name}”"
            if id not in new:
                return StepSummary(f"removing {which}")
            if new[id].name != each.name:
                return StepSummary(f"renaming {which} to “{new[id].name}”")
            if new[id] != each:
                verb = "changing" if new[id].text == each.text else "describing"
                return StepSummary(f"{verb} {which}")
        added = [f"“{each.name}”" for id, each in new.items() if id not in old]
        return StepSummary(f"adding the {self.entry} {' and '.join(added)}") if added else None

    @property
    def uses_words(self) -> bool:
        return dict(self.settings)["names_as_words"] and reads_words(self.collection)

    def is_cut(self, chosen: _Named) -> bool:
        """Whether its words are in use, and are longer than the encoder reads."""
        return self.uses_words and self._read(chosen.words).cut

    def word_vectors(self, catalog: Catalog | None) -> np.ndarray | None:
        """They are cached here, since there can be more entries than the encoder remembers."""
        if catalog is None or not self.uses_words:
            return None

        def vector_of(text: str) -> np.ndarray:
            return catalog.space.cache.get(("name", text), lambda: self._read(text).vector)

        return np.array([vector_of(each.words) for each in self.own_entries])

    def _read(self, text: str) -> Words:
        try:
            return self.snapshot.library.read_words(self.collection, text)
        except UserError as error:
            raise UnreadableNames(self.plural, str(error)) from error

    @lazy
    def _by_id(self) -> dict[int, _Named]:
        return {each.id: each for each in self.entries}

    @lazy
    def _by_name(self) -> dict[str, _Named]:
        return {folded(each.name): each for each in self.entries}


AnyWithNames = WithNames[Any, Any, Any]
_WithNames = TypeVar("_WithNames", bound=AnyWithNames)


def typed(text: str) -> list[Changes]:
    """The entries in "cat, dog", or on lines such as "tabby: a striped, grey cat".

    Describing words follow a colon, and run to the line's end or to the next name with a colon.
    """
    found: list[Changes] = []
    for line in text.splitlines():
        described = None
        for separator, part in _PART.findall(line):
            if not part.strip():
                continue
            name, colon, words = part.partition(":")
            if described and not colon:
                described["text"] += separator + part
            else:
                found.append({"name": name, "text": words})
                described = found[-1] if colon else None
    return found


def title_for(entries: Sequence[Changes]) -> str:
    """For a subject that was given no name."""
    first, more = entries[:_IN_A_TITLE], len(entries) - _IN_A_TITLE
    names = ", ".join(each["name"].strip() for each in first)
    return f"{names} and {more:,} more" if more > 0 else names


def add(subject: AnyWithNames, new: Sequence[Changes]) -> None:
    """Each new entry has a `name`, and perhaps a `text`."""
    with edited(subject) as (_, changes):
        changes[subject.plural] += new


def change(subject: AnyWithNames, id: int, given: Changes) -> None:
    """`given` has new values for some of the entry's fields."""
    with edited(subject) as (_, changes):
        own(subject, changes, id).update(given)


def remove(subject: AnyWithNames, id: int) -> None:
    with edited(subject) as (current, changes):
        editing.keep_followed_lists(current, lambda source: source.options)
        changes[subject.plural].remove(own(subject, changes, id))


@contextmanager
def edited(subject: _WithNames) -> Iterator[tuple[_WithNames, Changes]]:
    """The entries as they are now, to be changed in place. That is one step of its history."""
    with editing.writable(subject) as current:
        changes = current.settings.model_dump(include={subject.plural})
        yield current, changes
        changes = current.prepare(current.snapshot, current.collection, changes)
        editing.store_changes(current, changes)


def own(subject: AnyWithNames, changes: Changes, id: int) -> Changes:
    if found := [each for each in changes[subject.plural] if each["id"] == id]:
        return found[0]
    if fixed := [e for e in subject.entries if e.id == id and e not in subject.own_entries]:
        raise UserError(f"“{fixed[0].name}” is always there, and cannot be changed.")
    raise NotFound(f"There is no {subject.entry} {id} here. It may have been removed.")
