"""Page routes that take results out, and bring answers and saved models in."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response, UploadFile

from morelike.exchange import model_file, saved_models
from morelike.teaching.attributes.importing import import_answers
from morelike.teaching.sessions.importing import import_labels
from morelike.web.api import exchange
from morelike.web.context import TheLibrary
from morelike.web.downloads import content_and_name
from morelike.web.templating import go_to, render

router = APIRouter(include_in_schema=False)

Ticked = Annotated[bool, Form()]

# The API's own, but here a refusal is a page.
router.get("/sessions/{session_id}/export")(exchange.export_session)
router.get("/sessions/{session_id}/model")(exchange.save_session_model)
router.get("/attributes/{attribute_id}/export")(exchange.export_attribute)
router.get("/attributes/{attribute_id}/model")(exchange.save_attribute_model)


@router.post("/sessions/{session_id}/import")
def labels_from_table(
    session_id: int, file: UploadFile, library: TheLibrary, skip_unmatched: Ticked = False
) -> Response:
    outcome = import_labels(library, session_id, *content_and_name(file), skip_unmatched)
    return render("parts/imported.html", outcome=outcome)


@router.post("/attributes/{attribute_id}/import")
def answers_from_table(
    attribute_id: int, file: UploadFile, library: TheLibrary, skip_unmatched: Ticked = False
) -> Response:
    outcome = import_answers(library, attribute_id, *content_and_name(file), skip_unmatched)
    return render("parts/imported.html", outcome=outcome)


@router.post("/collections/{collection_id}/models")
def open_model(
    request: Request, collection_id: int, file: UploadFile, library: TheLibrary
) -> Response:
    session, scales = saved_models.load(
        library, collection_id, model_file.read(*content_and_name(file))
    )
    return go_to(request, f"/sessions/{session.id}" if session else f"/attributes/{scales[0].id}")
