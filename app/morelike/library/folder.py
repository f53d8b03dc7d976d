"""One of a collection's folders. `Collection.file` turns an image's path into its file."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from morelike.names import unescape


class Folder(NamedTuple):
    place: str  # Its full path, escaped.
    name: str = ""  # Its pictures' paths begin with it. The first folder has none.
    id: int = 1  # Within its collection.
    moved_from: str | None = None  # Its earlier place, until another scan is asked for.
    # Of a sample of its files, by path. None until a scan has noted them. See moved_folder.py.
    inodes: dict[str, int] | None = None
    problem: str | None = None  # Why it could not be read, when it was last looked at.

    @property
    def root(self) -> Path:
        return _as_path(self.place)

    @property
    def prefix(self) -> str:
        return self.name and f"{self.name}/"


@lru_cache  # An export asks for each of its pictures.
def _as_path(place: str) -> Path:
    return Path(unescape(place))
