"""morelike answers"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from morelike.cli.options import (
    AttributeName,
    ClassifierName,
    DataDir,
    Json,
    SessionName,
    one_of,
    open_library,
)
from morelike.cli.output import say
from morelike.errors import UserError
from morelike.exchange.answer_import import ImportedClasses, classifier_from_table, import_answers
from morelike.exchange.spreadsheet import read_file
from morelike.kinds.registry import KINDS, opened, reading

Encoding = Annotated[
    str | None, Option(help="Of a CSV that is not UTF-8, such as cp1252 or utf-16.")
]


def answers(
    table: Annotated[Path, Argument(help="A CSV or .xlsx of labels, pairs, grades or classes.")],
    session: SessionName = None,
    attribute: AttributeName = None,
    classifier: ClassifierName = None,
    create_in: Annotated[
        str | None,
        Option(metavar="COLLECTION", help="Make a new classifier there, from the table alone."),
    ] = None,
    add_classes: Annotated[
        bool, Option("--add-classes", help="Add the classes that the classifier lacks.")
    ] = False,
    with_guesses: Annotated[
        bool, Option("--with-guesses", help="Also take the rows whose “answered” is false.")
    ] = False,
    skip_unmatched: Annotated[
        bool, Option("--skip-unmatched", help="Leave out rows that match no picture.")
    ] = False,
    encoding: Encoding = None,
    as_json: Json = False,
    data_dir: DataDir = None,
) -> None:
    """Bring answers in from a table."""
    library = open_library(data_dir)
    given = (read_file(table), str(table), skip_unmatched, encoding)
    if create_in is None:
        kind, id = one_of(library, session=session, attribute=attribute, classifier=classifier)
        with opened(library, KINDS[kind], id) as subject:
            outcome = import_answers(
                subject, *given, add_classes=add_classes, with_guesses=with_guesses
            )
    elif session or attribute:
        raise UserError("--create-in makes a classifier. Give its name with --classifier.")
    else:
        collection_id = library.collection_named(create_in).id
        changes = {} if classifier is None else {"name": classifier}
        with reading(library) as snapshot:
            made, outcome = classifier_from_table(
                snapshot, collection_id, changes, *given, with_guesses=with_guesses
            )
        say(f"It is classifier {made.id}.")
    if isinstance(outcome, ImportedClasses):
        if outcome.added_classes:
            say(f"Added classes: {', '.join(outcome.added_classes)}.")
        if outcome.guesses:
            say(f"Guesses left out: {outcome.guesses:,}. --with-guesses takes them as answers.")
    for row in outcome.unmatched:
        say(f"Left out line {row.line}, {row.path}: {row.reason}.")
    counts = f"Imported answers: {outcome.imported:,}. Rows with no answer: {outcome.blank:,}."
    print(outcome.model_dump_json() if as_json else counts)
