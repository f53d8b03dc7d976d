"""morelike index"""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from morelike.cli.options import DataDir, EncoderName, Json, Name, Regions, open_library
from morelike.cli.output import index_with_progress, print_collection, progress_bar, say
from morelike.indexing.manage import folders
from morelike.indexing.read import cluster
from morelike.indexing.read.readers import on_this_machine


def index(
    folder: Annotated[Path, Argument(help="The folder of pictures. Indexing only reads it.")],
    name: Name = None,
    encoder: EncoderName = None,
    exclude: Annotated[
        list[str] | None,
        Option(metavar="GLOB", help="Leave out such names or paths. Repeatable, and remembered."),
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Encode on this Dask scheduler's workers.")
    ] = None,
    regions: Regions = None,
    as_json: Json = False,
    data_dir: DataDir = None,
) -> None:
    """Index a folder, or bring its collection up to date."""
    folder = folders.existing_folder(folder)
    # First, so that a scheduler that cannot be reached changes nothing.
    with cluster.connected(scheduler) if scheduler else nullcontext(on_this_machine) as reader:
        library = open_library(data_dir)
        try:
            with progress_bar() as show:
                collection = folders.add_folder(
                    library,
                    folder,
                    name,
                    encoder,
                    exclude,
                    may_encode_again=True,
                    fetch_first=show,
                    regions=regions,
                )
            encoded = index_with_progress(library, collection.id, reader)
        except KeyboardInterrupt:
            say("Stopped. The same command carries on from here.")
            raise
    print_collection(library, collection.id, as_json, encoded=encoded)
