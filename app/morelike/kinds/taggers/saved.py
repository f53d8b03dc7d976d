"""A tagger in a saved model."""

from collections.abc import Sequence
from typing import Self

from morelike.exchange.models.saved_pictures import Examples, Index, Saved, SavedText
from morelike.exchange.models.saved_subjects import (
    SavedAnswer,
    SavedList,
    SavedOptions,
    SavedSubject,
)
from morelike.kinds.taggers.schemas import Threshold
from morelike.kinds.taggers.tagger import Tagger, TagLabel
from morelike.library.tables import Collection
from morelike.selection.snapshot import Snapshot
from morelike.teaching.answers import Answer
from morelike.teaching.settings import Changes


class SavedTag(Saved):
    name: SavedText
    text: SavedText | None
    fixed_threshold: Threshold | None


class SavedTagLabel(SavedAnswer):
    picture: Index
    tags: SavedList[SavedText] | None  # These two are as in the API.
    not_tags: SavedList[SavedText] | None

    def answer(self, subject: Tagger, *image_ids: int) -> Answer:
        return subject.label(image_ids[0], self.tags, self.not_tags)


class SavedTagger(SavedSubject):
    kind = Tagger

    tags: SavedList[SavedTag]
    names_as_words: bool
    labels: SavedList[SavedTagLabel]

    @classmethod
    def of(cls, subject: Tagger, held: Examples) -> Self:
        return cls(
            options=SavedOptions.of(subject),
            tags=[SavedTag(**tag.model_dump(exclude={"id"})) for tag in subject.entries],
            names_as_words=subject.settings.names_as_words,
            labels=[
                SavedTagLabel.of(answer, picture=picture, **TagLabel.fields_of(subject, answer))
                for answer, picture, _ in held.with_indices(subject.answers)
            ],
        )

    @property
    def saved_answers(self) -> Sequence[SavedAnswer]:
        return self.labels

    def prepared(self, snapshot: Snapshot, collection: Collection) -> Changes:
        settings = self.model_dump(include={"tags", "names_as_words"})
        return Tagger.prepare(snapshot, collection, settings)
