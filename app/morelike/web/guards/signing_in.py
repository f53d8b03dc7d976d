"""The token: a bearer header for scripts, and a sign-in page and a cookie for browsers."""

import re
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from morelike.errors import Unauthorized, Unavailable, UserError
from morelike.library.library import Library
from morelike.settings import Settings
from morelike.storage import sign_ins
from morelike.web.context import TheLibrary
from morelike.web.errors import reply_to
from morelike.web.guards import rate_limit
from morelike.web.prefix import own_path, prefixed
from morelike.web.schemas import API, FormText
from morelike.web.templating import go_to, is_partial, render

router = APIRouter()

LINKS = "/answer/"  # These routes check their own secret.
_OPEN_PATHS = (f"{API}/health", "/sign-in")
_COOKIE = "morelike"


async def challenge(request: Request, settings: Settings) -> Response | None:
    """The reply to a request that may not go on."""
    path = own_path(request.scope)
    if settings.token is None or path in _OPEN_PATHS or path.startswith(("/static/", LINKS)):
        return None
    try:
        if await _is_let_in(request, settings.token.get_secret_value()):
            return None
    except UserError as error:
        return _as_refusal(reply_to(request, error), error)
    if path.startswith("/api/"):
        message = "This server needs its token. Send the header “Authorization: Bearer TOKEN”."
    elif request.method == "GET" and not is_partial(request):
        return go_to(request, f"/sign-in?{urlencode({'next': f'{path}?{request.url.query}'})}")
    else:
        message = "You are signed out. Reload the page to sign in."
    return _as_refusal(reply_to(request, refusal := Unauthorized(message)), refusal)


@router.get("/sign-in")
def sign_in_page(request: Request, library: TheLibrary, next: str = "/") -> Response:
    if library.settings.token is None:
        return go_to(request, "/")
    return render("sign_in.html", next=next, trouble=None)


@router.post("/sign-in")
def sign_in(
    request: Request, library: TheLibrary, token: FormText = "", next: FormText = "/"
) -> Response:
    if library.settings.token is None:
        return go_to(request, "/")
    own = library.settings.token.get_secret_value()
    try:
        if not _is_right(request, token.encode(), own):
            raise Unauthorized("That is not the token. Copy it again.")
    except UserError as error:
        return _as_refusal(render("sign_in.html", next=next, trouble=str(error)), error)
    with library.database.write() as db:
        # The new cookie replaces any that the browser has, which could then never be signed out.
        sign_ins.end(db, own, request.cookies.get(_COOKIE, ""))
        cookie = sign_ins.begin(db, own)
    is_ours = re.fullmatch(r"/(?!/)[\w/?&=%+.-]*", next, re.ASCII)
    reply = go_to(request, next.removesuffix("?") if is_ours else "/")
    reply.set_cookie(
        _COOKIE,
        cookie,
        max_age=int(sign_ins.LIFETIME.total_seconds()),
        path=prefixed("/"),
        secure=request.headers.get("origin", "").startswith("https:"),
        httponly=True,
    )
    return reply


@router.post("/sign-out")
def sign_out(request: Request, library: TheLibrary) -> Response:
    if (token := library.settings.token) is not None:
        with library.database.write() as db:
            sign_ins.end(db, token.get_secret_value(), request.cookies.get(_COOKIE, ""))
    reply = go_to(request, "/sign-in")
    reply.delete_cookie(_COOKIE, path=prefixed("/"))
    return reply


async def _is_let_in(request: Request, token: str) -> bool:
    """The cookie comes first, so that nobody's guesses can lock out a browser that is signed in."""
    if cookie := request.cookies.get(_COOKIE):
        library: Library = request.app.state.library
        if await run_in_threadpool(_is_signed_in, library, token, cookie):
            return True
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and _is_right(request, given.encode("latin-1"), token)


def _is_signed_in(library: Library, token: str, cookie: str) -> bool:
    try:
        with library.database.read() as db:
            return sign_ins.holds(db, token, cookie)
    except Unavailable:  # Its message names the database, and this may be a stranger.
        raise Unavailable("The server's database cannot be used. Try again later.") from None


def _is_right(request: Request, given: bytes, token: str) -> bool:
    guesses: rate_limit.Guesses = request.state.guesses
    return guesses.is_right(request.client.host if request.client else "", given.strip(), token)


def _as_refusal(reply: Response, error: UserError) -> Response:
    reply.status_code = error.status
    if isinstance(error, Unauthorized):
        reply.headers["WWW-Authenticate"] = "Bearer"
    elif isinstance(error, rate_limit.TooManyGuesses):
        reply.headers["Retry-After"] = str(rate_limit.SECONDS)
    return reply
