"""The vectors of the parts that a search's boxes and crops point at."""

from collections.abc import Iterable

import numpy as np

from morelike.kinds.sessions.schemas import Crop, MarkedPart
from morelike.library.library import Library
from morelike.library.regions import Regions
from morelike.library.tables import Collection
from morelike.library.vectors.catalog import Catalog


def vectors_of_parts(
    library: Library,
    collection: Collection,
    catalog: Catalog,
    boxes: Iterable[MarkedPart],
    crops: Iterable[Crop],
) -> tuple[dict[int, np.ndarray], dict[int, np.ndarray]]:
    """Those of the boxes by image id, and those of the crops by upload id.

    A part has a vector if its picture has regions, or if a saved model brought one.
    """
    regions = Regions.of(library, collection, catalog)

    def from_regions(part: MarkedPart | Crop) -> np.ndarray | None:
        # A clip's vector is of all its frames, and its regions are those of its cover.
        if regions is None or part.image_id is None or library.image(part.image_id).duration:
            return None
        return regions.part(catalog, part.image_id, part.box)

    boxed, cropped = {}, {}
    for marked in boxes:
        if (vector := from_regions(marked)) is not None:
            boxed[marked.image_id] = vector
        elif marked.brought and marked.brought.encoding == collection.encoding:
            boxed[marked.image_id] = np.array(marked.brought.vector, np.float32)
    for crop in crops:
        if (vector := from_regions(crop)) is not None:
            cropped[crop.part_id] = vector
    return boxed, cropped
