"""morelike import"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from morelike.cli.options import DataDir, Json
from morelike.cli.output import print_collection, showing_progress
from morelike.library import importing
from morelike.library.indexing import Indexer
from morelike.library.library import Library
from morelike.settings import load_settings


def import_vectors(
    vectors: Annotated[Path, Argument(help="A .npy file with one row for each picture.")],
    name: Annotated[str, Option(help="The collection's name.")],
    table: Annotated[Path | None, Option(help="A CSV whose path column names each row.")] = None,
    root: Annotated[Path | None, Option(help="The folder that those paths lie below.")] = None,
    as_json: Json = False,
    data_dir: DataDir = None,
) -> None:
    """Make a collection from your own vectors."""
    library = Library(load_settings(data_dir))
    collection = importing.import_vectors(library, vectors, name, table, root)
    with showing_progress(library, collection.id):
        Indexer(library, collection.id).run()
    print_collection(library, collection.id, as_json)
