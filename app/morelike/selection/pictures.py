"""What a selection resolves to."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress


@dataclass(frozen=True)
class Pictures:
    """A list, file by file. The files that share a tile on a page are one picture."""

    ids: Sequence[int] = ()
    ranks: Sequence[int] = ()  # Of their pictures, from 1, before the list was reversed or cut.
    is_shown: Sequence[bool] = ()  # True for one file of each picture.
    scores: Sequence[float] = ()  # Empty if the list has none.

    @classmethod
    def of(
        cls, ids: Sequence[int], tiles: Sequence[int], scores: Sequence[float] = ()
    ) -> "Pictures":
        """`tiles` has, for each file, the id of the one that is shown for it, if that is listed."""
        if ids == tiles:  # The usual case, and far quicker.
            return cls(ids, range(1, len(ids) + 1), [True] * len(ids), scores)
        shown = dict(zip(tiles[::-1], ids[::-1], strict=True))
        shown |= {id: id for id, tile in zip(ids, tiles, strict=True) if id == tile}
        rank_of = {tile: rank for rank, tile in enumerate(dict.fromkeys(tiles), 1)}
        is_shown = [shown[tile] == id for id, tile in zip(ids, tiles, strict=True)]
        return cls(ids, [rank_of[tile] for tile in tiles], is_shown, scores)

    @property
    def count(self) -> int:
        return sum(self.is_shown)

    @property
    def shown(self) -> list[int]:
        """The place of one file of each picture."""
        return [place for place, is_shown in enumerate(self.is_shown) if is_shown]

    @property
    def shown_ids(self) -> list[int]:
        return [*compress(self.ids, self.is_shown)]

    def at(self, places: Sequence[int]) -> "Pictures":
        return Pictures(
            *([each[at] for at in places] if each else () for each in vars(self).values())
        )

    def first(self, count: int | None, *, reverse: bool) -> "Pictures":
        """A picture's files are never parted."""
        if count is None and not reverse:
            return self
        places = range(len(self.ids))[:: -1 if reverse else 1]
        wanted = set([*dict.fromkeys(self.ranks[at] for at in places)][:count])
        return self.at([at for at in places if self.ranks[at] in wanted])
