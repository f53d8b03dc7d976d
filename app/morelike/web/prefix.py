"""Serving below a path prefix, behind a proxy that may or may not strip it."""

from contextvars import ContextVar

from starlette.types import ASGIApp, Receive, Scope, Send

_prefix = ContextVar("prefix", default="")


def prefixed(path: str) -> str:
    """The address that a client must use for one of our paths."""
    return _prefix.get() + path


def own_path(scope: Scope) -> str:
    return scope["path"].removeprefix(scope.get("root_path", ""))


class Prefix:
    def __init__(self, app: ASGIApp, prefix: str) -> None:
        self._app, self._prefix = app, prefix

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and self._prefix:
            path = scope["path"]
            if f"{path}/".startswith(f"{self._prefix}/"):
                path = path.removeprefix(self._prefix) or "/"
            scope.update(path=self._prefix + path, root_path=self._prefix)
        _prefix.set(self._prefix)
        await self._app(scope, receive, send)
