"""How the start of a list shows in a notebook.

The thumbnails are fetched by the client and embedded. So the HTML holds no address and no token,
and it still shows in a browser that cannot reach the server, or once the server has stopped.
"""

import base64
import html
from collections.abc import Mapping, Sequence
from typing import Any

from morelike.client._transport import ClientError, Transport

_Item = Mapping[str, Any]
_MOST_SHOWN, _MOST_NAMED, _LONGEST_TEXT = 24, 3, 80
_IN_CAPTIONS = ("class", "confidence", "likeliest", "label", "score", "low", "high", "oddness")
# Styles are inline and name no colour, so that they suit any theme and touch no other cell.
_ROW = "display:flex;flex-wrap:wrap;gap:12px;align-items:flex-start"
_BORDER = "border:1px solid #8886;border-radius:6px;padding:6px;box-sizing:border-box"
_TILE = "display:inline-block;width:min-content;min-width:120px;font-size:12px;line-height:1.35"
_PICTURE = "display:block;height:120px;width:auto;max-width:280px;object-fit:contain;margin:0 0 3px"
_LINE = "width:0;min-width:100%;overflow:hidden;text-overflow:ellipsis;white-space:nowrap"
_CELL = "text-align:left;padding:2px 8px"


def as_text(items: Sequence[_Item]) -> str:
    named = [
        " | ".join(_short(repr(each.get("path", each))) for each in _pictures_in(item))
        for item in items[:_MOST_NAMED]
    ]
    more = ["…"] if len(items) > _MOST_NAMED else []
    return f"<Listing of {len(items):,}: [{', '.join(named + more)}]>"


def as_html(items: Sequence[_Item], transport: Transport) -> str:
    shown = list(items[:_MOST_SHOWN])
    if any(picture.get("thumbnail_url") for item in shown for picture in _pictures_in(item)):
        body = f'<div style="{_ROW}">{"".join(_group(item, transport) for item in shown)}</div>'
    else:
        body = _table(shown)
    count = f"{len(items):,} in all." if items else "The list is empty."
    if len(items) > len(shown):
        count = f"The first {len(shown)} of {len(items):,}. Slice the list to see others."
    # Without these classes, Jupyter would typeset a name with two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}<p>{count}</p></div>'


def _pictures_in(item: _Item) -> list[_Item]:
    return [item["left"], item["right"]] if "left" in item else [item]


def _group(item: _Item, transport: Transport) -> str:
    tiles = [_tile(picture, transport) for picture in _pictures_in(item)]
    return tiles[0] if len(tiles) == 1 else f'<div style="{_ROW};{_BORDER}">{"".join(tiles)}</div>'


def _tile(picture: _Item, transport: Transport) -> str:
    lines = [picture["path"], f"id {picture['id']}"]
    lines += [f"{n}: {_plain(picture[n])}" for n in _IN_CAPTIONS if picture.get(n) is not None]
    caption = "".join(f'<div style="{_LINE}" title="{t}">{t}</div>' for t in map(_escaped, lines))
    return f'<div style="{_TILE}">{_thumbnail(picture, transport)}{caption}</div>'


def _thumbnail(picture: _Item, transport: Transport) -> str:
    try:
        content = transport.download(f"/images/{int(picture['id'])}/thumbnail")
    except ClientError as error:
        if error.status is None:
            raise
        # One file that has gone must not hide the others.
        style = f"{_PICTURE};{_BORDER};overflow:hidden;overflow-wrap:anywhere"
        return f'<div style="{style}">{_escaped(str(error))}</div>'
    source = f"data:image/jpeg;base64,{base64.b64encode(content).decode()}"
    return f'<img src="{source}" alt="{_escaped(picture["path"])}" style="{_PICTURE}">'


def _table(items: list[_Item]) -> str:
    """For vectors with no pictures, and for lists of other things, such as answers."""
    filled = (name for item in items for name, value in item.items() if value not in (None, []))
    headings = list(dict.fromkeys(filled))
    head = _line("th", headings)
    body = "".join(_line("td", [item.get(name) for name in headings]) for item in items)
    return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>" if items else ""


def _line(tag: str, values: Sequence[Any]) -> str:
    cells = (f'<{tag} style="{_CELL}">{_escaped(_plain(value))}</{tag}>' for value in values)
    return f"<tr>{''.join(cells)}</tr>"


def _plain(value: Any) -> str:
    if isinstance(value, Mapping) and "path" in value:
        return f"{value['path']} (id {value['id']})"
    return "" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)


def _short(text: str) -> str:
    half = _LONGEST_TEXT // 2
    return text if len(text) <= _LONGEST_TEXT else f"{text[:half]}…{text[-half:]}"


def _escaped(text: str) -> str:
    return html.escape(_short(text))
