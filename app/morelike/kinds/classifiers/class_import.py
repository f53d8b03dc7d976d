"""What a table of answers has to do with classes: their names, new ones, and mere guesses."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from pydantic import Field

from morelike.errors import TooLarge, UserError
from morelike.exchange.tables.answer_import import (
    ANSWERED,
    Imported,
    ImportOptions,
    answers_in,
    read_rows,
)
from morelike.exchange.tables.spreadsheet import Record
from morelike.kinds.classifiers import creating
from morelike.kinds.classifiers.classifier import MOST_CLASSES, Classifier
from morelike.kinds.classifiers.creating import Start
from morelike.library import lookup
from morelike.names import checked_name, counted, folded, printable_name
from morelike.selection.snapshot import Snapshot
from morelike.teaching import editing
from morelike.teaching.answers import Answer, Shape
from morelike.teaching.settings import Changes
from morelike.teaching.tables import SubjectRecord

_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
# A spreadsheet drops the zeros of 007, and pandas may write 7 as 7.0.
_WHOLE_NUMBER = re.compile(r"([0-9]{1,15})(?:[.,]00?)?")
_MOST_NAMED = 20


class ImportedClasses(Imported):
    guesses: int = Field(description="Rows that were left out because `answered` is false")
    added_classes: list[str]

    @property
    def remarks(self) -> list[str]:
        added = f"Added classes: {', '.join(self.added_classes)}."
        guesses = f"Guesses left out: {self.guesses:,}. --with-guesses takes them as answers."
        return [added] * bool(self.added_classes) + [guesses] * bool(self.guesses) + super().remarks


class ClassTable(ImportOptions):
    """A table with the columns `path` and `class`."""

    outcome = ImportedClasses

    add_classes: bool = Field(False, description="Add the classes that it lacks, and do not refuse")
    with_guesses: bool = Field(False, description="Also take the rows whose “answered” is false")

    def into(self, subject: Classifier, content: bytes, name: str) -> ImportedClasses:
        names, answers, outcome = self._read(subject, content, name)
        if not names.new:
            editing.give(subject, answers, action="import")
        elif self.add_classes:
            _give_with_classes(subject, names, answers)
        else:
            raise names.refusal(name)
        return outcome

    def new_classifier(
        self, snapshot: Snapshot, collection_id: int, changes: Changes, content: bytes, name: str
    ) -> tuple[Classifier, ImportedClasses]:
        """With the table's classes and answers, or not at all. Open it afresh.

        `changes` are its other settings. Without a name among them, it takes the file's.
        """
        start, outcome = self.start(snapshot, collection_id, content, name)
        changes = {"name": name_after_file(name)} | changes
        return creating.create(snapshot, collection_id, changes, start), outcome

    def start(
        self, snapshot: Snapshot, collection_id: int, content: bytes, name: str
    ) -> tuple[Start, ImportedClasses]:
        """The classes and answers for a new classifier. It stores nothing."""
        lookup.named_in_body(snapshot.db, collection_id)
        unsaved = Classifier(snapshot, SubjectRecord(number=0, collection_id=collection_id))
        names, answers, outcome = self._read(unsaved, content, name)
        if not names.new:
            raise UserError(
                f"No row of {name} puts a picture of this collection in a class. Add some."
            )
        places = [{"name": each, "id": place} for place, each in enumerate(names.new, 1)]
        answers = names.stored(editing.prepare_answers(unsaved, answers), places)
        return Start([{"name": each} for each in names.new], answers), outcome

    def _read(
        self, classifier: Classifier, content: bytes, name: str
    ) -> tuple["ClassNames", list[Answer], ImportedClasses]:
        def is_left_out(record: Record) -> bool:
            return not self.with_guesses and _is_guess(record, name)

        filled, blank, guesses = read_rows(classifier, content, name, self.encoding, is_left_out)
        if not filled:
            raise UserError(
                f"{name} holds only guesses: “{ANSWERED}” is false in every row. Write true in the "
                "rows that you have checked, or take them all: with --with-guesses, the API's "
                "“with_guesses”, or “Take guesses as answers” on the page."
            )
        names = ClassNames(classifier)
        answers, unmatched = answers_in(
            classifier, filled, name, self.skip_unmatched, names.value_of
        )
        counts = {"imported": len(answers), "blank": blank, "guesses": guesses}
        return (
            names,
            answers,
            ImportedClasses(**counts, unmatched=unmatched, added_classes=names.new),
        )


def name_after_file(file_name: str) -> str:
    return printable_name(PurePath(file_name).stem)


def _is_guess(record: Record, name: str) -> bool:
    """An empty cell counts as an answer, since someone has added that row or emptied the cell."""
    if (cell := record.cells[ANSWERED].lower() or "true") not in _TRUTHS:
        raise UserError(
            f"Line {record.line} of {name} has {cell[:100]!r} under “{ANSWERED}”. Write true for "
            "an answer, or false for a guess."
        )
    return not _TRUTHS[cell]


class ClassNames:
    """Reads the cells that name classes. A new class has an id below 0 until it is stored."""

    def __init__(self, classifier: Classifier) -> None:
        self._classifier, choices = classifier, classifier.shapes[0].choices
        self._values = {folded(name): value for name, value in choices.items()}
        self._by_number: dict[int, list[int | None]] = {}
        for name, value in choices.items():
            if number := _WHOLE_NUMBER.fullmatch(name):
                self._by_number.setdefault(int(number[1]), []).append(value)
        self._new: dict[int, str] = {}

    @property
    def new(self) -> list[str]:
        """In the order of the alphabet, but with 2 before 10."""
        return sorted(self._new.values(), key=_natural)

    def value_of(self, _: Shape, cell: str) -> int | None:
        if (key := folded(cell)) in self._values:
            return self._values[key]
        number = _WHOLE_NUMBER.fullmatch(key)
        if number and len(fitting := self._by_number.get(int(number[1]), [])) == 1:
            return fitting[0]
        if len(self._new) == MOST_CLASSES:
            raise TooLarge(f"That makes over {MOST_CLASSES:,} new classes. Check the column.")
        self._values[key] = value = -1 - len(self._new)
        self._new[value] = checked_name(cell, "class's name")
        return value

    def refusal(self, name: str) -> UserError:
        unknown, known = self.new, [each.name for each in self._classifier.classes]
        return UserError(
            f"Nothing was imported: {name} names {counted(len(unknown), 'class', 'classes')} "
            f"that “{self._classifier.title}” lacks: {_listing(unknown)}. It has {_listing(known)}."
            " Mend the table, or add them: with --add-classes, the API's “add_classes”, or “Add "
            "new classes” on the page."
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


def _give_with_classes(classifier: Classifier, names: ClassNames, answers: list[Answer]) -> None:
    """One step, so that one undo takes back the answers and the classes that came with them."""
    answers = editing.prepare_answers(classifier, answers)
    with editing.writable(classifier) as current:
        changes, _ = current.consequences(names.with_new(current))
        editing.store_import(current, changes, names.stored(answers, changes["classes"]))


def _natural(name: str) -> list[str | int]:
    parts = re.split("([0-9]+)", folded(name))
    return [int(part) if at % 2 else part for at, part in enumerate(parts)]


def _listing(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    listing = ", ".join(f"“{name}”" for name in names[:_MOST_NAMED])
    return f"{listing}, and {more:,} more" if more > 0 else listing
