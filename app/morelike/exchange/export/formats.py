"""Writes an export as a stream of bytes. A format is one function, and one line in FORMATS."""

import codecs
import csv
import io
import itertools
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from morelike import __version__
from morelike.exchange.export import photo_editors, zipping
from morelike.exchange.export.class_folders import Tree
from morelike.exchange.export.contents import WITH_MARKS, Export
from morelike.exchange.export.file_names import METADATA, TABLE, safe_paths
from morelike.exchange.export.zipping import Member
from morelike.exchange.tables import name_cells
from morelike.exchange.tables.spreadsheet import guarded
from morelike.names import counted

_LINES_A_PIECE = 2000


class Format(NamedTuple):
    suffix: str
    media_type: str
    # It must raise any refusal when it is called, for once a piece is sent it is too late.
    write: Callable[[Export], Iterator[bytes]]
    # For an archive: how many files it holds, and what they are.
    contents: Callable[[Export], tuple[int, str]] | None = None


class Count(BaseModel):
    total: int = Field(description="How many rows: files or answers")
    pictures: int = Field(description="How many pictures those files are. 0 for answers")
    files: int = Field(description="How many files the ZIP holds, or 1 for any other format")
    summary: str
    notes: list[str] = Field(
        [],
        description="Sentences on any split, and on what is left out",
        exclude_if=lambda notes: not notes,
    )
    guesses: dict[str, int] = Field(
        {},
        description="Of a split that has guesses in val or test: how many pictures, in each",
        exclude_if=lambda guesses: not any(guesses.values()),
    )

    @property
    def in_full(self) -> str:
        return " ".join([self.summary, *self.notes])


@dataclass(frozen=True)
class Download:
    file_name: str
    media_type: str
    pieces: Iterator[bytes]


def download(export: Export, format: str) -> Download:
    suffix, media_type, write, _ = FORMATS[format]
    name = METADATA if format == "jsonl" else file_stem(export.name) + suffix
    return Download(name, media_type, write(export))


def count(export: Export, format: str) -> Count:
    if (count_files := FORMATS[format].contents) is None:
        return count_of(export, 1, f"One file, which lists {export.in_words}.")
    files, words = count_files(export)
    if format in WITH_MARKS:
        export = replace(export, notes=[*export.notes, *photo_editors.notes(export)])
    return count_of(export, files, f"{counted(files, 'file')}: {words}.")


def count_of(export: Export, files: int, sentence: str) -> Count:
    return Count(
        total=export.total,
        pictures=export.pictures,
        files=files,
        summary=sentence,
        notes=[*export.notes],
        guesses={part: len(ids) for part, ids in export.guesses.items()},
    )


def tables_of(export: Export, heading: str, names: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    """The files that go with its pictures, which have these names. The CSV has them too."""
    if export.has_metadata:
        yield METADATA, b"".join(_metadata(export, names))
    yield TABLE, b"".join(_csv(replace(export, columns={**export.columns, heading: names})))


def file_stem(name: str) -> str:
    return re.sub(r"\W+", "-", name).strip("-")[:80] or "morelike"


def _in_pieces(items: Iterator[Any]) -> Iterator[list[Any]]:
    while piece := list(itertools.islice(items, _LINES_A_PIECE)):
        yield piece


def _csv(export: Export) -> Iterator[bytes]:
    if export.for_excel:
        yield codecs.BOM_UTF8
    cells = zip(*map(_cells, export.columns.values()), strict=True)
    for lines in _in_pieces(itertools.chain([map(_cell, export.columns)], cells)):
        csv.writer(text := io.StringIO()).writerows(lines)
        yield text.getvalue().encode()


def _cells(column: Sequence[Any]) -> Iterable[Any]:
    """Most columns hold only numbers, which need no care."""
    return column if {*map(type, column)} <= {int, float, type(None)} else map(_cell, column)


def _cell(value: Any) -> Any:
    """A boolean is written as in JSON, which pandas, R and spreadsheets all read as one."""
    if isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, list):
        value = name_cells.joined(value)
    return guarded(value) if isinstance(value, str) else value


def _json(export: Export) -> Iterator[bytes]:
    collection = export.collection
    head = {
        "morelike": __version__,
        "collection": collection.name,
        "folder": collection.folder,
        "folders": collection.places,
        "encoder": collection.encoder,
        "encoder_revision": collection.encoder_revision,
        "settings": export.settings,
        "total": export.total,
    }
    yield json.dumps(head).removesuffix("}").encode() + b', "items": ['
    for index, lines in enumerate(_in_pieces(export.lines())):
        items = (json.dumps(dict(zip(export.columns, line, strict=True))) for line in lines)
        yield (("," if index else "") + "\n" + ",\n".join(items)).encode()
    yield b"]}\n"


