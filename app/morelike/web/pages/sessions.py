"""Page routes of sessions."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, File, Form, Request, Response, UploadFile
from pydantic import Field

from morelike.errors import NotFound
from morelike.ingest import uploads
from morelike.learning.relevance.constraints import Relation
from morelike.storage.database import LARGEST_ID
from morelike.teaching import editing
from morelike.teaching.answers import Answer
from morelike.teaching.kinds import reading
from morelike.teaching.sessions import check, constraints
from morelike.teaching.sessions.session import LABEL, Session
from morelike.web.context import TheLibrary, TheSession
from morelike.web.pages import session_workspace as shown
from morelike.web.pages.subjects import add_shared_routes
from morelike.web.pages.workspace import Screen
from morelike.web.shapes import FormText, Id
from morelike.web.templating import go_to, render

router = APIRouter()


class Action(Screen):
    methods = shown.METHODS
    keep: list[Id] = []
    yes: list[Id] = []
    no: list[Id] = []
    skip: list[Id] = []
    forget: Id | None = None
    # An attribute's id, negative for an ascending order.
    sort: Annotated[int, Field(ge=-LARGEST_ID, le=LARGEST_ID)] = 0
    constraint_id: Id = 0
    attribute_id: Id = 0
    image_id: Id = 0
    relation: Relation = "more"
    cutoff: Id | None = None
    line_after: Id | None = None
    fold: bool = False

    def on_answer(self, session: Session) -> None:
        choices = LABEL.choices.items()
        answers = [Answer(id, id, value) for word, value in choices for id in getattr(self, word)]
        if self.forget is not None:
            answers.append(Answer(self.forget, self.forget, None, withdrawn=True))
        editing.give(session, answers)

    def on_undo(self, session: Session) -> None:
        step = editing.undo(session)
        self.keep = [answer.left_id for answer in step.answers] if step else []

    def on_sort(self, session: Session) -> None:
        sort = {"attribute_id": abs(self.sort), "descending": self.sort > 0}
        editing.change(session, {"sort": sort if self.sort else None})

    def on_line(self, session: Session) -> None:
        count = session.fit.files_through(self.line_after) if self.line_after else self.cutoff
        editing.change(session, {"cutoff": count})

    def on_fold(self, session: Session) -> None:
        editing.change(session, {"fold": self.fold})

    def on_constrain(self, session: Session) -> None:
        self.keep = []  # A constraint changes which questions are worth asking.
        if not self.constraint_id:
            constraints.add(session, self.attribute_id, self.image_id, self.relation)
            return
        with suppress(NotFound):  # Another tab has removed it.
            constraints.remove(session, self.constraint_id)


@router.post("/collections/{collection_id}/search")
def start_search(
    request: Request,
    collection_id: Id,
    library: TheLibrary,
    text: FormText = "",
    image_id: Annotated[list[Id] | None, Form()] = None,
    files: Annotated[list[UploadFile] | None, File()] = None,
) -> Response:
    # A form with no file chosen still sends a part, with no name.
    chosen = [file for file in files or [] if file.filename]
    upload_ids = [uploads.add(library, file.file.read()).id for file in chosen]
    query = {"image_ids": image_id, "upload_ids": upload_ids, "text": text}
    with reading(library) as snapshot:  # Only now, so that it sees the uploads.
        session = editing.create(snapshot, Session, collection_id, {"query": query})
    return go_to(request, session.path)


@router.post("/sessions/{session_id}/check")
def start_check(request: Request, session: TheSession) -> Response:
    check.begin(session)
    return go_to(request, f"{session.path}?mode=check")


@router.get("/sessions/{session_id}/after/{image_id}")
def questions_after(session: TheSession, image_id: Id) -> Response:
    """The next question for each possible answer, so that it is loaded before the key is hit."""
    after = {
        word: session.supposing([Answer(image_id, image_id, value)]).batch()[:1]
        for word, value in LABEL.choices.items()
    }
    return render("parts/session_after.html", after=after)


@router.get("/sessions/{session_id}/pictures/{image_id}")
def large_view(session: TheSession, image_id: Id) -> Response:
    return render(
        "parts/session_viewer.html",
        image=session.images([image_id])[0],
        label=session.fit.label_of(image_id),
        session=session,
        scales=shown.scales_for(session),
        constraints={c.attribute_id: c for c in session.constraints if c.image_id == image_id},
    )


add_shared_routes(router, Session, Action, shown)
