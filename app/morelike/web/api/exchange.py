"""REST routes that take results out, and bring answers and saved models in."""

from fastapi import APIRouter, Response, UploadFile
from pydantic import BaseModel

from morelike.exchange import model_file, saved_models
from morelike.exchange.answer_sheet import Imported
from morelike.exchange.formats import Format, download
from morelike.teaching.attributes import exporting as attribute_exports
from morelike.teaching.attributes.importing import import_answers
from morelike.teaching.attributes.schemas import AttributeReply, describe_attribute
from morelike.teaching.sessions import exporting
from morelike.teaching.sessions.importing import import_labels
from morelike.teaching.sessions.schemas import SessionReply, describe_session
from morelike.web.context import TheLibrary
from morelike.web.downloads import A_DOWNLOAD, attachment, content_and_name

router = APIRouter(tags=["export and import"])


class LoadedReply(BaseModel):
    session: SessionReply | None
    attributes: list[AttributeReply]


@router.get("/sessions/{session_id}/export", **A_DOWNLOAD)
def export_session(
    session_id: int, library: TheLibrary, format: Format = "csv", scope: exporting.Scope = "matches"
) -> Response:
    """`paths` is one a line, and `paths0` ends each with a zero byte. `zip` has the originals."""
    return attachment(download(exporting.export(library, session_id, scope), format))


@router.get("/attributes/{attribute_id}/export", **A_DOWNLOAD)
def export_attribute(
    attribute_id: int,
    library: TheLibrary,
    format: Format = "csv",
    scope: attribute_exports.Scope = "ranking",
) -> Response:
    return attachment(download(attribute_exports.export(library, attribute_id, scope), format))


@router.post("/sessions/{session_id}/import")
def import_into_session(
    session_id: int, file: UploadFile, library: TheLibrary, skip_unmatched: bool = False
) -> Imported:
    """A CSV with the columns `path` and `label`. All or nothing."""
    return import_labels(library, session_id, *content_and_name(file), skip_unmatched)


@router.post("/attributes/{attribute_id}/import")
def import_into_attribute(
    attribute_id: int, file: UploadFile, library: TheLibrary, skip_unmatched: bool = False
) -> Imported:
    """A CSV with `left`, `right` and `answer`, or with `path` and `grade`. All or nothing."""
    return import_answers(library, attribute_id, *content_and_name(file), skip_unmatched)


@router.get("/sessions/{session_id}/model", **A_DOWNLOAD)
def save_session_model(session_id: int, library: TheLibrary) -> Response:
    return attachment(saved_models.download(saved_models.save_session(library, session_id)))


@router.get("/attributes/{attribute_id}/model", **A_DOWNLOAD)
def save_attribute_model(attribute_id: int, library: TheLibrary) -> Response:
    return attachment(saved_models.download(saved_models.save_attribute(library, attribute_id)))


@router.post("/collections/{collection_id}/models", status_code=201)
def load_model(collection_id: int, file: UploadFile, library: TheLibrary) -> LoadedReply:
    """Makes the saved session or attribute here, with all its answers."""
    session, scales = saved_models.load(
        library, collection_id, model_file.read(*content_and_name(file))
    )
    return LoadedReply(
        session=describe_session(library, session) if session else None,
        attributes=[describe_attribute(library, scale) for scale in scales],
    )
