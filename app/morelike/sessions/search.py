"""The batch and the ranking that follow from a query and its answers. Nothing here writes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from PIL.Image import Image as Picture

from morelike.learning.feedback import Feedback, Round, fit
from morelike.learning.methods import LEARNERS, SELECTORS
from morelike.library import collections, images, uploads
from morelike.library.catalog import NO_ROW, Catalog
from morelike.library.library import Library
from morelike.library.tables import Image
from morelike.sessions import labels
from morelike.sessions.tables import Session
from morelike.storage.database import fetch

Verdict = Literal["relevant", "not_relevant", "skipped"]
_QUERY, _RELEVANT, _OPEN, _NOT_RELEVANT = range(4)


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
        asked = self.catalog.rows_of([*session.image_ids, *self.votes])
        candidates = space.live[~np.isin(space.live, asked)]
        if len(candidates) == 0:
            return []
        learner = LEARNERS[session.learner]
        round = Round(space, self._feedback, learner, candidates, session.batch_size, session.seed)
        return self.images(self.catalog.images_of(SELECTORS[session.selector](round)))

    def results(self, limit: int, offset: int = 0, *, hide_answered: bool = False) -> Results:
        """The query and the relevant first, the not relevant last, and by score within each."""
        if self.catalog is None:
            return Results(0, None, [])
        catalog = self.catalog
        model = fit(LEARNERS[self.session.learner], catalog.space, self._feedback)
        scores, groups = model.scores[catalog.rows], self._groups(catalog)
        shown = np.flatnonzero(catalog.present & ((groups == _OPEN) | (not hide_answered)))
        order = shown[np.lexsort((-scores[shown], groups[shown]))]  # Stable, so ties go by id.
        matching = (groups < _OPEN) | (groups == _OPEN) & (scores > 0)
        page = order[offset:][:limit]
        items = [
            Result(image, float(scores[at]), self.label_of(image.id), bool(groups[at] == _QUERY))
            for at, image in zip(page, self.images(catalog.ids[page].tolist()), strict=True)
        ]
        return Results(
            len(order), int(matching[order].sum()) if model.has_boundary else None, items
        )

    def images(self, ids: Sequence[int]) -> list[Image]:
        with self.library.database.read() as db:
            return images.with_ids(db, self.session.collection_id, ids)

    def _groups(self, catalog: Catalog) -> np.ndarray:
        groups = np.full(len(catalog.ids), _OPEN)
        for group, ids in (
            (_RELEVANT, [id for id, vote in self.votes.items() if (vote or 0) > 0]),
            (_NOT_RELEVANT, [id for id, vote in self.votes.items() if (vote or 0) < 0]),
            (_QUERY, self.session.image_ids),
        ):
            groups[np.isin(catalog.ids, ids)] = group
        return groups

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
        votes = labels.average_votes(labels.standing(db, session_id))
    collection, catalog = library.catalog(session.collection_id)
    if catalog is None:
        return Search(library, session, None, [], None, votes)
    words = library.read_words(collection, session.text).vector if session.text else None
    outside = [
        uploads.vector(library, id, library.encoder_for_query(collection))
        for id in session.upload_ids
    ]
    return Search(library, session, catalog, outside, words, votes)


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
