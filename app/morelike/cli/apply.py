"""morelike apply"""

import os
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from morelike.cli import exporting
from morelike.cli.options import DataDir, checked, open_library, with_options
from morelike.cli.output import bring_up_to_date, index_with_progress, say, summary
from morelike.encoders import ENCODERS
from morelike.errors import UserError
from morelike.exchange.models import saved_models
from morelike.exchange.tables.spreadsheet import read_file
from morelike.indexing.manage import folders
from morelike.kinds.registry import MODELS, reading
from morelike.library.library import Library
from morelike.names import escape, printable_name, unused_name
from morelike.teaching import editing


@with_options([], exporting.OPTIONS.values())
def apply(
    model: Annotated[Path, Argument(help="A file from “morelike export --model”, or the page.")],
    folder: Annotated[str, Argument(help="A folder of pictures, or a collection's name.")],
    *,
    scope: exporting.Scope = None,
    format: exporting.Format = None,
    out: exporting.Out = None,
    keep: Annotated[bool, Option("--keep", help="Keep it there, to go on teaching it.")] = False,
    unfiltered: Annotated[
        bool, Option("--unfiltered", help="Drop its filter even in its own folder.")
    ] = False,
    as_json: exporting.AsJson = False,
    data_dir: DataDir = None,
    **options: Any,
) -> None:
    """Score a folder or a collection with a saved model, or sort it into the model's classes."""
    format = exporting.chosen_format(format, out, as_json)
    saved = MODELS.read(read_file(model), str(model))
    known = exporting.OPTIONS[saved.subjects[0].kind.kind]
    wanted = checked(known, options | {"format": format, "scope": scope}, exporting.OPTIONS)
    library = open_library(data_dir)
    if os.path.isdir(os.path.expanduser(folder)) or os.sep in folder:
        collection_id = _indexed(library, folders.existing_folder(folder), saved.encoder.name)
    else:
        collection_id = library.collection_named(folder).id
        bring_up_to_date(library, collection_id)
    with reading(library) as snapshot:
        made = saved_models.load(snapshot, collection_id, saved, unfiltered)
    try:
        with made[0].afresh() as subject:
            if filters := subject.settings.filters.stored():
                say(f"The model was taught here with the filter {filters}. --unfiltered drops it.")
            export = wanted.of_subject(subject, is_final=True)
        exporting.write(export, format, out)
    finally:
        if keep:
            say(f"It is kept as {made[0].kind} {made[0].id}.")
        for subject in [] if keep else made:
            editing.remove(subject)


def _indexed(library: Library, folder: Path, encoder: str | None) -> int:
    """The folder's collection with that encoder. One with another encoder is left as it is."""
    every = library.collections()
    fitting = [c for c in every if (c.places, c.encoder) == ({"": escape(folder)}, encoder)]
    if fitting:
        id = folders.request_scan(library, fitting[0].id).id
    elif encoder not in ENCODERS:  # A file must not make us download a model of its choice.
        way_out = f"Index it with --encoder {encoder}" if encoder else "Import its vectors"
        raise UserError(
            f"The model needs other vectors than {escape(folder)} has. {way_out} first."
        )
    else:
        free = unused_name(printable_name(escape(folder.name)), (c.name for c in every))
        id = folders.add_folder(library, folder, free, encoder).id
    index_with_progress(library, id)
    say(summary(library, id))
    return id
