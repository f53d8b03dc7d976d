"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from morelike.encoders import DEFAULT_ENCODER, ENCODERS

DataDir = Annotated[
    Path | None,
    Option(help="Where answers, vectors and thumbnails are kept. Also MORELIKE_DATA_DIR."),
]
Name = Annotated[str | None, Option(help="The collection's name. By default, the folder's.")]
EncoderName = Annotated[
    str | None,
    Option(help=f"One of {', '.join(ENCODERS)}. A new collection gets {DEFAULT_ENCODER}."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON document, and nothing else.")]
