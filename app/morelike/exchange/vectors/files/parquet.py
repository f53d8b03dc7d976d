"""A Parquet table with a list of numbers in each row, or with a numbered column for each number."""

import re
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from morelike.errors import UserError
from morelike.exchange.vectors.files.contents import (
    Contents,
    as_cell,
    explaining_faults,
    limit_growth,
    name_of_vectors,
)

SIGNATURE = b"PAR1"
_ROWS_AT_ONCE = 4096
_NUMBERED = re.compile(r"(\D*)\d+")
_PANDAS_INDEX = "__index_level_0__"


def read(file: Path, scratch: Path, column: str | None) -> Contents:
    try:
        import pyarrow as pa
        import pyarrow.parquet as pq
    except ImportError:
        raise UserError(
            f"{file} is Parquet, which needs morelike's parquet extra. Install it with: pip "
            'install ".[parquet]". Or save the vectors with numpy.savez.'
        ) from None

    with (
        explaining_faults(file, "Parquet", pa.ArrowException, OSError),
        file.open("rb") as opened,  # Given a path, pyarrow would take some names for addresses.
    ):
        table = pq.ParquetFile(opened)
        unpacked, rows = _stated_size(table.metadata), table.metadata.num_rows
        limit_growth(file, unpacked, rows)
        types = {field.name: field.type for field in table.schema_arrow}
        candidates = _vector_columns(types)
        numbers = candidates[name_of_vectors(candidates, column, file)]
        vectors = _unpack(table, numbers, file, scratch)
        others = [name for name in types if name not in numbers and _is_one_value(types[name])]
        # A text that is stored once may stand in every row, so it must not be copied for each.
        table, columns = pq.ParquetFile(opened, read_dictionary=others), {}
        for name in others:
            cells = _cells(table.read([name]).column(0))
            limit_growth(file, unpacked := unpacked + sum(map(len, cells)), rows)
            if name != _PANDAS_INDEX or not pa.types.is_integer(types[name]):
                columns[name] = cells
        return Contents(vectors, columns)


def _stated_size(metadata: Any) -> int:
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    parts = (group.column(index) for group in groups for index in range(group.num_columns))
    return sum(max(part.total_uncompressed_size, 4 * part.num_values) for part in parts)


def _vector_columns(types: dict[str, Any]) -> dict[str, list[str]]:
    """For each thing that may be the vectors, the columns that hold it."""
    lists, numbered = {}, defaultdict(list)
    for name, type in types.items():
        depth, inner = 0, getattr(type, "storage_type", type)
        while _is_list(inner):
            depth, inner = depth + 1, inner.value_type
        if _is_number(inner) and depth:
            lists[name] = [name]
        elif _is_number(inner) and (found := _NUMBERED.fullmatch(name)):
            numbered[found[1]].append(name)
    return lists or {names[0]: names for names in numbered.values() if len(names) > 1}


def _unpack(table: Any, names: list[str], file: Path, scratch: Path) -> np.ndarray:
    rows, shape = 0, None
    with tempfile.TemporaryFile(dir=scratch) as copy:
        for batch in table.iter_batches(_ROWS_AT_ONCE, columns=names):
            parts = [_as_array(column, file, rows) for column in batch.columns]
            numbers = parts[0] if len(parts) == 1 else np.column_stack(parts)
            if numbers.shape[1:] != (shape := shape or numbers.shape[1:]):
                raise _uneven(file, rows)
            with np.errstate(over="ignore"):
                copy.write(numbers.astype(np.float32).tobytes())
            rows += len(numbers)
        if shape is None or 0 in shape:
            return np.zeros((rows, 0))
        copy.flush()
        return np.memmap(copy, np.float32, "r", shape=(rows, *shape))


def _as_array(column: Any, file: Path, first_row: int) -> np.ndarray:
    """With a dimension for each level of list. A missing number becomes NaN."""
    shape, column = [len(column)], getattr(column, "storage", column)
    while _is_list(column.type):
        lengths = column.value_lengths().fill_null(0).to_numpy()
        if len(odd := np.flatnonzero(lengths != lengths[:1])):
            raise _uneven(file, first_row + odd[0] * shape[0] // len(lengths))
        shape.append(int(lengths.max(initial=0)))
        column = column.flatten()
    return column.to_numpy(zero_copy_only=False).reshape(shape)


def _uneven(file: Path, row: int) -> UserError:
    return UserError(
        f"Row {row} of {file} (counting from 0) has another length of vector than the rows before "
        "it, or none. Mend or remove such rows."
    )


def _cells(column: Any) -> list[str]:
    cells: list[str] = []
    for chunk in column.chunks:
        if hasattr(chunk, "dictionary"):
            texts = [*map(as_cell, chunk.dictionary.to_pylist())]
            cells += ["" if at is None else texts[at] for at in chunk.indices.to_pylist()]
        else:
            cells += map(as_cell, chunk.to_pylist())
    return cells


def _is_list(type: Any) -> bool:
    from pyarrow import types

    return types.is_list(type) or types.is_large_list(type) or types.is_fixed_size_list(type)


def _is_number(type: Any) -> bool:
    from pyarrow import types

    return types.is_floating(type) or types.is_integer(type)


def _is_one_value(type: Any) -> bool:
    """A text, a number, a truth value or a date. Pictures' bytes and nested values are not."""
    from pyarrow import types

    type = type.value_type if types.is_dictionary(type) else type
    kinds = (types.is_string, types.is_large_string, types.is_string_view, types.is_boolean)
    return _is_number(type) or any(is_kind(type) for is_kind in (*kinds, types.is_date))
