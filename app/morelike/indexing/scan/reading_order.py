"""The order in which files are read: all over the library, but the folder on the screen first."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator

from morelike.names import composed

_GOLDEN_SHARE = (5**0.5 - 1) / 2


def covering(paths: Iterable[str]) -> list[str]:
    """One path of each folder, and then of each in proportion to its size, from all through it."""
    folders = defaultdict(list)
    for path in sorted(paths):
        folders[path.rpartition("/")[0]].append(path)
    turns = {
        path: turn / len(folders[folder])
        for folder in _spread(list(folders))
        for turn, path in enumerate(_spread(folders[folder]))
    }
    return sorted(turns, key=turns.__getitem__)


def _spread(names: list[str]) -> list[str]:
    """Reordered so that the first few, however many, lie at nearly even gaps."""
    return [names[at] for at in sorted(range(len(names)), key=lambda at: at * _GOLDEN_SHARE % 1)]


class Queue:
    """Hands out paths in a covering order. That order can change while they are being read."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.handed_out: deque[str] = deque()  # The caller takes each off as its outcome arrives.
        self._order = covering(paths)
        self._waiting = deque(self._order)
        self._first: str | None = None

    def __iter__(self) -> Iterator[str]:
        while self._waiting:
            self.handed_out.append(path := self._waiting.popleft())
            yield path

    def put_first(self, folder: str | None) -> None:
        """With all that lies below it. The folder that was first before takes its turns again."""
        if folder != self._first:
            self._first, prefix = folder, composed(f"{folder}/") if folder else ""
            waiting = filter(set(self._waiting).__contains__, self._order)
            self._waiting = deque(sorted(waiting, key=lambda p: not composed(p).startswith(prefix)))
