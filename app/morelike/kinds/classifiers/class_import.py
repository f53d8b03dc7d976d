"""What a table of answers has to do with classes: their names, new ones, and mere guesses."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pydantic import Field

from morelike.errors import TooLarge, UserError
from morelike.exchange.export import splits
from morelike.exchange.tables import answer_import
from morelike.exchange.tables.answer_import import (
    Taken,
)
from morelike.exchange.tables.answer_rows import SPLIT
from morelike.exchange.tables.guesses import ImportedWithoutGuesses, TableWithGuesses
from morelike.exchange.tables.layouts import Row, several_answers
from morelike.exchange.tables.name_cells import likeness
from morelike.kinds.classifiers import creating
from morelike.kinds.classifiers.classifier import Classifier
from morelike.kinds.classifiers.creating import Start
from morelike.library import lookup
from morelike.names import checked_name, counted, folded, in_a_list, name_after_file, natural_order
from morelike.selection.snapshot import Snapshot
from morelike.teaching import editing
from morelike.teaching.answers import Answer
from morelike.teaching.settings import Changes
from morelike.teaching.tables import SubjectRecord

_LIST_SIGNS = re.compile("[,;|]")


class ImportedClasses(ImportedWithoutGuesses):
    added_classes: list[str]

    @property
    def remarks(self) -> list[str]:
        classes = counted(len(self.added_classes), "class", "classes")
        added = f"{classes} added: {in_a_list(self.added_classes)}."
        return [added] * bool(self.added_classes) + super().remarks


class ClassTable(TableWithGuesses):
    """A table with the columns `path` and `class`."""

    outcome = ImportedClasses

    add_classes: bool = Field(False, description="Add the classes that it lacks, and do not refuse")

    def into(self, subject: Classifier, content: bytes, name: str) -> ImportedClasses:
        """One step, so that one undo takes back the answers and the classes that came with them."""
        names, taken, outcome = self._read(subject, content, name)
        if names.new and not self.add_classes:
            raise names.refusal(name)
        answers, changes = editing.checked_answers(subject, taken.answers), Changes()
        with editing.writable(subject) as current:
            if names.new:
                changes, _ = current.consequences(names.with_new(current))
                answers = names.stored(answers, changes["classes"])
            outcome.replaced = answer_import.store(current, answers, changes)
        return outcome

    def new_subject(
        self, snapshot: Snapshot, collection_id: int, changes: Changes, content: bytes, name: str
    ) -> tuple[Classifier, ImportedClasses]:
        start, outcome = self.start(snapshot, collection_id, content, name)
        changes = {"name": name_after_file(name)} | changes
        return creating.create(snapshot, collection_id, changes, start), outcome

    def start(
        self, snapshot: Snapshot, collection_id: int, content: bytes, name: str
    ) -> tuple[Start, ImportedClasses]:
        """The classes and answers for a new classifier. It stores nothing."""
        lookup.named_in_body(snapshot.db, collection_id)
        unsaved = Classifier(snapshot, SubjectRecord(number=0, collection_id=collection_id))
        names, taken, outcome = self._read(unsaved, content, name)
        if not names.new:
            raise UserError(
                f"No row of {name} puts a picture of this collection in a class. Add some."
            )
        places = [{"name": each, "id": place} for place, each in enumerate(names.new, 1)]
        answers = names.stored(editing.checked_answers(unsaved, taken.answers), places)
        named = (splits.part_named(row.about.get(SPLIT, "")) for row in taken.rows)
        parts = {a.left_id: part for a, part in zip(taken.answers, named, strict=True) if part}
        return Start([{"name": each} for each in names.new], answers, parts), outcome

    def _read(
        self, classifier: Classifier, content: bytes, name: str
    ) -> tuple["ClassNames", Taken, ImportedClasses]:
        sheet = self.sheet(classifier, content, name)
        names = ClassNames(classifier)
        taken = answer_import.take(classifier, sheet, self.skip_unmatched, names.value_of)
        names.refuse_lists(name)
        outcome = ImportedClasses(**taken.counts, guesses=sheet.left_out, added_classes=names.new)
        return names, taken, outcome


class ClassNames:
    """Reads the cells that name classes. A new class has an id below 0 until it is stored."""

    def __init__(self, classifier: Classifier) -> None:
        self._classifier, choices = classifier, classifier.shapes[0].choices
        self._exact = {folded(name): value for name, value in choices.items()}
        self._alike: dict[str, list[int | None]] = {}
        for name, value in choices.items():
            self._alike.setdefault(likeness(name), []).append(value)
        self._new: dict[int, str] = {}
        self._lines: dict[int, int] = {}  # Where each new class is first named.

    @property
    def new(self) -> list[str]:
        """In the order of the alphabet, but with 2 before 10."""
        return sorted(self._new.values(), key=natural_order)

    def value_of(self, row: Row) -> int | None:
        if (key := folded(row.said)) not in self._exact:
            self._exact[key] = self._alike_or_new(" ".join(row.said.split()), row.line)
        return self._exact[key]

    def refuse_lists(self, name: str) -> None:
        """“cat, dog” beside “cat” and “dog” is two answers, and no new class."""
        for value, new in self._new.items():
            items = [each.strip() for each in _LIST_SIGNS.split(new)]
            if len(items) > 1 and all(likeness(each) in self._alike for each in items):
                raise several_answers(self._lines[value], name, items)

    def _alike_or_new(self, name: str, line: int) -> int | None:
        alike = self._alike.setdefault(likeness(name), [])
        if len(alike) > 1:
            raise UserError("Several classes have such a name. Write one of them exactly.")
        if not alike:
            if len(self._new) == (most := Classifier.most_entries):
                raise TooLarge(f"That makes over {most:,} new classes. Check the column.")
            alike.append(value := -1 - len(self._new))
            self._new[value], self._lines[value] = checked_name(name, "class's name"), line
        elif (known := alike[0] or 0) in self._new:
            self._new[known] = min(self._new[known], name, key=_oddness)
        return alike[0]

    def refusal(self, name: str) -> UserError:
        unknown, known = self.new, [each.name for each in self._classifier.classes]
        return UserError(
            f"Nothing was imported: {name} names {counted(len(unknown), 'class', 'classes')} "
            f"that “{self._classifier.title}” lacks: {in_a_list(unknown)}. "
            f"It has {in_a_list(known)}. Mend the table, or add them: with --add-classes, the "
            "API's “add_classes”, or “Add new classes” on the page."
        )

    def with_new(self, classifier: Classifier) -> Changes:
        """The classifier's classes and the new ones, prepared."""
        own = classifier.settings.model_dump()["classes"]
        taken = {folded(each["name"]) for each in own}  # Someone may just have added one.
        classes = own + [{"name": name} for name in self.new if folded(name) not in taken]
        return classifier.prepare(classifier.snapshot, classifier.collection, {"classes": classes})

    def stored(self, answers: Sequence[Answer], classes: Sequence[Changes]) -> list[Answer]:
        """The answers, with the ids that the new classes have among `classes`."""
        ids = {folded(each["name"]): each["id"] for each in classes}
        real: dict[int | None, int] = {old: ids[folded(name)] for old, name in self._new.items()}
        return [replace(answer, value=real.get(answer.value, answer.value)) for answer in answers]


def _oddness(name: str) -> int:
    """Of two spellings, “1” is better than “1.0”, and “cat” than one with an invisible sign."""
    return sum(sign in ".," or not sign.isprintable() for sign in name)
