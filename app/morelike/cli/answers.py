"""morelike answers"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from morelike.cli.options import DataDir, Json, checked, one_of, open_library, with_options
from morelike.cli.output import say
from morelike.errors import UserError
from morelike.exchange.tables.answer_import import Imported
from morelike.exchange.tables.spreadsheet import read_file
from morelike.kinds.registry import KINDS, opened, reading

_OPTIONS = {name: kind.table for name, kind in KINDS.items()}


@with_options([*KINDS], _OPTIONS.values())
def answers(
    table: Annotated[
        Path, Argument(help="A CSV, .xlsx or JSON file of answers, such as classes or tags.")
    ],
    *,
    create_in: Annotated[
        str | None,
        Option(metavar="COLLECTION", help="Make a classifier or a tagger there, from the table."),
    ] = None,
    as_json: Json = False,
    data_dir: DataDir = None,
    **options: Any,
) -> None:
    """Bring answers in from a table."""
    library, file = open_library(data_dir), (read_file(table), str(table))
    named = {name: options.pop(name) for name in KINDS}
    outcome: Imported
    if create_in is None:
        name, id = one_of(library, **named)
        with opened(library, KINDS[name].subject, id) as subject:
            outcome = checked(_OPTIONS[name], options, _OPTIONS).into(subject, *file)
    else:
        given = {kind: title for kind, title in named.items() if title is not None}
        if len(given) > 1:
            raise UserError("--create-in makes one subject. Name it with --classifier or --tagger.")
        name = next(iter(given), "classifier")
        collection_id = library.collection_named(create_in).id
        changes = {"name": given[name]} if given else {}
        wanted = checked(_OPTIONS[name], options, _OPTIONS)
        with reading(library) as snapshot:
            made, outcome = wanted.new_subject(snapshot, collection_id, changes, *file)
        say(f"It is {name} {made.id}.")
    for remark in outcome.remarks:
        say(remark)
    for row in outcome.unmatched:
        say(f"Left out line {row.line}, {row.path}: {row.reason}.")
    for answer in outcome.replaced:
        say(f"Replaced the answer on {answer}.")
    counts = f"Imported answers: {outcome.imported:,}. Rows with no answer: {outcome.blank:,}."
    print(outcome.model_dump_json() if as_json else counts)
