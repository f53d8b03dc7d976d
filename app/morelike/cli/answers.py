"""morelike answers"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from morelike.attributes.importing import import_answers
from morelike.cli.options import AttributeId, DataDir, Json, SessionId, one_of
from morelike.cli.output import say
from morelike.library.library import Library
from morelike.library.spreadsheet import read_file
from morelike.sessions.importing import import_labels
from morelike.settings import load_settings


def answers(
    table: Annotated[Path, Argument(help="A CSV of labels, comparisons or grades.")],
    session: SessionId = None,
    attribute: AttributeId = None,
    skip_unmatched: Annotated[
        bool, Option("--skip-unmatched", help="Leave out rows that match no picture.")
    ] = False,
    as_json: Json = False,
    data_dir: DataDir = None,
) -> None:
    """Bring answers in from a table."""
    library = Library(load_settings(data_dir))
    taught, operation = (
        one_of(library, session, attribute),
        import_labels if session else import_answers,
    )
    outcome = operation(library, taught.id, read_file(table), str(table), skip_unmatched)
    for row in outcome.unmatched:
        say(f"Left out line {row.line}, {row.path}: {row.reason}.")
    counts = f"Imported answers: {outcome.imported:,}. Rows with no answer: {outcome.blank:,}."
    print(outcome.model_dump_json() if as_json else counts)
