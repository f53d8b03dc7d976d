"""morelike bench speed"""

import json
import tempfile
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option

from morelike.bench import data
from morelike.bench.speed import (
    adding,
    albums,
    classifiers,
    commands,
    files,
    pages,
    steps,
    studies,
    timing,
)
from morelike.bench.speed.bench import Bench
from morelike.cli.options import DataDir, Json
from morelike.cli.output import index_with_progress, say
from morelike.errors import UserError, check_choice
from morelike.indexing.manage import folders
from morelike.indexing.scan.files import scan
from morelike.library import images
from morelike.media.formats import has_picture_suffix
from morelike.names import unescape
from morelike.settings import load_settings

_SEPARATE_PARTS = {
    "indexing": files.indexing,
    "decoding": files.decoding_jpegs,
    "rescan": files.rescanning,
    "adding": adding.adding,
    "pages": pages.pages,
    "albums": albums.albums,
    "study": studies.studies,
    "classes": classifiers.classifiers,
    "commands": commands.starting,
}
_PARTS = (*_SEPARATE_PARTS, "step", "million")


def speed(
    folder: Annotated[Path, Argument(help="Photographs, in a folder for each class.")],
    only: Annotated[list[str] | None, Option(help=f"{', '.join(_PARTS)}. Repeatable.")] = None,
    scale: Annotated[float, Option(min=0.001, max=10, help="Of every size.")] = 1,
    out: Annotated[Path, Option(help="The folder for results.json and table.md.")] = Path(
        "bench-results"
    ),
    as_json: Json = False,
    data_dir: DataDir = None,
) -> None:
    """Speed, as ratios to baselines. “million” needs 15 GB in the temporary folder."""
    parts = [check_choice("part", part, _PARTS) for part in only or _PARTS]
    settings, root = load_settings(data_dir), folders.existing_folder(folder)
    scanned = scan(root, [], settings).files
    paths = [file.path for file in scanned if has_picture_suffix(Path(file.path))]
    names, classes = np.unique([path.rpartition("/")[0] for path in paths], return_inverse=True)
    if len(names) < 3:
        raise UserError(f"{folder} needs pictures in three subfolders or more, one for each class.")
    if "indexing" in parts:
        files.check_baseline()

    @cache
    def vectors() -> np.ndarray:
        library, collection = data.encoded(settings, data.Source(root), index_with_progress)
        with library.database.read() as db:
            _, listed = images.listed(db, collection.id, collection.rows + len(paths))
        rows = {image.path: image.row for image in listed}
        if unread := [path for path in paths if path not in rows]:
            raise UserError(
                f"{unread[0]} is not indexed. Mend or remove it, and scan {folder} again."
            )
        return library.vector_file(collection).read(collection.rows)[
            np.array([rows[p] for p in paths])
        ]

    out.mkdir(parents=True, exist_ok=True)
    found = []
    with tempfile.TemporaryDirectory(prefix="morelike-") as scratch:
        pictures = [root / unescape(path) for path in paths]
        bench = Bench(
            settings.apart(Path(scratch).resolve()), pictures, classes, vectors, scale, say
        )
        for part in (part for part in _SEPARATE_PARTS if part in parts):
            say(f"Timing {part}")
            found += _SEPARATE_PARTS[part](bench)
        if "step" in parts or "million" in parts:
            found += steps.steps(bench, million="million" in parts)
    document, table = json.dumps({"comparisons": [*map(asdict, found)]}), timing.as_table(found)
    for name, text in (("results.json", document), ("table.md", table)):
        (out / name).write_text(text + "\n", encoding="utf-8")
    print(document if as_json else table)