def _json_lines(export: Export) -> Iterator[bytes]:
    return _metadata(export, export.paths())


def _metadata(export: Export, names: Sequence[str]) -> Iterator[bytes]:
    """As Hugging Face's loader reads it: a line for each picture, with the name of its file."""
    columns = {heading: cells for heading, cells in export.columns.items() if heading != "path"}
    lines = itertools.compress(zip(names, *columns.values(), strict=True), export.is_shown)
    items = (json.dumps(dict(zip(["file_name", *columns], line, strict=True))) for line in lines)
    return ("".join(f"{item}\n" for item in some).encode() for some in _in_pieces(items))


def _paths(export: Export, end: bytes) -> Iterator[bytes]:
    ours = export.collection
    paths = (bytes(ours.file(path)) if ours.folders else path.encode() for path in export.paths())
    return (end.join(some) + end for some in _in_pieces(paths))


def _zip(export: Export) -> Iterator[bytes]:
    files = [file for _, file in export.originals()]
    if export.tree:
        export.tree.check(files)
        return _with_table(export, export.tree.names, _in_class_folders(export.tree, files))
    names = safe_paths(export.paths())
    return _with_table(export, names, map(zipping.of_file, files, names))


def _in_class_folders(tree: Tree, files: Sequence[Path]) -> Iterator[Member]:
    for file, name, anew in tree.members(files):
        yield zipping.of_text(anew, name) if anew else zipping.of_file(file, name)
    yield from map(zipping.of_folder, tree.empty_folders)


def _zip_with_xmp_inside(export: Export) -> Iterator[bytes]:
    names = safe_paths(export.paths())
    return _with_table(export, names, photo_editors.copies(export, names))


def _with_table(export: Export, names: list[str], members: Iterator[Member]) -> Iterator[bytes]:
    tables = (zipping.of_text(text, name) for name, text in tables_of(export, "in_zip", names))
    return zipping.zipped(itertools.chain(members, [*tables]))


def count_pictures_and_table(export: Export) -> tuple[int, str]:
    files, words = len(export.paths()), export.in_words
    if export.has_metadata:
        return files + 2, f"{words}, a table of them, and {METADATA}"
    comma = "," if files > export.pictures or export.tree else ""
    if export.tree:
        words += (
            "," * (files > export.pictures)
            + f" in {counted(export.tree.classes, 'class', 'classes')}"
        )
    return files + 1, f"{words}{comma} and a table of them"


def _count_sidecars(export: Export) -> tuple[int, str]:
    words = f"sidecars that give {counted(export.pictures, 'picture')} {marks_in_words(export)}"
    return photo_editors.count_sidecars(export), words


def _count_copies(export: Export) -> tuple[int, str]:
    files = photo_editors.count_copies(export)
    words = counted(export.total, "copy", "copies")
    words += f" of {counted(export.pictures, 'picture')}" * (export.total > export.pictures)
    words += f" with {marks_in_words(export)}"
    if files > export.total:
        words += f", {counted(files - export.total, 'sidecar')} for those that cannot hold XMP"
    return files + 1, f"{words}, and a table of them"


def marks_in_words(export: Export) -> str:
    keywords, rating, *_ = export.shared_marks()
    words = [export.own_marks_are] if export.own_marks_are else []
    words += [f"the keyword “{keyword}”" for keyword in keywords]
    return " and ".join(words + ([] if rating is None else [counted(rating, "star")]))


FORMATS = {
    "csv": Format(".csv", "text/csv", _csv),
    "json": Format(".json", "application/json", _json),
    "jsonl": Format(".jsonl", "application/jsonl", _json_lines),
    "paths": Format(".txt", "text/plain", partial(_paths, end=b"\n")),
    "paths0": Format(".txt", "text/plain", partial(_paths, end=b"\0")),
    "zip": Format(".zip", "application/zip", _zip, count_pictures_and_table),
    "xmp": Format(".xmp.zip", "application/zip", photo_editors.zip_of_sidecars, _count_sidecars),
    "xmp-copies": Format(".zip", "application/zip", _zip_with_xmp_inside, _count_copies),
}
