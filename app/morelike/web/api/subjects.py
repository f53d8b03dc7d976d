"""The REST routes that every kind of subject has: history, import and saved models."""

from dataclasses import asdict
from typing import Annotated, Any, Self

from fastapi import APIRouter, Query, Request, Response, UploadFile
from pydantic import BaseModel, Field, create_model

from morelike.exchange import model_file, saved_models
from morelike.exchange.answer_import import (
    Imported,
    ImportedClasses,
    classifier_from_table,
    import_answers,
)
from morelike.kinds.attributes.attribute import Attribute
from morelike.kinds.attributes.schemas import AttributeReply
from morelike.kinds.classifiers.schemas import ClassifierReply
from morelike.kinds.registry import KINDS, afresh
from morelike.kinds.sessions.schemas import SessionReply
from morelike.kinds.sessions.session import Session
from morelike.storage.database import Moment
from morelike.teaching import editing, sentences
from morelike.teaching.answers import Answer
from morelike.teaching.subject import AnySubject
from morelike.web.api.exports import add_export_routes
from morelike.web.context import TheClassifier, TheSnapshot, in_path
from morelike.web.downloads import A_DOWNLOAD, attachment, content_and_name
from morelike.web.shapes import Id, Listing, Stretch

exchange = APIRouter(tags=["export and import"])
downloads = APIRouter(tags=["export and import"])  # Pages link to these routes too.
Encoding = Annotated[
    str | None, Query(description="Of a CSV that is not UTF-8, such as cp1252 or utf-16")
]
WithGuesses = Annotated[bool, Query(description="Also take the rows whose `answered` is false")]


class AnswerReply(BaseModel):
    annotator: str | None
    created_at: Moment
    seconds: float | None = Field(description="The time taken, if it is known")
    set_aside: bool = Field(description="The owner has set this vote aside, or its annotator")

    @classmethod
    def of(cls, answer: Answer, /, **own_fields: Any) -> Self:
        return cls(set_aside=answer.is_set_aside, **asdict(answer), **own_fields)


class LoadedReply(BaseModel):
    session: SessionReply | None
    attributes: list[AttributeReply]
    classifier: ClassifierReply | None


class ClassifierFromTable(ImportedClasses, ClassifierReply):
    """The classifier, and what became of the table's rows."""


def described(subject: AnySubject) -> Any:
    """The subject as it is now, for the reply to a change."""
    with afresh(subject) as current:
        return current.describe()


def add_shared_routes(router: APIRouter, kind: type[AnySubject], answers: str) -> None:
    """`answers` is the kind's word for them, which names its undo and redo operations."""
    name, one = kind.kind, f"/{{{kind.kind}_id}}"
    TheSubject: Any = Annotated[kind, in_path(kind)]
    listing: Any = Listing

    def reply_with(field: str) -> type[BaseModel]:
        words: Any = {field: (str | None, Field(description="The step in words, or null if none"))}
        return create_model(f"{name.title()}{field.title()}", __base__=kind.Reply, **words)

    @router.get("", name=f"list_{name}s", response_model=listing[kind.Reply])
    def list_all(snapshot: TheSnapshot, stretch: Stretch, collection_id: Id | None = None) -> Any:
        """The most recently used first."""
        total, found = kind.recent(snapshot, collection_id, stretch.limit, stretch.offset)
        return {"total": total, "items": [subject.describe() for subject in found]}

    @router.get(one, name=f"get_{name}", response_model=kind.Reply)
    def get(subject: TheSubject) -> Any:
        return subject.describe()

    @router.delete(one, name=f"remove_{name}", status_code=204)
    def remove(subject: TheSubject) -> None:
        editing.remove(subject)

    @router.post(f"{one}/undo", name=f"undo_{answers}", response_model=reply_with("undone"))
    def undo(
        subject: TheSubject,
        annotator: str | None = None,
        any_kind: Annotated[bool, Query(alias="any")] = False,
    ) -> Any:
        """Reverse the caller's last step that changed answers or, with `any`, of any kind."""
        step = editing.undo(subject, annotator, lambda step: any_kind or step.action != "change")
        return dict(described(subject), undone=step and sentences.undone(subject, step))

    @router.post(f"{one}/redo", name=f"redo_{answers}", response_model=reply_with("redone"))
    def redo(subject: TheSubject, annotator: str | None = None) -> Any:
        """Reverse the caller's last undo, if nothing has been done since."""
        step = editing.redo(subject, annotator)
        return dict(described(subject), redone=step and sentences.redone(subject, step))


