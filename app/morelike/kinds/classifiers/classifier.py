"""A classifier: some classes, and a class for single pictures. Pages call it "classes"."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from morelike.encoders.base import Words
from morelike.errors import Conflict, TooLarge, Unavailable, UserError
from morelike.kinds.classifiers.classification import Classification
from morelike.kinds.classifiers.schemas import (
    NONE_OF_THESE,
    ByClass,
    Class,
    ClassifierReply,
    ClassifierSettings,
)
from morelike.lazy import lazy
from morelike.learning.classes.methods import DEFAULT_SELECTORS, SELECTORS
from morelike.library.status import reads_words
from morelike.library.tables import Collection, Image
from morelike.library.vectors.catalog import Catalog
from morelike.names import checked_name, folded
from morelike.selection.pictures import Pictures
from morelike.selection.snapshot import Snapshot
from morelike.selection.value import Source
from morelike.teaching.answers import PATH, Answer, Note, Shape
from morelike.teaching.history import StepSummary
from morelike.teaching.listing import View
from morelike.teaching.settings import Changes
from morelike.teaching.subject import Form, Subject
from morelike.teaching.tables import next_number

MOST_CLASSES = 1000
SKIPPED = "(skipped)"  # How tables and links name a skip, since "skip" could be a class.
CONFIRMS = Note[int]("confirms")  # The id of an earlier answer, which this one only repeats.
_MOST_NAMED = 20


class UnreadableNames(Unavailable):
    """The encoder's text model cannot be used. A classifier can do without it."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"The classes' names cannot be read as words. {cause} To go on without them, open the "
            "classes' page, or set “names_as_words” to false over the API."
        )
        self.cause = cause


class ClassLabel(Form):
    plural = "labels"

    name: str | None = Field(alias="class", min_length=0, description="A name, or null for a skip")

    def answer(self, subject: "Classifier", left_id: int, right_id: int) -> Answer:
        return subject.label(left_id, self.name)

    @classmethod
    def fields_of(cls, subject: "Classifier", answer: Answer) -> dict[str, object]:
        return {"class": None if answer.value is None else subject.shapes[0].written(answer.value)}


