"""The REST routes that every kind of subject has: its life, its questions, its check and undo."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field, create_model

from morelike.errors import NotFound
from morelike.kinds.registry import KINDS
from morelike.library.tables import Image
from morelike.teaching import checks, editing, step_summaries
from morelike.teaching.history import Step
from morelike.teaching.subject import AnySubject
from morelike.web.api.answers import add_answer_routes, described
from morelike.web.context import TheSnapshot, in_path
from morelike.web.replies import ImageReply, describe_image
from morelike.web.schemas import Id, Listing, NewSubject, OptionsBody, Stretch

_listing: Any = Listing


def _as_images(subject: Any, images: Sequence[Image]) -> Sequence[ImageReply]:
    return [*map(describe_image, images)]


def add_shared_routes(
    router: APIRouter,
    kind: type[AnySubject],
    new: type[NewSubject],
    change: type[OptionsBody],
    question: type[ImageReply] = ImageReply,
    describe_questions: Callable[[Any, Sequence[Image]], Sequence[ImageReply]] = _as_images,
) -> None:
    """Call it after the kind's own routes, or a word in one of theirs might be taken for an id."""
    name, one = kind.kind, f"/{{{kind.kind}_id}}"
    TheSubject: Any = Annotated[kind, in_path(kind)]
    New: Any = new
    Change: Any = change

    @router.post("", name=f"create_{name}", status_code=201, response_model=kind.Reply)
    def create(body: New, snapshot: TheSnapshot) -> Any:
        return described(body.create(snapshot, kind))

    @router.get("", name=f"list_{name}s", response_model=_listing[kind.Reply])
    def list_all(snapshot: TheSnapshot, stretch: Stretch, collection_id: Id | None = None) -> Any:
        """The most recently used first."""
        total, found = kind.recent(snapshot, collection_id, stretch.limit, stretch.offset)
        return {"total": total, "items": [subject.describe() for subject in found]}

    @router.get(one, name=f"get_{name}", response_model=kind.Reply)
    def get(subject: TheSubject) -> Any:
        return subject.describe()

    @router.patch(one, name=f"change_{name}", response_model=kind.Reply)
    def patch(subject: TheSubject, body: Change) -> Any:
        """The answers are kept."""
        editing.change(subject, body.changes())
        return described(subject)

    @router.delete(one, name=f"remove_{name}", status_code=204)
    def remove(subject: TheSubject) -> None:
        """Whatever was started from its results keeps the pictures that it has now."""
        editing.remove(subject)

    @router.get(f"{one}/batch", name=f"get_{name}_batch", response_model=_listing[question])
    def get_batch(subject: TheSubject, stretch: Stretch) -> Any:
        """Unanswered images, the most useful first. This changes nothing."""
        return stretch.of(describe_questions(subject, subject.batch()), lambda reply: reply)

    @router.post(f"{one}/undo", name=f"undo_{name}", response_model=saying(kind.Reply, "undone"))
    def undo(
        subject: TheSubject,
        annotator: str | None = None,
        any_kind: Annotated[bool, Query(alias="any")] = False,
    ) -> Any:
        """Reverse the caller's last step that changed answers or, with `any`, of any kind."""
        step = editing.undo(subject, annotator, lambda step: any_kind or step.action != "change")
        return _after(subject, "undone", "undo", step)

    @router.post(f"{one}/redo", name=f"redo_{name}", response_model=saying(kind.Reply, "redone"))
    def redo(subject: TheSubject, annotator: str | None = None) -> Any:
        """Reverse the caller's last undo, if nothing has been done since."""
        return _after(subject, "redone", "redo", editing.redo(subject, annotator))

    for form in kind.forms:
        add_answer_routes(router, kind, form)
    if check := KINDS[name].check:
        _add_check_routes(router, kind, check)


def saying(reply: type[BaseModel], field: str) -> Any:
    """The reply to an undo or a redo, which has one more field."""
    words: Any = {field: (str | None, Field(description="The step in words, or null if none"))}
    return create_model(reply.__name__.replace("Reply", field.title()), __base__=reply, **words)


def _after(subject: AnySubject, field: str, action: str, step: Step | None) -> dict[str, Any]:
    with subject.afresh() as current:
        words = step and step_summaries.summary_of(current, step).after(action)
        return dict(current.describe()) | {field: words}


def _add_check_routes(
    router: APIRouter, kind: type[AnySubject], check: type[checks.Check[Any]]
) -> None:
    route = f"/{{{kind.kind}_id}}/check"
    TheSubject: Any = Annotated[kind, in_path(kind)]
    Size: Any = Annotated[int, Query(ge=1, le=checks.LARGEST_SIZE)]
    questions = (list[ImageReply], Field(description="Those that are still to be answered"))
    reply = create_model(f"{kind.kind.title()}Check", __base__=check.reply, questions=questions)

    @router.get(route, name=f"get_{kind.kind}_check", response_model=reply)
    def get(subject: TheSubject) -> Any:
        if (report := check(subject).report()) is None:
            raise NotFound(f"{kind.kind.title()} {subject.id} has no check. Begin one with POST.")
        return dict(report, questions=_as_images(subject, check(subject).questions()))

    @router.post(route, name=f"begin_{kind.kind}_check", status_code=201, response_model=reply)
    def begin(subject: TheSubject, size: Size = checks.SIZE) -> Any:
        """Draws unanswered pictures at random. Answer them as any others."""
        check(subject).begin(size)
        with subject.afresh() as current:
            return get(current)
