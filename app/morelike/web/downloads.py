"""Files that go out as attachments, and files that come in."""

from typing import Any
from urllib.parse import quote

from fastapi import Request, UploadFile
from fastapi.responses import Response, StreamingResponse

from morelike.exchange.export.formats import FORMATS, Download
from morelike.web.prefix import own_path
from morelike.web.schemas import API
from morelike.web.templating import go_there, is_partial

A_DOWNLOAD: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {format.media_type: {} for format in FORMATS.values()}}},
}


def is_for_a_page(request: Request) -> bool:
    """The download routes are mounted twice: below the API's prefix, and without it for pages."""
    return not own_path(request.scope).startswith(API)


def attachment(request: Request, download: Download) -> Response:
    if is_partial(request):
        return go_there(request)
    name = download.file_name
    plain = name.encode("ascii", "replace").decode().replace("?", "_")
    disposition = f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name)}"
    headers = {"Content-Disposition": disposition, "Cache-Control": "no-store"}
    return StreamingResponse(download.pieces, media_type=download.media_type, headers=headers)


def content_and_name(file: UploadFile) -> tuple[bytes, str]:
    return file.file.read(), (file.filename or "the file")[:200]
