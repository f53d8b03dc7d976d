"""Tells an edited picture, which keeps its id and answers, from another one under the same name."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from morelike.indexing.read.one_file import Picture
from morelike.indexing.scan.changes import Known
from morelike.lazy import lazy
from morelike.learning.geometry.duplicates import are_near_duplicates, threshold_for
from morelike.learning.geometry.structure import Structure, rough_structure
from morelike.library import thumbnails
from morelike.library.library import Library
from morelike.library.vectors import generations
from morelike.media.edit_detection import is_edit


class Originals:
    """Finds the image that a picture was made from, during one scan."""

    def __init__(
        self, library: Library, collection_id: int, indexed: Mapping[str, tuple[int, int]]
    ) -> None:
        """`indexed` maps known content hashes to (row, fingerprint)."""
        self._library, self._indexed = library, indexed
        self._collection = library.collection(collection_id)

    def find(self, picture: Picture, candidates: Sequence[Known]) -> int | None:
        """The id of the first candidate that shows this picture, or None if the picture is new."""
        return next((old.id for old in candidates if self._shows(old, picture)), None)

    def _shows(self, old: Known, picture: Picture) -> bool:
        if old.content_hash == picture.content_hash:
            return True
        before = self._thumbnail(old.content_hash)
        after = picture.thumbnail or self._thumbnail(picture.content_hash)
        if before and after:
            with suppress(OSError):  # A crash can leave a thumbnail cut short.
                return before == after or is_edit(before, after)
        # A backup holds no thumbnails. Vectors recognise only light edits, but never go missing.
        if old.row is None:
            return False
        vector = picture.vector
        if vector is None:
            vector = self._vectors[self._indexed[picture.content_hash][0]]
        threshold = threshold_for(self._collection.encoder)
        return are_near_duplicates(self._structure, self._vectors[old.row], vector, threshold)

    def _thumbnail(self, content_hash: str | None) -> bytes | None:
        return thumbnails.load(self._library, self._collection.id, content_hash or "")

    @lazy
    def _vectors(self) -> np.ndarray:
        return self._library.vector_file(self._collection).read(self._collection.rows)

    @lazy
    def _structure(self) -> Structure:
        home = self._library.home(self._collection.id)
        return generations.load(home, self._collection) or rough_structure(self._vectors)
