"""One line for each request, with no secret in it."""

import sys
import time
from datetime import UTC, datetime

from starlette.types import ASGIApp, Message, Receive, Scope, Send


class RequestLog:
    """A line names the route and its ids. A path or a query as it was sent might hold a token."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began = time.monotonic()

        async def send_and_log(message: Message) -> None:
            if message["type"] == "http.response.start":
                moment, took = datetime.now(UTC), 1000 * (time.monotonic() - began)
                line = f"{scope['method']} {_route(scope)} {message['status']} {took:.0f} ms"
                print(f"{moment:%Y-%m-%dT%H:%M:%SZ} {line}", file=sys.stderr, flush=True)
            await send(message)

        await self._app(scope, receive, send_and_log)


def _route(scope: Scope) -> str:
    route = getattr(scope.get("route"), "path", "(no route)")
    for name, value in scope.get("path_params", {}).items():
        if name.endswith("id") and value.isdecimal():
            route = route.replace(f"{{{name}}}", value[:20])
    return route
