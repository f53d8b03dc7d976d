"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from morelike.encoders import DEFAULT_ENCODER, ENCODERS
from morelike.errors import UserError
from morelike.index.library import Library
from morelike.teaching.attributes import operations as attributes
from morelike.teaching.options import Taught
from morelike.teaching.sessions import operations as sessions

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


def one_of(library: Library, session: int | None, attribute: int | None) -> Taught:
    if session is not None and attribute is None:
        return sessions.get(library, session)
    if attribute is not None and session is None:
        return attributes.get(library, attribute)
    raise UserError(
        "Give either --session ID or --attribute ID. “morelike collections” lists them."
    )
