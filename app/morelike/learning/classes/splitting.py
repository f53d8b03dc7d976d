"""Assigns groups of pictures to the parts of a training set, so that each class keeps the shares.

This is a partition problem, which is NP-hard. The largest groups are placed first, and then single
groups are moved or swapped for as long as that brings the parts closer to their shares.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_Makeup = tuple[tuple[int, int], ...]  # Each class in a group, with its number of pictures.


class Group(NamedTuple):
    classes: Sequence[int]  # One for each of its pictures.
    draw: float  # A random number, from 0 up to 1.
    part: int | None = None  # If it has been assigned before, it stays there.


class _Move(NamedTuple):
    makeup: _Makeup
    source: int
    target: int


class _Cost(NamedTuple):
    """How far the parts are from their shares. An earlier field matters more than any later one."""

    absent: int  # Classes that a part lacks. The first part, for training, counts the most.
    beyond_rounding: int  # These three are sums of squares.
    of_totals: int
    of_classes: int


def assign(groups: Sequence[Group], shares: Sequence[int]) -> list[int]:
    """Each group's part, as an index into `shares`. The order of the groups makes no difference."""
    parts = _Parts(groups, shares)
    for at, group in sorted(
        enumerate(groups),
        key=lambda each: (each[1].part is None, -len(each[1].classes), each[1].draw),
    ):
        parts.place(at, group)
    while sum(parts.improve(each) for each in sorted(parts.sizes)):
        pass
    part_of = {at: part for (_, part), held in parts.held.items() for at in held}
    return [part_of[at] if each.part is None else each.part for at, each in enumerate(groups)]


class _Parts:
    """It works in whole numbers: a difference in pictures is multiplied by the shares' sum."""

    def __init__(self, groups: Sequence[Group], shares: Sequence[int]) -> None:
        self._shares, self._whole, self._each = shares, sum(shares), range(len(shares))
        self._bounds = [bound / self._whole for bound in itertools.accumulate(shares)]
        self.sizes = Counter(each for group in groups for each in group.classes)
        self._size = self.sizes.total()
        self._counts = {each: [0] * len(shares) for each in self.sizes}
        self._totals = [0] * len(shares)
        self._makeups: dict[int, dict[_Makeup, None]] = defaultdict(dict)  # By class, in order.
        # The indices of the groups, by makeup and part. Groups of one makeup are interchangeable.
        self.held: dict[tuple[_Makeup, int], list[int]] = defaultdict(list)

    def place(self, at: int, group: Group) -> None:
        """Its draw decides while that part has room, so few groups move when others are added."""
        makeup = tuple((each, len([*n])) for each, n in itertools.groupby(sorted(group.classes)))
        if group.part is not None:
            self._count(makeup, group.part, +1)
            return

        def overflow(part: int) -> int:
            return max(self._surplus(each, part) + n * self._whole for each, n in makeup)

        part = sum(group.draw >= bound for bound in self._bounds[:-1])
        if overflow(part) >= self._whole:
            part = min(self._each, key=overflow)
        self._count(makeup, part, +1)
        self.held[makeup, part].append(at)
        for each, _ in makeup:
            self._makeups[each][makeup] = None

    def improve(self, of_class: int) -> bool:
        """Make the best move, or else swap, of that class's groups. False if none helps."""
        moves = [
            _Move(makeup, source, target)
            for makeup in self._makeups[of_class]
            for source, target in itertools.permutations(self._each, 2)
            if self.held[makeup, source]
        ]
        if self._make_best([(move,) for move in moves]):
            return True
        cost = self._cost({of_class})
        return bool(cost.absent or cost.beyond_rounding) and self._make_best([*_swaps(moves)])

    def _make_best(self, steps: Sequence[Sequence[_Move]]) -> bool:
        change, best = min(((self._change_by(s), s) for s in steps), default=((0,), ()))
        if change >= (0,) * len(change):
            return False
        for makeup, source, target in best:
            self.held[makeup, target].append(self.held[makeup, source].pop())
        self._shift(best, +1)
        return True

    def _change_by(self, step: Sequence[_Move]) -> tuple[int, ...]:
        touched = {each for move in step for each, _ in move.makeup}
        before = self._cost(touched)
        self._shift(step, +1)
        after = self._cost(touched)
        self._shift(step, -1)
        return tuple(new - old for new, old in zip(after, before, strict=True))

    def _cost(self, classes: set[int]) -> _Cost:
        cells = [*itertools.product(classes, self._each)]
        gaps = [abs(self._surplus(*cell)) for cell in cells]
        totals = zip(self._totals, self._shares, strict=True)
        return _Cost(
            sum(1 if part else len(self._each) for c, part in cells if not self._counts[c][part]),
            sum(max(0, gap - self._whole + 1) ** 2 for gap in gaps),
            sum((total * self._whole - self._size * share) ** 2 for total, share in totals),
            sum(gap**2 for gap in gaps),
        )

    def _surplus(self, of_class: int, part: int) -> int:
        due = self.sizes[of_class] * self._shares[part]
        return self._counts[of_class][part] * self._whole - due

    def _shift(self, step: Sequence[_Move], sign: int) -> None:
        for makeup, source, target in step:
            self._count(makeup, source, -sign)
            self._count(makeup, target, sign)

    def _count(self, makeup: _Makeup, part: int, sign: int) -> None:
        for each, pictures in makeup:
            self._counts[each][part] += sign * pictures
            self._totals[part] += sign * pictures


def _swaps(moves: Sequence[_Move]) -> Iterator[tuple[_Move, _Move]]:
    for one, other in itertools.combinations(moves, 2):
        if (one.source, one.target) == (other.target, other.source):
            yield one, other
