"""The routes that export a list or an album, import a table, and save or open a model."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response, UploadFile
from pydantic import Field, create_model

from morelike.exchange.export import contents, formats
from morelike.exchange.export.contents import Export, ListOptions
from morelike.exchange.models import saved_models
from morelike.kinds.registry import KINDS, MODELS, Kind
from morelike.library.tables import Album
from morelike.selection.value import Selection, Sort
from morelike.storage.database import fetch
from morelike.web.api.answers import described
from morelike.web.context import TheSnapshot, in_path
from morelike.web.downloads import A_DOWNLOAD, attachment, content_and_name, is_for_a_page
from morelike.web.filtering import from_json

router = APIRouter(tags=["export and import"])
downloads = APIRouter(tags=["export and import"])  # Pages link to these routes too.

_Format: Any = Literal[tuple(formats.FORMATS)]
_FORMATS = """`paths` is one a line, and `paths0` ends each with a zero byte. `zip` has the files.
`xmp` is a ZIP of sidecars, and `xmp-copies` one of copies with the XMP inside."""
_COUNT = "What the export with the same parameters would hold. It opens no picture."


class AlbumOptions(ListOptions):
    format: _Format = "csv"
    # They travel in one parameter, because `keyword` here means the one to write.
    filters: str = Field("{}", description="As JSON, with a subject's fields")
    sort: Sort = "added"


def export_of_album(
    album_id: int, snapshot: TheSnapshot, options: AlbumOptions, *, is_final: bool = True
) -> Export:
    album = fetch(snapshot.db, Album, album_id)
    return options.of_album(
        snapshot,
        album,
        Selection.of_album(album, from_json(options.filters), options.sort),
        is_final=is_final,
    )


@downloads.get("/albums/{album_id}/export", description=_FORMATS, **A_DOWNLOAD)
def export_album(
    request: Request,
    album_id: int,
    snapshot: TheSnapshot,
    options: Annotated[AlbumOptions, Query()],
) -> Response:
    return _sent(request, export_of_album(album_id, snapshot, options), options.format)


@downloads.get("/albums/{album_id}/export/count", description=_COUNT)
def count_album_export(
    album_id: int, snapshot: TheSnapshot, options: Annotated[AlbumOptions, Query()]
) -> formats.Count:
    return formats.count(
        export_of_album(album_id, snapshot, options, is_final=False), options.format
    )


def _sent(request: Request, export: Export, format: str) -> Response:
    export = replace(export, for_excel=is_for_a_page(request))
    return attachment(request, formats.download(export, format))


def _add_routes(kind: Kind) -> None:
    name, one = kind.name, f"/{kind.name}s/{{{kind.name}_id}}"
    Scope: Any = Literal[contents.scopes_of(kind.subject)]
    scope = (Scope | None, kind.export.model_fields["scope"])
    known = create_model(
        f"{name.title()}Export", __base__=kind.export, format=(_Format, "csv"), scope=scope
    )
    TheSubject: Any = Annotated[kind.subject, in_path(kind.subject)]
    Options: Any = Annotated[known, Query()]
    Table: Any = Annotated[kind.table, Query()]

    @downloads.get(f"{one}/export", name=f"export_{name}", description=_FORMATS, **A_DOWNLOAD)
    def export(request: Request, subject: TheSubject, options: Options) -> Response:
        return _sent(request, options.of_subject(subject, is_final=True), options.format)

    @downloads.get(f"{one}/export/count", name=f"count_{name}_export", description=_COUNT)
    def count(subject: TheSubject, options: Options) -> formats.Count:
        return formats.count(options.of_subject(subject, is_final=False), options.format)

    @downloads.get(f"{one}/model", name=f"save_{name}_model", **A_DOWNLOAD)
    def save_model(request: Request, subject: TheSubject) -> Response:
        return attachment(request, MODELS.save(subject))

    @router.post(f"{one}/import", name=f"import_into_{name}", response_model=kind.table.outcome)
    def import_table(subject: TheSubject, file: UploadFile, table: Table) -> Any:
        """A table of answers, as CSV, .xlsx or JSON. All or nothing."""
        return table.into(subject, *content_and_name(file))


for _kind in KINDS.values():
    _add_routes(_kind)

_many: Any = list
_loaded: dict[str, Any] = {
    form.field(): (_many[form.kind.Reply], ...) if form.can_help else (form.kind.Reply | None, ...)
    for form in MODELS.forms.values()
}


@router.post(
    "/collections/{collection_id}/models",
    status_code=201,
    response_model=create_model("LoadedReply", **_loaded),
)
def load_model(collection_id: int, file: UploadFile, snapshot: TheSnapshot) -> Any:
    """Makes the saved subject here, with all its answers, and any others that it uses."""
    made = saved_models.load(snapshot, collection_id, MODELS.read(*content_and_name(file)))
    reply = {}
    for name, form in MODELS.forms.items():
        own = [described(subject) for subject in made if subject.kind == name]
        reply[form.field()] = own if form.can_help else next(iter(own), None)
    return reply
