"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from morelike.encoders import DEFAULT_ENCODER, ENCODERS
from morelike.errors import UserError
from morelike.index.library import Library
from morelike.settings import load_settings
from morelike.teaching.kinds import KINDS
from morelike.teaching.subject import AnySubject

DataDir = Annotated[
    Path | None,
    Option(help="Where answers, vectors and thumbnails are kept. Also MORELIKE_DATA_DIR."),
]
Name = Annotated[str | None, Option(help="The collection's name. By default, the folder's.")]
EncoderName = Annotated[
    str | None,
    Option(help=f"{', '.join(ENCODERS)} or hf:ORG/MODEL. By default, {DEFAULT_ENCODER}."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON document, and nothing else.")]
SessionId = Annotated[int | None, Option("--session", metavar="ID", help="A session's id.")]
AttributeId = Annotated[int | None, Option("--attribute", metavar="ID", help="An attribute's id.")]


def open_library(data_dir: Path | None) -> Library:
    return Library(load_settings(data_dir))


def one_of(**ids: int | None) -> tuple[type[AnySubject], int]:
    """The kind and the id of the one subject that the options name."""
    named = [(KINDS[kind], id) for kind, id in ids.items() if id is not None]
    if len(named) != 1:
        options = " or ".join(f"--{kind} ID" for kind in ids)
        raise UserError(f"Give either {options}. “morelike collections” lists them.")
    return named[0]
