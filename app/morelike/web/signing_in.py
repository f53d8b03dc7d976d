"""The token: a bearer header for scripts, and a sign-in page and a cookie for browsers."""

import hmac
import re
import time
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response

from morelike.errors import Unauthorized
from morelike.settings import Settings
from morelike.web.context import TheLibrary
from morelike.web.errors import reply_to
from morelike.web.prefix import own_path, prefixed
from morelike.web.shapes import API, FormText
from morelike.web.templating import go_to, is_partial, render

router = APIRouter()

LINKS = "/answer/"  # These routes check their own secret.
_OPEN_PATHS = (f"{API}/health", "/sign-in")
_COOKIE = "morelike"
_COOKIE_SECONDS = 30 * 86_400


def challenge(request: Request, settings: Settings) -> Response | None:
    """The reply to a request that may not go on."""
    path = own_path(request.scope)
    if settings.token is None or path in _OPEN_PATHS or path.startswith(("/static/", LINKS)):
        return None
    token = settings.token.get_secret_value()
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and _same(given.strip().encode("latin-1"), token):
        return None
    expiry = (cookie := request.cookies.get(_COOKIE, "")).partition(".")[0]
    if _same(cookie.encode(), _cookie(token, expiry)) and int(expiry) > time.time():
        return None
    if path.startswith("/api/"):
        message = "This server needs its token. Send the header “Authorization: Bearer TOKEN”."
        reply = reply_to(request, Unauthorized(message))
    elif request.method == "GET" and not is_partial(request):
        return go_to(request, f"/sign-in?{urlencode({'next': f'{path}?{request.url.query}'})}")
    else:
        reply = reply_to(request, Unauthorized("You are signed out. Reload the page to sign in."))
    reply.headers["WWW-Authenticate"] = "Bearer"
    return reply


@router.get("/sign-in")
def sign_in_page(request: Request, library: TheLibrary, next: str = "/") -> Response:
    if library.settings.token is None:
        return go_to(request, "/")
    return render("sign_in.html", next=next, wrong=False)


@router.post("/sign-in")
def sign_in(
    request: Request, library: TheLibrary, token: FormText = "", next: FormText = "/"
) -> Response:
    if library.settings.token is None:
        return go_to(request, "/")
    if not _same(token.strip().encode(), own := library.settings.token.get_secret_value()):
        page = render("sign_in.html", next=next, wrong=True)
        page.status_code = Unauthorized.status
        return page
    is_ours = re.fullmatch(r"/(?!/)[\w/?&=%+.-]*", next, re.ASCII)
    reply = go_to(request, next.removesuffix("?") if is_ours else "/")
    reply.set_cookie(
        _COOKIE,
        _cookie(own, str(int(time.time()) + _COOKIE_SECONDS)),
        max_age=_COOKIE_SECONDS,
        path=prefixed("/"),
        secure=request.headers.get("origin", "").startswith("https:"),
        httponly=True,
    )
    return reply


@router.post("/sign-out")
def sign_out(request: Request) -> Response:
    reply = go_to(request, "/sign-in")
    reply.delete_cookie(_COOKIE, path=prefixed("/"))
    return reply


def _cookie(token: str, expiry: str) -> str:
    """It does not hold the token, and every process that has the token can check it."""
    return f"{expiry}.{hmac.new(token.encode(), expiry.encode(), 'sha256').hexdigest()}"


def _same(given: bytes, secret: str) -> bool:
    return hmac.compare_digest(given, secret.encode())
