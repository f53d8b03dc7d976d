"""A classifier in a saved model."""

from collections.abc import Sequence
from typing import Self

from morelike.exchange.models.saved_pictures import Examples, Index, Saved, SavedText
from morelike.exchange.models.saved_subjects import (
    SavedAnswer,
    SavedList,
    SavedOptions,
    SavedSubject,
)
from morelike.kinds.classifiers.classifier import Classifier
from morelike.library.tables import Collection
from morelike.selection.snapshot import Snapshot
from morelike.teaching.answers import Answer
from morelike.teaching.settings import Changes


class SavedClass(Saved):
    name: SavedText
    text: SavedText | None


class SavedClassLabel(SavedAnswer):
    picture: Index
    class_name: SavedText | None  # None is a skip.

    def answer(self, subject: Classifier, *image_ids: int) -> Answer:
        return subject.label(image_ids[0], self.class_name)


class SavedClassifier(SavedSubject):
    kind = Classifier

    classes: SavedList[SavedClass]
    names_as_words: bool
    labels: SavedList[SavedClassLabel]

    @classmethod
    def of(cls, subject: Classifier, held: Examples) -> Self:
        names: dict[int | None, str] = {each.id: each.name for each in subject.classes}
        return cls(
            options=SavedOptions.of(subject),
            classes=[SavedClass(name=c.name, text=c.text) for c in subject.settings.classes],
            names_as_words=subject.settings.names_as_words,
            labels=[
                SavedClassLabel.of(answer, picture=picture, class_name=names.get(answer.value))
                for answer, picture, _ in held.with_indices(subject.answers)
            ],
        )

    @property
    def saved_answers(self) -> Sequence[SavedAnswer]:
        return self.labels

    def prepared(self, snapshot: Snapshot, collection: Collection) -> Changes:
        settings = self.model_dump(include={"classes", "names_as_words"})
        return Classifier.prepare(snapshot, collection, settings)
