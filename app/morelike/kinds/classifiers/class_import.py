"""What a table of answers has to do with classes: their names, new ones, and mere guesses."""

import re
from collections.abc import Sequence
from dataclasses import replace

from morelike.errors import TooLarge, UserError
from morelike.exchange.spreadsheet import Record
from morelike.kinds.classifiers.classifier import MOST_CLASSES, Classifier
from morelike.kinds.classifiers.creating import Start
from morelike.names import checked_name, counted, folded
from morelike.teaching import editing
from morelike.teaching.answers import Answer, Shape
from morelike.teaching.subject import Changes

ANSWERED = "answered"  # In an export of results, the column that tells answers from guesses.
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
# A spreadsheet drops the zeros of 007, and pandas may write 7 as 7.0.
_WHOLE_NUMBER = re.compile(r"([0-9]{1,15})(?:[.,]00?)?")
_MOST_NAMED = 20


def is_guess(record: Record, name: str) -> bool:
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


def give_with_classes(classifier: Classifier, names: ClassNames, answers: list[Answer]) -> None:
    """One step, so that one undo takes back the answers and the classes that came with them."""
    answers = editing.prepare_answers(classifier, answers)
    with editing.writable(classifier) as current:
        changes, _ = current.consequences(names.with_new(current))
        editing.store_import(current, changes, names.stored(answers, changes["classes"]))


def as_start(names: ClassNames, answers: Sequence[Answer]) -> Start:
    """What a new classifier takes from the table, all of whose classes are new."""
    places = [{"name": name, "id": place} for place, name in enumerate(names.new, 1)]
    return Start([{"name": name} for name in names.new], names.stored(answers, places))


def _natural(name: str) -> list[str | int]:
    parts = re.split("([0-9]+)", folded(name))
    return [int(part) if at % 2 else part for at, part in enumerate(parts)]


def _listing(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    listing = ", ".join(f"“{name}”" for name in names[:_MOST_NAMED])
    return f"{listing}, and {more:,} more" if more > 0 else listing
