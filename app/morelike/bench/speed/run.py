"""morelike bench speed"""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path

import numpy as np

from morelike.bench import data
from morelike.bench.report import Output
from morelike.bench.speed.parts import adding, albums, classes, commands, files, pages, steps, study
from morelike.bench.speed.parts.camera_files import camera_files
from morelike.bench.speed.parts.crowded import crowded
from morelike.bench.speed.parts.culls import culls
from morelike.bench.speed.parts.features import features
from morelike.bench.speed.parts.maps import maps
from morelike.bench.speed.parts.several_folders import several_folders
from morelike.bench.speed.parts.tags import tags
from morelike.bench.speed.timing import as_table
from morelike.bench.speed.workspace import Workspace
from morelike.errors import UserError, check_choice
from morelike.indexing.manage import folders
from morelike.indexing.scan.files import scan
from morelike.library import images
from morelike.media.formats import has_picture_suffix
from morelike.names import unescape
from morelike.settings import Settings

_SEPARATE_PARTS = {
    "indexing": files.indexing,
    "camera": camera_files,
    "decoding": files.decoding_jpegs,
    "rescan": files.rescanning,
    "adding": adding.adding,
    "pages": pages.pages,
    "albums": albums.albums,
    "folders": several_folders,
    "study": study.studies,
    "classes": classes.classifiers,
    "tags": tags,
    "cull": culls,
    "map": maps,
    "commands": commands.starting,
    "crowded": crowded,
    "features": features,
    "ten-million": steps.ten_million,
}
PARTS = (*_SEPARATE_PARTS, "step", "million")
USUAL_PARTS = [part for part in PARTS if part != "ten-million"]  # That one needs 20 GB of disk.


def time_parts(
    names: Sequence[str],
    folder: Path,
    scale: float,
    settings: Settings,
    index: data.Index,
    say: Callable[[str], None],
) -> Output:
    parts, root = [check_choice("part", n, PARTS) for n in names], folders.existing_folder(folder)
    paths = [f.path for f in scan(root, [], settings).files if has_picture_suffix(Path(f.path))]
    subfolders, labels = np.unique([path.rpartition("/")[0] for path in paths], return_inverse=True)
    if len(subfolders) < 3:
        raise UserError(f"{folder} needs pictures in three subfolders or more, one for each class.")
    if "indexing" in parts:
        files.check_baseline()
    pictures = [root / unescape(path) for path in paths]
    vectors, found = cache(partial(_vectors, settings, root, paths, index)), []
    with tempfile.TemporaryDirectory(prefix="morelike-") as scratch:
        apart = settings.apart(Path(scratch).resolve())
        workspace = Workspace(apart, pictures, labels, vectors, scale, say)
        for part in (part for part in _SEPARATE_PARTS if part in parts):
            say(f"Timing {part}")
            found += _SEPARATE_PARTS[part](workspace)
        if "step" in parts or "million" in parts:
            found += steps.steps(workspace, million="million" in parts)
    return Output({"comparisons": [*map(asdict, found)]}, as_table(found))


def _vectors(settings: Settings, root: Path, paths: list[str], index: data.Index) -> np.ndarray:
    library, collection = data.encoded(settings, data.Source(root), index)
    with library.database.read() as db:
        _, listed = images.listed(db, collection.id, collection.rows + len(paths))
    rows = {image.path: image.row for image in listed}
    if unread := [path for path in paths if path not in rows]:
        raise UserError(f"{unread[0]} is not indexed. Mend or remove it, and scan {root} again.")
    return library.vector_file(collection).read(collection.rows)[np.array([rows[p] for p in paths])]
