"""Who may talk to the server, and how much they may send.

Without a token, the server listens on loopback only. A web page in the user's browser can still
reach that, which is why the Host and Origin headers are checked.
"""

import ipaddress
import re

from fastapi import Request
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from morelike.errors import Forbidden
from morelike.settings import Settings
from morelike.web.errors import reply_to
from morelike.web.guards.rate_limit import Guesses
from morelike.web.guards.signing_in import LINKS, challenge
from morelike.web.prefix import own_path

_FORM_OVERHEAD_BYTES = 100_000
_OPEN_BYTES = 10_000
_SAFETY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def without_port(host: str) -> str:
    return re.sub(r":\d+$", "", host)


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings
        self._guesses = Guesses()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SAFETY_HEADERS)
            await send(message)

        request = Request(scope)
        request.state.guesses = self._guesses  # The sign-in form shares the header's limit.
        refusal = _refusal(request, has_token=self._settings.token is not None)
        reply = reply_to(request, refusal) if refusal else await challenge(request, self._settings)
        app = reply or self._app
        await app(scope, self._within_limit(request, receive), send_safely)

    def _within_limit(self, request: Request, receive: Receive) -> Receive:
        """The framework's own limit replies in plain text, and not in our error shape."""
        megabytes, setting = self._settings.max_request_mb, "MORELIKE_MAX_REQUEST_MB"
        limit = megabytes * 1e6
        if own_path(request.scope).startswith((LINKS, "/sign-in")):  # Anyone can send these.
            megabytes, limit = _OPEN_BYTES / 1e6, _OPEN_BYTES
            setting = ""
        elif request.headers.get("content-type", "").lower().startswith("multipart/"):
            megabytes, setting = self._settings.max_upload_mb, "MORELIKE_MAX_UPLOAD_MB"
            if request.scope["path"].endswith("/models"):
                megabytes, setting = self._settings.max_model_mb, "MORELIKE_MAX_MODEL_MB"
            limit = megabytes * 1e6 + _FORM_OVERHEAD_BYTES
        declared, received = int(request.headers.get("content-length", 0)), 0

        async def receive_within_limit() -> Message:
            nonlocal received
            if declared <= limit:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= limit:
                    return message
            way_out = f"Send less, or raise {setting}" if setting else "Send less"
            raise HTTPException(413, f"The request is larger than {megabytes:g} MB. {way_out}.")

        return receive_within_limit


def _refusal(request: Request, *, has_token: bool) -> Forbidden | None:
    host = request.headers.get("host", "")
    # With a token, any name will do: a browser sends the cookie only to the one that set it.
    if not has_token and not is_loopback(without_port(host)):
        return Forbidden(
            f"The host name {host!r} is not this server's. Use 127.0.0.1 or localhost, or set "
            "MORELIKE_TOKEN."
        )
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return None
    own = [f"{request.scope['scheme']}://{host}"]
    if has_token:  # A proxy may end TLS, and put its own name in another header.
        names = (host, request.headers.get("x-forwarded-host", host))
        own = [f"{scheme}://{name}" for scheme in ("http", "https") for name in names]
    site = request.headers.get("sec-fetch-site", "none")
    is_own = request.headers.get("origin", own[0]).lower() in map(str.lower, own)
    if (is_own and site in ("same-origin", "none")) or (has_token and site == "same-origin"):
        return None
    return Forbidden(
        "A page of another origin may not change anything here. Use morelike's own. A proxy must "
        "pass the Host header on."
    )
