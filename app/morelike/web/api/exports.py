"""The routes that export a subject or an album, and that say beforehand what an export holds."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import BeforeValidator, Field

from morelike.errors import UserError
from morelike.exchange import exports, formats
from morelike.exchange.exports import Export, Wishes
from morelike.kinds.attributes.attribute import Attribute
from morelike.kinds.classifiers import training_sets
from morelike.kinds.classifiers.classifier import Classifier
from morelike.kinds.sessions.session import Session
from morelike.library.tables import Album
from morelike.selection.odd_ones import Sort
from morelike.storage.database import LARGEST_ID, fetch
from morelike.teaching.subject import AnySubject
from morelike.web.api.albums import FIRST_COUNTS_TILES
from morelike.web.context import TheClassifier, TheSnapshot, in_path
from morelike.web.downloads import A_DOWNLOAD, attachment, is_for_a_page
from morelike.web.filtering import from_json
from morelike.web.shapes import Seed

Format: Any = Literal[tuple(formats.FORMATS)]
_BLANK_IS_NONE = BeforeValidator(lambda given: None if given == "" else given)  # As forms send it.
First = Annotated[Annotated[int, Field(ge=1, le=LARGEST_ID)] | None, _BLANK_IS_NONE]
Rating = Annotated[Annotated[int, Field(ge=0, le=5)] | None, _BLANK_IS_NONE]
ClassifierScope: Any = Literal[exports.scopes_of(Classifier)]


@dataclass(frozen=True)
class _Order:
    format: str
    wishes: Wishes


def _order(
    request: Request,
    format: Format = "csv",
    reverse: bool = False,
    first: Annotated[First, Query(description=FIRST_COUNTS_TILES)] = None,
    keyword: Annotated[list[str] | None, Query(description="For XMP. Repeatable")] = None,
    rating: Annotated[Rating, Query(description="For XMP: 0 to 5 stars")] = None,
) -> _Order:
    marks = formats.checked_marks(format, keyword or [], rating)
    return _Order(format, Wishes(reverse, first, marks, for_excel=is_for_a_page(request)))


TheOrder = Annotated[_Order, Depends(_order)]


def add_export_routes(router: APIRouter) -> None:
    """The parameters of the function that makes an export are those of its routes."""
    _add_routes(router, "session", _export_of(Session))
    _add_routes(router, "attribute", _export_of(Attribute))
    _add_routes(router, "classifier", _export_of_classifier)
    _add_routes(router, "album", _export_of_album)


def _export_of(kind: type[AnySubject]) -> Any:
    TheSubject: Any = Annotated[kind, in_path(kind)]
    Scope: Any = Literal[exports.scopes_of(kind)]

    def export(subject: TheSubject, order: TheOrder, scope: Scope = kind.scopes[0]) -> Export:
        return exports.of_subject(subject, scope, order.wishes)

    return export


def _export_of_classifier(
    classifier: TheClassifier,
    order: TheOrder,
    scope: ClassifierScope = Classifier.scopes[0],
    classes: Annotated[list[str] | None, Query(alias="class", description="Repeatable")] = None,
    min_confidence: Annotated[float | None, _BLANK_IS_NONE, Query(description="0 to 1")] = None,
    split: Annotated[str | None, Query(description="Such as 80,20 or 80,10,10")] = None,
    seed: Annotated[Seed | None, _BLANK_IS_NONE, Query(description="Of the split")] = None,
    with_none: Annotated[bool, Query(description="“None of these” gets a folder too")] = False,
) -> Export:
    selection = training_sets.checked_selection(classes, min_confidence, split, seed, with_none)
    return training_sets.of_classifier(classifier, scope, order.format, order.wishes, selection)


def _export_of_album(
    album_id: int,
    snapshot: TheSnapshot,
    order: TheOrder,
    # They travel in one parameter, because `keyword` here means the one to write.
    filters: Annotated[str, Query(description="As JSON, with a session's fields")] = "{}",
    sort: Sort = "added",
) -> Export:
    album, chosen = fetch(snapshot.db, Album, album_id), from_json(filters)
    if chosen.album_id not in (None, album_id):
        raise UserError("The filters name another album. Combine the two, and export that.")
    return exports.of_album(snapshot, album, order.wishes, chosen, sort)


def _add_routes(router: APIRouter, name: str, make_export: Any) -> None:
    route = f"/{name}s/{{{name}_id}}/export"
    TheExport: Any = Annotated[Export, Depends(make_export)]

    @router.get(route, name=f"export_{name}", **A_DOWNLOAD)
    def export_list(request: Request, export: TheExport, order: TheOrder) -> Response:
        """`paths` is one a line, and `paths0` ends each with a zero byte. `zip` has the files.

        `xmp` is a ZIP of sidecars, and `xmp-copies` one of copies with the XMP inside. A
        classifier's `zip` has the files in class folders.
        """
        return attachment(request, formats.download(export, order.format))

    @router.get(f"{route}/count", name=f"count_{name}_export")
    def count(export: TheExport, order: TheOrder) -> formats.Count:
        """What the export with the same parameters would hold. It opens no picture."""
        return formats.count(export, order.format)
