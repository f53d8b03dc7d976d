"""An answer's value: what one annotator has said of one picture's tags, as bits.

The tag with the id i has the bit 2i for yes, and the next for no. With neither, it is open, as a
tag is that was added after the answer. A new answer can set both, to open the tag again.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from morelike.errors import UserError
from morelike.exchange.tables import name_cells
from morelike.exchange.tables.name_cells import OTHERS_SKIPPED, OTHERS_UNKNOWN, NameList
from morelike.kinds.taggers.schemas import Tag
from morelike.lazy import lazy
from morelike.names import folded
from morelike.teaching.answers import PATH, SKIPPED, Shape

REST_SKIPPED = 1  # The bit that says not to ask about the open tags.
_BITS = {True: 1, False: 2, None: 3}


def value_of(said: Mapping[int, bool | None]) -> int:
    """By the ids of tags. None takes an earlier answer back."""
    return sum(_BITS[has] << 2 * id for id, has in said.items())


def says(value: int | None, tag_id: int) -> bool | None:
    return (None, True, False, None)[(value or 0) >> 2 * tag_id & 3]


def overlaid(earlier: int, later: int) -> int:
    """What the later value says of a tag replaces what the earlier one did."""
    yes, no = _yes_and_no(later)
    return (earlier & ~(3 * (yes | no)) | later) & ~(3 * (yes & no))


def contradict(one: int, other: int) -> bool:
    (yes, no), (other_yes, other_no) = _yes_and_no(one), _yes_and_no(other)
    return bool(yes & other_no or no & other_yes)


def votes_of(values: Sequence[int], tags: Sequence[Tag]) -> np.ndarray:
    """Of shape (tags, values): 1 for yes, −1 for no, and 0 for a tag that is open."""
    ids = np.array([tag.id for tag in tags])
    size = max(int(ids.max()) // 4, max(values, default=0).bit_length() // 8) + 1
    packed = np.frombuffer(b"".join(value.to_bytes(size, "little") for value in values), np.uint8)
    pairs = packed.reshape(-1, size).T[ids // 4] >> (2 * (ids[:, None] % 4)).astype(np.uint8) & 3
    return np.array([0, 1, -1, 0], np.int8)[pairs]


def _yes_and_no(value: int) -> tuple[int, int]:
    """Each has the bit 2i of the tags that it holds."""
    even = (4 ** (value.bit_length() // 2 + 1) - 1) // 3 & ~REST_SKIPPED
    return value & even, value >> 1 & even


@dataclass(frozen=True, kw_only=True)
class TagShape(Shape):
    tags: Sequence[Tag]

    @classmethod
    def of(cls, tags: Sequence[Tag]) -> "TagShape":
        return cls(
            (PATH, ("tags", "keywords")),
            {tag.name: value_of({tag.id: True}) for tag in tags} | {SKIPPED: None},
            {},
            lambda value: str(as_names(value, tags)),
            names_classes=True,
            takes_several=True,
            tags=tags,
        )

    def value_of(self, choice: str) -> int | None:
        return self.from_names(name_cells.read(choice))

    def from_names(self, said: NameList) -> int | None:
        own: dict[int, bool] = {}
        for name, has in said.names.items():
            if (id := self._ids.get(folded(name))) is None:
                raise UserError(f"There is no tag {name[:200]!r}. Add it, or leave it out.")
            own[id] = has
        if said.others is None:
            return overlaid(self._no_tag, value_of(own))
        return value_of(own) | REST_SKIPPED * (said.others == OTHERS_SKIPPED) if own else None

    def choice_of(self, value: int | None) -> str:
        return str(self.written(value))

    def agree(self, vote: int, other: int) -> bool:
        """On every tag that both speak of."""
        return not contradict(vote & 3 * (self._no_tag >> 1), other)

    def is_whole(self, value: int | None) -> bool:
        """Whether it leaves no tag open."""
        return value is not None and (value << 1 | value) & self._no_tag == self._no_tag

    @lazy
    def _ids(self) -> dict[str, int]:
        return {folded(tag.name): tag.id for tag in self.tags}

    @lazy
    def _no_tag(self) -> int:
        return value_of({tag.id: False for tag in self.tags})


def as_names(value: int | None, tags: Sequence[Tag]) -> NameList:
    names = {tag.name: has for tag in tags if (has := says(value, tag.id)) is not None}
    if len(names) == len(tags):
        return NameList(names)
    return NameList(names, OTHERS_SKIPPED if value is None or value & 1 else OTHERS_UNKNOWN)
