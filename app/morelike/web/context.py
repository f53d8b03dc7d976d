"""What a route can ask for. A snapshot stays open until the route returns."""

from collections.abc import Iterator
from typing import Annotated, Any

from fastapi import Depends, Path, Request

from morelike.errors import NotFound
from morelike.indexing.background import Background
from morelike.kinds.registry import reading
from morelike.library.library import Library
from morelike.names import with_determiner
from morelike.selection.snapshot import Snapshot
from morelike.storage.database import Transaction
from morelike.teaching.subject import AnySubject
from morelike.web.downloads import is_for_a_page


async def _library(request: Request) -> Library:
    return request.app.state.library


async def _background(request: Request) -> Background:
    return request.app.state.background


TheLibrary = Annotated[Library, Depends(_library)]
TheBackground = Annotated[Background, Depends(_background)]


def _transaction(library: TheLibrary) -> Iterator[Transaction]:
    with library.database.read() as db:
        yield db


def _snapshot(library: TheLibrary) -> Iterator[Snapshot]:
    with reading(library) as snapshot:
        yield snapshot


def in_path(kind: type[AnySubject], parameter: str = "") -> Any:
    """The subject whose id is in the route's path, by default as `{session_id}` or the like."""
    TheId: Any = Annotated[int, Path(alias=parameter or f"{kind.kind}_id")]

    def subject(request: Request, library: TheLibrary, id: TheId) -> Iterator[AnySubject]:
        with reading(library) as snapshot:
            found = kind.find(snapshot, id)
            if found is None and is_for_a_page(request):  # Pages have their own word for a kind.
                this = with_determiner(kind.noun, "this")
                raise NotFound(f"morelike cannot find {this}, which may have been removed.")
            yield found or kind.open(snapshot, id)

    return Depends(subject, scope="function")


TheDatabase = Annotated[Transaction, Depends(_transaction, scope="function")]
TheSnapshot = Annotated[Snapshot, Depends(_snapshot, scope="function")]
