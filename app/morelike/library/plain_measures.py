"""The measures that pictures can be sorted and constrained by with no teaching."""

from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from morelike.errors import Conflict
from morelike.library.extras import Stored
from morelike.library.library import Library
from morelike.library.tables import Collection
from morelike.library.vectors.catalog import Catalog
from morelike.media.measures import MEASURES
from morelike.storage.files import write_whole

Measure = Literal["sharpness", "brightness", "colourfulness"]
MeasureSort = Literal[
    "sharpest", "blurriest", "brightest", "darkest", "most_colourful", "least_colourful"
]


class Words(NamedTuple):
    same: str
    more: str
    less: str

    def before_a_picture(self, relation: str) -> str:
        return f"as {self.same} as" if relation == "same" else f"{getattr(self, relation)} than"


WORDS: dict[Measure, Words] = {
    "sharpness": Words("sharp", "sharper", "blurrier"),
    "brightness": Words("bright", "brighter", "darker"),
    "colourfulness": Words("colourful", "more colourful", "less colourful"),
}
# Each sort's measure, and whether the highest come first.
SORTS: dict[str, tuple[Measure, bool]] = {
    "sharpest": ("sharpness", True),
    "blurriest": ("sharpness", False),
    "brightest": ("brightness", True),
    "darkest": ("brightness", False),
    "most_colourful": ("colourfulness", True),
    "least_colourful": ("colourfulness", False),
}
_NUMBERS = np.dtype(("<f4", len(MEASURES)))  # Those of one picture.


def require(collection: Collection, measure: Measure) -> None:
    if collection.imported:
        raise Conflict(
            f"“{collection.name}” holds imported vectors, so its pictures' {measure} is not known. "
            "Index their folder to have it measured, or teach a scale."
        )


def of_images(
    library: Library, collection: Collection, catalog: Catalog, measure: Measure
) -> np.ndarray:
    """One for each image of the catalog, or NaN if it has not been measured."""

    def by_row() -> np.ndarray:
        values = np.full(collection.rows + 1, np.nan)  # The last is for guests, which have no row.
        if stored := library.stored(collection, "looks"):
            numbers = _all_numbers(_copy_of(library, collection, stored), stored)
            values[stored.rows] = numbers[:, MEASURES.index(measure)]
        return values

    key = (measure, collection.stores.get("looks"), collection.rows)
    return catalog.space.cache.get(key, by_row)[catalog.file_rows]


def renew_copy(library: Library, collection: Collection) -> None:
    """Keep the measures in a file of their own, since the records are a hundred times as large."""
    if stored := library.stored(collection, "looks"):
        copy = _copy_of(library, collection, stored)
        if not copy.exists() or copy.stat().st_size != len(stored.rows) * _NUMBERS.itemsize:
            write_whole(copy, _all_numbers(copy, stored).tobytes())


def _copy_of(library: Library, collection: Collection, stored: Stored) -> Path:
    return library.home(collection.id) / f"looks-{stored.name}.measures"


def _all_numbers(copy: Path, stored: Stored) -> np.ndarray:
    """Of shape (records, MEASURES). The records give those that the copy does not have yet."""
    try:
        content = copy.read_bytes()
    except FileNotFoundError:
        content = b""
    copied = min(len(content) // _NUMBERS.itemsize, len(stored.rows))
    head = np.frombuffer(content, _NUMBERS, copied)
    return np.concatenate([head, stored.records["measures"][copied:]])
