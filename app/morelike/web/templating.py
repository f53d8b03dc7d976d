"""Renders pages and their parts."""

import math
from collections.abc import Iterable
from datetime import datetime
from typing import Any

import jinja2
from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from morelike.indexing.progress import time_left
from morelike.library.tables import Image
from morelike.names import counted, pictures_in_files, with_determiner
from morelike.resources import TEMPLATES
from morelike.storage.database import now
from morelike.web.prefix import own_path, prefixed
from morelike.web.replies import picture_url
from morelike.web.static_files import static_url

_TAG_KEYS = "1234567890abdeghijklnopqstvwxyz"  # The other letters have work of their own.
# Widths as a percentage of the height. pictures.css has a class for each.
_SHAPES = (
    42,
    50,
    56,
    62,
    67,
    71,
    75,
    80,
    88,
    100,
    112,
    125,
    133,
    141,
    150,
    160,
    178,
    200,
    235,
    300,
)


def _shape(image: Image) -> str:
    """The class of a tile as wide as the picture. Our policy forbids a style attribute."""
    ratio = image.width / image.height if image.width and image.height else 1
    return f"shape-{min(_SHAPES, key=lambda shape: abs(math.log(shape / 100 / ratio)))}"


def _ago(moment: datetime) -> str:
    seconds = (now() - moment.replace(tzinfo=None)).total_seconds()
    for unit, length in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{counted(int(seconds // length), unit)} ago"
    return "just now"


def _clock(seconds: float) -> str:
    """As a player writes it: 0:07, 12:34 or 1:02:03."""
    minutes, second = divmod(int(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{second:02}"
        if minutes >= 60
        else f"{minutes}:{second:02}"
    )


def _tag_keys(names: Iterable[str]) -> list[str | None]:
    """A key for each of several tags: the digits, and then if possible a letter of its name."""
    free, keys = [*_TAG_KEYS], list[str | None]()
    for name in names:
        own = [] if len(keys) < 10 else [sign for sign in name.lower() if sign in free]
        keys.append(free.pop(free.index(own[0]) if own else 0) if free else None)
    return keys


_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(TEMPLATES),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals.update(root=lambda: prefixed(""), static=static_url)
_templates.filters.update(
    percent="{:.0%}".format,
    ago=_ago,
    clock=_clock,
    counted=counted,
    in_files=pictures_in_files,
    tag_keys=_tag_keys,
    with_determiner=with_determiner,
    number="{:,}".format,
    picture_url=picture_url,
    shape=_shape,
    time_left=time_left,
    file_name=lambda path: path.rpartition("/")[2],
)


def compile_templates() -> None:
    for name in _templates.list_templates():
        _templates.get_template(name)


def render_text(template: str, /, **values: Any) -> str:
    return _templates.get_template(template).render(values, template_name=template)


def render(template: str, /, **values: Any) -> HTMLResponse:
    # Back must show the present state, and not answers that have since changed.
    headers = {"Cache-Control": "no-store"}
    return HTMLResponse(render_text(template, **values), headers=headers)


def is_partial(request: Request) -> bool:
    return "hx-request" in request.headers


def go_to(request: Request, url: str) -> Response:
    if is_partial(request):
        return Response(status_code=204, headers={"HX-Redirect": prefixed(url)})
    return RedirectResponse(prefixed(url), 303)


def go_there(request: Request) -> Response:
    """A page tries an address before it leaves for it, so that a refusal can be shown in place."""
    return go_to(request, f"{own_path(request.scope)}?{request.url.query}")


def reload() -> Response:
    return Response(status_code=204, headers={"HX-Refresh": "true"})
