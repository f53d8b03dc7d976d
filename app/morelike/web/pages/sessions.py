"""Page routes of sessions. Each action replies with the whole workspace, which is morphed in."""

from contextlib import suppress
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, File, Form, Request, Response, UploadFile
from pydantic import Field

from morelike.errors import NotFound
from morelike.ingest import uploads
from morelike.learning.relevance.constraints import Relation
from morelike.storage.database import LARGEST_ID
from morelike.teaching import editing
from morelike.teaching.answers import Answer
from morelike.teaching.kinds import opened, reading
from morelike.teaching.sessions import check, constraints
from morelike.teaching.sessions.session import LABEL, Session
from morelike.web.context import TheLibrary
from morelike.web.pages.session_workspace import METHODS, Tabs, scales_for, tiles, workspace
from morelike.web.pages.workspace import TILES, Screen, settings_of
from morelike.web.shapes import FormText, Id
from morelike.web.templating import go_to, render

router = APIRouter()
TheTabs = Annotated[Tabs, Depends()]
Verb = Literal["answer", "undo", "method", "sort", "line", "fold", "constrain", "refresh"]


class Action(Screen):
    """What the user did, and what was on the screen."""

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

    def answers(self) -> list[Answer]:
        choices = LABEL.choices.items()
        answers = [Answer(id, id, value) for word, value in choices for id in getattr(self, word)]
        if self.forget is not None:
            answers.append(Answer(self.forget, self.forget, None, withdrawn=True))
        return answers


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
    with reading(library) as snapshot:
        id = editing.create(snapshot, Session, collection_id, {"query": query})
    return go_to(request, f"/sessions/{id}")


@router.get("/sessions/{session_id}")
def session_page(session_id: int, view: TheTabs, library: TheLibrary) -> Response:
    with opened(library, Session, session_id) as session:
        return render("session.html", **workspace(session, view))


@router.post("/sessions/{session_id}/check")
def start_check(request: Request, session_id: int, library: TheLibrary) -> Response:
    with opened(library, Session, session_id) as session:
        check.begin(session)
    return go_to(request, f"{session.path}?mode=check")


@router.post("/sessions/{session_id}/{verb}")
def act(
    session_id: int,
    verb: Verb,
    view: TheTabs,
    action: Annotated[Action, Form()],
    library: TheLibrary,
) -> Response:
    with opened(library, Session, session_id) as session:
        _perform(session, verb, action)
    with opened(library, Session, session_id) as session:
        values = workspace(session, view, action.keep, action.tiles)
        return render("parts/session_workspace.html", **values)


def _perform(session: Session, verb: Verb, action: Action) -> None:
    if verb in ("method", "constrain"):
        action.keep = []  # They change which questions are worth asking.
    match verb:
        case "answer":
            editing.give(session, action.answers())
        case "undo":
            step = editing.undo(session)
            action.keep = [answer.left_id for answer in step.answers] if step else []
        case "method":
            editing.change(session, settings_of(action.method, METHODS))
        case "sort":
            sort = {"attribute_id": abs(action.sort), "descending": action.sort > 0}
            editing.change(session, {"sort": sort if action.sort else None})
        case "line" if action.line_after is not None:
            editing.change(session, {"cutoff": session.fit.files_through(action.line_after)})
        case "line":
            editing.change(session, {"cutoff": action.cutoff})
        case "fold":
            editing.change(session, {"fold": action.fold})
        case "constrain" if action.constraint_id:
            with suppress(NotFound):  # Another tab has removed it.
                constraints.remove(session, action.constraint_id)
        case "constrain":
            constraints.add(session, action.attribute_id, action.image_id, action.relation)


@router.get("/sessions/{session_id}/tiles")
def more_tiles(session_id: int, view: TheTabs, offset: Id, library: TheLibrary) -> Response:
    with opened(library, Session, session_id) as session:
        return render("parts/session_tiles.html", **tiles(session, view, TILES, offset))


@router.get("/sessions/{session_id}/after/{image_id}")
def questions_after(session_id: int, image_id: Id, library: TheLibrary) -> Response:
    """The next question for each possible answer, so that it is loaded before the key is hit."""
    with opened(library, Session, session_id) as session:
        after = {
            word: session.supposing([Answer(image_id, image_id, value)]).batch()[:1]
            for word, value in LABEL.choices.items()
        }
    return render("parts/session_after.html", after=after)


@router.get("/sessions/{session_id}/pictures/{image_id}")
def large_view(session_id: int, image_id: Id, library: TheLibrary) -> Response:
    with opened(library, Session, session_id) as session:
        return render(
            "parts/session_viewer.html",
            image=session.images([image_id])[0],
            label=session.fit.label_of(image_id),
            session=session,
            scales=scales_for(session),
            constraints={c.attribute_id: c for c in session.constraints if c.image_id == image_id},
        )
