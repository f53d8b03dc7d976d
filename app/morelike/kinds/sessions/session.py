"""A session: a query, and yes or no for single pictures. Pages call it a search."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from morelike.encoders.vocabulary import vocabulary_of
from morelike.errors import Conflict, TooLarge, UserError
from morelike.indexing import uploads
from morelike.kinds.attributes.attribute import Attribute
from morelike.kinds.sessions import arrivals, step_summaries
from morelike.kinds.sessions.dated import Dated
from morelike.kinds.sessions.measured import Measured
from morelike.kinds.sessions.negation import read_words
from morelike.kinds.sessions.part_vectors import vectors_of_parts
from morelike.kinds.sessions.schemas import (
    Constraint,
    Crop,
    LabelCounts,
    MarkedPart,
    Quality,
    SearchQuery,
    SessionReply,
    SessionSettings,
    Sorting,
    SortKey,
)
from morelike.kinds.sessions.search import Search, Verdict, verdict
from morelike.lazy import lazy
from morelike.learning.geometry.vocabulary import Vocabulary
from morelike.learning.relevance.methods import DEFAULT_SELECTORS, SELECTORS
from morelike.library import images, lookup, plain_measures
from morelike.library.plain_measures import Measure
from morelike.library.status import reads_words
from morelike.library.tables import UNFINISHED, Collection, Image
from morelike.library.vectors.catalog import Catalog, Ids
from morelike.selection.pictures import Pictures
from morelike.selection.snapshot import Snapshot
from morelike.selection.value import Source
from morelike.teaching.answers import PATH, Answer, Brief, Question, Shape
from morelike.teaching.fit import Fit
from morelike.teaching.history import StepSummary
from morelike.teaching.listing import View
from morelike.teaching.settings import Changes
from morelike.teaching.subject import AnySubject, Form, Narrowing, Subject

LABEL = Shape(
    headings=(PATH, ("label", "relevant", "answer")),
    choices={"yes": 1, "no": -1, "skip": None},
    synonyms={
        **dict.fromkeys(["relevant", "y", "true", "t", "1", "+1"], 1),
        **dict.fromkeys(["not relevant", "irrelevant", "n", "false", "f", "0", "-1"], -1),
        "skipped": None,
    },
    written=lambda value: str(verdict(value)),
)
_BEST_RESULTS = "best results"
UNKNOWN_MATCHES = (
    "It is not known yet which pictures match. Answer a few questions, with a yes and a no among "
    "them, or place the cut-off yourself."
)


def label(image_id: int, relevant: bool | None, annotator: str | None = None) -> Answer:
    return Answer(image_id, image_id, None if relevant is None else 2 * relevant - 1, annotator)


def is_relevant(answer: Answer) -> bool | None:
    return None if answer.value is None else answer.value > 0


def best_results(session_id: int) -> Source:
    """Its matches or, while those are few or unknown, its first results."""
    return Source(kind="session", id=session_id, scope=_BEST_RESULTS)


class Label(Form):
    plural = "labels"

    relevant: bool | None = Field(description="Null is a skip")

    def answer(self, subject: "Session", left_id: int, right_id: int) -> Answer:
        return label(left_id, self.relevant)

    @classmethod
    def fields_of(cls, subject: "Session", answer: Answer) -> dict[str, object]:
        return {"relevant": is_relevant(answer)}


class Session(Subject[SessionSettings, Search]):
    kind, noun, Settings, Reply = "session", "search", SessionSettings, SessionReply
    selectors, default_selectors = SELECTORS, DEFAULT_SELECTORS
    plural, shapes, forms, scopes = "searches", (LABEL,), (Label,), ("matches", "all")
    defaults: ClassVar[Changes] = {
        "batch_size": 10,
        "query": SearchQuery(image_ids=[], upload_ids=[], text=None, text_cut=False),
        "fold": False,
        "constraints": [],
        "crops": [],
        "boxes": [],
        **dict.fromkeys(["sort", "cutoff", "kept_ids", "check", "words"]),
    }
    clearing_settings = frozenset({"query", "filters"})
    cleared_settings = frozenset({"cutoff", "kept_ids", "check", "words"})
    setting_words: ClassVar[dict[str, str]] = {
        **dict.fromkeys(["query", "crops"], "the query"),
        **dict.fromkeys(["cutoff", "kept_ids"], "the cut-off"),
        "fold": "the folding",
        "constraints": "the constraints",
        "sort": "the sorting",
        "check": "the check",
        "words": "the words",
        "boxes": "the boxes",
    }

    @classmethod
    def prepare(cls, snapshot: Snapshot, collection: Collection, changes: Changes) -> Changes:
        if "query" not in changes:
            return changes
        return changes | {"query": _checked_query(snapshot, collection, **changes["query"])}

    def consequences(self, changes: Changes) -> tuple[Changes, list[Answer]]:
        if sort := changes.get("sort"):
            self.require(Sorting.model_validate(sort))
        if "cutoff" in changes:
            changes = {"kept_ids": None} | changes
        if "query" not in changes:  # A new query clears the judged words, but a filter does not.
            changes = {"words": self.settings.words} | changes
        # The query's pictures count as relevant, whatever was answered about them.
        in_query = changes["query"].image_ids if "query" in changes else []
        return changes, [
            Answer(*answer.question, None, answer.annotator, withdrawn=True)
            for answer in (self.answers if in_query else [])
            if answer.left_id in in_query
        ]

    def require(self, quality: Quality) -> None:
        """Raise unless the search can be sorted or constrained by it."""
        if (quality.attribute_id is None) == (quality.measure is None):
            raise UserError("Give exactly one of attribute_id and measure.")
        if quality.measure is None:
            Attribute.required(self.snapshot, quality.attribute_id or 0, self.collection_id)
        elif quality.measure != "date":
            plain_measures.require(self.collection, quality.measure)

    def admits(self, answer: Answer) -> bool:
        in_query = answer.left_id in self.query.image_ids
        if in_query and not is_relevant(answer):
            raise Conflict(
                f"Image {answer.left_id} is part of the query, so it counts as relevant. "
                "Start a new search to leave it out."
            )
        return not in_query

    @property
    def query(self) -> SearchQuery:
        return self.settings.query

    @lazy
    def pictures(self) -> list[Image]:
        """Those of the query that belong to the collection."""
        return super().images(self.query.image_ids)

    @property
    def crops(self) -> dict[int, Crop]:
        """By the id of the upload that stands in the query."""
        return {c.part_id: c for c in self.settings.crops if c.part_id in self.query.upload_ids}

    @lazy
    def boxes(self) -> dict[int, MarkedPart]:
        """Those that stand, by image id."""
        return {b.image_id: b for b in self.settings.boxes if self.is_wanted(b.image_id)}

    def is_wanted(self, image_id: int) -> bool:
        return image_id in self.query.image_ids or (self.votes.get(image_id) or 0) > 0

    @property
    def title(self) -> str:
        if self.settings.name or self.query.text:
            return self.settings.name or self.query.quoted
        return ", but ".join(filter(None, [self._likeness, self.query.quoted]))

    @property
    def _likeness(self) -> str:
        if (number := len(self.query.image_ids + self.query.upload_ids)) > 1:
            return f"Like {number} pictures"
        if self.pictures:
            return f"Like {self.pictures[0].path.rpartition('/')[2]}"
        return "Like a part of a picture" if self.crops else "Like an upload"

    @property
    def scales(self) -> dict[int, Attribute]:
        """The attributes that it sorts or constrains by and that still exist, by id."""
        users = [self.settings.sort, *self.settings.constraints]
        ids = sorted({each.attribute_id for each in users if each and each.attribute_id})
        return {id: scale for id in ids if (scale := Attribute.find(self.snapshot, id))}

    @property
    def helpers(self) -> list[Attribute]:
        return list(self.scales.values())

    def when_used_by(self, subject: AnySubject) -> Changes:
        sort = {"attribute_id": subject.id, "descending": True}
        return {"sort": sort} if isinstance(subject, Attribute) else {}

    @property
    def favourites(self) -> list[int]:
        yeses = [id for id, vote in self.votes.items() if (vote or 0) > 0]
        return [*self.query.image_ids, *reversed(yeses)]

    def summary_of(self, before: SessionSettings, after: SessionSettings) -> StepSummary | None:
        return step_summaries.of_change(before, after, self.file_names)

    @property
    def sort(self) -> Sorting | None:
        sort = self.settings.sort
        return sort if sort and self._can_use(sort) else None

    @property
    def constraints(self) -> list[Constraint]:
        return [each for each in self.settings.constraints if self._can_use(each)]

    def _can_use(self, quality: Quality) -> bool:
        return quality.measure is not None or quality.attribute_id in self.scales

    def measured(self, measure: Measure, catalog: Catalog | None) -> Measured:
        own = (each for each in self.settings.constraints if each.measure == measure)
        return Measured(
            snapshot=self.snapshot,
            collection=self.collection,
            whole=catalog,
            exact=True,
            measure=measure,
            brought={each.image_id: each.level for each in own if each.level is not None},
        )

    @lazy
    def votes(self) -> dict[int, float | None]:
        """Each image's mean vote from −1 to 1, or None if only skipped. The latest comes last."""
        votes: dict[int, list[int]] = {}
        for answer in self.heeded:
            cast = votes.pop(answer.left_id, [])
            votes[answer.left_id] = cast if answer.value is None else [*cast, answer.value]
        return {image: sum(cast) / len(cast) if cast else None for image, cast in votes.items()}

    @lazy
    def answers_by_image(self) -> dict[int, list[Answer]]:
        """Those that are set aside too. The image that was answered last comes last."""
        found: dict[int, list[Answer]] = {}
        for answer in self.answers:
            found[answer.left_id] = [*found.pop(answer.left_id, []), answer]
        return found

    @property
    def labels(self) -> LabelCounts:
        counts = Counter[str | None](map(verdict, self.votes.values()))
        counts["total"] = len(self.votes)
        return LabelCounts(**{name: counts[name] for name in LabelCounts.model_fields})

    @property
    def answer_count(self) -> int:
        return len(self.votes)

    @property
    def text_unused(self) -> bool:
        """Whether the collection has been given an encoder that cannot read the query's words."""
        return bool(self.query.quoted) and not reads_words(self.collection)

    @property
    def vocabulary(self) -> Vocabulary | None:
        """Only the auto learner uses one, and only some encoders have one."""
        encoder, revision = self.collection.encoder, self.collection.encoder_revision
        if self.settings.learner != "auto" or not reads_words(self.collection):
            return None
        return vocabulary_of(str(encoder), str(revision))

    @property
    def judged_words(self) -> dict[str, bool]:
        return self.settings.words or {}

    def _derived(self) -> dict[str, Any]:
        return {
            "sort": self.sort,
            "labels": self.labels,
            "accepted_words": [word for word, said in self.judged_words.items() if said],
            "refused_words": [word for word, said in self.judged_words.items() if not said],
            "text_unused": self.text_unused,
        }

    def fit_on(self, catalog: Catalog | None) -> Search:
        library, collection, settings = self.snapshot.library, self.collection, self.settings
        orders: dict[int | SortKey, Fit] = {
            m: self.measured(m, catalog) for m in plain_measures.WORDS
        }
        orders["date"] = Dated(
            snapshot=self.snapshot, collection=collection, whole=catalog, exact=True
        )
        orders |= {id: scale.fit_on(catalog) for id, scale in self.scales.items()}
        words, outside = None, []
        boxed, cropped = dict[int, Any](), dict[int, Any]()
        if catalog is not None:
            if not self.text_unused:
                words = read_words(library, collection, self.query.text, self.query.not_text)
            if settings.learner == "auto" and (self.boxes or self.crops):
                boxed, cropped = vectors_of_parts(
                    library, collection, catalog, self.boxes.values(), self.crops.values()
                )
            outside = [
                cropped[id]
                if id in cropped
                else uploads.vector(library, self.snapshot.db, id, collection)
                for id in self.query.upload_ids
            ]
        return Search(
            snapshot=self.snapshot,
            collection=collection,
            whole=catalog,
            folds=settings.fold,
            exact=settings.kept_ids is not None,  # A working set might leave kept pictures out.
            kept_ids=settings.kept_ids,
            cutoff=settings.cutoff if settings.kept_ids is None else None,
            sorter=orders[self.sort.key] if self.sort else None,
            descending=not self.sort or self.sort.descending,
            learner=settings.learner,
            query_ids=self.query.image_ids,
            query_vectors=outside,
            boxed=boxed,
            cropped=cropped,
            words=words.vector if words else None,
            vocabulary=self.vocabulary,
            judged_words=self.judged_words,
            votes=self.votes,
            constraints=[(each, orders[each.key]) for each in self.constraints],
        )

    def images(self, ids: Sequence[int]) -> list[Image]:
        found = super().images(ids)
        return self.fit.images(ids) if any(image.duration for image in found) else found

    def answers_to(self, ids: Sequence[int]) -> list[Answer]:
        return [answer for id in ids for answer in self.answers_by_image.get(id, [])]

    def labels_of(self, ids: Sequence[int]) -> list[Verdict | None]:
        return self.fit.labels_of(ids)

    def tile_of(self, image_id: int) -> list[int]:
        """The images that an answer on this one's tile covers, its own id first."""
        others = self.fit.tile_of(image_id)[1:]
        return [image_id, *(id for id in others if id not in self.query.image_ids)]

    def question_of(self, image_id: int) -> list[int]:
        """The images that a question about this one covers: if it folds, the unanswered twins."""
        others = self.tile_of(image_id)[1:] if self.settings.fold else []
        return [image_id, *(id for id in others if id not in self.votes)]

    def batch(self, unasked: Sequence[int] = ()) -> list[Image]:
        """A few newcomers near the cut-off come first. A selector meets a crowd by itself."""
        size, new = self.settings.batch_size, [id for id in self.newcomers if id not in unasked]
        is_few = len(new) <= arrivals.OVER and self.collection.state not in UNFINISHED
        if not new or not is_few or self.settings.selector != "auto":
            return self.fit.batch(self.settings, unasked)
        first = {image.row: image for image in self.images(new)}  # Copies are asked about once.
        return [*first.values(), *self.fit.batch(self.settings, [*unasked, *new])][:size]

    @lazy
    def newcomers(self) -> list[int]:
        """The unanswered pictures near the cut-off that its answers are too old to speak for."""
        return arrivals.near_the_cutoff(self.fit, self.heeded, self.record.created_at)

    def answer_about(self, source: Source, image_id: int, *, belongs: bool) -> Answer | None:
        is_open = source.scope == "matches" and image_id not in self.query.image_ids
        return label(image_id, belongs) if is_open else None

    def held_back_from(self, source: Source, added: Ids) -> list[int]:
        return arrivals.held_back(self.fit, added) if source.scope == "matches" else []

    @property
    def brief(self) -> Brief:
        query = self.query
        return Brief(query.text, query.not_text, query.image_ids, query.upload_ids)

    def askable(self, questions: set[Question]) -> set[Question]:
        return super().askable(questions) - {(id, id) for id in self.query.image_ids}

    def pictures_of(self, source: Source) -> Pictures:
        if source.scope != _BEST_RESULTS:
            return super().pictures_of(source)
        if (search := self.fit).catalog is None:
            return Pictures()
        best = search.ranking.first(search.ranking.best)
        leaders = (
            np.arange(len(search.groups))
            if search.ranking.leaders is None
            else search.ranking.leaders
        )
        files = search.ranking.first(among=np.isin(leaders, leaders[best]))  # A tile is never cut.
        return Pictures.of(search.ids_at(files).tolist(), search.ids_at(leaders[files]).tolist())

    def list_of(self, scope: str, narrowing: Narrowing) -> tuple[Search, View]:
        if scope == "matches" and self.fit.exactly().ranking.matching is None:
            raise Conflict(f"{UNKNOWN_MATCHES} Or take all the results, or the first few of them.")
        return self.fit, View(matches_only=scope == "matches", files=True)

    def result_columns(self, pictures: Pictures) -> dict[str, Sequence[Any]]:
        return {"score": pictures.scores, "label": self.labels_of(pictures.ids)}


