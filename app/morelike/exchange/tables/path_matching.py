"""Finds the picture that a path means, when a person or another tool has written that path.

Letter case, the kind of slash, and whether accents are composed make no difference, unless they
tell two known paths apart.
"""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from urllib.parse import unquote

from morelike.lazy import lazy
from morelike.names import composed

# Label Studio's addresses of a file on its own disk, and of one that was uploaded to it.
_LOCAL_FILE = re.compile(r"/data/local-files/?\?d=(.*)", re.DOTALL)
_UPLOAD = re.compile(r"(?:^|/)(?:data|media)/upload/(?:\d+/)?(?:[0-9a-f]{8}-)?([^/]+)$")
_URL = re.compile(r"[a-z][a-z0-9+.-]+:(//[^?#]*)", re.IGNORECASE)
_FULL = re.compile(r"([a-z]:|~)?[/\\]", re.IGNORECASE)

_Parts = tuple[str, ...]


def is_end_of(known: str, written: str) -> bool:
    """Whether all of `written` is in `known`, so that no prefix was dropped to match them."""
    return _key(known)[-len(key := _key(written)) :] == key


class Matcher:
    def __init__(self, known: Iterable[str], places: Mapping[str, str]) -> None:
        """`places` has the folders that the `known` paths lie in, by the name that begins those."""
        self._folders = {_key(place): _key(name) for name, place in places.items()}
        self._whole: dict[_Parts, list[str]] = defaultdict(list)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._by_tail: dict[str, dict[_Parts, list[str]]] = {}
        keys = {path: key for path in known if (key := _key(path))}
        if not places and all(map(_FULL.match, keys)):
            # Imported vectors may have full paths. The folder that they share stands in for a root.
            levels = zip(*(key[:-1] for key in keys.values()), strict=False)
            shared = itertools.takewhile(lambda names: len(set(names)) == 1, levels)
            root = tuple(names[0] for names in shared)
            self._folders = {root: ()} if root else {}
            keys = {path: key[len(root) :] for path, key in keys.items()}
        for path, key in keys.items():
            self._whole[key].append(path)
            self._by_name[key[-1]].append(path)
        self._deepest = max(map(len, self._whole), default=0)

    def match(self, written: Collection[str]) -> dict[str, list[str]]:
        """For each of a table's paths, the known ones that fit best. A list of one is a match."""
        readings = {path: _readings(path) for path in written}
        names = Counter(_key(each[0])[-1:] for each in readings.values())
        return {
            path: self._fitting(path, each, has_own_name=names[_key(each[0])[-1:]] == 1)
            for path, each in readings.items()
        }

    def _fitting(self, path: str, readings: list[str], *, has_own_name: bool) -> list[str]:
        key = _key(path)
        if key in self._whole:
            return _closest(self._whole[key], path)
        for root, name in self._folders.items():
            if key[: len(root)] == root:
                below = key[len(root) :]
                # A subfolder of the first folder that has another one's name is never read.
                is_hidden = not name and below[:1] in self._folders.values()
                return [] if is_hidden else _closest(self._whole.get(name + below, []), path)
        if upload := _UPLOAD.search(path.replace("\\", "/")):  # An upload loses its folders.
            return self._by_uploaded_name.get(_as_uploaded(_fold(unquote(upload[1]))), [])
        for reading in readings:
            if key := _key(reading):
                found = self._ending_with(key) or self._at_the_end_of(key)
                # Pictures are often copied into one flat folder for another tool. But if the
                # table has the name twice, it is the folders that tell the pictures apart.
                if (
                    not found
                    and has_own_name
                    and _FULL.match(reading)
                    and self._is_foreign(key[:-1])
                ):
                    found = self._by_name.get(key[-1], [])
                if found:
                    return _closest(found, reading)
        return []

    def _ending_with(self, key: _Parts) -> list[str]:
        """The path lacks some of the first folders, or is a file's name alone."""
        if key in self._whole:
            return self._whole[key]
        if (name := key[-1]) not in self._by_tail:
            tails = self._by_tail[name] = defaultdict(list)
            for path in self._by_name.get(name, []):
                for start in range(len(own := _key(path))):
                    tails[own[start:]].append(path)
        return self._by_tail[name].get(key, [])

    def _at_the_end_of(self, key: _Parts) -> list[str]:
        """The longest known path that is left when a prefix is dropped."""
        for start in range(max(1, len(key) - self._deepest), len(key)):
            if found := self._whole.get(key[start:]):
                return found if self._is_foreign(key[:start]) else []
        return []

    def _is_foreign(self, prefix: _Parts) -> bool:
        """A known folder is no prefix: if birds/1.jpg has gone, 1.jpg is another picture."""
        return not prefix or prefix[-1] not in self._folder_names

    @lazy
    def _folder_names(self) -> set[str]:
        first = (root[-1] for root, name in self._folders.items() if not name)
        return {part for key in self._whole for part in key[:-1]} - {"", *first}

    @lazy
    def _by_uploaded_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = defaultdict(list)
        for name, paths in self._by_name.items():
            found[_as_uploaded(name)] += paths
        return found


def _readings(path: str) -> list[str]:
    """The paths that it may stand for if it is an address, the likeliest first."""
    if local := _LOCAL_FILE.search(path):
        return [unquote(local[1]), local[1]]
    if url := _URL.match(path):
        return [unquote(url[1]), path]
    return [path, unquote(path)] if "%" in path else [path]


def _fold(path: str) -> str:
    return composed(composed(path).casefold())


def _parts(path: str) -> _Parts:
    """A full path keeps its empty first part, so that it differs from a relative one."""
    first, *rest = path.strip().replace("\\", "/").split("/")
    parts = (first, *filter(None, rest))
    return tuple(part for part in parts if part != ".") if any(parts) else ()


def _key(path: str) -> _Parts:
    return _parts(_fold(path))


def _as_uploaded(name: str) -> str:
    """Label Studio stores an upload under a name with no spaces or punctuation."""
    return re.sub(r"[^-\w.]", "", name.replace(" ", "_"))


def _closest(fitting: list[str], path: str) -> list[str]:
    """Of paths that differ only in letter case, the one that is written as `path` ends."""
    if len(fitting) < 2 or _key(fitting[0]) != _key(fitting[-1]):
        return fitting
    typed = _parts(composed(path))
    same = [each for each in fitting if typed[-len(own := _parts(composed(each))) :] == own]
    return same or fitting
