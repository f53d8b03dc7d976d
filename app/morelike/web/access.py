"""Who may talk to the server, and how much they may send.

There is no login, so the server listens on loopback only. A web page in the user's browser can
still reach that, which is why the Host and Origin headers are checked.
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

_FORM_OVERHEAD_BYTES = 100_000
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


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SAFETY_HEADERS)
            await send(message)

        request = Request(scope)
        refusal = _refusal(request)
        app = self._app if refusal is None else reply_to(request, refusal)
        await app(scope, self._within_limit(request, receive), send_safely)

    def _within_limit(self, request: Request, receive: Receive) -> Receive:
        """The framework's own limit replies in plain text, and not in our error shape."""
        megabytes, setting = self._settings.max_request_mb, "MORELIKE_MAX_REQUEST_MB"
        limit = megabytes * 1e6
        if request.headers.get("content-type", "").lower().startswith("multipart/"):
            megabytes, setting = self._settings.max_upload_mb, "MORELIKE_MAX_UPLOAD_MB"
            limit = megabytes * 1e6 + _FORM_OVERHEAD_BYTES
        declared, received = int(request.headers.get("content-length", 0)), 0

        async def receive_within_limit() -> Message:
            nonlocal received
            if declared <= limit:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= limit:
                    return message
            raise HTTPException(
                413, f"The request is larger than {megabytes:g} MB. Send less, or raise {setting}."
            )

        return receive_within_limit


def _refusal(request: Request) -> Forbidden | None:
    host = request.headers.get("host", "")
    if not is_loopback(re.sub(r":\d+$", "", host)):
        return Forbidden(
            f"The host name {host!r} is not this server's. Use 127.0.0.1 or localhost."
        )
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return None
    own_origin = f"{request.scope['scheme']}://{host}"
    foreign = request.headers.get("origin", own_origin).lower() != own_origin.lower()
    if foreign or request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
        return Forbidden(
            "A page of another origin may not change anything here. Use morelike's own."
        )
    return None