def _checked_query(
    snapshot: Snapshot,
    collection: Collection,
    image_ids: Sequence[int] | None = None,
    upload_ids: Sequence[int] | None = None,
    text: str | None = None,
    not_text: str | None = None,
) -> SearchQuery:
    """It is encoded too, so that a query which cannot be used is never stored."""
    own, outside = (list(dict.fromkeys(ids or [])) for ids in (image_ids, upload_ids))
    text, not_text = ((words or "").strip() or None for words in (text, not_text))
    pictures = len(own + outside)
    if not pictures and not text and not_text:
        raise UserError("The query says only what to leave out. Say what to look for as well.")
    if not pictures and not text:
        raise UserError("The query is empty. Give it a picture or a few words.")
    if pictures > (most := snapshot.library.settings.max_query_pictures):
        raise TooLarge(f"The query has {pictures} pictures, and the limit is {most}. Use fewer.")
    images.with_ids(snapshot.db, collection.id, own)
    lookup.require_pictures(collection)
    words = read_words(snapshot.library, collection, text, not_text)
    cut = words is not None and words.cut
    for id in outside:
        uploads.vector(snapshot.library, snapshot.db, id, collection)
    return SearchQuery(
        image_ids=own, upload_ids=outside, text=text, not_text=not_text, text_cut=cut
    )
