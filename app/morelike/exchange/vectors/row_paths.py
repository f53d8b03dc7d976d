"""Which picture each imported vector belongs to, and what else its table says of that picture."""

import itertools
import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from morelike.errors import UserError
from morelike.exchange.tables.path_matching import Matcher
from morelike.exchange.tables.spreadsheet import (
    PATH_HEADINGS,
    Record,
    headed,
    open_table,
    read_file,
)
from morelike.exchange.vectors.files.contents import PATH_NAMES, Contents
from morelike.indexing.manage.import_drafts import Columns
from morelike.names import composed, escape, unescape

_NAMES = ("names", "name")
_FILE_NAME = re.compile(r"\.[a-z][a-z0-9]{1,3}$", re.IGNORECASE)


@dataclass(frozen=True)
class RowPaths:
    source: Path
    unit: str  # What a message calls a place in the source: "line" or "row".
    places: list[int]
    paths: list[str]  # As they were written.
    details: list[dict[str, str] | None]
    are_exact: bool = False  # morelike wrote them, so a backslash is part of a name.

    def as_images(self, root: Path | None) -> list[Columns]:
        """With a root, each path is relative to it, and spelt as its file is."""
        paths = self.paths if self.are_exact else [_with_slashes(p, root) for p in self.paths]
        placed = paths if root is None else _below(root, paths, are_exact=self.are_exact)
        images, first = [], dict[str, int]()
        for place, written, path, details in zip(
            self.places, paths, placed, self.details, strict=True
        ):
            if not written or "\0" in written:
                raise self._refusal(place, "has no valid path. Give each row one")
            if path is None:
                raise self._refusal(
                    place, f"names {written!r}, which is not below {root}. Check --root"
                )
            if (earlier := first.setdefault(path, place)) != place:
                raise self._refusal(
                    place, f"repeats {path!r} from {self.unit} {earlier}. Paths must differ"
                )
            images.append({"path": path, "details": details})
        return images

    def in_order_of(self, other: "RowPaths") -> "RowPaths":
        """If the two have the same paths, they say which rows belong together."""
        own = {composed(path): index for index, path in enumerate(self.paths)}
        order = [own.get(composed(path), -1) for path in other.paths]
        if -1 in order or len(set(order)) != len(self.paths):
            return self
        places, paths = [self.places[at] for at in order], [self.paths[at] for at in order]
        details = [self.details[at] for at in order]
        return RowPaths(self.source, self.unit, places, paths, details, other.are_exact)

    def _refusal(self, place: int, fault: str) -> UserError:
        return UserError(f"{self.unit.capitalize()} {place} of {self.source} {fault}.")


def find(
    file: Path, contents: Contents, table: Path | None, encoding: str | None, root: Path | None
) -> RowPaths | None:
    """Those of the table if there is one, else those that the file of vectors has, if any."""
    own = _from_vector_file(file, contents)
    if table is not None:
        found = from_table(table, encoding, len(contents.vectors))
        return found.in_order_of(own) if own else found
    if own is None and root is not None and not contents.pickled:
        raise UserError("--root needs --table, whose “path” column names each row's picture.")
    return own


def from_table(table: Path, encoding: str | None, vectors: int | None = None) -> RowPaths:
    """It must have as many rows as there are `vectors`, if that is given."""
    opened = open_table(read_file(table), str(table), [PATH_HEADINGS], encoding)
    records = itertools.islice(opened.records, vectors)
    found = _gather(table, "line", records, headed(opened.headings, PATH_HEADINGS)[0])
    if vectors not in (None, rows := len(found.paths) + sum(1 for _ in opened.records)):
        raise UserError(
            f"The table {table} has {rows} rows, but there are {vectors} vectors. "
            "It needs one row for each vector, in the same order."
        )
    return found


def numbered(file: Path, contents: Contents) -> list[Columns]:
    """With no paths, each row is named by its number."""
    if contents.pickled:
        raise UserError(
            f"“{contents.pickled[0]}” in {file} is pickled, which is not safe to open. Save it as "
            "numpy.array(…, dtype=str), or give the paths as a --table."
        )
    if not contents.columns:
        return [{"path": str(row)} for row in range(len(contents.vectors))]
    records = _records(contents.columns)
    return [{"path": str(row), "details": cells or None} for row, cells in records]


def relative(root: Path, path: str) -> str | None:
    full = Path(os.path.realpath(path) if os.path.isabs(path) else root / posixpath.normpath(path))
    if not full.is_relative_to(root) or ".." in full.parts:
        return None
    return full.relative_to(root).as_posix()


def _from_vector_file(file: Path, contents: Contents) -> RowPaths | None:
    columns = contents.columns
    named = headed(columns, PATH_NAMES) or _columns_of_files(columns) or headed(columns, _NAMES)
    if not named:
        return None
    found = _gather(file, "row", _records(columns), named[0])
    return replace(found, are_exact=contents.origin is not None)


def _columns_of_files(columns: dict[str, list[str]]) -> list[str]:
    """Under any name, those in which every cell ends as the name of a file does."""
    return [name for name, cells in columns.items() if all(map(_FILE_NAME.search, cells))]


def _records(columns: dict[str, list[str]]) -> Iterator[Record]:
    for row, cells in enumerate(zip(*columns.values(), strict=True)):
        yield Record(row, {name: cell for name, cell in zip(columns, cells, strict=True) if cell})


def _gather(source: Path, unit: str, records: Iterable[Record], heading: str) -> RowPaths:
    found = RowPaths(source, unit, [], [], [])
    for place, cells in records:
        details = dict(cells)
        found.places.append(place)
        found.paths.append(details.pop(heading, ""))
        found.details.append(details or None)
    return found


def _with_slashes(path: str, root: Path | None) -> str:
    is_own_name = root is not None and "\\" in path and os.path.isfile(root / unescape(path))
    return path if is_own_name else path.replace("\\", "/")


def _below(root: Path, paths: list[str], *, are_exact: bool) -> list[str | None]:
    """A path that leads to no file takes the one file that it fits, unless another row has that."""
    placed = [relative(root, path) if path and "\0" not in path else None for path in paths]
    astray = [at for at, p in enumerate(placed) if not (p and os.path.isfile(root / unescape(p)))]
    if astray:
        fitting = Matcher(_files_in(root), {"": escape(root)}).match(set(paths))
        matches = {at: found[0] for at in astray if len(found := fitting[paths[at]]) == 1}
        if are_exact and len(astray) < len(paths):  # The root is right, and these files have gone.
            matches = {at: f for at, f in matches.items() if composed(f) == composed(paths[at])}
        claims = Counter([*placed, *matches.values()])
        for at, file in matches.items():
            if claims[file] == 1:
                placed[at] = file
    return placed


def _files_in(root: Path) -> Iterator[str]:
    for folder, _, names in os.walk(root):
        below = Path(folder).relative_to(root)
        yield from (escape((below / name).as_posix()) for name in names)
