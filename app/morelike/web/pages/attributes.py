"""Page routes of attributes. Each change replies with the whole workspace, which is morphed in."""

from collections.abc import Sequence
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Form, Query, Request, Response

from morelike.index.library import Library
from morelike.teaching.attributes import answers, operations
from morelike.teaching.attributes.order import open_order
from morelike.teaching.attributes.origin import Origins, TheOrigins
from morelike.teaching.attributes.questions import open_together, questions_about
from morelike.teaching.attributes.tables import Side
from morelike.teaching.options import Options
from morelike.web.context import TheLibrary
from morelike.web.pages.attribute_workspace import (
    METHODS,
    View,
    question_key,
    read_key,
    tiles,
    together,
    workspace,
)
from morelike.web.pages.workspace import TILES, Screen, options_of
from morelike.web.shapes import FormText, Id
from morelike.web.templating import go_to, render

router = APIRouter(include_in_schema=False)
TheView = Annotated[View, Depends()]
Chosen = Annotated[list[Id], Query(alias="id", default_factory=list)]


class Action(Screen):
    keep: list[str] = []
    question: str = ""
    choice: Side | Literal["forget", "1", "2", "3", "4", "5", "6", "7", "8", "9"] = "skip"
    annotator: str = ""  # Of an answer that is being reviewed.
    check: bool = False


TheAction = Annotated[Action, Form()]


@router.post("/collections/{collection_id}/attributes")
def create(
    request: Request,
    collection_id: Id,
    library: TheLibrary,
    origins: TheOrigins,
    name: FormText = "",
    more: FormText = "",
    less: FormText = "",
    session_id: Annotated[Id | None, Form()] = None,
) -> Response:
    session = None if session_id is None else (session_id, origins)
    hint = operations.Hint(more, less)
    attribute = operations.create(library, collection_id, Options(name=name), hint, session)
    return go_to(request, f"/attributes/{attribute.id}")


@router.get("/together")
def together_page(chosen: Chosen, library: TheLibrary) -> Response:
    return render("together.html", **together(open_together(library, chosen)))


@router.post("/together/{verb}")
def act_together(
    verb: Literal["answer", "undo", "refresh"],
    chosen: Chosen,
    action: TheAction,
    library: TheLibrary,
    origins: TheOrigins,
) -> Response:
    _perform(verb, chosen, action, library, origins)
    values = together(open_together(library, chosen), action.keep)
    return render("parts/together_workspace.html", **values)


@router.get("/attributes/{attribute_id}")
def attribute_page(
    attribute_id: int, view: TheView, library: TheLibrary, origins: TheOrigins
) -> Response:
    questions = questions_about(open_order(library, attribute_id), origins)
    return render("attribute.html", **workspace(questions, view))


@router.get("/attributes/{attribute_id}/tiles")
def more_tiles(
    attribute_id: int, view: TheView, offset: Id, library: TheLibrary, origins: TheOrigins
) -> Response:
    questions = questions_about(open_order(library, attribute_id), origins)
    return render("parts/attribute_tiles.html", **tiles(questions, view, TILES, offset))


@router.post("/attributes/{attribute_id}/rename")
def rename(
    request: Request, attribute_id: int, library: TheLibrary, name: FormText = ""
) -> Response:
    operations.change(library, attribute_id, Options(name=name))
    return go_to(request, f"/attributes/{attribute_id}")


@router.post("/attributes/{attribute_id}/hint")
def change_hint(
    request: Request,
    attribute_id: int,
    library: TheLibrary,
    more: FormText = "",
    less: FormText = "",
) -> Response:
    operations.change(library, attribute_id, Options(), operations.Hint(more, less))
    return go_to(request, f"/attributes/{attribute_id}")


@router.post("/attributes/{attribute_id}/remove")
def remove(request: Request, attribute_id: int, library: TheLibrary) -> Response:
    collection_id = operations.get(library, attribute_id).collection_id
    operations.remove(library, attribute_id)
    return go_to(request, f"/collections/{collection_id}")


@router.post("/attributes/{attribute_id}/{verb}")
def act(
    attribute_id: int,
    verb: Literal["answer", "undo", "method", "refresh"],
    view: TheView,
    action: TheAction,
    library: TheLibrary,
    origins: TheOrigins,
) -> Response:
    if verb == "method":
        operations.change(library, attribute_id, options_of(action.method, METHODS))
        action.keep = []
    _perform(verb, [attribute_id], action, library, origins)
    questions = questions_about(open_order(library, attribute_id), origins)
    values = workspace(questions, view, action.keep, action.tiles)
    return render("parts/attribute_workspace.html", **values)


def _perform(
    verb: str, attribute_ids: Sequence[int], action: Action, library: Library, origins: Origins
) -> None:
    if verb == "undo":
        undone = answers.undo(library, attribute_ids)
        action.keep = [question_key(answer.attribute_id, *answer.shown) for answer in undone]
    if verb != "answer":
        return
    attribute_id, left, right = read_key(action.question)
    choice, annotator = action.choice, action.annotator or None
    if choice == "forget":
        answers.take_back(library, attribute_id, (left, right), annotator)
    elif left != right and choice in ("left", "right", "same", "skip"):
        given = answers.Comparison(left, right, choice, annotator, action.check)
        answers.compare(library, attribute_id, [given], origins)
    else:
        level = int(choice) if choice.isdigit() else None
        answers.give_grades(library, attribute_id, [answers.Grade(left, level, annotator)], origins)
