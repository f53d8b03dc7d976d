"""Puts the web application together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import APIRouter, FastAPI
from fastapi.staticfiles import StaticFiles

from morelike import __version__
from morelike.errors import Unavailable
from morelike.index.library import Library
from morelike.ingest.background import Background
from morelike.resources import STATIC
from morelike.teaching.sessions.constraints import SessionOrigins
from morelike.web import errors, signing_in
from morelike.web.access import Guard
from morelike.web.api import attributes as attributes_api
from morelike.web.api import collections as library_api
from morelike.web.api import exchange as exchange_api
from morelike.web.api import links as team_api
from morelike.web.api import sessions as sessions_api
from morelike.web.pages import attributes as attributes_pages
from morelike.web.pages import colleagues as team_pages
from morelike.web.pages import collections as library_pages
from morelike.web.pages import exchange as exchange_pages
from morelike.web.pages import narrowing, overview
from morelike.web.pages import sessions as sessions_pages
from morelike.web.prefix import Prefix
from morelike.web.shapes import API, ErrorReply

_ERRORS: dict[int | str, dict[str, Any]] = {
    status: {"model": ErrorReply, "description": description}
    for status, description in {
        401: "The server has a token, and it was not sent as `Authorization: Bearer TOKEN`",
        403: "Refused: another host name, another origin, or a folder outside MORELIKE_ROOTS",
        404: "An unknown id in the URL",
        409: "A conflict with what is stored",
        413: "Past a size limit",
        422: "A bad body or parameter",
        503: "A fault that may pass",
    }.items()
}


def create_app(library: Library) -> FastAPI:
    background = Background(library)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        background.start()
        yield
        background.stop()

    app = FastAPI(
        title="morelike",
        summary="An image search that learns what you mean",
        version=__version__,
        lifespan=lifespan,
        docs_url=None,  # These load from another host; /docs has its own copy.
        redoc_url=None,
        # FastAPI would hand paths and error messages to any OpenTelemetry exporter that is set up.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.library, app.state.background = library, background
    app.state.origins = SessionOrigins(library)
    app.add_middleware(Guard, settings=library.settings)
    app.add_middleware(Prefix, prefix=library.settings.path_prefix)
    errors.install(app)

    server = APIRouter(tags=["server"])

    @server.get("/health")
    def health() -> dict[str, str]:
        """503 while the database cannot be reached."""
        try:
            with library.database.read():
                pass
        except Unavailable:  # Its message names the database, and this route needs no token.
            raise Unavailable("The database cannot be reached. Check that it runs.") from None
        return {"status": "ok", "version": __version__}

    for router in (
        server,
        library_api.router,
        sessions_api.router,
        attributes_api.router,
        exchange_api.router,
        team_api.router,
    ):
        app.include_router(router, prefix=API, responses=_ERRORS)
    for router in (
        overview.router,
        signing_in.router,
        team_pages.router,
        exchange_pages.router,
        narrowing.router,
        library_pages.router,
        attributes_pages.router,
        sessions_pages.router,
    ):
        app.include_router(router)
    app.mount("/static/swagger", StaticFiles(packages=[("fastapi_swagger", "resources")]))
    app.mount("/static", StaticFiles(directory=STATIC))
    return app
