"""Which of several copies to keep: the largest, and the most original."""

import os
import re
from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa

from morelike.kinds.culls.frames import Frames, frames_of
from morelike.library import images
from morelike.library.tables import Collection, Image
from morelike.library.vectors.catalog import NO_ROW
from morelike.media.formats import raw
from morelike.selection.snapshot import Snapshot
from morelike.storage.database import Transaction

_NEARLY_AS_LARGE = 0.7  # Saving a picture again can make its file larger, and no better.
_NAME_OF_A_COPY = re.compile(
    r"\b(cop(y|ie|ia)|kopi[ae]|backups?|duplicates?|trash|downloads?)\b|\(\d+\)", re.IGNORECASE
)


@dataclass(frozen=True)
class Originality:
    """Each array has an entry for each picture. Higher is better."""

    grade: np.ndarray  # Of the file's content. Files that are as good have the same.
    folders: np.ndarray  # (n, 2): a number for its top folder, and one for its own.
    tie: np.ndarray  # By its name and its age, from 0 to 1.
    pixels: np.ndarray
    beside: np.ndarray  # The bytes of its RAW file or its Live Photo's clip.

    @property
    def nbytes(self) -> int:
        return 6 * self.grade.nbytes

    def scores(self, pairs: np.ndarray) -> np.ndarray:
        """Of files that are as good, the one wins whose folder the user has tended to keep."""
        wins = np.zeros(self.folders.max(initial=0) + 1)
        np.add.at(wins, self.folders[pairs[:, 0]], 1)
        np.add.at(wins, self.folders[pairs[:, 1]], -1)
        keys = [self.tie, wins[self.folders].sum(axis=1), self.grade]
        return np.argsort(np.lexsort(keys)).astype(float)


def originality(db: Transaction, collection: Collection, frames: Frames) -> Originality:
    return frames.catalog.space.cached(
        ("originality", frames.key), lambda: _originality(db, collection, frames)
    )


def lesser_copies(snapshot: Snapshot, collection: Collection, frames: Frames) -> np.ndarray:
    """Whether each picture's stack also holds the same file, better placed, or a larger one.

    Other copies are judged as frames, since those from a tripod may differ only in their focus.
    """
    copies = frames_of(snapshot, collection, frames.catalog, "copies", ())
    known, rows = originality(snapshot.db, collection, copies), frames.catalog.rows_of(frames.ids)
    is_original = copies.is_best(known.grade + known.tie, copies.sizes > 0)
    original = copies.most(np.where(is_original, np.arange(len(rows)), -1))
    is_lesser = (rows == rows[original]) | (known.pixels < known.pixels[original])
    return is_lesser & ~is_original & (frames.stacks == frames.stacks[original])


def _originality(db: Transaction, collection: Collection, frames: Frames) -> Originality:
    numbers = (Image.width * sa.cast(Image.height, sa.BigInteger), Image.size, Image.mtime_ns)
    flags = (Image.media_type == raw.MEDIA_TYPE, Image.camera.is_not(None))
    columns = [sa.func.coalesce(c, 0) for c in (*numbers, *(sa.cast(f, sa.Integer) for f in flags))]
    catalog, count = frames.catalog, len(frames.ids)
    files = catalog.ids[catalog.listed]
    files = files[frames.sizes[frames.places(files)] > 1]
    query = sa.select(Image.id, Image.path, *columns).where(images.among(collection.id, files))
    ids, paths, *values = images.in_bulk(db, query)
    places, wanted = frames.places(ids), np.isin(ids, files)
    is_shown = wanted & (places != NO_ROW) & np.isin(ids, frames.ids)
    pixels, size, written, is_raw, has_camera = facts = np.zeros((5, count), np.int64)
    facts[:, places[is_shown]] = np.array(values)[:, is_shown]
    np.maximum.at(is_raw, places[wanted], values[3][wanted])
    beside = np.bincount(places[wanted & ~is_shown], values[1][wanted & ~is_shown], count)

    folders, names, is_real = np.zeros((count, 2), int), np.zeros((3, count)), np.ones(count, bool)
    number_of: dict[str, int] = {}
    for at in np.flatnonzero(is_shown).tolist():
        path, place = paths[at], places[at]
        top, own = path.partition("/")[0] if "/" in path else "", path.rpartition("/")[0] + "/"
        folders[place] = [number_of.setdefault(each, len(number_of)) for each in (top, own)]
        name = path.rpartition("/")[2]
        signs = (len(_NAME_OF_A_COPY.findall(each)) for each in (path, name))
        names[:, place] = -np.array([*signs, len(name)])
        is_real[place] = not (collection.folder and os.path.islink(collection.file(path)))

    grade = np.zeros(count, int)  # Each test counts only among the files that tie on the others.
    for test in (is_real, ~frames.is_rejected, is_raw, beside > 0, pixels, has_camera, names[1]):
        grade = _refined(grade, test)
    largest = frames.most(np.where(grade == frames.most(grade), size, 0))
    grade = _refined(grade, np.minimum(size, _NEARLY_AS_LARGE * largest))
    grade = _refined(grade, np.maximum(frames.stars, 0) + frames.is_picked)
    tie = np.lexsort([-frames.ids, size, names[2], -written, names[0]])
    return Originality(grade, folders, np.argsort(tie) / max(count, 1), pixels, beside)


def _refined(grade: np.ndarray, test: np.ndarray) -> np.ndarray:
    ranks = np.unique(test, return_inverse=True)[1]
    return np.unique(grade * len(grade) + ranks, return_inverse=True)[1]
