"""Serves style sheets, scripts and icons, at addresses that browsers may cache for good.

The version is a folder in the address, and not a query, so a module's relative imports carry it.
"""

import hashlib
import mimetypes
import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from morelike.resources import STATIC
from morelike.web.prefix import prefixed

_FOR_GOOD = "public, max-age=31536000, immutable"


def mount(app: FastAPI) -> None:
    for base in ("/static/v-{version}", "/static"):
        for place, folder in _folders().items():
            app.mount(base + place, _Files(directory=folder))


def static_url(path: str) -> str:
    """The address of a file in `static/`, or of Swagger's as "swagger/NAME"."""
    return prefixed(f"/static/v-{_version()}/{path}")


class _Files(StaticFiles):
    def file_response(
        self,
        full_path: str | os.PathLike[str],
        stat_result: os.stat_result,
        scope: Scope,
        status_code: int = 200,
    ) -> Response:
        response = super().file_response(full_path, stat_result, scope, status_code)
        if isinstance(response, FileResponse):
            response.headers["Content-Type"] = _types().get(Path(full_path).suffix, "text/plain")
        # A page from before an upgrade gets today's file, which must not be kept as the old one.
        is_current = scope["path_params"].get("version") == _version()
        response.headers["Cache-Control"] = _FOR_GOOD if is_current else "no-cache"
        return response


@cache
def _types() -> dict[str, str]:
    """Python's own table. `guess_type` also trusts Windows's registry, which is often wrong."""
    return mimetypes.MimeTypes().types_map[True] | {
        ".css": "text/css; charset=utf-8",
        ".js": "text/javascript; charset=utf-8",
    }


def _folders() -> dict[str, Path]:
    swagger = find_spec("fastapi_swagger")
    assert swagger is not None and swagger.origin is not None
    return {"/swagger": Path(swagger.origin).with_name("resources"), "": STATIC}


@cache
def _version() -> str:
    """A digest of all the files, so that every server of one release gives the same."""
    digest = hashlib.sha256()
    for folder in _folders().values():
        for file in sorted(folder.rglob("*")):
            if file.is_file() and file.suffix != ".pyc":
                digest.update(file.relative_to(folder).as_posix().encode() + file.read_bytes())
    return digest.hexdigest()[:12]
