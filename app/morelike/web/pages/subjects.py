"""The page routes that every kind of subject has."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response, UploadFile

from morelike.exchange import model_file, saved_models
from morelike.exchange.answer_import import import_answers
from morelike.teaching import editing
from morelike.teaching.kinds import KINDS, opened, reading
from morelike.teaching.sessions.session import Session
from morelike.teaching.subject import AnySubject
from morelike.web.context import TheLibrary
from morelike.web.downloads import content_and_name
from morelike.web.shapes import FormText
from morelike.web.templating import go_to, render

router = APIRouter()
Ticked = Annotated[bool, Form()]


def _add_routes(kind: type[AnySubject]) -> None:
    one = f"/{kind.kind}s/{{id}}"

    @router.post(f"{one}/rename")
    def rename(request: Request, id: int, library: TheLibrary, name: FormText = "") -> Response:
        with opened(library, kind, id) as subject:
            editing.change(subject, {"name": name})
        return go_to(request, subject.path)

    @router.post(f"{one}/remove")
    def remove(request: Request, id: int, library: TheLibrary) -> Response:
        with opened(library, kind, id) as subject:
            editing.remove(subject)
        collection = f"/collections/{subject.record.collection_id}"
        return go_to(request, "/" if kind is Session else collection)  # Home lists the searches.

    @router.post(f"{one}/import")
    def import_table(
        id: int, file: UploadFile, library: TheLibrary, skip_unmatched: Ticked = False
    ) -> Response:
        with opened(library, kind, id) as subject:
            outcome = import_answers(subject, *content_and_name(file), skip_unmatched)
        return render("parts/imported.html", outcome=outcome)


for _kind in KINDS.values():
    _add_routes(_kind)


@router.post("/collections/{collection_id}/models")
def open_model(
    request: Request, collection_id: int, file: UploadFile, library: TheLibrary
) -> Response:
    model = model_file.read(*content_and_name(file))
    with reading(library) as snapshot:
        kind, id = saved_models.load(snapshot, collection_id, model)[0]
    return go_to(request, f"/{kind.kind}s/{id}")
