"""The batch and the ranking that follow from a query and its answers. Nothing here writes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
from PIL.Image import Image as Picture

from morelike.attributes.order import Order, open_order
from morelike.learning.constraints import log_chance_of_meeting
from morelike.learning.feedback import Feedback, Model, Round, fit
from morelike.learning.methods import LEARNERS, SELECTORS
from morelike.library import collections, images, uploads
from morelike.library.catalog import NO_ROW, Catalog
from morelike.library.library import Library
from morelike.library.tables import Image
from morelike.sessions import labels
from morelike.sessions.ranking import NOT_RELEVANT, OPEN, QUERY, RELEVANT, Ranking, rank
from morelike.sessions.tables import Constraint, Session, constraints_of, log_of
from morelike.storage.database import fetch

Verdict = Literal["relevant", "not_relevant", "skipped"]
_LEAST_FITNESS = np.log(0.1)  # A picture that fits the constraints worse is not worth a question.


@dataclass(frozen=True)
class Result:
    image: Image
    score: float
    label: Verdict | None
    in_query: bool


@dataclass(frozen=True)
class Results:
    total: int
    matches: int | None
    items: list[Result]
    sorted_through: int = 0  # How many from the top are in an attribute's order.


def verdict(vote: float | None) -> Verdict | None:
    """What the annotators said, or None if they are evenly split."""
    if vote is None:
        return "skipped"
    return "relevant" if vote > 0 else "not_relevant" if vote < 0 else None


@dataclass(frozen=True)
class Search:
    """A session at one moment."""

    library: Library
    session: Session
    catalog: Catalog | None
    query_vectors: Sequence[np.ndarray]
    words: np.ndarray | None
    votes: dict[int, float | None]
    constraints: Sequence[Constraint] = ()
    orders: Mapping[int, Order] = field(default_factory=dict)  # Of the attributes in use, by id.
    unasked: Sequence[int] = ()  # Ids to leave out of the batch.

    def without(self, image_ids: Sequence[int]) -> "Search":
        return replace(self, unasked=image_ids)

    def supposing(self, image_id: int, relevant: bool | None) -> "Search":
        """The search as it would be after one more answer."""
        vote = None if relevant is None else 1.0 if relevant else -1.0
        return replace(self, votes=self.votes | {image_id: vote})

    def label_of(self, image_id: int) -> Verdict | None:
        if image_id in self.session.image_ids:
            return "relevant"
        return verdict(self.votes[image_id]) if image_id in self.votes else None

    def batch(self) -> list[Image]:
        if self.catalog is None:
            return []
        session, space = self.session, self.catalog.space
        # By row, so that a copy of an answered picture is not asked about either.
        asked = self.catalog.rows_of([*session.image_ids, *self.votes, *self.unasked])
        candidates = space.live[~np.isin(space.live, asked)]
        if len(candidates) == 0:
            return []
        if self._fitness is not None:
            fitness = self._fitness[candidates]
            enough = np.sort(fitness)[-session.batch_size :][0]
            candidates = candidates[fitness >= min(_LEAST_FITNESS, enough)]
        round = Round(
            space,
            self._feedback,
            LEARNERS[session.learner],
            candidates,
            session.batch_size,
            session.seed,
            self._fitness,
        )
        return self.images(self.catalog.images_of(SELECTORS[session.selector](round)))

    def results(self, limit: int, offset: int = 0, *, hide_answered: bool = False) -> Results:
        if self.catalog is None:
            return Results(0, None, [])
        catalog, ranking, groups = self.catalog, self._ranking, self._groups
        sorter = self.orders.get(self.session.sort_attribute_id or 0)
        if sorter is not None:
            direction = 1 if self.session.sort_descending else -1
            ranking = ranking.sorted_by(direction * sorter.ranker().scores[catalog.rows])
        shown = (groups[ranking.order] == OPEN) | (not hide_answered)
        page = ranking.order[shown][offset:][:limit]
        scores = self._model.scores[catalog.rows[page]].tolist()
        pictures = self.images(catalog.ids[page].tolist())
        items = [
            Result(image, score, self.label_of(image.id), bool(group == QUERY))
            for image, score, group in zip(pictures, scores, groups[page], strict=True)
        ]
        matches = None if ranking.matches is None else int(shown[: ranking.matches].sum())
        sorted_through = int(shown[: ranking.best].sum()) if sorter else 0
        return Results(int(shown.sum()), matches, items, sorted_through)

    def ranked_ids(self) -> np.ndarray:
        assert self.catalog is not None
        return self.catalog.ids[self._ranking.order]

    def best_results(self) -> list[int]:
        """The ids of the matches or, while those are few or unknown, of the first results."""
        if self.catalog is None:
            return []
        return self.catalog.ids[self._ranking.order[: self._ranking.best]].tolist()

    def images(self, ids: Sequence[int]) -> list[Image]:
        with self.library.database.read() as db:
            return images.with_ids(db, self.session.collection_id, ids)

    @cached_property
    def _model(self) -> Model:
        assert self.catalog is not None
        return fit(LEARNERS[self.session.learner], self.catalog.space, self._feedback)

    @cached_property
    def _ranking(self) -> Ranking:
        assert self.catalog is not None
        rows, model = self.catalog.rows, self._model
        fitness = None if self._fitness is None else self._fitness[rows]
        return rank(
            self.catalog.listed(), model.scores[rows], self._groups, fitness, model.has_boundary
        )

    @cached_property
    def _groups(self) -> np.ndarray:
        assert self.catalog is not None
        groups = np.full(len(self.catalog.ids), OPEN)
        for group, ids in (
            (RELEVANT, [id for id, vote in self.votes.items() if (vote or 0) > 0]),
            (NOT_RELEVANT, [id for id, vote in self.votes.items() if (vote or 0) < 0]),
            (QUERY, self.session.image_ids),
        ):
            groups[np.isin(self.catalog.ids, ids)] = group
        return groups

    @cached_property
    def _fitness(self) -> np.ndarray | None:
        """Each row's log-probability of meeting all the constraints."""
        assert self.catalog is not None
        live, total = self.catalog.space.live, None
        references = self.catalog.rows_of([constraint.image_id for constraint in self.constraints])
        for constraint, row in zip(self.constraints, references, strict=True):
            if row != NO_ROW and (order := self.orders[constraint.attribute_id]).exists:
                term = log_chance_of_meeting(order.ranker().scores, live, row, constraint.relation)
                total = term if total is None else total + term
        return total

    @cached_property
    def _feedback(self) -> Feedback:
        assert self.catalog is not None
        answered = {id: vote for id, vote in self.votes.items() if vote is not None}
        rows = self.catalog.rows_of(list(answered))
        query_rows = self.catalog.rows_of(self.session.image_ids)
        # An image has no row while its collection is being encoded again.
        query_rows, usable = query_rows[query_rows != NO_ROW], rows != NO_ROW
        dimensions = len(self.catalog.space.structure.mean)
        outside = np.array(self.query_vectors, np.float32).reshape(-1, dimensions)
        votes = np.array(list(answered.values()), float)
        return Feedback(query_rows, outside, self.words, rows[usable], votes[usable])


