"""A classifier: some classes, and a class for single pictures. Pages call it "classes"."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

from pydantic import Field

from morelike.errors import Conflict, UserError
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
from morelike.library.tables import Image
from morelike.library.vectors.catalog import Catalog
from morelike.names import folded
from morelike.selection.pictures import Pictures
from morelike.selection.value import Source
from morelike.teaching.answers import PATH, SKIPPED, Answer, Note, Shape
from morelike.teaching.history import StepSummary
from morelike.teaching.listing import View
from morelike.teaching.named import WithNames
from morelike.teaching.settings import Changes
from morelike.teaching.subject import Form

CONFIRMS = Note[int]("confirms")  # The id of an earlier answer, which this one only repeats.


class ClassLabel(Form):
    plural = "labels"

    name: str | None = Field(alias="class", min_length=0, description="A name, or null for a skip")

    def answer(self, subject: "Classifier", left_id: int, right_id: int) -> Answer:
        return subject.label(left_id, self.name)

    @classmethod
    def fields_of(cls, subject: "Classifier", answer: Answer) -> dict[str, object]:
        return {"class": None if answer.value is None else subject.shapes[0].written(answer.value)}


class Classifier(WithNames[ClassifierSettings, Classification, Class]):
    kind, noun, Settings, Reply = "classifier", "classes", ClassifierSettings, ClassifierReply
    selectors, default_selectors = SELECTORS, DEFAULT_SELECTORS
    plural, forms, narrowing, scopes = "classes", (ClassLabel,), ByClass, ("all", "answered")
    entry, most_entries = "class", 1000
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
    def _check_name(cls, name: str, *, is_taken: bool) -> None:
        if folded(name) in (NONE_OF_THESE.name, SKIPPED):
            raise UserError(f"“{name}” is always among the choices. Give the class another name.")
        if is_taken:
            raise UserError(f"Two classes are named “{name}”. Rename one, or merge them.")

    @property
    def classes(self) -> list[Class]:
        """Its own, and then "none of these"."""
        return [*self.settings.classes, NONE_OF_THESE]

    entries = classes

    @lazy
    def shapes(self) -> Sequence[Shape]:
        values = {**{each.name: each.id for each in self.classes}, SKIPPED: None}
        names = {value: name for name, value in values.items()}
        headings = (PATH, ("class", "label", "category"))
        return (Shape(headings, values, {}, names.__getitem__, names_classes=True),)

    def with_id(self, id: int) -> Class | None:
        """The class that has this id, or that it was merged into. None if it has been removed."""
        return super().with_id(self.settings.merged.get(id, id))

    def label(self, image_id: int, name: str | None, annotator: str | None = None) -> Answer:
        """The answer that puts an image in the class of that name. None skips the image."""
        class_id = None if name is None else self.named(name).id
        return Answer(image_id, image_id, class_id, annotator)

    def answer_about(self, source: Source, image_id: int, *, belongs: bool) -> Answer | None:
        """That a picture is not in one class does not say which class it is in."""
        names = ByClass.model_validate(source.options).classes
        if not belongs or len(names) != 1:
            return None
        return Answer(image_id, image_id, self.once_named(names[0]).id)

    def admits(self, answer: Answer) -> bool:
        if answer.value is not None and self.with_id(answer.value) is None:
            raise Conflict("That class has just been removed. Choose another, or reload the page.")
        return True

    def reading_of(self, answers: list[Answer]) -> list[Answer]:
        """A merged class's answers go to the class that it joined. A removed class's are left out.

        An answer that only confirms an earlier one takes its place in the order, so that the
        cached fit still applies.
        """
        known, merged = {None, *self._by_id}, self.settings.merged
        return [
            answer if answer.value in known else replace(answer, value=merged[answer.value or 0])
            for answer in sorted(answers, key=lambda each: each.note(CONFIRMS) or each.id)
            if answer.value in known or merged.get(answer.value or 0, -1) in known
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
        new = {each.id: each for each in after.classes}
        for each in before.classes:
            if each.id not in new and (into := after.merged.get(each.id)) is not None:
                return StepSummary(
                    f"merging “{each.name}” into “{new.get(into, NONE_OF_THESE).name}”"
                )
        return super().summary_of(before, after)

    def batch(self, unasked: Sequence[int] = ()) -> list[Image]:
        return self.fit.batch(self.settings, unasked)

    def list_of(self, scope: str, narrowing: ByClass) -> tuple[Classification, View]:
        wanted = [self.once_named(name).id for name in narrowing.classes]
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
            words=self.word_vectors(catalog),
            verdicts=self.verdicts,
        )
