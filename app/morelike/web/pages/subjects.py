"""The page routes that every kind of subject has."""

from types import ModuleType
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Request, Response, UploadFile

from morelike.errors import Conflict
from morelike.exchange import model_file, saved_models
from morelike.exchange.answer_import import import_answers
from morelike.kinds.registry import afresh
from morelike.kinds.sessions.session import Session
from morelike.names import with_determiner
from morelike.selection.snapshot import Snapshot
from morelike.teaching import editing
from morelike.teaching.subject import AnySubject
from morelike.web.context import TheSnapshot, in_path
from morelike.web.downloads import content_and_name
from morelike.web.pages.lost_vectors import page_if_lost
from morelike.web.pages.recap import recap
from morelike.web.pages.workspace import TILES, Screen
from morelike.web.shapes import FormText, Id
from morelike.web.templating import go_to, render

router = APIRouter()
Ticked = Annotated[bool, Form()]


def add_shared_routes(
    router: APIRouter, kind: type[AnySubject], Action: type[Screen], shown: ModuleType
) -> None:
    """`shown` has `Tabs`, and the functions `workspace` and `tiles` that fill the templates."""
    one = f"/{kind.kind}s/{{id}}"
    TheSubject: Any = Annotated[kind, in_path(kind, "id")]
    TheTabs: Any = Annotated[shown.Tabs, Depends()]
    TheAction: Any = Annotated[Action, Form()]

    @router.get(one)
    def page(subject: TheSubject, view: TheTabs) -> Response:
        if lost := page_if_lost([subject]):
            return lost
        values = shown.workspace(subject, view)
        return render(f"{kind.kind}.html", **values, recap=recap([subject]))

    @router.get(f"{one}/tiles")
    def more_tiles(subject: TheSubject, view: TheTabs, offset: Id) -> Response:
        return render(f"parts/{kind.kind}_tiles.html", **shown.tiles(subject, view, TILES, offset))

    @router.post(f"{one}/rename")
    def rename(request: Request, subject: TheSubject, name: FormText = "") -> Response:
        refuse_taken_name(kind, subject.snapshot, subject.collection.id, name, subject.id)
        editing.change(subject, {"name": name})
        return go_to(request, subject.path)

    @router.post(f"{one}/remove")
    def remove(request: Request, subject: TheSubject) -> Response:
        editing.remove(subject)
        collection = f"/collections/{subject.record.collection_id}"
        return go_to(request, "/" if kind is Session else collection)  # Home lists the searches.

    @router.post(f"{one}/import")
    def import_table(
        subject: TheSubject,
        file: UploadFile,
        skip_unmatched: Ticked = False,
        encoding: FormText = "",
        add_classes: Ticked = False,
        with_guesses: Ticked = False,
    ) -> Response:
        table = (*content_and_name(file), skip_unmatched, encoding)
        outcome = import_answers(
            subject, *table, add_classes=add_classes, with_guesses=with_guesses
        )
        response = render("parts/imported.html", outcome=outcome)
        response.headers["HX-Trigger"] = "imported"  # The page then brings itself up to date.
        return response

    @router.post(f"{one}/{{verb}}")  # Last, since it would take any other route's word for a verb.
    def act(subject: TheSubject, verb: str, view: TheTabs, action: TheAction) -> Response:
        """The reply is the whole workspace, which the page morphs in."""
        action.perform(verb, subject)
        with afresh(subject) as current:
            values = shown.workspace(current, action.view_after(view), action.keep, action.in_sight)
            values |= {"recap": recap([current], action.remark), **action.for_the_page}
            return render(f"parts/{kind.kind}_workspace.html", **values)


def refuse_taken_name(
    kind: type[AnySubject], snapshot: Snapshot, collection_id: int, name: str, own_id: int = 0
) -> None:
    """People tell subjects apart by name. Programs use ids, so the API lets a name repeat."""
    for other in kind.recent(snapshot, collection_id)[1]:
        taken = other.settings.name
        if taken and other.id != own_id and taken.casefold() == name.strip().casefold():
            raise Conflict(
                f"This collection has {with_determiner(kind.noun, 'a')} named “{taken}” already. "
                "Choose another name."
            )


@router.post("/collections/{collection_id}/models")
def open_model(
    request: Request, collection_id: int, file: UploadFile, snapshot: TheSnapshot
) -> Response:
    model = model_file.read(*content_and_name(file))
    return go_to(request, saved_models.load(snapshot, collection_id, model)[0].path)
