"""Writes a collection's vectors as an .npz file, which NumPy opens and vector_import.py takes back.

Only a batch of images is in memory at a time. The database is read first, into a temporary file,
because the transaction ends before the download does.
"""

import io
import itertools
import json
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from typing import IO, Any

import numpy as np
import sqlalchemy as sa

from morelike import __version__
from morelike.errors import TooLarge
from morelike.exchange.export import zipping
from morelike.exchange.export.formats import Download, file_stem
from morelike.exchange.vectors.files.contents import (
    ENCODER,
    IDS,
    MOST_GB_OF_PATHS,
    REVISION,
    VERSION,
)
from morelike.library import lookup
from morelike.library.library import Library
from morelike.library.tables import Collection, Image, listed_images
from morelike.storage.database import Transaction

MEDIA_TYPE = "application/octet-stream"  # Safari would unpack a download that is called a ZIP.
_IMAGES_A_BATCH = 2000
_COLUMNS = ("id", "row", "path")


def download(library: Library, db: Transaction, collection: Collection) -> Download:
    """Of the images that are listed, in order of id. Missing ones are left out."""
    images = listed_images(collection.id)
    size = images.with_only_columns(sa.func.count(), sa.func.max(sa.func.length(Image.path)))
    count, longest = db.execute(size).one()
    if not count:
        raise lookup.nothing_to_search(collection)
    text = np.dtype(f"<U{longest}")
    if count * text.itemsize > MOST_GB_OF_PATHS * 1e9:
        paths = images.with_only_columns(sa.func.substr(Image.path, 1, 60))
        start = db.scalar(paths.where(sa.func.length(Image.path) == longest))
        raise TooLarge(
            f"The path that begins {start!r} has {longest:,} characters. NumPy pads every path to "
            f"that length, which would take more than {MOST_GB_OF_PATHS} GB. Shorten that path."
        )
    vectors = library.vector_file(collection).read(collection.rows)
    batches = _spooled(library, db, images)

    def column(name: str, bytes_each: int) -> Iterator[list[Any]]:
        step = max(1, zipping.BYTES_A_PIECE // bytes_each)
        batches.seek(0)
        for line in batches:
            cells = json.loads(line)[_COLUMNS.index(name)]
            yield from (cells[start : start + step] for start in range(0, len(cells), step))

    def pieces() -> Iterator[bytes]:
        ids, rows = np.dtype("<i8"), column("row", vectors[0].nbytes)
        facts = {
            VERSION: __version__,
            ENCODER: collection.encoder,
            REVISION: collection.encoder_revision,
        }
        members = [
            _array("vectors", vectors.dtype, (count, vectors.shape[1]), (vectors[r] for r in rows)),
            _array("paths", text, (count,), column("path", text.itemsize)),
            _array(IDS, ids, (count,), column("id", ids.itemsize)),
            *(_array(n, np.array(v or "").dtype, (), [v or ""]) for n, v in facts.items()),
        ]
        with batches:
            yield from filter(None, zipping.zipped(members))

    return Download(f"{file_stem(collection.name)}-vectors.npz", MEDIA_TYPE, pieces())


def _spooled(library: Library, db: Transaction, images: sa.Select[Image]) -> IO[bytes]:
    """A file with a line of JSON for each batch of images, which holds a list for each column."""
    query = images.with_only_columns(*(getattr(Image, name) for name in _COLUMNS))
    query = query.order_by(Image.id).execution_options(yield_per=_IMAGES_A_BATCH)
    file = tempfile.TemporaryFile(dir=library.settings.data_dir)  # noqa: SIM115
    for batch in db.execute(query).partitions():
        file.write(json.dumps([*zip(*batch, strict=True)]).encode() + b"\n")
    return file


def _array(
    name: str, dtype: np.dtype, shape: tuple[int, ...], parts: Iterable[object]
) -> zipping.Member:
    header, fields = io.BytesIO(), {"descr": dtype.str, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(header, fields)
    entry = zipfile.ZipInfo(f"{name}.npy")
    # From the size, zipfile knows beforehand whether the entry needs the format for 4 GB and more.
    entry.file_size = header.tell() + dtype.itemsize * int(np.prod(shape))
    # Text is mostly padding, which packs to nothing. Vectors would take long, and gain little.
    entry.compress_type = zipfile.ZIP_DEFLATED if dtype.kind == "U" else zipfile.ZIP_STORED
    content = (np.asarray(part, dtype).tobytes() for part in parts)
    return entry, itertools.chain([header.getvalue()], content)
