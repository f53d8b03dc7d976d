"""What a route can ask for. A snapshot stays open until the route returns."""

from collections.abc import Iterator
from typing import Annotated, Any

from fastapi import Depends, Path, Request

from morelike.index.library import Library
from morelike.ingest.background import Background
from morelike.storage.database import Transaction
from morelike.teaching.attributes.attribute import Attribute
from morelike.teaching.classifiers.classifier import Classifier
from morelike.teaching.kinds import opened, reading
from morelike.teaching.sessions.session import Session
from morelike.teaching.snapshot import Snapshot
from morelike.teaching.subject import AnySubject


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

    def subject(library: TheLibrary, id: TheId) -> Iterator[AnySubject]:
        with opened(library, kind, id) as found:
            yield found

    return Depends(subject, scope="function")


TheDatabase = Annotated[Transaction, Depends(_transaction, scope="function")]
TheSnapshot = Annotated[Snapshot, Depends(_snapshot, scope="function")]
TheSession = Annotated[Session, in_path(Session)]
TheAttribute = Annotated[Attribute, in_path(Attribute)]
TheClassifier = Annotated[Classifier, in_path(Classifier)]
