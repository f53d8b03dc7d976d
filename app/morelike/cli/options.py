"""Options that several commands share."""

import re
from pathlib import Path
from typing import Annotated

import sqlalchemy as sa
from typer import Option

from morelike.encoders import DEFAULT_ENCODER, ENCODERS
from morelike.errors import NotFound, UserError
from morelike.kinds.registry import KINDS, reading
from morelike.library.library import Library
from morelike.library.tables import Album
from morelike.names import folded, printable
from morelike.settings import load_settings

_MOST_NAMED = 20

DataDir = Annotated[
    Path | None,
    Option(help="Where answers, vectors and thumbnails are kept. Also MORELIKE_DATA_DIR."),
]
Name = Annotated[str | None, Option(help="The collection's name. By default, the folder's.")]
EncoderName = Annotated[
    str | None,
    Option(help=f"{', '.join(ENCODERS)} or hf:ORG/MODEL. By default, {DEFAULT_ENCODER}."),
]
Regions = Annotated[
    bool | None,
    Option(
        "--regions/--no-regions",
        help="Keep vectors of each picture's parts, to find small things. It is remembered.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print one JSON document, and nothing else.")]
SessionName = Annotated[str | None, Option(metavar="ID", help="A session's id or name.")]
AttributeName = Annotated[str | None, Option(metavar="ID", help="An attribute's id or name.")]
ClassifierName = Annotated[str | None, Option(metavar="ID", help="A classifier's id or name.")]
AlbumName = Annotated[str | None, Option(metavar="ID", help="An album's id or name.")]


def open_library(data_dir: Path | None) -> Library:
    return Library(load_settings(data_dir))


def one_of(library: Library, **given: str | None) -> tuple[str, int]:
    """The kind and the id of the one subject or album that the options name."""
    named = [(kind, text) for kind, text in given.items() if text is not None]
    if len(named) != 1:
        options = " or ".join(f"--{kind} ID" for kind in given)
        raise UserError(f"Give either {options}. “morelike collections” lists them.")
    kind, text = named[0]
    number = int(text) if re.fullmatch(r"\s*[+-]?[0-9]{1,30}\s*", text) else None
    with reading(library) as snapshot:
        if kind == "album":
            names = dict(snapshot.db.execute(sa.select(Album.id, Album.name)).all())
        elif subject := KINDS[kind].find(snapshot, number):
            return kind, subject.id
        else:
            names = {each.id: each.title for each in KINDS[kind].recent(snapshot, None)[1]}
    if number is not None and number in names:
        return kind, number
    ids = sorted(id for id, name in names.items() if _folded(name) == _folded(text))
    if len(ids) > 1:
        raise UserError(
            f"Several {kind}s are named {text!r}. Give the id of one: {', '.join(map(str, ids))}."
        )
    if not ids:
        wanted = f"named {text!r}" if number is None else number
        known = ", ".join(f"{id} ({printable(names[id])})" for id in sorted(names)[-_MOST_NAMED:])
        way_out = f"The latest are: {known}." if known else "None has been made, or is left."
        raise NotFound(f"There is no {kind} {wanted}. {way_out}")
    return kind, ids[0]


def _folded(name: str) -> str:
    """The title of a search in words has quotation marks, which nobody should have to type."""
    return folded(re.sub("[“”]", "", name))
