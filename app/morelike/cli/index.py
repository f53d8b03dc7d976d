"""morelike index"""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from morelike.cli.options import DataDir, EncoderName, Json, Name
from morelike.cli.output import print_collection, say, showing_progress
from morelike.index.library import Library
from morelike.ingest import cluster, folders
from morelike.ingest.indexing import Indexer
from morelike.ingest.readers import on_this_machine
from morelike.settings import load_settings


def index(
    folder: Annotated[Path, Argument(help="The folder of pictures. It is only ever read.")],
    name: Name = None,
    encoder: EncoderName = None,
    exclude: Annotated[
        list[str] | None,
        Option(metavar="GLOB", help="Leave out such names or paths. Repeatable, and remembered."),
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Encode on this Dask scheduler's workers.")
    ] = None,
    as_json: Json = False,
    data_dir: DataDir = None,
) -> None:
    """Index a folder, or bring its collection up to date."""
    folder = folders.existing_folder(folder)
    # First, so that a scheduler that cannot be reached changes nothing.
    with cluster.connected(scheduler) if scheduler else nullcontext(on_this_machine) as reader:
        library = Library(load_settings(data_dir))
        collection = folders.add_folder(
            library, folder, name, encoder, exclude, may_encode_again=True
        )
        indexer = Indexer(library, collection.id, reader=reader)
        try:
            with showing_progress(library, collection.id):
                indexer.run()
        except KeyboardInterrupt:
            say("Stopped. The same command carries on from here.")
            raise
    print_collection(library, collection.id, as_json, encoded=indexer.encoded)
