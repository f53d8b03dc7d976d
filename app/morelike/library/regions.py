"""How like a vector the parts of each picture are, so that searches can find small things.

A picture's likeness is that of the whole, plus a soft maximum of how much better its regions do.
Each region is judged against the same region of other pictures, since the encoder's vectors also
tell where in a picture they were taken.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from morelike.encoders import encoder_named
from morelike.errors import UserError
from morelike.lazy import lazy
from morelike.learning.geometry.space import Space, likeness_to_words
from morelike.library.frames import Frames
from morelike.library.library import Library
from morelike.library.tables import Collection
from morelike.library.vectors.catalog import NO_ROW, Catalog
from morelike.library.vectors.region_records import products, unpack

# A harder maximum, or a larger weight, finds more small objects and fewer scenes.
_SOFTNESS, _WEIGHT = 0.5, 0.8
_CLEAR_GAIN, _CLEAR_LIKENESS = 1.0, 2.5  # Standard deviations. Below them, a place is a guess.
_SAMPLE = 1000
_SLOTS_AT_ONCE = 20_000
_NO_SLOT = -1

Box = Sequence[float]  # Left, top, right and bottom, as shares of the sides.


@dataclass(frozen=True)
class _Slots:
    of_row: np.ndarray  # For each row of the vector file. A last entry serves NO_ROW.
    rows: np.ndarray  # For each slot.

    @property
    def nbytes(self) -> int:
        return self.of_row.nbytes + self.rows.nbytes


@dataclass(frozen=True)
class _Match:
    """What is known of one vector. It is shared by all the catalogs of a collection."""

    spread: float  # Of its dot products with whole pictures.
    usual: np.ndarray  # (regions,): the mean of its dot products with each region's difference.
    mean_bonus: float
    stretch: float  # How much wider the likeness spreads with the bonus than without.
    bonuses: np.ndarray  # By slot. Each is NaN until it is first needed.

    @property
    def nbytes(self) -> int:
        return self.bonuses.nbytes


@dataclass(frozen=True)
class Regions:
    """A collection's regions at one moment. It holds files open, so keep it for one request."""

    key: Hashable  # Changes whenever the results do, so a cached fit needs it in its own key.
    _store: str
    _boxes: np.ndarray  # (regions, 4)
    _records: np.ndarray
    _slots: _Slots
    _vectors: np.ndarray

    @classmethod
    def of(cls, library: Library, collection: Collection, catalog: Catalog) -> "Regions | None":
        """None while the collection has none. `catalog` is any of its catalogs."""
        if (stored := library.stored(collection, "regions")) is None:
            return None
        store, records, rows = stored

        def find_slots() -> _Slots:
            of_row = np.full(collection.rows + 1, _NO_SLOT)
            of_row[rows] = np.arange(len(rows))
            return _Slots(of_row, rows)

        slots = catalog.space.cache.get(("slots", store, len(rows), collection.rows), find_slots)
        boxes = encoder_named(str(collection.encoder)).regions
        vectors = library.vector_file(collection).read(collection.rows)
        return cls((store, len(rows)), store, boxes, records, slots, vectors)

    def likeness(self, catalog: Catalog, vector: np.ndarray) -> np.ndarray:
        """For each row of the catalog's space, in standard deviations above the collection's mean.

        A row with no regions has the likeness of its whole picture. Both kinds have the same mean
        and spread, so neither is favoured.
        """
        space = catalog.space

        def compute() -> np.ndarray:
            found = space.cached(
                ("words", vector.tobytes()),
                lambda: space.each_row(likeness_to_words(space, vector)),
            ).copy()
            slots = np.full(len(space), _NO_SLOT)
            slots[catalog.rows] = self._slots.of_row[catalog.file_rows]
            covered, match = slots != _NO_SLOT, self._match(space, vector)
            bonuses = self._bonuses(match, slots[covered], vector) - match.mean_bonus
            found[covered] = (found[covered] + bonuses) / match.stretch
            return found

        return space.cached(("regions", self.key, vector.tobytes()), compute)

    def likeness_with(self, frames: Frames, catalog: Catalog, vector: np.ndarray) -> np.ndarray:
        """The same for each row of the frames' space."""
        if (stored := frames.stored) is None:
            return self.likeness(catalog, vector)

        def of_frames() -> np.ndarray:
            match, structure = self._match(catalog.space, vector), catalog.space.structure
            wholes = (stored.records["vector"] @ vector - structure.mean @ vector) / match.spread
            gains = products(stored.records, np.arange(len(wholes)), vector) - match.usual
            return (wholes + _bonus(gains / match.spread) - match.mean_bonus) / match.stretch

        key = ("frame regions", self.key, stored.name, len(stored.rows), vector.tobytes())
        return np.append(self.likeness(catalog, vector), catalog.space.cache.get(key, of_frames))

    def locate(
        self, catalog: Catalog, image_id: int, vector: np.ndarray, *, is_a_match: bool = True
    ) -> Box | None:
        """A box around the region that is most like the vector, and its neighbours that nearly are.

        None unless that region is clearly more alike than the whole picture. An image that is not
        known to be a match must also be far more alike than most are.
        """
        if (slot := self._slot_of(catalog, image_id)) == _NO_SLOT:
            return None
        space, match = catalog.space, self._match(catalog.space, vector)
        gains = (products(self._records, np.array([slot]), vector) - match.usual) / match.spread
        whole = likeness_to_words(space, vector)(space.rows(catalog.rows_of([image_id])).points)
        likeness = (whole + _bonus(gains) - match.mean_bonus).item() / match.stretch
        if gains.max() < _CLEAR_GAIN or not (is_a_match or likeness >= _CLEAR_LIKENESS):
            return None
        touches = (_overlaps(self._boxes, self._boxes[gains.argmax()]) >= 0).all(axis=1)
        near = self._boxes[touches & (gains[0] > gains.max() - _CLEAR_GAIN)]
        return (*near[:, :2].min(axis=0).tolist(), *near[:, 2:].max(axis=0).tolist())

    def covers(self, catalog: Catalog, image_id: int) -> bool:
        return bool(self._slot_of(catalog, image_id) != _NO_SLOT)

    def part(self, catalog: Catalog, image_id: int, box: Box) -> np.ndarray | None:
        """A vector like a picture's for that part of an image, or None if it has no regions.

        It finds more than the vector of a crop does, and needs neither the file nor the encoder.
        Subtract the collection's mean from it before asking for its `likeness`.
        """
        if (slot := self._slot_of(catalog, image_id)) == _NO_SLOT:
            return None
        dimensions, sample = self._vectors.shape[1], self._sample

        def mean_differences() -> np.ndarray:
            total = np.zeros((len(self._boxes), dimensions), np.float32)
            for each in sample:
                total += unpack(self._records[each], dimensions)
            return total / len(sample)

        usual = catalog.space.cache.get(("usual", self._store, sample[-1]), mean_differences)
        weights = np.square(_overlaps(self._boxes, np.array(box)).clip(0).prod(axis=1))
        if not weights.any():
            raise UserError("The part is empty, or lies outside the picture. Choose it again.")
        own = weights / weights.sum() @ (unpack(self._records[slot], dimensions) - usual)
        return self._vectors[self._slots.rows[slot]] + own.astype(np.float32)

    def _slot_of(self, catalog: Catalog, image_id: int) -> int:
        position = catalog.positions([image_id])[0]
        return _NO_SLOT if position == NO_ROW else self._slots.of_row[catalog.file_rows[position]]

    @property
    def _growth(self) -> int:
        """The sample is drawn again each time the records grow by so many: an eighth at most.

        So what has been worked out stays valid for a while as more are added.
        """
        return 1 << max(len(self._records).bit_length() - 4, 0)

    @lazy
    def _sample(self) -> np.ndarray:
        among = len(self._records) // self._growth * self._growth
        return np.linspace(0, among - 1, min(among, _SAMPLE)).astype(int)

    def _match(self, space: Space, vector: np.ndarray) -> _Match:
        structure, sample = space.structure, self._sample

        def measure() -> _Match:
            spread = max(float((structure.landmarks @ vector).std()), 1e-6) * structure.scale
            gains = products(self._records, sample, vector)
            usual = gains.mean(axis=0)
            bonuses = _bonus((gains - usual) / spread)
            wholes = self._vectors[self._slots.rows[sample]] @ vector / spread
            stretch = np.sqrt(1 + max((wholes + bonuses).var() - wholes.var(), 0))
            unknown = np.full(sample[-1] + self._growth, np.nan, np.float32)
            return _Match(spread, usual, float(bonuses.mean()), float(stretch), unknown)

        return space.cache.get(("match", self._store, sample[-1], vector.tobytes()), measure)

    def _bonuses(self, match: _Match, slots: np.ndarray, vector: np.ndarray) -> np.ndarray:
        unknown = np.sort(slots[np.isnan(match.bonuses[slots])])  # So the file is read in order.
        for start in range(0, len(unknown), _SLOTS_AT_ONCE):
            some = unknown[start : start + _SLOTS_AT_ONCE]
            gains = products(self._records, some, vector) - match.usual
            match.bonuses[some] = _bonus(gains / match.spread)
        return match.bonuses[slots]


def _overlaps(boxes: np.ndarray, box: np.ndarray) -> np.ndarray:
    """The width and height that each of `boxes` shares with `box`. A gap is negative."""
    return np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])


def _bonus(gains: np.ndarray) -> np.ndarray:
    """A soft maximum over each picture's regions. `gains` has shape (pictures, regions)."""
    best = gains.max(axis=1)
    near_best = np.exp((gains - best[:, None]) / _SOFTNESS).mean(axis=1)
    return _WEIGHT * (best + _SOFTNESS * np.log(near_best))
