"""A list that a request names, to be kept as an album. The API and the pages share this."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field, create_model, model_validator

from morelike.errors import UserError
from morelike.exchange.export.contents import FIRST
from morelike.kinds.registry import KINDS
from morelike.library import images, lookup
from morelike.library.filters import Filters
from morelike.library.stacks import exposures
from morelike.selection.resolving import resolve
from morelike.selection.snapshot import Snapshot
from morelike.selection.value import Following, Selection, Sort, Source
from morelike.storage.database import LARGEST_ID
from morelike.web.schemas import Body, Id, ManyIds, Text

# Only the size of a request limits them, since an album may hold a whole collection.
SUBJECT_IDS = {f"{name}_id": kind for name, kind in KINDS.items()}

_SOURCES = ("image_ids", *SUBJECT_IDS, "filters")
_NARROWING = {
    name: field
    for kind in KINDS.values()
    for name, field in kind.subject.narrowing.model_fields.items()
}
# The fields that the kinds add: which subject, and which of its pictures.
OF_SUBJECTS: dict[str, Any] = dict.fromkeys(SUBJECT_IDS, (Id | None, None))
OF_SUBJECTS |= {name: (field.annotation, field) for name, field in _NARROWING.items()}


class _ImageList(Body):
    image_ids: ManyIds | None = Field(None, description="A JPEG brings its RAW file along")
    filters: Filters | None = Field(None, description="The images that meet them")
    scope: Text | None = Field(None, description="Of a subject, as in its export")
    sort: Sort | None = Field(None, description="Of the images that meet the filters")
    reverse: bool = False
    first: int | None = Field(None, ge=1, le=LARGEST_ID, description=FIRST)

    @model_validator(mode="before")
    @classmethod
    def _null_is_no_value(cls, given: Any) -> Any:
        own = [field.alias or name for name, field in _NARROWING.items()]
        if isinstance(given, dict):
            return {name: v for name, v in given.items() if v is not None or name not in own}
        return given

    def ids(self, snapshot: Snapshot, collection_id: int) -> Sequence[int]:
        if sum(getattr(self, source) is not None for source in _SOURCES) != 1:
            raise UserError(f"Give exactly one of {', '.join(_SOURCES)}.")
        if self.sort and self.filters is None:
            raise UserError("sort goes only with filters. Leave it out.")
        db, source = snapshot.db, self._source()
        lookup.named_in_body(db, collection_id)
        if isinstance(source, Source):
            KINDS[source.kind].subject.required(snapshot, source.id, collection_id)
        elif source is not None:
            source = exposures.with_raw_files(
                db, collection_id, images.checked_ids(db, collection_id, source)
            )
        filters, sort = self.filters or Filters(), self.sort or "added"
        cut: dict[str, Any] = {"reverse": self.reverse, "first": self.first}
        return resolve(
            snapshot,
            Selection(
                collection_id=collection_id, source=source, filters=filters, sort=sort, **cut
            ),
        ).ids

    def following(self, snapshot: Snapshot, collection_id: int) -> Following:
        """For a live album. It refuses what a fixed one would."""
        self.ids(snapshot, collection_id)
        if not isinstance(source := self._source(), Source):
            subjects = " or ".join(SUBJECT_IDS)
            raise UserError(f"A live album follows a subject. Give {subjects}, or leave out live.")
        return Following(source=source, reverse=self.reverse, first=self.first)

    def _source(self) -> Source | list[int] | None:
        field = next((name for name in SUBJECT_IDS if getattr(self, name) is not None), None)
        own = SUBJECT_IDS[field].subject.narrowing.model_fields if field else {}
        for name in sorted(self.model_fields_set & _NARROWING.keys() - own.keys()):
            users = (
                id
                for id, kind in SUBJECT_IDS.items()
                if name in kind.subject.narrowing.model_fields
            )
            given = _NARROWING[name].alias or name
            raise UserError(f"{given} goes only with {' or '.join(users)}. Leave it out.")
        if field is None and self.scope:
            raise UserError(f"scope goes only with {' or '.join(SUBJECT_IDS)}. Leave it out.")
        if field is None:
            return self.image_ids
        options = self.model_dump(include=set(own), by_alias=True)
        return Source(
            kind=SUBJECT_IDS[field].name, id=getattr(self, field), scope=self.scope, options=options
        )


ImageList: Any = create_model(
    "ImageList", __base__=_ImageList, __doc__=f"Give one of {', '.join(_SOURCES)}.", **OF_SUBJECTS
)
