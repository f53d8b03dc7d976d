"""The fit of a session: the batch and the ranking that follow from a query and its answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import numpy as np

from morelike.kinds.sessions.schemas import Constraint
from morelike.lazy import lazy
from morelike.learning.geometry.vocabulary import Vocabulary
from morelike.learning.relevance.constraints import (
    EVEN_CHANCE,
    combined,
    log_chance_of_meeting,
    log_chance_of_relevance,
)
from morelike.learning.relevance.feedback import Feedback, Model, RegionLikeness, Round, fit
from morelike.learning.relevance.gaussian_process import wanted_direction
from morelike.learning.relevance.methods import LEARNERS, SELECTORS
from morelike.library.frames import Frames
from morelike.library.images import clip_ids
from morelike.library.regions import Box, Regions
from morelike.library.stacks import exposures, identical
from morelike.library.tables import Image
from morelike.library.vectors.catalog import NO_ROW, Catalog
from morelike.teaching.fit import Fit
from morelike.teaching.ranking import NOT_RELEVANT, OPEN, QUERY, RELEVANT, Ranking
from morelike.teaching.settings import Options

Verdict = Literal["relevant", "not_relevant", "skipped"]
_LEAST_FIT = np.log(0.1)  # A picture that fits the constraints worse is not worth a question.
_FIT_IF_UNKNOWN = np.log(0.05)  # A picture that is not measured yet does not meet a constraint.
_FIRST_ANSWERS = 5


def verdict(vote: float | None) -> Verdict | None:
    """What the annotators said, or None if they are evenly split."""
    if vote is None:
        return "skipped"
    return "relevant" if vote > 0 else "not_relevant" if vote < 0 else None


@dataclass(frozen=True, kw_only=True)
class Search(Fit):
    learner: str = "auto"
    query_ids: Sequence[int] = ()
    query_vectors: Sequence[np.ndarray] = ()  # Of pictures from outside the collection.
    # The vectors of the parts that the user pointed at: by image id, and by upload id.
    boxed: Mapping[int, np.ndarray] = field(default_factory=dict)
    cropped: Mapping[int, np.ndarray] = field(default_factory=dict)
    words: np.ndarray | None = None
    vocabulary: Vocabulary | None = None
    judged_words: Mapping[str, bool] = field(default_factory=dict)  # True if accepted.
    votes: dict[int, float | None] = field(default_factory=dict)
    constraints: Sequence[tuple[Constraint, Fit]] = ()  # Each with the fit of its quality.
    kept_ids: Sequence[int] | None = None  # What lay above the line when it was placed by hand.

    @lazy
    def scores(self) -> np.ndarray:
        return self.model.scores[self.best_rows]

    @property
    def needed_ids(self) -> list[int]:
        scales = filter(None, [self.sorter, *(scale for _, scale in self.constraints)])
        needed = [*self.query_ids, *self.votes, *(each.image_id for each, _ in self.constraints)]
        needed += [id for scale in scales for id in scale.needed_ids]
        # A clip's cell says little of its frames. Coming first, the clips stay in the same blocks.
        return [*clip_ids(self.snapshot.db, self.collection.id), *needed]

    @property
    def wanted_ids(self) -> list[int]:
        return [*self.query_ids, *self._voted(+1)]

    def label_of(self, image_id: int) -> Verdict | None:
        return self.labels_of([image_id])[0]

    def labels_of(self, ids: Sequence[int]) -> list[Verdict | None]:
        shared = np.zeros(len(ids))
        if self.whole is not None:
            positions = self.whole.positions(ids)
            shared = np.where(positions == NO_ROW, 0, self._shared_votes[positions])
        return [
            verdict(vote) if vote else verdict(self.votes[id]) if id in self.votes else None
            for id, vote in zip(ids, shared.tolist(), strict=True)
        ]

    def batch(self, options: Options, unasked: Sequence[int]) -> list[Image]:
        if (catalog := self.catalog) is None:
            return []
        candidates = catalog.rows_without([*self.query_ids, *self.votes, *unasked])
        if len(candidates) == 0:
            return []
        if self._constraint_fit is not None:
            constraint_fit = self._constraint_fit[candidates]
            enough = np.sort(constraint_fit)[-options.batch_size :][0]
            candidates = candidates[constraint_fit >= min(_LEAST_FIT, enough)]
        frames, fits = self.frames, self._constraint_fit
        round = Round(
            frames.space,
            self.feedback,
            LEARNERS[self.learner],
            self.best_rows[candidates],
            options.batch_size,
            options.seed,
            None if fits is None else np.append(fits, fits[frames.owners]),
        )
        return self.images(catalog.images_of(frames.clips_of(SELECTORS[options.selector](round))))

    def images(self, ids: Sequence[int]) -> list[Image]:
        """Each clip but the query's is shown at its best frame."""
        found = super().images(ids)
        for clip in (each for each in found if each.duration and each.id not in self.query_ids):
            if self.catalog is not None and (row := self.catalog.rows_of([clip.id])[0]) != NO_ROW:
                clip.at = self.frames.second_of(self.best_rows[row])
        return found

    def unused_answers(self) -> int:
        """How many are about pictures that have no vector from the collection's encoder."""
        return int((self.whole.rows_of(list(self.votes)) == NO_ROW).sum()) if self.whole else 0

    def tile_of(self, image_id: int) -> list[int]:
        """The ids of the files that share the image's tile, its own first."""
        ids, tiles = self._shared_tiles
        others = ids[np.isin(tiles, tiles[ids == image_id]) & (ids != image_id)]
        return [image_id, *others.tolist()]

    def where_in(self, image_id: int) -> Box | None:
        """Where the picture shows the user's words or parts, or None unless that is clear."""
        if self.catalog is None or self.whole is None or self.feedback.regions is None:
            return None
        direction = wanted_direction(self.catalog.space, self.feedback)
        label = self.label_of(image_id)
        if self.regions is None or direction is None or label == "not_relevant":
            return None
        if self.images([image_id])[0].duration is not None:
            return None  # A clip has `at` instead.
        return self.regions.locate(self.whole, image_id, direction, is_a_match=label == "relevant")

    @lazy
    def regions(self) -> Regions | None:
        """The published learner knows only whole pictures."""
        if self.whole is None or self.learner != "auto":
            return None
        return Regions.of(self.snapshot.library, self.collection, self.whole)

    @lazy
    def frames(self) -> Frames:
        assert self.catalog is not None
        return Frames.of(self.snapshot.library, self.collection, self.catalog)

    @lazy
    def best_rows(self) -> np.ndarray:
        """For each row of the catalog, the row of the model that counts for it."""
        return self.frames.best(self.model.scores)

    @lazy
    def answered_ids(self) -> list[int]:
        """Those that teach, the oldest first. An image that awaits a new vector does not."""
        assert self.catalog is not None
        ids = np.array([id for id, vote in self.votes.items() if vote is not None], int)
        return ids[self.catalog.rows_of(ids) != NO_ROW].tolist()

    @lazy
    def feedback(self) -> Feedback:
        """An answer on a clip is about the frame that fitted best when it was given.

        That is worked out at a few points of the history only, whose fits stay in the cache.
        """
        feedback, frames, start = self._on_whole_clips, self.frames, 0
        rows = feedback.rows.copy()
        while start < len(rows):
            some = rows[start : max(2 * start, start + _FIRST_ANSWERS)]
            if np.isin(some, frames.owners).any():
                earlier = replace(feedback, rows=rows).first(start)
                some[:] = frames.best(fit(LEARNERS[self.learner], frames.space, earlier).scores)[
                    some
                ]
            start += len(some)
        return replace(feedback, rows=rows)

    @lazy
    def _on_whole_clips(self) -> Feedback:
        assert self.catalog is not None
        query_rows = self.catalog.rows_of(self.query_ids)
        dimensions = len(self.catalog.space.structure.mean)
        accepted = self._places_of_words(accepted=True)
        parts, by_regions = [*self.boxed.values(), *self.cropped.values()], None
        if (self.words is not None or accepted or parts) and self.regions:
            likeness = partial(self.regions.likeness_with, self.frames, self.catalog)
            by_regions = RegionLikeness(self.regions.key, likeness)
        return Feedback(
            self.frames.all_of(query_rows[query_rows != NO_ROW]),
            np.array(self.query_vectors, np.float32).reshape(-1, dimensions),
            self.words,
            self.catalog.rows_of(self.answered_ids),
            np.array([self.votes[id] for id in self.answered_ids], float),
            self.vocabulary,
            accepted=accepted,
            refused=self._places_of_words(accepted=False),
            parts=np.array(parts, np.float32) if parts else None,
            regions=by_regions,
        )

    @lazy
    def model(self) -> Model:
        """Its rows are those of the frames' space."""
        return fit(LEARNERS[self.learner], self.frames.space, self.feedback)

    @lazy
    def ranking(self) -> Ranking:
        """Without constraints, the groups come in turn, each by score.

        With them, a picture that was answered yes is merely certain to be relevant, so it can fall
        behind others that meet the constraints better.
        """
        assert self.catalog is not None
        groups, scores = self.groups, self.scores[self.listed_rows]
        has_line = self.model.has_boundary
        if self._constraint_fit is None:
            ranking = Ranking(groups, scores, [self.follows], 0.0 if has_line else None)
        else:
            chance = np.where(groups == OPEN, log_chance_of_relevance(scores), 0)
            chance = chance + self._constraint_fit[self.listed_rows]
            line = EVEN_CHANCE if has_line else None
            ranking = Ranking(
                np.maximum(groups, OPEN), chance, [groups, -scores, self.follows], line
            )
        if self._kept is not None:
            ranking = ranking.with_kept(self._kept)
        if self._tiles is not None:
            ranking = ranking.grouped(self._tiles)
        return ranking if self.cutoff is None else ranking.with_matches(self.cutoff)

    @lazy
    def groups(self) -> np.ndarray:
        assert self.catalog is not None
        votes, groups = self._votes_in(self.catalog), np.full(len(self.catalog.ids), OPEN, np.int8)
        groups[votes < 0], groups[votes > 0] = NOT_RELEVANT, RELEVANT
        groups[self.catalog.mask_of(self.query_ids)] = QUERY
        return groups[self.catalog.listed]

    @property
    def meets_constraints(self) -> np.ndarray:
        """For each listed image."""
        if self._constraint_fit is None:
            return np.ones(len(self.listed_rows), bool)
        return self._constraint_fit[self.listed_rows] > EVEN_CHANCE

    @lazy
    def _shared_votes(self) -> np.ndarray:
        assert self.whole is not None
        return self._votes_in(self.whole)

    def _votes_in(self, catalog: Catalog) -> np.ndarray:
        """For each image its own vote or that of an identical copy, and 0 if there is none."""
        query = dict.fromkeys(self.query_ids, 1.0)
        cast = query | {id: vote for id, vote in self.votes.items() if vote is not None} | query
        return np.array([*cast.values(), 0], np.float32)[identical.whose_answer(catalog, [*cast])]

    @lazy
    def _kept(self) -> np.ndarray | None:
        """The listed images that the user has put above the line, by placing it or by a yes."""
        assert self.catalog is not None
        if self.kept_ids is None:
            return None
        accepted = (self.groups < OPEN) & self.meets_constraints
        is_kept = identical.whose_answer(self.catalog, self.kept_ids) != identical.UNANSWERED
        return accepted | is_kept[self.catalog.listed]

    @lazy
    def _tiles(self) -> np.ndarray | None:
        """For each listed image, a number that it shares with those in its tile, if any share."""
        assert self.catalog is not None
        catalog = self.catalog
        alike = catalog.twins[catalog.listed] if self.folds else exposures.tiles_in(catalog)
        if alike is None:
            return None
        # A tile never joins what the user has parted, with a no or with the line.
        below, above, rejected = sides = range(3)
        side = np.where(False if self._kept is None else self._kept, above, below)
        return len(sides) * alike + np.where(self.groups == NOT_RELEVANT, rejected, side)

    @lazy
    def _shared_tiles(self) -> tuple[np.ndarray, np.ndarray]:
        """In the whole collection, the ids of the images that share a tile, and its number."""
        if self.whole is None or (tiles := self.on(self.whole)._tiles) is None:
            return np.zeros(0, int), np.zeros(0, int)
        shared = np.bincount(tiles)[tiles] > 1
        return self.whole.ids[self.whole.listed][shared], tiles[shared]

    def _voted(self, sign: int) -> list[int]:
        return [id for id, vote in self.votes.items() if sign * (vote or 0) > 0]

    @lazy
    def _constraint_fit(self) -> np.ndarray | None:
        """Each row's log-probability of meeting all the constraints, or None without any."""
        assert self.catalog is not None
        typical, terms = self.catalog.space.typical, []
        fits = {each.key: its.on(self.catalog) for each, its in self.constraints}
        for constraint, _ in self.constraints:
            row, quality = self.catalog.rows_of([constraint.image_id])[0], fits[constraint.key]
            if row == NO_ROW or not quality.exists:
                continue
            known = ~np.isnan(scores := quality.scores)
            if known[row] and len(sample := typical[known[typical]]):
                chances = log_chance_of_meeting(scores, sample, row, constraint.relation)
                terms.append(np.where(known, chances, _FIT_IF_UNKNOWN))
        return combined(terms) if terms else None

    def _places_of_words(self, *, accepted: bool) -> tuple[int, ...]:
        words = (word for word, said in self.judged_words.items() if said == accepted)
        return self.vocabulary.places_of(sorted(words)) if self.vocabulary else ()
