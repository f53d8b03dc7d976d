"""morelike sidecars"""

from shlex import quote
from typing import Annotated, Any

from typer import Exit, Option

from morelike.cli.exporting import OPTIONS, Scope, export_of
from morelike.cli.options import DataDir, Json, one_of, open_library, with_options
from morelike.cli.output import say
from morelike.errors import UserError
from morelike.exchange.in_place import writings
from morelike.kinds.registry import KINDS
from morelike.names import printable

Undo = Annotated[
    str | None, Option(metavar="COLLECTION", help="Undo the latest writing in this collection.")
]


@with_options([*KINDS, "album"], OPTIONS.values(), without=("format", "split", "seed", "with_none"))
def sidecars(
    *,
    scope: Scope = None,
    undo: Undo = None,
    as_json: Json = False,
    data_dir: DataDir = None,
    **options: Any,
) -> None:
    """Write keywords and stars into the XMP sidecars beside a list's pictures, or undo that."""
    library = open_library(data_dir)
    if undo is not None:
        if scope or any(value is not None for value in options.values()):
            raise UserError("--undo takes back all of the latest writing. Give it alone.")
        outcome = writings.undo(library, library.collection_named(undo))
    else:
        name, id = one_of(library, **{each: options.pop(each) for each in (*KINDS, "album")})
        if name == "album" and scope:
            raise UserError("An album is one list. Leave --scope out.")
        with export_of(library, name, id, options | {"format": "xmp", "scope": scope}) as export:
            pass  # It is final, so the snapshot need not stay open while files are written.
        outcome = writings.write(library, export)
        if outcome.written:
            say(f"This can be undone: morelike sidecars --undo {quote(export.collection.name)}")
    print(outcome.model_dump_json() if as_json else printable(outcome.summary))
    for file in outcome.left_alone:
        say(f"Left {file.path} alone. {file.reason}")
    for line in (*outcome.notes, *(f"{name}: {step}" for name, step in outcome.next_steps.items())):
        say(line)
    if outcome.left_alone:
        raise Exit(1)
