"""morelike answers"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from morelike.cli.options import AttributeName, DataDir, Json, SessionName, one_of, open_library
from morelike.cli.output import say
from morelike.exchange.answer_import import import_answers
from morelike.exchange.spreadsheet import read_file
from morelike.teaching.kinds import KINDS, opened

Encoding = Annotated[
    str | None, Option(help="Of a CSV that is not UTF-8, such as cp1252 or utf-16.")
]


def answers(
    table: Annotated[Path, Argument(help="A CSV or .xlsx of labels, comparisons or grades.")],
    session: SessionName = None,
    attribute: AttributeName = None,
    skip_unmatched: Annotated[
        bool, Option("--skip-unmatched", help="Leave out rows that match no picture.")
    ] = False,
    encoding: Encoding = None,
    as_json: Json = False,
    data_dir: DataDir = None,
) -> None:
    """Bring answers in from a table."""
    library = open_library(data_dir)
    kind, id = one_of(library, session=session, attribute=attribute)
    with opened(library, KINDS[kind], id) as subject:
        outcome = import_answers(subject, read_file(table), str(table), skip_unmatched, encoding)
    for row in outcome.unmatched:
        say(f"Left out line {row.line}, {row.path}: {row.reason}.")
    counts = f"Imported answers: {outcome.imported:,}. Rows with no answer: {outcome.blank:,}."
    print(outcome.model_dump_json() if as_json else counts)
