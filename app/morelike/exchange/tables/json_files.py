"""The cells of a JSON table: an object on each line, a list of objects, or our own export."""

import json
import re
from collections.abc import Iterator
from typing import Any

from morelike.errors import TooLarge, UserError

MOST_VALUES = 4_000_000
START = re.compile(r'\s*(\{\s*"|\[\s*\{)')  # A title above a CSV's header may begin with a bracket.
_SPACE = re.compile(r"\s*")


def objects(text: str, name: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each object's values as text, with its line. In a list, that is its place, from 1."""
    if sum(map(text.count, ",[{")) > MOST_VALUES:
        raise TooLarge(
            f"{name} has more than {MOST_VALUES:,} values, which is the limit. Split it."
        )
    for line, document in _documents(text, name):
        items = document.get("items") if isinstance(document, dict) else document
        for number, item in enumerate(items, 1) if isinstance(items, list) else [(line, document)]:
            if not isinstance(item, dict):
                raise UserError(f"Line {number} of {name} is not a JSON object. Make it one.")
            yield number, {_text(key): _text(value) for key, value in item.items()}


def _documents(text: str, name: str) -> Iterator[tuple[int, Any]]:
    decode, line, start, end = json.JSONDecoder().raw_decode, 1, 0, 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        line, start = line + text.count("\n", start, space.end()), space.end()
        try:
            document, end = decode(text, start)
        except (ValueError, RecursionError) as error:
            line, cause = getattr(error, "lineno", line), getattr(error, "msg", "it is too complex")
            raise UserError(
                f"Line {line} of {name} is not valid JSON ({cause}). Mend it."
            ) from None
        yield line, document


def _text(value: object) -> str:
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value)
    return text.encode(errors="replace").decode()  # JSON can spell half a character.