def _add_model_route(kind: type[AnySubject]) -> None:
    TheSubject: Any = Annotated[kind, in_path(kind)]

    @downloads.get(f"{_route_of(kind)}/model", name=f"save_{kind.kind}_model", **A_DOWNLOAD)
    def save_model(request: Request, subject: TheSubject) -> Response:
        return attachment(request, saved_models.save(subject))


def _add_import_route(kind: type[AnySubject]) -> None:
    TheSubject: Any = Annotated[kind, in_path(kind)]

    @exchange.post(f"{_route_of(kind)}/import", name=f"import_into_{kind.kind}")
    def import_table(
        subject: TheSubject,
        file: UploadFile,
        skip_unmatched: bool = False,
        encoding: Encoding = None,
    ) -> Imported:
        """A CSV or .xlsx with the columns of an export of answers. All or nothing."""
        return import_answers(subject, *content_and_name(file), skip_unmatched, encoding)


def _route_of(kind: type[AnySubject]) -> str:
    return f"/{kind.kind}s/{{{kind.kind}_id}}"


add_export_routes(downloads)
for _kind in KINDS.values():
    _add_model_route(_kind)
_add_import_route(Session)
_add_import_route(Attribute)


@exchange.post("/classifiers/{classifier_id}/import", response_model=ImportedClasses)
def import_into_classifier(
    classifier: TheClassifier,
    file: UploadFile,
    skip_unmatched: bool = False,
    encoding: Encoding = None,
    add_classes: Annotated[bool, Query(description="Else an unknown class is refused")] = False,
    with_guesses: WithGuesses = False,
) -> Any:
    """A CSV or .xlsx with the columns `path` and `class`. All or nothing."""
    table = (*content_and_name(file), skip_unmatched, encoding)
    return import_answers(classifier, *table, add_classes=add_classes, with_guesses=with_guesses)


@exchange.post("/collections/{collection_id}/classifiers", status_code=201)
def create_classifier_from_table(
    collection_id: int,
    file: UploadFile,
    snapshot: TheSnapshot,
    name: Annotated[str | None, Query(description="By default, the file's")] = None,
    album_id: Id | None = None,
    skip_unmatched: bool = False,
    encoding: Encoding = None,
    with_guesses: WithGuesses = False,
) -> ClassifierFromTable:
    """A table with the columns `path` and `class` supplies the classes and the answers."""
    changes = {"album_id": album_id} | ({} if name is None else {"name": name})
    table = (*content_and_name(file), skip_unmatched, encoding)
    classifier, outcome = classifier_from_table(
        snapshot, snapshot.collection(collection_id).id, changes, *table, with_guesses=with_guesses
    )
    return ClassifierFromTable(**dict(described(classifier)), **dict(outcome))


@exchange.post("/collections/{collection_id}/models", status_code=201)
def load_model(collection_id: int, file: UploadFile, snapshot: TheSnapshot) -> LoadedReply:
    """Makes the saved session, attribute or classifier here, with all its answers."""
    model = model_file.read(*content_and_name(file))
    made = saved_models.load(snapshot, collection_id, model)
    replies = [described(each) for each in made]
    return LoadedReply(
        session=replies.pop(0) if model.session else None,
        classifier=replies.pop(0) if model.classifier else None,
        attributes=replies,
    )
