"""Page routes of sessions. Each change replies with the whole workspace, which is morphed in."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Depends, File, Form, Request, Response, UploadFile
from pydantic import Field

from morelike.errors import NotFound
from morelike.ingest import uploads
from morelike.learning.relevance.constraints import Relation
from morelike.storage.database import LARGEST_ID
from morelike.teaching.options import Options
from morelike.teaching.sessions import check, constraints, labels, operations, results
from morelike.teaching.sessions.search import open_search
from morelike.web.context import TheLibrary
from morelike.web.pages.session_workspace import METHODS, View, scales_of, tiles, workspace
from morelike.web.pages.workspace import TILES, Screen, options_of
from morelike.web.shapes import FormText, Id
from morelike.web.templating import go_to, render

router = APIRouter(include_in_schema=False)
TheView = Annotated[View, Depends()]
_ANSWERS = {"yes": True, "no": False, "skip": None}


class Action(Screen):
    """What the user did, and what was on the screen."""

    keep: list[Id] = []
    yes: list[Id] = []
    no: list[Id] = []
    skip: list[Id] = []
    forget: Id | None = None
    # An attribute's id, with a minus for rising.
    sort: Annotated[int, Field(ge=-LARGEST_ID, le=LARGEST_ID)] = 0
    constraint_id: Id = 0
    attribute_id: Id = 0
    image_id: Id = 0
    relation: Relation = "more"
    cutoff: Id | None = None
    line_after: Id | None = None
    fold: bool = False


TheAction = Annotated[Action, Form()]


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
    query = operations.Query(image_id or [], upload_ids, text)
    session = operations.start(library, collection_id, query, Options())
    return go_to(request, f"/sessions/{session.id}")


@router.get("/sessions/{session_id}")
def session_page(session_id: int, view: TheView, library: TheLibrary) -> Response:
    return render("session.html", **workspace(library, session_id, view))


@router.post("/sessions/{session_id}/answer")
def answer(session_id: int, view: TheView, action: TheAction, library: TheLibrary) -> Response:
    answers = [
        labels.Answer(image_id, relevant)
        for word, relevant in _ANSWERS.items()
        for image_id in getattr(action, word)
    ]
    labels.give(library, session_id, answers)
    if action.forget is not None:
        labels.take_back(library, session_id, action.forget, None)
    return refresh(session_id, view, action, library)


@router.post("/sessions/{session_id}/undo")
def undo(session_id: int, view: TheView, action: TheAction, library: TheLibrary) -> Response:
    action.keep = labels.undo(library, session_id)
    return refresh(session_id, view, action, library)


@router.post("/sessions/{session_id}/method")
def change_method(
    session_id: int, view: TheView, action: TheAction, library: TheLibrary
) -> Response:
    operations.change(library, session_id, options_of(action.method, METHODS))
    action.keep = []
    return refresh(session_id, view, action, library)


@router.post("/sessions/{session_id}/sort")
def sort(session_id: int, view: TheView, action: TheAction, library: TheLibrary) -> Response:
    order = operations.Sort(abs(action.sort) or None, descending=action.sort >= 0)
    operations.change(library, session_id, Options(), operations.Refinement(sort=order))
    return refresh(session_id, view, action, library)


@router.post("/sessions/{session_id}/line")
def move_line(session_id: int, view: TheView, action: TheAction, library: TheLibrary) -> Response:
    cutoff = action.cutoff
    if action.line_after is not None:
        cutoff = results.files_through(open_search(library, session_id), action.line_after)
    line = operations.Refinement(cutoff="automatic" if cutoff is None else cutoff)
    operations.change(library, session_id, Options(), line)
    return refresh(session_id, view, action, library)


@router.post("/sessions/{session_id}/fold")
def fold(session_id: int, view: TheView, action: TheAction, library: TheLibrary) -> Response:
    operations.change(library, session_id, Options(), operations.Refinement(fold=action.fold))
    return refresh(session_id, view, action, library)


@router.post("/sessions/{session_id}/check")
def start_check(request: Request, session_id: int, library: TheLibrary) -> Response:
    check.begin(library, session_id)
    return go_to(request, f"/sessions/{session_id}?mode=check")


@router.post("/sessions/{session_id}/constrain")
def constrain(session_id: int, view: TheView, action: TheAction, library: TheLibrary) -> Response:
    if action.constraint_id:
        with suppress(NotFound):  # Another tab has removed it.
            constraints.remove(library, session_id, action.constraint_id)
    else:
        constraints.add(library, session_id, action.attribute_id, action.image_id, action.relation)
    action.keep = []
    return refresh(session_id, view, action, library)


@router.post("/sessions/{session_id}/refresh")
def refresh(session_id: int, view: TheView, action: TheAction, library: TheLibrary) -> Response:
    values = workspace(library, session_id, view, action.keep, action.tiles)
    return render("parts/session_workspace.html", **values)


@router.get("/sessions/{session_id}/tiles")
def more_tiles(session_id: int, view: TheView, offset: Id, library: TheLibrary) -> Response:
    values = tiles(open_search(library, session_id), view, TILES, offset)
    return render("parts/session_tiles.html", **values)


@router.get("/sessions/{session_id}/after/{image_id}")
def questions_after(session_id: int, image_id: Id, library: TheLibrary) -> Response:
    """The next question for each possible answer, so that it is loaded before the key is hit."""
    search = open_search(library, session_id)
    after = {word: search.supposing(image_id, said).batch()[:1] for word, said in _ANSWERS.items()}
    return render("parts/session_after.html", after=after)


@router.get("/sessions/{session_id}/pictures/{image_id}")
def large_view(session_id: int, image_id: Id, library: TheLibrary) -> Response:
    search = open_search(library, session_id)
    return render(
        "parts/session_viewer.html",
        image=search.images([image_id])[0],
        label=search.label_of(image_id),
        session=search.session,
        scales=scales_of(search),
        constraints={c.attribute_id: c for c in search.constraints if c.image_id == image_id},
    )


@router.post("/sessions/{session_id}/rename")
def rename(request: Request, session_id: int, library: TheLibrary, name: FormText = "") -> Response:
    operations.change(library, session_id, Options(name=name))
    return go_to(request, f"/sessions/{session_id}")


@router.post("/sessions/{session_id}/remove")
def remove(request: Request, session_id: int, library: TheLibrary) -> Response:
    operations.remove(library, session_id)
    return go_to(request, "/")
