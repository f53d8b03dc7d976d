"""Page routes of attributes."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Request, Response

from morelike.teaching import editing
from morelike.teaching.answers import Answer
from morelike.teaching.attributes.attribute import Attribute, Side, comparison, grade
from morelike.teaching.kinds import reading
from morelike.web.context import TheAttribute, TheSnapshot
from morelike.web.pages import attribute_workspace as shown
from morelike.web.pages.subjects import add_shared_routes
from morelike.web.pages.workspace import Screen
from morelike.web.shapes import FormText, Id
from morelike.web.templating import go_to, render

router = APIRouter()
Chosen = Annotated[list[Id], Query(alias="id", default_factory=list)]


class Action(Screen):
    methods = shown.METHODS
    keep: list[str] = []
    question: str = ""
    choice: Side | Literal["forget", "1", "2", "3", "4", "5", "6", "7", "8", "9"] = "skip"
    annotator: str = ""  # Of an answer that is being reviewed.
    check: bool = False

    def on_answer(self, attribute: Attribute) -> None:
        _, left_id, right_id = shown.read_key(self.question)
        choice, annotator = self.choice, self.annotator or None
        if choice == "forget":
            answer = Answer(left_id, right_id, None, annotator, withdrawn=True)
        elif left_id != right_id and choice in ("left", "right", "same", "skip"):
            answer = comparison(left_id, right_id, choice, annotator, self.check)
        else:
            answer = grade(left_id, int(choice) if choice.isdigit() else None, annotator)
        editing.give(attribute, [answer])

    def on_undo(self, attribute: Attribute) -> None:
        undone = step.answers if (step := editing.undo(attribute)) else []
        self.keep = [shown.card_key(attribute.id, a.left_id, a.right_id) for a in undone]


@router.post("/collections/{collection_id}/attributes")
def create(
    request: Request,
    collection_id: Id,
    snapshot: TheSnapshot,
    name: FormText = "",
    more: FormText = "",
    less: FormText = "",
    session_id: Annotated[Id | None, Form()] = None,
) -> Response:
    settings = {"name": name, "hint": {"more": more, "less": less}, "session_id": session_id}
    return go_to(request, editing.create(snapshot, Attribute, collection_id, settings).path)


@router.get("/together")
def together_page(chosen: Chosen, snapshot: TheSnapshot) -> Response:
    return render("together.html", **shown.together(Attribute.together(snapshot, chosen)))


@router.post("/together/{verb}")
def act_together(
    verb: str, chosen: Chosen, action: Annotated[Action, Form()], snapshot: TheSnapshot
) -> Response:
    attributes = Attribute.together(snapshot, chosen)
    if verb == "answer":
        action.perform(verb, Attribute.open(snapshot, shown.read_key(action.question)[0]))
    else:
        last = {step.id: each for each in attributes if (step := each.history.to_undo(None))}
        action.perform(verb, last[max(last)] if last else attributes[0])
    with reading(snapshot.library) as current:
        values = shown.together(Attribute.together(current, chosen), action.keep)
        return render("parts/together_workspace.html", **values)


@router.post("/attributes/{attribute_id}/hint")
def change_hint(
    request: Request, attribute: TheAttribute, more: FormText = "", less: FormText = ""
) -> Response:
    editing.change(attribute, {"hint": {"more": more, "less": less}})
    return go_to(request, attribute.path)


add_shared_routes(router, Attribute, Action, shown)
