"""A table of answers, as a file or as it lies in a notebook, made ready to be sent."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, Protocol

from morelike.client._resource import File, content_and_name
from morelike.client._transport import as_json


class DataFrame(Protocol):
    def to_dict(self, orient: Any) -> Any: ...


Table = File | DataFrame | Iterable[Mapping[str, Any]]


def table_and_name(table: Table) -> tuple[bytes, str]:
    if isinstance(table, str | os.PathLike):
        return content_and_name(table)
    rows = table.to_dict("records") if hasattr(table, "to_dict") else [*table]
    if not rows or not all(isinstance(row, Mapping) for row in rows):
        raise ValueError(
            "Give a file, a DataFrame, or a list with a dict for each row, and not an empty one."
        )
    cells = [{str(name): _cell(value) for name, value in row.items()} for row in rows]
    return json.dumps(cells, default=as_json).encode(), "the table"


def _cell(value: Any) -> Any:
    """pandas has NaN, NA and NaT for an empty cell."""
    is_nan = isinstance(value, float) and value != value
    return None if is_nan or type(value).__name__ in ("NAType", "NaTType") else value
