"""The page that a colleague's link opens.

An open link greets a newcomer, and gives their browser a random mark in a cookie. Start makes a
judge of that mark. The page then stays at the open link's address, which is safe to pass on, but
sends its answers to the judge's own link.
"""

import json
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel

from morelike.errors import Conflict, NotFound, Unavailable, UserError
from morelike.indexing import uploads
from morelike.judges import asking, links, open_links
from morelike.judges.asked_so_far import LinkQuestions
from morelike.judges.tables import Link
from morelike.kinds.registry import reading
from morelike.library import images, picture_files
from morelike.library.library import Library
from morelike.storage import link_secrets
from morelike.teaching.answers import Shape
from morelike.teaching.subject import AnySubject
from morelike.web.context import TheLibrary
from morelike.web.prefix import prefixed
from morelike.web.schemas import Id
from morelike.web.templating import go_to, render

router = APIRouter()
_EXAMPLES = 4
_COOKIE = "morelike-judge"
_COOKIE_LIFETIME = timedelta(days=365)


class Reply(BaseModel):
    question: Id = 0
    choice: str = ""
    seconds: float | None = None
    stacked: bool = False
    menu: int | None = None  # Stands for the choices that the page showed.


@router.get("/answer/{secret}")
def answer_page(request: Request, secret: str, library: TheLibrary) -> Response:
    own = secret
    with _opened_by(library, secret, is_open=None) as (subject, link):
        if link.is_open:
            mark = request.cookies.get(_COOKIE) or link_secrets.new_secret()
            own = open_links.own_secret(secret, mark)
            if (judge := links.with_secret(subject.snapshot, own)) is None:
                return _with_mark(_welcome(subject, link, secret), request, secret, mark)
            link = judge
        asking.advance(subject, link)
    return _show_turn("answer.html", library, own, open_secret=own != secret and secret)


@router.post("/answer/{secret}/join")
def join(request: Request, secret: str, library: TheLibrary) -> Response:
    """If the link has filled up meanwhile, the page that follows says so."""
    with _opened_by(library, secret, is_open=True) as (subject, link):
        if mark := request.cookies.get(_COOKIE):
            open_links.join(subject, link, open_links.own_secret(secret, mark))
            return _with_mark(go_to(request, f"/answer/{secret}"), request, secret, mark)
    raise Conflict("This page keeps your place with a cookie. Allow it, and open the link again.")


@router.post("/answer/{secret}/leave")
def leave(request: Request, secret: str, library: TheLibrary) -> Response:
    """The next person at this computer is another judge."""
    with _opened_by(library, secret, is_open=True):
        return _with_mark(
            go_to(request, f"/answer/{secret}"), request, secret, link_secrets.new_secret()
        )


@router.post("/answer/{secret}/{verb}")
def act_by_link(
    secret: str,
    verb: Literal["answer", "undo", "refresh"],
    library: TheLibrary,
    reply: Annotated[Reply, Form(default_factory=Reply)],
) -> Response:
    outcome: dict[str, object] = {}
    with _opened_by(library, secret) as (subject, link):
        if verb == "answer":
            outcome = _answer(subject, link, reply)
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
        asked = asking.in_sight(subject, link, number)
        return _picture(subject, asked.left_id if side == "left" else asked.right_id)


@router.get("/answer/{secret}/questions/{number}/{side}/clip")
def clip_of_question(
    secret: str, number: int, side: Literal["left", "right"], library: TheLibrary
) -> Response:
    with _opened_by(library, secret) as (subject, link):
        asked = asking.in_sight(subject, link, number)
        id = asked.left_id if side == "left" else asked.right_id
        if (image := images.with_collection(subject.snapshot.db, id)).duration is None:
            raise NotFound("A picture's own file is never sent.")
        file = picture_files.original(library, image)
    return FileResponse(file, media_type=image.media_type, headers={"Cache-Control": "no-store"})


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
def _opened_by(
    library: Library, secret: str, is_open: bool | None = False
) -> Iterator[tuple[AnySubject, Link]]:
    """Our messages name files, folders and the database, so a colleague gets plainer ones."""
    with ExitStack() as stack:
        try:
            found = links.opened_by(stack.enter_context(reading(library)), secret, is_open)
        except Unavailable:
            raise Unavailable("The server cannot be used just now. Try again later.") from None
        try:
            with stack.pop_all():  # A fault of the database gets its message as the snapshot ends.
                yield found
        except UserError as error:
            message = "That did not work. Reload the page, or tell the link's sender."
            raise type(error)(message) from None


def _welcome(subject: AnySubject, link: Link, secret: str) -> Response:
    return render(
        "answer_welcome.html", secret=secret, link=link, has_room=open_links.has_room(subject, link)
    )


def _with_mark(reply: Response, request: Request, secret: str, mark: str) -> Response:
    reply.set_cookie(
        _COOKIE,
        mark,
        max_age=int(_COOKIE_LIFETIME.total_seconds()),
        path=prefixed(f"/answer/{secret}"),
        secure=request.headers.get("origin", "").startswith("https:"),
        httponly=True,
    )
    return reply


def _answer(subject: AnySubject, link: Link, reply: Reply) -> dict[str, object]:
    """Gives what the page must say of it. The owner may have changed the classes meanwhile."""
    shape = subject.shape_named(link.asks)
    menu_changed = reply.menu not in (None, _menu(shape))
    if menu_changed and reply.choice not in shape.offered:
        return {"menu_changed": True, "gone": reply.choice}
    accepted = asking.answer(
        subject, link, reply.question, reply.choice, reply.seconds, reply.stacked
    )
    return {"menu_changed": menu_changed, "skip_ignored": not accepted}


def _menu(shape: Shape) -> int:
    return zlib.crc32(json.dumps([*shape.offered]).encode())


def _show_turn(template: str, library: Library, secret: str, **outcome: object) -> Response:
    with _opened_by(library, secret) as (subject, link):
        shape = subject.shape_named(link.asks)
        return render(
            template,
            **outcome,
            secret=secret,
            link=link,
            own=LinkQuestions.of(subject, link),
            clips=set(images.clip_ids(subject.snapshot.db, subject.collection_id)),
            shape=shape,
            menu=_menu(shape),
            brief=subject.brief,
            examples=len(_examples(subject)),
        )


def _examples(subject: AnySubject) -> list[tuple[int, bool]]:
    """Each is an id, and whether of an upload."""
    own = [(id, False) for id in subject.brief.image_ids]
    return [*own, *((id, True) for id in subject.brief.upload_ids)][:_EXAMPLES]


def _picture(subject: AnySubject, image_id: int) -> Response:
    image = images.with_collection(subject.snapshot.db, image_id)
    return _jpeg(picture_files.overview(subject.snapshot.library, image))


def _jpeg(content: bytes) -> Response:
    return Response(content, media_type="image/jpeg", headers={"Cache-Control": "no-store"})
