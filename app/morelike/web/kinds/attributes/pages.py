"""Page routes of attributes."""

from collections.abc import Sequence
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Request, Response
from pydantic import Field

from morelike.errors import UserError
from morelike.kinds.attributes import carrying
from morelike.kinds.attributes.attribute import (
    USUAL_VARIETY,
    Attribute,
    Side,
    comparison,
    grade,
    is_check,
)
from morelike.kinds.registry import reading
from morelike.kinds.sessions.session import best_results
from morelike.teaching import editing
from morelike.teaching.answers import Answer, Question
from morelike.teaching.history import Step
from morelike.teaching.settings import Changes
from morelike.teaching.subject import AnySubject
from morelike.web.context import TheSnapshot
from morelike.web.filtering import Filtered
from morelike.web.kinds.attributes import TheAttribute, studies
from morelike.web.kinds.attributes import workspace as shown
from morelike.web.pages.last_step import last_to_redo, last_to_undo, recap
from morelike.web.pages.lost_vectors import page_if_lost
from morelike.web.pages.subjects import add_shared_routes, refuse_start, start
from morelike.web.pages.workspace import Screen
from morelike.web.schemas import FormText, Id
from morelike.web.templating import go_there, go_to, is_partial, render

router = APIRouter()
Chosen = Annotated[list[Id], Query(alias="id", default_factory=list)]


class Action(Screen):
    methods = shown.METHODS
    keep: list[str] = []
    question: str = ""
    choice: Side | Literal["forget", "1", "2", "3", "4", "5", "6", "7", "8", "9"] = "skip"
    check: bool = False
    seconds: float | None = None
    stacked: bool = False
    best: int | None = None
    variety: float = Field(0, ge=0, le=1)

    def on_answer(self, attribute: Attribute) -> None:
        self.reply(attribute, [self._answer().as_seen(self.seconds, stacked=self.stacked)])

    def on_decide(self, attribute: Attribute) -> None:
        """A judge's row shows their vote as pressed. To press that again is to change nothing."""
        answer, judge = self._answer(), self.annotator
        theirs = (each.vote for each in attribute.answers if each.key == (answer.question, judge))
        if answer.vote not in theirs:
            editing.decide(attribute, [answer])

    @property
    def ruled_on(self) -> Question:
        return self._answer().question

    def on_best(self, attribute: Attribute) -> None:
        if self.best is None:
            raise UserError("The number of pictures to pick is empty. Give one, such as 12.")
        changes: Changes = {"best": self.best}
        if not attribute.settings.best:  # A scale that only orders shows no variety to set.
            changes["variety"] = attribute.settings.variety or USUAL_VARIETY
        editing.change(attribute, changes)

    def on_order_all(self, attribute: Attribute) -> None:
        editing.change(attribute, {"best": None})

    def on_leave_source(self, attribute: Attribute) -> None:
        editing.change(attribute, {"source": None})

    def on_variety(self, attribute: Attribute) -> None:
        editing.change(attribute, {"variety": self.variety})

    def on_pin(self, attribute: Attribute) -> None:
        attribute.judge([self.image_id], "pinned")

    def on_throw_out(self, attribute: Attribute) -> None:
        attribute.judge([self.image_id], "thrown_out")

    def on_throw_out_burst(self, attribute: Attribute) -> None:
        attribute.judge(attribute.burst_of(self.image_id), "thrown_out")

    def on_reopen(self, attribute: Attribute) -> None:
        attribute.judge([self.image_id], "open")

    def on_bring_back(self, attribute: Attribute) -> None:
        editing.change(attribute, {"thrown_out": []})

    def ask_again(self, subject: AnySubject, answers: Sequence[Answer]) -> None:
        first = answers[0]
        self.keep = [shown.card_key(subject.id, first.left_id, first.right_id)]
        self._mode = "grades" if not first.is_pair else "check" if is_check(first) else "pairs"

    def _answer(self) -> Answer:
        _, left_id, right_id = shown.read_key(self.question)
        if self.choice == "forget":
            return Answer(left_id, right_id, None, withdrawn=True)
        if left_id != right_id and self.choice in ("left", "right", "same", "skip"):
            return comparison(left_id, right_id, self.choice, check=self.check)
        return grade(left_id, int(self.choice) if self.choice.isdigit() else None)


@router.post("/collections/{collection_id}/attributes")
def start_scale(
    request: Request,
    collection_id: Id,
    snapshot: TheSnapshot,
    filters: Filtered,
    name: FormText = "",
    more: FormText = "",
    less: FormText = "",
    session_id: Annotated[Id | None, Form()] = None,
    best: Annotated[int | None, Form()] = None,
    from_attribute_id: Annotated[Id | None, Form()] = None,
) -> Response:
    source = None if session_id is None else best_results(session_id)
    settings: Changes = {"best": best, "source": source, "filters": filters}
    if from_attribute_id is None:
        settings |= {"name": name, "hint": {"more": more, "less": less}}
        return start(request, snapshot, Attribute, collection_id, settings)
    refuse_start(snapshot, Attribute, collection_id, settings | {"name": ""})
    return go_to(request, carrying.carry(snapshot, from_attribute_id, collection_id, settings).path)


@router.get("/collections/{collection_id}/attributes/offered")
def offered_scales(collection_id: Id, snapshot: TheSnapshot) -> Response:
    scales = carrying.offered(snapshot, snapshot.collection(collection_id))
    return render("parts/attribute_offers.html", scales=scales)


@router.get("/together")
def together_page(request: Request, chosen: Chosen, snapshot: TheSnapshot) -> Response:
    attributes = Attribute.together(snapshot, chosen)
    if is_partial(request):
        return go_there(request)
    if lost := page_if_lost(attributes):
        return lost
    last = recap(attributes, wanted=_answers_a_pair)
    return render("together.html", **shown.together(attributes), recap=last)


@router.post("/together/{verb}")
def act_together(
    verb: Literal["answer", "undo", "redo", "refresh"],
    chosen: Chosen,
    action: Annotated[Action, Form()],
    snapshot: TheSnapshot,
) -> Response:
    attributes = Attribute.together(snapshot, chosen)
    if verb == "answer":
        action.on_answer(Attribute.open(snapshot, shown.read_key(action.question)[0]))
    elif verb == "undo" and (latest := last_to_undo(attributes, _answers_a_pair)):
        action.undo(latest, _answers_a_pair)
    elif verb == "redo" and (latest := last_to_redo(attributes)):
        action.on_redo(latest)
    with reading(snapshot.library) as current:
        attributes = Attribute.together(current, chosen)
        values = shown.together(attributes, action.keep)
        last = recap(attributes, action.remark, _answers_a_pair)
        return render("parts/together_workspace.html", **values, recap=last)


def _answers_a_pair(step: Step) -> bool:
    """The page for several scales asks only pairs, so it undoes nothing else."""
    return step.action == "answer" and step.answers[0].is_pair


@router.post("/attributes/{attribute_id}/hint")
def change_hint(
    request: Request, attribute: TheAttribute, more: FormText = "", less: FormText = ""
) -> Response:
    editing.change(attribute, {"hint": {"more": more, "less": less}})
    return go_to(request, attribute.path)


router.include_router(studies.router)
add_shared_routes(router, Attribute, Action, shown)
