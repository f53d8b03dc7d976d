"""The owner's page of links, and the page that a link opens."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Form, Request, Response

from morelike.collections import images
from morelike.collections.filters import Words
from morelike.errors import NotFound, Unavailable, UserError
from morelike.index import pictures
from morelike.index.library import Library
from morelike.ingest import uploads
from morelike.teaching.attributes import operations as attributes
from morelike.teaching.sessions import operations as sessions
from morelike.teaching.sessions.cards import card_of
from morelike.teaching.sessions.tables import Session
from morelike.teaching.team import asking, links
from morelike.teaching.team.agreement import agreement
from morelike.teaching.team.subjects import Kind, subject_named, subject_of
from morelike.teaching.team.tables import Link
from morelike.web.api.links import describe_link
from morelike.web.context import TheLibrary
from morelike.web.shapes import FormText, Id
from morelike.web.templating import go_to, render

router = APIRouter(include_in_schema=False)

_EXAMPLES = 4


@router.get("/colleagues/{kind}/{id}")
def colleagues_page(kind: Kind, id: int, library: TheLibrary) -> Response:
    with library.database.read() as db:
        taught = links.taught(db, kind, id)
    return render(
        "colleagues.html",
        path=f"/{kind}/{id}",
        title=card_of(library, taught).title if isinstance(taught, Session) else taught.name,
        collection=library.collection(taught.collection_id),
        links=[*map(describe_link, links.listed(library, kind, id))],
        agreed=agreement(subject_named(library, kind, id).votes()),
        defaults=links.Terms,
        is_private=library.settings.token is None,
    )


@router.post("/colleagues/{kind}/{id}")
def make_link(
    request: Request,
    kind: Kind,
    id: int,
    library: TheLibrary,
    questions: Annotated[int, Form()],
    overlap: Annotated[float, Form(ge=0, le=100)],
    name: FormText = "",
    instructions: Annotated[Words, Form()] = "",
) -> Response:
    links.make(library, kind, id, links.Terms(name, instructions, questions, overlap / 100))
    return go_to(request, f"/colleagues/{kind}/{id}")


@router.post("/links/{link_id}/revoke")
def revoke_link(request: Request, link_id: int, library: TheLibrary) -> Response:
    link = links.revoke(library, link_id)
    kind = "sessions" if link.session_id else "attributes"
    return go_to(request, f"/colleagues/{kind}/{link.session_id or link.attribute_id}")


def _link(secret: str, library: TheLibrary) -> Iterator[Link]:
    try:
        link = links.opened_by(library, secret)
    except Unavailable:
        raise Unavailable("The server cannot be used just now. Try again later.") from None
    try:
        yield link
    except UserError as error:
        # Our messages name files and folders, which a colleague may not see.
        raise type(error)(
            "That did not work. Reload the page, or tell the link's sender."
        ) from None


TheLink = Annotated[Link, Depends(_link, scope="function")]


@router.get("/answer/{secret}")
def answer_page(link: TheLink, library: TheLibrary) -> Response:
    return render("answer.html", **_turn(library, link))


@router.post("/answer/{secret}/{verb}")
def act_by_link(
    verb: Literal["answer", "undo", "refresh"],
    link: TheLink,
    library: TheLibrary,
    question: Annotated[Id, Form()] = 0,
    choice: FormText = "",
) -> Response:
    subject = subject_of(library, link)
    if verb == "answer":
        subject.answer(asking.question(library, link, question), choice, link.name)
    elif verb == "undo" and (answered := asking.turn_of(library, link).answered):
        subject.take_back(answered[-1], link.name)
    return render("parts/answer_workspace.html", **_turn(library, link))


@router.get("/answer/{secret}/questions/{number}/{side}")
def picture_of_question(
    number: int, side: Literal["left", "right"], link: TheLink, library: TheLibrary
) -> Response:
    question = asking.question(library, link, number)
    return _picture(library, question.left_id if side == "left" else question.right_id)


@router.get("/answer/{secret}/examples/{index}")
def picture_of_query(index: int, link: TheLink, library: TheLibrary) -> Response:
    examples = _examples(sessions.get(library, link.session_id or 0))
    if not 0 <= index < len(examples):
        raise NotFound("There is no such example.")
    id, is_upload = examples[index]
    return _jpeg(uploads.thumbnail(library, id)) if is_upload else _picture(library, id)


def _turn(library: Library, link: Link) -> dict[str, Any]:
    values = {"link": link, "turn": asking.turn_of(library, link), "words": None, "examples": 0}
    if link.session_id is None:
        return values | {"quality": attributes.get(library, link.attribute_id or 0).name}
    session = sessions.get(library, link.session_id)
    return values | {"quality": None, "words": session.text, "examples": len(_examples(session))}


def _examples(session: Session) -> list[tuple[int, bool]]:
    """The query's pictures are part of every question. Each is an id, and whether of an upload."""
    own = [(id, False) for id in session.image_ids]
    return [*own, *((id, True) for id in session.upload_ids)][:_EXAMPLES]


def _picture(library: Library, image_id: int) -> Response:
    return _jpeg(pictures.preview(library, images.get(library, image_id)))


def _jpeg(content: bytes) -> Response:
    return Response(content, media_type="image/jpeg", headers={"Cache-Control": "no-store"})
