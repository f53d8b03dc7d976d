"""A classifier: some classes, and a class for single pictures. Pages call it "classes"."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from morelike.encoders.base import Words
from morelike.errors import Conflict, TooLarge, Unavailable, UserError
from morelike.kinds.classifiers.classification import Classification
from morelike.kinds.classifiers.schemas import (
    NONE_OF_THESE,
    Class,
    ClassifierReply,
    ClassifierSettings,
)
from morelike.lazy import lazy
from morelike.learning.classes.methods import DEFAULT_SELECTORS, SELECTORS
from morelike.library.filters import Filters
from morelike.library.status import reads_words
from morelike.library.tables import Album, Collection, Image
from morelike.library.vectors.catalog import Catalog
from morelike.names import checked_name, folded
from morelike.selection.snapshot import Snapshot
from morelike.selection.value import Selection
from morelike.teaching.answers import PATH, Answer, Question, Shape
from morelike.teaching.listing import Results, View, listed
from morelike.teaching.subject import Changes, Subject
from morelike.teaching.tables import next_number

MOST_CLASSES = 1000
SKIPPED = "(skipped)"  # How tables and links name a skip, since "skip" could be a class.
_MOST_NAMED = 20


class UnreadableNames(Unavailable):
    """The encoder's text model cannot be used. A classifier can do without it."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"The classes' names cannot be read as words. {cause} To go on without them, open the "
            "classes' page, or set “names_as_words” to false over the API."
        )
        self.cause = cause


class Classifier(Subject[ClassifierSettings, Classification]):
    kind, noun, Settings, Reply = "classifier", "classes", ClassifierSettings, ClassifierReply
    selectors, default_selectors = SELECTORS, DEFAULT_SELECTORS
    scopes = ("all", "answered")
    defaults: ClassVar[Changes] = {
        "name": "",
        "batch_size": 10,
        "classes": [],
        "names_as_words": True,
        "merged": {},
        **dict.fromkeys(["album_id", "check"]),
    }
    premises, conclusions = frozenset({"album_id"}), frozenset({"check"})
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
        self.require_album(changes.get("album_id"))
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
        return (Shape(headings, choices=values, synonyms={}, written=names.__getitem__),)

    def class_named(self, name: str) -> Class:
        """Letter case does not matter."""
        if (found := self._by_name.get(folded(name))) is None:
            known = ", ".join(each.name for each in self.classes[:_MOST_NAMED])
            more = ", …" if len(self.classes) > _MOST_NAMED else ""
            raise UserError(
                f"“{self.title}” has no class {name[:200]!r}. Add it, or use one of: {known}{more}."
            )
        return found

    def class_now(self, class_id: int) -> Class | None:
        """The class that has this id, or that it was merged into. None if it has been removed."""
        return self._by_id.get(self.settings.merged.get(class_id, class_id))

    def label(self, image_id: int, name: str | None, annotator: str | None = None) -> Answer:
        """The answer that puts an image in the class of that name. None skips the image."""
        class_id = None if name is None else self.class_named(name).id
        return Answer(image_id, image_id, class_id, annotator)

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
            for answer in sorted(answers, key=lambda each: each.note("confirms") or each.id)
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
    def album(self) -> Album | None:
        return self.snapshot.album(self.settings.album_id)

    @property
    def uses_words(self) -> bool:
        return self.settings.names_as_words and reads_words(self.collection)

    def is_cut(self, chosen: Class) -> bool:
        """Whether its words are in use, and are longer than the encoder reads."""
        return self.fit.words is not None and self._read(chosen.words).cut

    def batch(self, unasked: Sequence[int] = ()) -> list[Image]:
        return self.fit.batch(self.settings, unasked)

    def fresh_questions(self, taken: set[Question]) -> list[Question]:
        return [(image.id, image.id) for image in self.batch([id for id, _ in taken])]

    def list_of(self, scope: str) -> tuple[Classification, View]:
        if not self.fit.exists:
            raise Conflict(f"“{self.title}” has sorted nothing yet. Give a few pictures a class.")
        return self.fit.part(answered=scope == "answered"), View(lists="files")

    def narrowed(self, scope: str, names: Sequence[str], min_confidence: float) -> Results:
        """The list of an export or an album: of these classes, or of all if none is named."""
        wanted = {self.class_named(name).id for name in names}
        fit, view = self.list_of(scope)
        fit = fit.part(confidence=min_confidence)
        if wanted:
            ids = listed(fit, view).ids
            found = zip(ids, fit.assignments(ids), strict=True)
            fit = fit.only([id for id, each in found if each.chosen.id in wanted])
        return listed(fit, view)

    def result_columns(self, ids: Sequence[int]) -> dict[str, Sequence[Any]]:
        found = self.fit.assignments(ids)
        return {
            "class": [each.chosen.name for each in found],
            "confidence": [each.confidence for each in found],
            "answered": [each.answered for each in found],
        }

    def _derived(self) -> dict[str, Any]:
        return {"labels": self.answer_count, "uses_words": self.uses_words}

    @property
    def selection(self) -> Selection:
        filters = Filters(album_id=self.settings.album_id)
        return Selection(collection_id=self.collection.id, filters=filters)

    def _fit(self) -> Classification:
        catalog = self.catalog_within(self.selection.filters)
        return Classification(
            snapshot=self.snapshot,
            collection=self.collection,
            whole=catalog,
            classes=self.classes,
            words=self._words(catalog) if catalog and self.uses_words else None,
            verdicts=self.verdicts | (self._following_jpegs(catalog) if catalog else {}),
        )

    def _following_jpegs(self, catalog: Catalog) -> dict[int, int | None]:
        """Skips for the RAW files whose JPEGs are answered, so that they take the JPEGs' classes.

        Subfolders and tables answer for both files, but a page shows and corrects only the JPEG.
        """
        is_raw = catalog.companion_of > 0
        pairs = zip(
            catalog.ids[is_raw].tolist(), catalog.companion_of[is_raw].tolist(), strict=True
        )
        return {
            raw: None
            for raw, jpeg in pairs
            if raw in self.verdicts and self.verdicts.get(jpeg) is not None
        }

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
