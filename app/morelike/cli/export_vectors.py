"""morelike collections vectors"""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from morelike.cli.options import DataDir, Json, check_ending, open_library
from morelike.cli.output import bring_up_to_date, say
from morelike.exchange.export import local_files
from morelike.exchange.vectors import vector_export
from morelike.library.tables import Collection, listed_images
from morelike.names import counted, escape
from morelike.storage.database import count, fetch


def export_vectors(
    name: Annotated[str, Argument(help="The collection's name.")],
    out: Annotated[Path, Option(help="A new .npz file.")],
    as_json: Json = False,
    data_dir: DataDir = None,
) -> None:
    """Export its vectors, paths and ids, for NumPy or for “morelike import”."""
    check_ending(out, ".npz")
    library = open_library(data_dir)
    id = library.collection_named(name).id
    bring_up_to_date(library, id)
    with library.database.read() as db:
        download = vector_export.download(library, db, fetch(db, Collection, id))
        total = count(db, listed_images(id))
    local_files.write_new(out, download.pieces)
    if as_json:
        print(json.dumps({"total": total, "out": escape(out)}))
    else:
        say(f"Exported {counted(total, 'vector')} to {escape(out)}.")
