"""Page routes of attributes. Each action replies with the whole workspace, which is morphed in."""

from collections.abc import Sequence
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Form, Query, Request, Response

from morelike.teaching import editing
from morelike.teaching.answers import Answer
from morelike.teaching.attributes.attribute import Attribute, Side, comparison, grade
from morelike.teaching.kinds import opened, reading
from morelike.web.context import TheLibrary
from morelike.web.pages import attribute_workspace as shown
from morelike.web.pages.workspace import TILES, Screen, settings_of
from morelike.web.shapes import FormText, Id
from morelike.web.templating import go_to, render

router = APIRouter()
TheTabs = Annotated[shown.Tabs, Depends()]
Chosen = Annotated[list[Id], Query(alias="id", default_factory=list)]
Verb = Literal["answer", "undo", "method", "refresh"]


class Action(Screen):
    """What the user did, and what was on the screen."""

    keep: list[str] = []
    question: str = ""
    choice: Side | Literal["forget", "1", "2", "3", "4", "5", "6", "7", "8", "9"] = "skip"
    annotator: str = ""  # Of an answer that is being reviewed.
    check: bool = False

    def answer(self, left_id: int, right_id: int) -> Answer:
        choice, annotator = self.choice, self.annotator or None
        if choice == "forget":
            return Answer(left_id, right_id, None, annotator, withdrawn=True)
        if left_id != right_id and choice in ("left", "right", "same", "skip"):
            return comparison(left_id, right_id, choice, annotator, self.check)
        return grade(left_id, int(choice) if choice.isdigit() else None, annotator)


TheAction = Annotated[Action, Form()]


@router.post("/collections/{collection_id}/attributes")
def create(
    request: Request,
    collection_id: Id,
    library: TheLibrary,
    name: FormText = "",
    more: FormText = "",
    less: FormText = "",
    session_id: Annotated[Id | None, Form()] = None,
) -> Response:
    settings = {"name": name, "hint": {"more": more, "less": less}, "session_id": session_id}
    with reading(library) as snapshot:
        id = editing.create(snapshot, Attribute, collection_id, settings)
    return go_to(request, f"/attributes/{id}")


@router.get("/together")
def together_page(chosen: Chosen, library: TheLibrary) -> Response:
    with reading(library) as snapshot:
        return render("together.html", **shown.together(Attribute.together(snapshot, chosen)))


@router.post("/together/{verb}")
def act_together(verb: Verb, chosen: Chosen, action: TheAction, library: TheLibrary) -> Response:
    with reading(library) as snapshot:
        _perform(Attribute.together(snapshot, chosen), verb, action)
    with reading(library) as snapshot:
        values = shown.together(Attribute.together(snapshot, chosen), action.keep)
        return render("parts/together_workspace.html", **values)


@router.get("/attributes/{attribute_id}")
def attribute_page(attribute_id: int, view: TheTabs, library: TheLibrary) -> Response:
    with opened(library, Attribute, attribute_id) as attribute:
        return render("attribute.html", **shown.workspace(attribute, view))


@router.get("/attributes/{attribute_id}/tiles")
def more_tiles(attribute_id: int, view: TheTabs, offset: Id, library: TheLibrary) -> Response:
    with opened(library, Attribute, attribute_id) as attribute:
        return render("parts/attribute_tiles.html", **shown.tiles(attribute, view, TILES, offset))


@router.post("/attributes/{attribute_id}/hint")
def change_hint(
    request: Request,
    attribute_id: int,
    library: TheLibrary,
    more: FormText = "",
    less: FormText = "",
) -> Response:
    with opened(library, Attribute, attribute_id) as attribute:
        editing.change(attribute, {"hint": {"more": more, "less": less}})
    return go_to(request, attribute.path)


@router.post("/attributes/{attribute_id}/{verb}")
def act(
    attribute_id: int, verb: Verb, view: TheTabs, action: TheAction, library: TheLibrary
) -> Response:
    with opened(library, Attribute, attribute_id) as attribute:
        _perform([attribute], verb, action)
    with opened(library, Attribute, attribute_id) as attribute:
        values = shown.workspace(attribute, view, action.keep, action.tiles)
        return render("parts/attribute_workspace.html", **values)


def _perform(attributes: Sequence[Attribute], verb: Verb, action: Action) -> None:
    match verb:
        case "answer":
            attribute_id, left_id, right_id = shown.read_key(action.question)
            attribute = Attribute.open(attributes[0].snapshot, attribute_id)
            editing.give(attribute, [action.answer(left_id, right_id)])
        case "undo":
            last = {step.id: each for each in attributes if (step := each.history.to_undo(None))}
            attribute = last[max(last)] if last else attributes[0]
            undone = step.answers if (step := editing.undo(attribute)) else []
            action.keep = [shown.card_key(attribute.id, a.left_id, a.right_id) for a in undone]
        case "method":
            editing.change(attributes[0], settings_of(action.method, shown.METHODS))
            action.keep = []
