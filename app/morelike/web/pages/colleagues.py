"""The owner's page of links, and the page that a link opens."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Request, Response

from morelike.collections import images
from morelike.collections.filters import Words
from morelike.errors import NotFound, Unavailable, UserError
from morelike.index import pictures
from morelike.index.library import Library
from morelike.ingest import uploads
from morelike.teaching.kinds import KINDS, opened, reading
from morelike.teaching.sessions.session import Session
from morelike.teaching.subject import AnySubject
from morelike.teaching.team import asking, links
from morelike.teaching.team.agreement import agreement
from morelike.teaching.team.tables import Link
from morelike.web import public_address
from morelike.web.api.links import describe_link
from morelike.web.context import TheLibrary, TheSnapshot
from morelike.web.shapes import FormText, Id
from morelike.web.templating import go_to, render

router = APIRouter()
Kind: Any = Literal[tuple(KINDS)]
_EXAMPLES = 4


@router.get("/colleagues/{kind}s/{id}")
def colleagues_page(request: Request, kind: Kind, id: int, library: TheLibrary) -> Response:
    with opened(library, KINDS[kind], id) as subject:
        return render(
            "colleagues.html",
            path=subject.path,
            title=subject.title,
            collection=subject.collection,
            links=[describe_link(request, subject, link) for link in links.listed(subject)],
            agreed=agreement(subject.shapes[0].among(subject.answers)),
            defaults=links.Terms,
            warning=public_address.warning(request, library.settings),
        )


@router.post("/colleagues/{kind}s/{id}")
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
    with opened(library, KINDS[kind], id) as subject:
        links.make(subject, links.Terms(name, instructions, questions, overlap / 100))
    return go_to(request, f"/colleagues{subject.path}")


@router.post("/links/{link_id}/revoke")
def revoke_link(request: Request, link_id: int, snapshot: TheSnapshot) -> Response:
    return go_to(request, f"/colleagues{links.revoke(snapshot, link_id).path}")


@router.get("/answer/{secret}")
def answer_page(secret: str, library: TheLibrary) -> Response:
    with _opened_by(library, secret) as (subject, link):
        asking.advance(subject, link)
    return _show_turn("answer.html", library, secret)


@router.post("/answer/{secret}/{verb}")
def act_by_link(
    secret: str,
    verb: Literal["answer", "undo", "refresh"],
    library: TheLibrary,
    question: Annotated[Id, Form()] = 0,
    choice: FormText = "",
) -> Response:
    outcome: dict[str, object] = {}
    with _opened_by(library, secret) as (subject, link):
        if verb == "answer":
            outcome["skip_ignored"] = not asking.answer(subject, link, question, choice)
        elif verb == "undo":
            outcome["undone"] = asking.take_back_last(subject, link)
        else:
            asking.advance(subject, link)
    return _show_turn("parts/answer_workspace.html", library, secret, **outcome)


@router.get("/answer/{secret}/questions/{number}/{side}")
def picture_of_question(
    secret: str, number: int, side: Literal["left", "right"], library: TheLibrary
) -> Response:
    with _opened_by(library, secret) as (subject, link):
        asked = asking.asked(subject, link, number)
        return _picture(subject, asked.left_id if side == "left" else asked.right_id)


@router.get("/answer/{secret}/examples/{index}")
def picture_of_query(secret: str, index: int, library: TheLibrary) -> Response:
    with _opened_by(library, secret) as (subject, _):
        if not 0 <= index < len(examples := _examples(subject)):
            raise NotFound("There is no such example.")
        id, is_upload = examples[index]
        if is_upload:
            return _jpeg(uploads.thumbnail(library, subject.snapshot.db, id))
        return _picture(subject, id)


@contextmanager
def _opened_by(library: Library, secret: str) -> Iterator[tuple[AnySubject, Link]]:
    """Our messages name files, folders and the database, so a colleague gets plainer ones."""
    with ExitStack() as stack:
        try:
            found = links.opened_by(stack.enter_context(reading(library)), secret)
        except Unavailable:
            raise Unavailable("The server cannot be used just now. Try again later.") from None
        try:
            with stack.pop_all():  # A fault of the database gets its message as the snapshot ends.
                yield found
        except UserError as error:
            message = "That did not work. Reload the page, or tell the link's sender."
            raise type(error)(message) from None


def _show_turn(template: str, library: Library, secret: str, **outcome: object) -> Response:
    with _opened_by(library, secret) as (subject, link):
        query = subject.query if isinstance(subject, Session) else None
        return render(
            template,
            **outcome,
            secret=secret,
            link=link,
            turn=asking.turn_of(subject, link),
            quality=None if query else subject.title,
            words=query and query.text,
            not_words=query and query.not_text,
            examples=len(_examples(subject)),
        )


def _examples(subject: AnySubject) -> list[tuple[int, bool]]:
    """A query's pictures are part of every question. Each is an id, and whether of an upload."""
    if not isinstance(subject, Session):
        return []
    own = [(id, False) for id in subject.query.image_ids]
    return [*own, *((id, True) for id in subject.query.upload_ids)][:_EXAMPLES]


def _picture(subject: AnySubject, image_id: int) -> Response:
    image = images.with_collection(subject.snapshot.db, image_id)
    return _jpeg(pictures.preview(subject.snapshot.library, image))


def _jpeg(content: bytes) -> Response:
    return Response(content, media_type="image/jpeg", headers={"Cache-Control": "no-store"})
