"""A session in a saved model. The attributes that it uses are its helpers."""

from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import Field, model_validator

from morelike.errors import TooLarge
from morelike.exchange.models.saved_pictures import (
    Examples,
    Index,
    Saved,
    SavedText,
    as_text,
    from_text,
)
from morelike.exchange.models.saved_subjects import (
    Loading,
    SavedAnswer,
    SavedList,
    SavedOptions,
    SavedSubject,
)
from morelike.indexing import uploads
from morelike.indexing.cropping import holds_a_part
from morelike.kinds.sessions import cutoff
from morelike.kinds.sessions.negation import read_words
from morelike.kinds.sessions.schemas import (
    MOST_BOXES,
    MOST_JUDGED_WORDS,
    BroughtVector,
    Constraint,
    MarkedPart,
    Quality,
    SearchQuery,
    SortKey,
)
from morelike.kinds.sessions.second_looks import looks_of
from morelike.kinds.sessions.session import Session, is_relevant, label
from morelike.learning.relevance.constraints import Relation
from morelike.library import lookup, plain_measures
from morelike.library.filters import Filters
from morelike.library.plain_measures import Measure
from morelike.library.status import reads_words
from morelike.library.tables import Collection
from morelike.selection.snapshot import Snapshot
from morelike.teaching.answers import SECOND_LOOK, Answer
from morelike.teaching.settings import Changes
from morelike.teaching.tables import next_number


class SavedLabel(SavedAnswer):
    picture: Index
    relevant: bool | None
    second_look: bool = False

    def answer(self, subject: Session, *image_ids: int) -> Answer | None:
        if image_ids[0] in subject.query.image_ids:
            return None  # It was about a copy of the query.
        answer = label(image_ids[0], self.relevant)
        return answer.noting(SECOND_LOOK, True) if self.second_look else answer


class SavedConstraint(Saved):
    attribute: Index | Measure
    picture: Index
    relation: Relation
    # The picture's measure, since it may not be in the collection that the model is opened in.
    level: float | None = None


class SavedPart(Saved):
    picture: Index
    box: Annotated[list[Annotated[float, Field(ge=0, le=1)]], Field(min_length=4, max_length=4)]
    vector: str | None  # As a picture's. None if the box was not in use.

    @model_validator(mode="after")
    def _is_not_empty(self) -> Self:
        if not holds_a_part(self.box):
            raise ValueError("its box is empty")
        return self

    def marked(self, loading: Loading) -> MarkedPart:
        marked = MarkedPart(image_id=loading.image_ids[self.picture], box=self.box)
        if self.vector is not None:
            vector = from_text(self.vector, "a box", loading.dimensions).tolist()
            marked.brought = BroughtVector(encoding=loading.collection.encoding, vector=vector)
        return marked


