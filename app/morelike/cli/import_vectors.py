"""morelike import"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from morelike.cli.options import DataDir, Encoding, Json, open_library
from morelike.cli.output import index_with_progress, print_collection, say
from morelike.encoders import ENCODERS
from morelike.exchange.vectors import lost_vectors, vector_import

_FEWEST_FOR_DIRECTIONS = 4


def import_vectors(
    vectors: Annotated[
        Path, Argument(help="A .npy, .npz or Parquet file, with one row for each picture.")
    ],
    name: Annotated[str, Option(help="The collection's name.")],
    table: Annotated[
        Path | None, Option(help="A CSV or .xlsx whose path column names each row.")
    ] = None,
    root: Annotated[Path | None, Option(help="The folder that those paths lie below.")] = None,
    encoder: Annotated[
        str | None, Option(help="The encoder that made them, so that words and uploads work.")
    ] = None,
    update: Annotated[
        bool, Option("--update", help="Add to the collection, and replace rows by path.")
    ] = False,
    column: Annotated[
        str | None, Option(help="The array or column of vectors, if the file has several.")
    ] = None,
    encoding: Encoding = None,
    as_json: Json = False,
    data_dir: DataDir = None,
) -> None:
    """Make a collection from your own vectors."""
    library = open_library(data_dir)
    operation = vector_import.update if update else vector_import.import_vectors
    lost = update and lost_vectors.what_is_missing(library, library.collection_named(name))
    collection = operation(
        library, vectors, name, table, root, encoder, encoding=encoding, column=column
    )
    if lost:
        say(f"{lost} This import has brought back those that it holds. Any others are skipped.")
    index_with_progress(library, collection.id)
    own = ENCODERS.get(collection.encoder or "")
    if own and own.revision != collection.encoder_revision:
        say(f"Another revision of {own.name} made them, so words and uploads will not work.")
    if library.vector_file(collection).read(collection.rows).shape[1] < _FEWEST_FOR_DIRECTIONS:
        say("The default learner compares directions. For so few numbers, choose the “paper” one.")
    print_collection(library, collection.id, as_json)
