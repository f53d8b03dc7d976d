"""The export of a cull: each picture's verdict and stars or, of copies, those that can go."""

import os
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import Field

from morelike.errors import Conflict, UserError
from morelike.exchange.export.contents import WITH_MARKS, Export, ExportOptions, Marks
from morelike.kinds.culls.cull import Cull
from morelike.kinds.culls.culling import Judged
from morelike.kinds.culls.schemas import KEEP, NO_STARS
from morelike.library.filters import MOST_STARS
from morelike.library.tables import Image
from morelike.library.vectors.catalog import NO_ROW
from morelike.names import counted
from morelike.selection.pictures import Pictures
from morelike.selection.resolving import resolve
from morelike.selection.value import Selection, Source
from morelike.storage.database import LARGEST_ID
from morelike.teaching.subject import AnySubject

_KEEPERS_STARS = 1  # darktable has no flag for a pick, so only a star can show it a keeper.


class CullExport(ExportOptions):
    best: int | None = Field(
        None, ge=1, le=LARGEST_ID, description="So many of a cull's keepers get more stars"
    )
    best_rating: int = Field(MOST_STARS, ge=1, le=MOST_STARS, description="Their stars")
    best_by: str | None = Field(
        None, description="The list that says which are best, such as attributes/2"
    )

    def of_subject(self, subject: AnySubject, *, is_final: bool) -> Export:
        """By default it lists every picture or, of copies, only those that can be deleted."""
        assert isinstance(subject, Cull)
        if self.scope is None:
            scoped = self.model_copy(update={"scope": "rest" if subject.is_of_copies else "all"})
            return scoped.of_subject(subject, is_final=is_final)
        return super().of_subject(subject, is_final=is_final)

    def finished(
        self, export: Export, subject: Cull, pictures: Pictures, *, is_final: bool
    ) -> Export:
        judged = subject.fit.judged(pictures.ids)
        if not subject.is_of_copies:
            return self._with_verdicts(export, subject, pictures, judged)
        if self.best or self.best_by or self.rating is not None:
            raise UserError("A cull of copies gives no stars. Leave out best and rating.")
        return _with_keepers(export, subject, pictures, judged)

    def _with_verdicts(
        self, export: Export, cull: Cull, pictures: Pictures, judged: list[Judged]
    ) -> Export:
        best = self._best(cull)
        stars = [
            max(each.stars or 0, self.best_rating) if id in best else each.stars
            for id, each in zip(pictures.ids, judged, strict=True)
        ]
        usual = _KEEPERS_STARS if self.rating is None else self.rating

        def marks_of(each: Judged, stars: int | None) -> Marks:
            if each.verdict == "keep":
                return Marks((), usual if stars is None else stars, "pick")
            return (
                Marks((), -1, "reject")
                if each.verdict == "reject"
                else Marks((), stars or 0, "none")
            )

        notes = [f"Keepers with no stars of their own get {counted(usual, 'star')}."]
        notes *= self.format in WITH_MARKS
        if self.best or self.best_by:
            count = sum(id in best for id in pictures.shown_ids)
            notes.append(
                f"The best get {counted(self.best_rating, 'star')}: {counted(count, 'picture')}."
            )
        return replace(
            export,
            columns={**export.columns, "rating": stars},
            marks=Marks(self.keyword),
            own_marks=[*map(marks_of, judged, stars)],
            own_marks_are="their own verdicts and stars",
            notes=notes,
        )

    def _best(self, cull: Cull) -> set[int]:
        """The files of the best keepers, but for those that the user has given stars here."""
        if (table := cull.fit.table) is None or not (self.best or self.best_by):
            return set()
        frames, catalog = table.frames, table.frames.catalog
        order = np.lexsort([-table.overall, -np.maximum(table.stars, 0)])
        if self.best_by:
            source = Selection(collection_id=cull.collection_id, source=Source.at(self.best_by))
            order = frames.places(resolve(cull.snapshot, source).shown_ids)
        order = order[(order != NO_ROW) & (table.verdicts[order] == KEEP)][: self.best]
        rated = [id for id, label in cull.labels.items() if label.stars != NO_STARS]
        order = np.setdiff1d(order, frames.places(rated))
        return set(catalog.ids[np.isin(frames.places(catalog.ids), order)].tolist())


def _with_keepers(export: Export, cull: Cull, pictures: Pictures, judged: list[Judged]) -> Export:
    """Each file that can go is listed with the one that stays in its place."""
    keepers: dict[int, Image] = {}
    if table := cull.fit.table:
        frames = table.frames
        kept = np.flatnonzero((table.verdicts == KEEP) & (frames.sizes > 1))
        stacks = frames.ids[frames.stacks[kept]].tolist()
        keepers = dict(zip(stacks, cull.images(frames.ids[kept].tolist()), strict=True))
    stays = [None if each.verdict == "keep" else keepers.get(each.stack) for each in judged]
    going = [at for at, each in enumerate(judged) if each.verdict != "keep"]
    if last := next((export.paths()[at] for at in going if stays[at] is None), None):
        raise Conflict(
            f"{last} is rejected, and no copy of it is kept. Keep one, and export again."
        )
    if cull.collection.folders:
        _check_keepers(export.only(going), stays)
    columns: dict[str, Any] = {
        name: cells for name, cells in export.columns.items() if name not in ("rating", "faults")
    }
    columns["bytes"] = [image.size for image in cull.images(pictures.ids)]
    columns["kept_instead"] = [each and each.path for each in stays]
    return replace(
        export,
        columns=columns,
        own_marks=[Marks() if e.verdict == "keep" else Marks((), -1, "reject") for e in judged],
        own_marks_are="the mark of a reject, unless they are kept",
        notes=["morelike never deletes or moves a file."],
    )


def _check_keepers(export: Export, stays: list[Image | None]) -> None:
    """Someone will delete what the list names, so the disk must be as the last scan saw it."""
    collection = export.collection
    going = {os.path.realpath(file) for _, file in export.files() if not file.is_symlink()}
    for keeper in {each.id: each for each in stays if each}.values():
        file = collection.file(keeper.path)
        if not export.is_readable(keeper.path) or file.stat().st_size != keeper.size:
            raise Conflict(
                f"{keeper.path} is to be kept, but it has gone or changed, so its copies may be "
                "the last. Plug in its drive, or scan the collection again."
            )
        if os.path.realpath(file) in going:
            raise Conflict(
                f"{keeper.path} is to be kept, but it is only a link to a copy that would go. Keep "
                "that copy too."
            )