def open_search(library: Library, session_id: int) -> Search:
    with library.database.read() as db:
        session = fetch(db, Session, session_id)
        votes = labels.average_votes(log_of(db, session_id).standing())
        constraints = constraints_of(db, session_id)
    collection, catalog = library.catalog(session.collection_id)
    used = {session.sort_attribute_id, *(constraint.attribute_id for constraint in constraints)}
    orders = {id: open_order(library, id, (collection, catalog)) for id in used if id}
    if catalog is None:
        return Search(library, session, None, [], None, votes, constraints, orders)
    words = library.read_words(collection, session.text).vector if session.text else None
    outside = [
        uploads.vector(library, id, library.encoder_for_query(collection))
        for id in session.upload_ids
    ]
    return Search(library, session, catalog, outside, words, votes, constraints, orders)


def search_once(library: Library, collection_id: int, query: str | Picture) -> Search:
    """A search for words or for a picture, with no feedback. It is not stored."""
    collection, catalog = library.catalog(collection_id)
    collections.require_pictures(collection)
    session = Session(collection_id=collection_id, image_ids=[], learner="auto")
    if isinstance(query, str):
        return Search(
            library, session, catalog, [], library.read_words(collection, query).vector, {}
        )
    vector = library.encoder_for_query(collection).encode(query)
    return Search(library, session, catalog, [vector], None, {})
