"""The batch and the ranking that follow from a query and its answers. Nothing here writes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from PIL.Image import Image as Picture

from morelike.collections import filters, images, lookup
from morelike.collections.tables import Collection, Image
from morelike.index.catalog import NO_ROW, Catalog
from morelike.index.library import Library
from morelike.index.working_set import narrow
from morelike.ingest import uploads
from morelike.lazy import lazy
from morelike.learning.relevance.constraints import log_chance_of_meeting
from morelike.learning.relevance.feedback import Feedback, Model, Round, fit
from morelike.learning.relevance.methods import LEARNERS, SELECTORS
from morelike.storage.database import fetch
from morelike.teaching.attributes.order import Order, open_order
from morelike.teaching.sessions import labels
from morelike.teaching.sessions.labels import Verdict, verdict
from morelike.teaching.sessions.ranking import NOT_RELEVANT, OPEN, QUERY, RELEVANT, Ranking, rank
from morelike.teaching.sessions.tables import Constraint, Session, constraints_of, log_of

_LEAST_FITNESS = np.log(0.1)  # A picture that fits the constraints worse is not worth a question.


@dataclass(frozen=True)
class Search:
    """A session at one moment."""

    library: Library
    session: Session
    collection: Collection
    whole: Catalog | None  # With the session's filters applied.
    query_vectors: Sequence[np.ndarray] = ()
    words: np.ndarray | None = None
    votes: dict[int, float | None] = field(default_factory=dict)
    constraints: Sequence[Constraint] = ()
    orders: Mapping[int, Order] = field(default_factory=dict)  # Of the attributes in use, by id.
    unasked: Sequence[int] = ()  # Ids to leave out of the batch.
    exact: bool = False  # Every row is scored, however many there are.

    @lazy
    def catalog(self) -> Catalog | None:
        """What a step works on."""
        if self.whole is None or self.exact:
            return self.whole
        needed = [*self.session.image_ids, *self.votes, *(c.image_id for c in self.constraints)]
        needed += [id for order in self.orders.values() for id in order.answered_ids]
        wanted = [*self.session.image_ids, *self._voted(+1)]
        return narrow(self.whole, needed, wanted, lambda part: self.on(part).model.scores)

    @property
    def is_exact(self) -> bool:
        return self.catalog is None or self.catalog.weights is None

    def on(self, catalog: Catalog | None) -> "Search":
        return replace(self, whole=catalog, exact=True)

    def exactly(self) -> "Search":
        return self if self.is_exact else self.on(self.whole)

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
        session, catalog = self.session, self.catalog
        # By row, so that a copy of an answered picture is not asked about either.
        asked = catalog.rows_of([*session.image_ids, *self.votes, *self.unasked])
        candidates = catalog.live_rows[~np.isin(catalog.live_rows, asked, kind="table")]
        if len(candidates) == 0:
            return []
        if self._fitness is not None:
            fitness = self._fitness[candidates]
            enough = np.sort(fitness)[-session.batch_size :][0]
            candidates = candidates[fitness >= min(_LEAST_FITNESS, enough)]
        round = Round(
            catalog.space,
            self._feedback,
            LEARNERS[session.learner],
            candidates,
            session.batch_size,
            session.seed,
            self._fitness,
        )
        return self.images(catalog.images_of(SELECTORS[session.selector](round)))

    def best_results(self) -> list[int]:
        """The ids of the matches or, while those are few or unknown, of the first results."""
        if self.catalog is None:
            return []
        return self.ids_at(self.ranking.first(self.ranking.best)).tolist()

    def ids_at(self, indices: np.ndarray) -> np.ndarray:
        """From indices of the ranking."""
        assert self.catalog is not None
        return self.catalog.ids[self.catalog.listed[indices]]

    def images(self, ids: Sequence[int]) -> list[Image]:
        with self.library.database.read() as db:
            return images.with_ids(db, self.session.collection_id, ids)

    def unused_answers(self) -> int:
        """How many are about pictures that have no vector from the collection's encoder."""
        return int((self.whole.rows_of(list(self.votes)) == NO_ROW).sum()) if self.whole else 0

    @lazy
    def model(self) -> Model:
        assert self.catalog is not None
        return fit(LEARNERS[self.session.learner], self.catalog.space, self._feedback)

    @lazy
    def ranking(self) -> Ranking:
        """Of the catalog's listed images."""
        assert self.catalog is not None
        catalog, listed, model = self.catalog, self.catalog.listed, self.model
        rows, jpegs = catalog.rows[listed], catalog.companion_of[listed]
        fitness = None if self._fitness is None else self._fitness[rows]
        ranking = rank(model.scores[rows], self.groups, fitness, jpegs > 0, model.has_boundary)
        if self.session.fold:
            ranking = ranking.grouped(catalog.twins[listed])
        elif jpegs.any():
            ranking = ranking.grouped(np.where(jpegs > 0, jpegs, catalog.ids[listed]))
        cutoff = self.session.cutoff
        return ranking if cutoff is None else ranking.with_matches(cutoff)

    @lazy
    def groups(self) -> np.ndarray:
        """Of the catalog's listed images."""
        assert self.catalog is not None
        groups = np.full(len(self.catalog.ids), OPEN, np.int8)
        rejected = self.catalog.mask_of(self._voted(-1))
        if (in_tiles := bool(self.session.fold) | (self.catalog.companion_of > 0)).any():
            # A "no" to a tile holds for the files in it that have the very same vector.
            rejected |= in_tiles & np.isin(self.catalog.rows, self.catalog.rows[rejected])
        groups[rejected] = NOT_RELEVANT
        groups[self.catalog.mask_of(self._voted(+1))] = RELEVANT
        groups[self.catalog.mask_of(self.session.image_ids)] = QUERY
        return groups[self.catalog.listed]

    def _voted(self, sign: int) -> list[int]:
        return [id for id, vote in self.votes.items() if sign * (vote or 0) > 0]

    @lazy
    def _fitness(self) -> np.ndarray | None:
        """Each row's log-probability of meeting all the constraints."""
        assert self.catalog is not None
        typical, total = self.catalog.space.typical, None
        orders = {id: order.on(self.catalog) for id, order in self.orders.items()}
        references = self.catalog.rows_of([constraint.image_id for constraint in self.constraints])
        for constraint, row in zip(self.constraints, references, strict=True):
            if row != NO_ROW and (order := orders[constraint.attribute_id]).exists:
                scores = order.ranker().scores
                term = log_chance_of_meeting(scores, typical, row, constraint.relation)
                total = term if total is None else total + term
        return total

    @lazy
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
    collection, catalog = library.catalog_now(session.collection_id)
    used = {session.sort_attribute_id, *(constraint.attribute_id for constraint in constraints)}
    orders = {
        id: open_order(library, id, (collection, catalog)) for id in sorted(filter(None, used))
    }
    words, outside = None, []
    if catalog is not None:
        catalog = filters.apply(library, collection.id, catalog, filters.Filters(**session.filters))
        words = library.read_words(collection, session.text).vector if session.text else None
        outside = [
            uploads.vector(library, id, library.encoder_for_query(collection))
            for id in session.upload_ids
        ]
    return Search(library, session, collection, catalog, outside, words, votes, constraints, orders)


def search_once(library: Library, collection_id: int, query: str | Picture) -> Search:
    """A search for words or for a picture, with no feedback. It is not stored."""
    collection, catalog = library.catalog_now(collection_id)
    lookup.require_pictures(collection)
    session = Session(collection_id=collection_id, image_ids=[], learner="auto")
    search = Search(library, session, collection, catalog, exact=True)
    if isinstance(query, str):
        return replace(search, words=library.read_words(collection, query).vector)
    return replace(search, query_vectors=[library.encoder_for_query(collection).encode(query)])