class SavedSession(SavedSubject):
    kind = Session

    query: SavedList[Index]
    text: SavedText | None
    not_text: SavedText | None = None
    words: dict[SavedText, bool] | None = Field(None, max_length=MOST_JUDGED_WORDS)
    # Besides the boxes, each of the query's pictures may be a crop.
    parts: SavedList[SavedPart] = Field([], max_length=10 * MOST_BOXES)
    labels: SavedList[SavedLabel]
    constraints: SavedList[SavedConstraint]
    sort: Index | SortKey | None
    descending: bool
    filters: Filters
    fold: bool
    line: float | None  # A cut-off that the user placed, as the score that a match must pass.

    @model_validator(mode="after")
    def _can_be_used(self) -> Self:
        if not self.query and not self.text:
            raise ValueError("its query is empty")
        if self.filters != self.filters.of_files():
            raise ValueError("it names an album or a list, which no other collection has")
        return self

    @classmethod
    def of(cls, subject: Session, held: Examples) -> Self:
        search, query, scale_ids = subject.fit, subject.query, list(subject.scales)
        if search.catalog is None:
            raise lookup.nothing_to_search(subject.collection)
        outside = [
            held.add(f"upload {id}", uploads.content_hash(subject.snapshot.db, id), vector)
            for id, vector in zip(query.upload_ids, search.query_vectors, strict=True)
        ]
        looks = {name: looks_of(subject, name) for name in {a.annotator for a in subject.answers}}

        def place_of(quality: Quality) -> int:
            return scale_ids.index(quality.attribute_id or 0)

        def level_in(constraint: Constraint) -> float | None:
            if constraint.measure is None:
                return None
            return subject.measured(constraint.measure, search.whole).level_of(constraint.image_id)

        return cls(
            options=SavedOptions.of(subject),
            query=outside + held.indices(query.image_ids),
            text=query.text,
            not_text=query.not_text,
            words=subject.settings.words,
            labels=[
                SavedLabel.of(
                    answer,
                    picture=picture,
                    relevant=is_relevant(answer),
                    second_look=answer.left_id in looks[answer.annotator],
                )
                for answer, picture, _ in held.with_indices(subject.answers)
            ],
            parts=_parts_of(subject, held, outside),
            constraints=[
                SavedConstraint(
                    attribute=each.measure or place_of(each),
                    picture=held.indices([each.image_id])[0],
                    relation=each.relation,
                    level=level_in(each),
                )
                for each in subject.constraints
            ],
            sort=(subject.sort.measure or place_of(subject.sort)) if subject.sort else None,
            descending=search.descending,
            filters=subject.settings.filters.of_files(),
            fold=subject.settings.fold,
            line=cutoff.score_at_the_line(subject),
        )

    @property
    def saved_answers(self) -> Sequence[SavedAnswer]:
        return self.labels

    @property
    def pictures(self) -> list[int]:
        others = [each.picture for each in self.constraints] + [each.picture for each in self.parts]
        return super().pictures + self.query + others

    @property
    def helpers(self) -> list[int]:
        return [each for each in self._qualities if isinstance(each, int)]

    @property
    def _qualities(self) -> list[int | SortKey | None]:
        return [self.sort, *(each.attribute for each in self.constraints)]

    def prepared(self, snapshot: Snapshot, collection: Collection) -> Changes:
        if len(self.constraints) > snapshot.library.settings.max_constraints:
            raise TooLarge("The model has too many constraints. Raise MORELIKE_MAX_CONSTRAINTS.")
        for quality in self._qualities:
            if isinstance(quality, str) and quality != "date":
                plain_measures.require(collection, quality)
        words = None
        if reads_words(collection):
            words = read_words(snapshot.library, collection, self.text, self.not_text)
        query = {
            "text": self.text,
            "not_text": self.not_text,
            "text_cut": bool(words and words.cut),
        }
        return {"query": query, "filters": self.filters, "fold": self.fold, "words": self.words}

    def placed(self, prepared: Changes, loading: Loading) -> Changes:
        ids, scales = loading.image_ids, loading.helpers
        own = list(dict.fromkeys(ids[index] for index in self.query))

        def quality(saved: int | SortKey) -> Changes:
            return (
                {"measure": saved} if isinstance(saved, str) else {"attribute_id": scales[saved].id}
            )

        sort = None if self.sort is None else quality(self.sort) | {"descending": self.descending}
        return prepared | {
            "query": SearchQuery(image_ids=own, upload_ids=[], **prepared["query"]),
            "boxes": [part.marked(loading) for part in self.parts],
            "sort": sort,
            "constraints": [
                {
                    "id": next_number(loading.snapshot.db, "constraint"),
                    **quality(each.attribute),
                    "image_id": ids[each.picture],
                    "relation": each.relation,
                    "level": each.level,
                }
                for each in self.constraints
            ],
        }

    def finish(self, subject: Session) -> None:
        if self.line is not None:
            with subject.afresh() as session:
                cutoff.place_at_score(session, self.line)


def _parts_of(session: Session, held: Examples, uploaded: Sequence[int]) -> list[SavedPart]:
    """`uploaded` has the indices of the query's uploads. A crop is a box around all of one."""
    search = session.fit
    crops = [
        SavedPart(picture=index, box=[0, 0, 1, 1], vector=as_text(search.cropped[id]))
        for id, index in zip(session.query.upload_ids, uploaded, strict=True)
        if id in search.cropped
    ]
    return crops + [
        SavedPart(
            picture=held.indices([id])[0],
            box=marked.box,
            vector=as_text(search.boxed[id]) if id in search.boxed else None,
        )
        for id, marked in session.boxes.items()
    ]
