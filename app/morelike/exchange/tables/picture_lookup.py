"""Finds the images that a table's cells name, among those of one collection."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa

from morelike.errors import Conflict
from morelike.exchange.tables.path_matching import Matcher, is_end_of
from morelike.lazy import lazy
from morelike.library.picture_files import is_readable
from morelike.library.tables import Image
from morelike.names import escape
from morelike.teaching.subject import AnySubject

Found = dict[str, int | str]  # For each path, the id of its image or the reason why there is none.


class PictureLookup:
    def __init__(self, subject: AnySubject) -> None:
        self._collection, self._settings = subject.collection, subject.snapshot.library.settings
        query = sa.select(Image.path, Image.id, Image.guest, Image.companion_of)
        # A present image comes last, and so wins over a missing one with its path.
        query = query.order_by(Image.missing.desc(), Image.id)
        images = subject.snapshot.db.execute(
            query.filter_by(collection_id=subject.collection_id)
        ).all()
        self._known = {path: id for path, id, guest, _ in images if not guest}
        self._guests = {path: id for path, id, guest, _ in images if guest}
        self._raw_files = {path for path, _, _, companion in images if companion}

    def count_exact(self, paths: Iterable[str]) -> int:
        return sum(path in self._known for path in paths)

    def find(self, paths: Iterable[str]) -> Found:
        found: Found = {path: self._known.get(path, "") for path in paths}
        if loose := [path for path, id in found.items() if not id]:
            matches = self._matches(found)
            found |= {path: self._only_one(path, matches[path]) for path in loose}
        for path in self._known:  # Cells are read without the spaces round them.
            if path != (bare := path.strip()) and bare in self._known:
                found[bare] = "it fits two names that differ only by a space"
        return found

    def find_for_table(self, paths: Collection[str], content: bytes, name: str) -> Found:
        """A table that lies among the pictures may give paths from its own folder."""
        found = self.find(paths)
        if not (folder := self._folder_of(content, name)):
            return found
        root = escape(self._collection.file(f"{folder}/").as_posix())
        full = {p: posixpath.normpath(posixpath.join(root, p.replace("\\", "/"))) for p in paths}
        by_full = self.find(full.values())
        beside = {path: by_full[full[path]] for path in paths}
        known = [path for path in paths if isinstance(beside[path], int)]
        if all(beside[path] == found[path] for path in known) or self.count_exact(paths) > len(
            known
        ):
            return found
        return beside

    def _folder_of(self, content: bytes, name: str) -> str | None:
        """Where in the collection the table lies. An upload does not say, so it is looked for."""
        folders, copies = set[str](), {}
        for folder in set(map(posixpath.dirname, self._known)):
            while folder and folder not in folders:
                folders.add(folder)
                folder = posixpath.dirname(folder.rstrip("/")).rstrip("/")
        for folder in ("", *folders):
            with suppress(OSError, ValueError, Conflict):
                path = posixpath.join(folder, escape(Path(name).name))
                file = self._collection.file(path)
                fits = file.stat().st_size == len(content) and is_readable(
                    self._settings, self._collection, path
                )
                if fits and file.read_bytes() == content:
                    copies[os.path.realpath(file)] = folder
        only = next(iter(copies.values())) if len(copies) == 1 else None
        return copies.get(os.path.realpath(name), only) if copies else None

    def _matches(self, paths: Collection[str]) -> dict[str, list[str]]:
        matches = self._whole_paths.match(paths)
        if not all(matches.values()):  # Many data sets name their pictures without the extension.
            for path, stems in self._stems.match(paths).items():
                matches[path] = matches[path] or [p for stem in stems for p in self._by_stem[stem]]
        return matches

    @lazy
    def _whole_paths(self) -> Matcher:
        return Matcher(self._known, self._collection.places)

    @lazy
    def _stems(self) -> Matcher:
        return Matcher(self._by_stem, self._collection.places)

    @lazy
    def _by_stem(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._known:
            if path not in self._raw_files:
                found[posixpath.splitext(path)[0]].append(path)
        return found

    def _only_one(self, path: str, fitting: list[str]) -> int | str:
        is_own = len(fitting) == 1 and is_end_of(fitting[0], path)
        if path in self._guests and not is_own:  # It came with a saved model, under this very path.
            return self._guests[path]
        if len(fitting) == 1:
            return self._known[fitting[0]]
        return f"it fits {' and '.join(fitting[:2])}" if fitting else "no such picture"
