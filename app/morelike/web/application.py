"""Puts the web application together."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI

from morelike import __version__
from morelike.errors import UserError
from morelike.indexing.background import Background
from morelike.kinds.sessions.unused_uploads import remove_unused_uploads
from morelike.library.library import Library
from morelike.web import api, errors, kinds, pages, static_files
from morelike.web.guards import signing_in
from morelike.web.guards.access import Guard
from morelike.web.prefix import Prefix
from morelike.web.schemas import API, ErrorReply

_log = logging.getLogger(__name__)
_TIDY_SECONDS = 3600
_ERRORS: dict[int | str, dict[str, Any]] = {
    status: {"model": ErrorReply, "description": description}
    for status, description in {
        401: "The server has a token, and it was not sent as `Authorization: Bearer TOKEN`",
        403: "Refused: another host name, another origin, or a folder outside MORELIKE_ROOTS",
        404: "An unknown id in the URL",
        409: "A conflict with what is stored",
        413: "Past a size limit",
        422: "A bad body or parameter",
        429: "Too many wrong tokens from this address",
        503: "A fault that may pass",
    }.items()
}


def create_app(library: Library) -> FastAPI:
    background = Background(library)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        background.start()
        tidying = asyncio.create_task(_keep_tidying(library))
        yield
        tidying.cancel()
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
    app.add_middleware(Guard, settings=library.settings)
    app.add_middleware(Prefix, prefix=library.settings.path_prefix)
    errors.install(app)

    for router in (*api.ROUTERS, *kinds.routers("api")):
        app.include_router(router, prefix=API, responses=_ERRORS)
    # A page links to the API's own downloads, but here a refusal is a page too.
    downloads = (api.exchange.downloads, api.vectors.router)
    for router in (
        signing_in.router,
        *downloads,
        api.sidecars.pages,
        *pages.ROUTERS,
        *kinds.routers("pages"),
    ):
        app.include_router(router, include_in_schema=False)
    static_files.mount(app)
    return app


async def _keep_tidying(library: Library) -> None:
    while True:
        try:
            await asyncio.to_thread(remove_unused_uploads, library)
        except (UserError, OSError) as error:
            _log.warning("Unused uploads could not be removed: %s", error)
        await asyncio.sleep(_TIDY_SECONDS)