class Classifier(Subject[ClassifierSettings, Classification]):
    kind, noun, Settings, Reply = "classifier", "classes", ClassifierSettings, ClassifierReply
    selectors, default_selectors = SELECTORS, DEFAULT_SELECTORS
    plural, forms, narrowing, scopes = "classes", (ClassLabel,), ByClass, ("all", "answered")
    defaults: ClassVar[Changes] = {
        "name": "",
        "batch_size": 10,
        "classes": [],
        "names_as_words": True,
        "merged": {},
        "check": None,
    }
    clearing_settings, cleared_settings = frozenset({"filters"}), frozenset({"check"})
    setting_words: ClassVar[dict[str, str]] = {
        **dict.fromkeys(["classes", "merged"], "the classes"),
        "names_as_words": "the use of names as words",
        "check": "the check",
    }

    @classmethod
    def prepare(cls, snapshot: Snapshot, collection: Collection, changes: Changes) -> Changes:
        """A class is given by its `name` and `text`, and by its `id` unless it is new."""
        if "classes" not in changes:
            return changes
        return changes | {"classes": _checked_classes(snapshot, changes["classes"])}

    def consequences(self, changes: Changes) -> tuple[Changes, list[Answer]]:
        if "classes" not in changes:
            return changes, []
        # An id is never used again, so an undone class cannot pass its answers to a new one.
        db = self.snapshot.db
        classes = [
            c if "id" in c else c | {"id": next_number(db, "class")} for c in changes["classes"]
        ]
        return changes | {"classes": classes}, []

    @property
    def classes(self) -> list[Class]:
        """Its own, and then "none of these"."""
        return [*self.settings.classes, NONE_OF_THESE]

    @lazy
    def shapes(self) -> Sequence[Shape]:
        values = {**{each.name: each.id for each in self.classes}, SKIPPED: None}
        names = {value: name for name, value in values.items()}
        headings = (PATH, ("class", "label", "category"))
        return (Shape(headings, values, {}, names.__getitem__, names_classes=True),)

    def class_named(self, name: str) -> Class:
        """Letter case does not matter."""
        if (found := self._by_name.get(folded(name))) is None:
            known = ", ".join(each.name for each in self.classes[:_MOST_NAMED])
            more = ", …" if len(self.classes) > _MOST_NAMED else ""
            raise UserError(
                f"“{self.title}” has no class {name[:200]!r}. Add it, or use one of: {known}{more}."
            )
        return found

    def _class_once_named(self, name: str) -> Class:
        """Filters and live albums hold a class's name, and follow it when it gets another."""
        if folded(name) not in self._by_name:
            for classes in reversed(self.history.values_of("classes")):
                ids = (each["id"] for each in classes if folded(each["name"]) == folded(name))
                if found := next(filter(None, map(self.class_now, ids)), None):
                    return found
        return self.class_named(name)

    @property
    def parts(self) -> list[Source]:
        return [self.part(options={"class": each.name}) for each in self.classes]

    def class_now(self, class_id: int) -> Class | None:
        """The class that has this id, or that it was merged into. None if it has been removed."""
        return self._by_id.get(self.settings.merged.get(class_id, class_id))

    def label(self, image_id: int, name: str | None, annotator: str | None = None) -> Answer:
        """The answer that puts an image in the class of that name. None skips the image."""
        class_id = None if name is None else self.class_named(name).id
        return Answer(image_id, image_id, class_id, annotator)

    def answer_about(self, source: Source, image_id: int, *, belongs: bool) -> Answer | None:
        """That a picture is not in one class does not say which class it is in."""
        names = ByClass.model_validate(source.options).classes
        if not belongs or len(names) != 1:
            return None
        return Answer(image_id, image_id, self._class_once_named(names[0]).id)

    def admits(self, answer: Answer) -> bool:
        if answer.value is not None and self.class_now(answer.value) is None:
            raise Conflict("That class has just been removed. Choose another, or reload the page.")
        return True

    def reading_of(self, answers: list[Answer]) -> list[Answer]:
        """A merged class's answers go to the class that it joined. A removed class's are left out.

        An answer that only confirms an earlier one takes its place in the order, so that the
        cached fit still applies.
        """
        return [
            answer
            if answer.value is None or answer.value in self._by_id
            else replace(answer, value=self.settings.merged[answer.value])
            for answer in sorted(answers, key=lambda each: each.note(CONFIRMS) or each.id)
            if answer.value is None or self.class_now(answer.value)
        ]

    @lazy
    def verdicts(self) -> dict[int, int | None]:
        """By image id, the class with the most votes. The latest breaks a tie. None is a skip."""
        votes: dict[int, list[int]] = defaultdict(list)
        for answer in self.heeded:
            votes[answer.left_id] += [] if answer.value is None else [answer.value]
        return {id: max(cast[::-1], key=cast.count, default=None) for id, cast in votes.items()}

    @property
    def answer_count(self) -> int:
        return len(self.verdicts)

    @property
    def favourites(self) -> list[int]:
        """One picture of each class."""
        first = {class_id: id for id, class_id in reversed(self.verdicts.items())}
        return [first[each.id] for each in self.settings.classes if each.id in first]

    def summary_of(
        self, before: ClassifierSettings, after: ClassifierSettings
    ) -> StepSummary | None:
        if after.check != before.check:
            return StepSummary("starting a check")
        old, new = ({each.id: each for each in them.classes} for them in (before, after))
        for id, each in old.items():
            if id not in new and (into := after.merged.get(id)) is not None:
                return StepSummary(
                    f"merging “{each.name}” into “{new.get(into, NONE_OF_THESE).name}”"
                )
            if id not in new:
                return StepSummary(f"removing the class “{each.name}”")
            if new[id].name != each.name:
                return StepSummary(f"renaming the class “{each.name}” to “{new[id].name}”")
            if new[id].text != each.text:
                return StepSummary(f"describing the class “{each.name}”")
        added = [f"“{each.name}”" for id, each in new.items() if id not in old]
        return StepSummary(f"adding the class {' and '.join(added)}") if added else None

    @property
    def uses_words(self) -> bool:
        return self.settings.names_as_words and reads_words(self.collection)

    def is_cut(self, chosen: Class) -> bool:
        """Whether its words are in use, and are longer than the encoder reads."""
        return self.fit.words is not None and self._read(chosen.words).cut

    def batch(self, unasked: Sequence[int] = ()) -> list[Image]:
        return self.fit.batch(self.settings, unasked)

    def list_of(self, scope: str, narrowing: ByClass) -> tuple[Classification, View]:
        wanted = [self._class_once_named(name).id for name in narrowing.classes]
        if not self.fit.exists:
            raise Conflict(f"“{self.title}” has sorted nothing yet. Give a few pictures a class.")
        fit = self.fit.part(
            *wanted, answered=scope == "answered", confidence=narrowing.min_confidence
        )
        return fit, View(files=True)

    def result_columns(self, pictures: Pictures) -> dict[str, Sequence[Any]]:
        found = self.fit.assignments(pictures.ids)
        return {
            "class": [each.chosen.name for each in found],
            "confidence": [each.confidence for each in found],
            "answered": [each.answered for each in found],
        }

    def _derived(self) -> dict[str, Any]:
        return {"labels": self.answer_count, "uses_words": self.uses_words}

    def fit_on(self, catalog: Catalog | None) -> Classification:
        return Classification(
            snapshot=self.snapshot,
            collection=self.collection,
            whole=catalog,
            classes=self.classes,
            words=self._words(catalog) if catalog and self.uses_words else None,
            verdicts=self.verdicts,
        )

    def _words(self, catalog: Catalog) -> np.ndarray:
        """They are cached here, since there can be more classes than the encoder remembers."""

        def vector_of(text: str) -> np.ndarray:
            return catalog.space.cache.get(("class", text), lambda: self._read(text).vector)

        return np.array([vector_of(each.words) for each in self.settings.classes])

    def _read(self, text: str) -> Words:
        try:
            return self.snapshot.library.read_words(self.collection, text)
        except UserError as error:
            raise UnreadableNames(str(error)) from error

    @lazy
    def _by_id(self) -> dict[int, Class]:
        return {each.id: each for each in self.classes}

    @lazy
    def _by_name(self) -> dict[str, Class]:
        return {folded(each.name): each for each in self.classes}


def _checked_classes(snapshot: Snapshot, classes: Sequence[Changes]) -> list[Changes]:
    if not classes:
        raise UserError("There must be at least one class. Name one.")
    if len(classes) > MOST_CLASSES:
        raise TooLarge(f"That makes {len(classes):,} classes, and the limit is {MOST_CLASSES:,}.")
    checked: dict[str, Changes] = {}
    for each in classes:
        name, text = checked_name(each["name"], "class's name"), (each.get("text") or "").strip()
        if folded(name) in (NONE_OF_THESE.name, SKIPPED):
            raise UserError(f"“{name}” is always among the choices. Give the class another name.")
        if folded(name) in checked:
            raise UserError(f"Two classes are named “{name}”. Rename one, or merge them.")
        snapshot.library.settings.check_text_length(text)
        checked[folded(name)] = each | {"name": name, "text": text or None}
    return list(checked.values())
