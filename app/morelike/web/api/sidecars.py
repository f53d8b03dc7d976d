"""The routes that write sidecars beside the pictures, and undo that. Pages have their twins."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple

from fastapi import APIRouter, Depends, Form, Query, Response
from pydantic import ConfigDict, create_model

from morelike.exchange.export.contents import Export, ListOptions
from morelike.exchange.in_place import writings
from morelike.exchange.in_place.outcome import Outcome, WritingReply
from morelike.kinds.registry import KINDS
from morelike.library.tables import Album, Collection
from morelike.selection.snapshot import Snapshot
from morelike.storage.database import fetch, stretch_of
from morelike.web.api.exchange import AlbumOptions, export_of_album
from morelike.web.context import TheDatabase, TheLibrary, TheSnapshot, in_path
from morelike.web.schemas import Id, Listing, Stretch
from morelike.web.templating import render

router = APIRouter(tags=["export and import"])
pages = APIRouter()

_OnlyXmp: Any = Literal["xmp"]
_TEMPLATE = "parts/sidecars_written.html"
_WRITING = "Gives a list's pictures keywords and stars, in the sidecars beside them."


@router.get("/collections/{collection_id}/sidecars")
def list_sidecar_writings(
    collection_id: int, db: TheDatabase, stretch: Stretch
) -> Listing[WritingReply]:
    """Each time that sidecars were written, the latest first."""
    query = writings.latest_first(fetch(db, Collection, collection_id).id)
    total, found = stretch_of(db, query, stretch.limit, stretch.offset)
    return Listing(total=total, items=[WritingReply(**each.values()) for each in found])


@router.post("/collections/{collection_id}/sidecars/undo")
def undo_sidecars(
    collection_id: int,
    library: TheLibrary,
    id: Annotated[Id | None, Query(description="By default, the latest that stands")] = None,
) -> Outcome:
    """Puts back what the sidecars held. One that has been edited since is left alone."""
    return writings.undo(library, library.collection(collection_id), id)


@pages.post("/collections/{collection_id}/sidecars/undo")
def undo_on_page(collection_id: int, library: TheLibrary, id: Id) -> Response:
    outcome = undo_sidecars(collection_id, library, id)
    # With no button for the writing before, which a double click would undo too.
    return render(_TEMPLATE, outcome=outcome, latest=None)


def _shown(library: TheLibrary, collection_id: int, outcome: Outcome | None = None) -> Response:
    with library.database.read() as db:
        latest = writings.latest_standing(db, collection_id)
    return render(_TEMPLATE, outcome=outcome, latest=latest)


def _add_routes(
    name: str, Owner: Any, options: type[ListOptions], export_of: Callable[..., Export]
) -> None:
    """`Owner` finds the album or the subject in the path."""
    path = f"/{name}s/{{{name}_id}}/sidecars"
    Options: Any = create_model(
        f"{name.title()}Sidecars",
        __base__=options,
        __config__=ConfigDict(extra="forbid"),  # A misspelt option must not write the wrong thing.
        format=(_OnlyXmp, "xmp"),
    )

    @router.post(path, name=f"write_{name}_sidecars", description=_WRITING)
    def write(library: TheLibrary, owner: Owner, body: Options) -> Outcome:
        return writings.write(library, export_of(owner, body))

    @pages.post(path)
    def write_on_page(
        library: TheLibrary, owner: Owner, form: Annotated[Options, Form()]
    ) -> Response:
        export = export_of(owner, form)
        return _shown(library, export.collection.id, writings.write(library, export))

    @pages.get(path)
    def show_latest(library: TheLibrary, owner: Owner) -> Response:
        return _shown(library, owner.collection_id)


class _AlbumInPath(NamedTuple):
    id: int
    collection_id: int
    snapshot: Snapshot


def _album(album_id: int, snapshot: TheSnapshot) -> _AlbumInPath:
    return _AlbumInPath(album_id, fetch(snapshot.db, Album, album_id).collection_id, snapshot)


_add_routes(
    "album",
    Annotated[_AlbumInPath, Depends(_album)],
    AlbumOptions,
    lambda album, options: export_of_album(album.id, album.snapshot, options),
)
for _kind in KINDS.values():
    _add_routes(
        _kind.name,
        Annotated[_kind.subject, in_path(_kind.subject)],
        _kind.export,
        lambda subject, options: options.of_subject(subject, is_final=True),
    )
