"""The speed of indexing, decoding and rescanning."""

import importlib.util
import io
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from morelike.bench.searches.user import average_precision
from morelike.bench.speed.timing import COMMAND, Comparison, run, seconds_of
from morelike.bench.speed.workspace import Workspace
from morelike.encoders.siglip2 import CHECKPOINT, Siglip2
from morelike.errors import UserError
from morelike.indexing.indexer import Indexer
from morelike.indexing.manage import folders
from morelike.library import images
from morelike.library.library import Library
from morelike.media import decoding

_CAMERA_SIZE = (4000, 3000)
_MODEL_INPUT = (224, 224)


def check_baseline() -> None:
    if importlib.util.find_spec("transformers") is None:
        raise UserError(
            "The baseline of indexing is transformers. Install morelike's torch extra, or name "
            "the other parts with --only."
        )


def indexing(workspace: Workspace) -> list[Comparison]:
    folder, classes = workspace.copy_of_sample("sample", workspace.size(1000))
    data_dir, output = (
        workspace.settings.data_dir / "indexed",
        workspace.settings.data_dir / "theirs.npy",
    )
    Siglip2(workspace.settings).load()  # Downloading and converting happen once, and are not timed.
    script, env = Path(__file__).with_name("with_transformers.py"), workspace.env(data_dir)
    ours = seconds_of(partial(run, *COMMAND, "index", folder, env=env))
    arguments = (script, folder, CHECKPOINT.repository, CHECKPOINT.revision, output)
    theirs = seconds_of(partial(run, sys.executable, "-P", *arguments, env=env))
    library = Library(workspace.settings.apart(data_dir))
    collection = library.collection(1)
    with library.database.read() as db:
        listed = sorted(images.listed(db, 1, len(classes))[1], key=lambda image: image.path)
    rows = np.array([image.row for image in listed])
    vectors = library.vector_file(collection).read(collection.rows)[rows]
    facts = {"MAP": _retrieval(vectors, classes), "its MAP": _retrieval(np.load(output), classes)}
    what = f"Indexing {len(classes):,} pictures, whole command"
    return [Comparison(what, ours, "transformers, float32", theirs, facts)]


def _retrieval(vectors: np.ndarray, classes: np.ndarray) -> float:
    """MAP by cosine, with every picture as a query."""
    hits = classes[np.argsort(-vectors @ vectors.T, axis=1)[:, 1:]] == classes[:, None]
    return float(np.mean([average_precision(row) for row in hits if row.any()]))


def decoding_jpegs(workspace: Workspace) -> list[Comparison]:
    jpegs = [like_a_camera(file) for file in workspace.files[:: len(workspace.files) // 8 + 1]]

    def ours(jpeg: bytes) -> Image.Image:
        return decoding.decode(io.BytesIO(jpeg), workspace.settings.max_megapixels).picture

    def in_full(jpeg: bytes) -> Image.Image:
        return Image.open(io.BytesIO(jpeg)).convert("RGB")

    def each(decode: Callable[[bytes], Image.Image]) -> None:
        for picture in map(decode, jpegs):
            picture.resize(_MODEL_INPUT, Image.Resampling.BILINEAR)
            decoding.as_jpeg(picture, decoding.THUMBNAIL_SIDE)

    taken = [seconds_of(partial(each, decode), 5) / len(jpegs) for decode in (ours, in_full)]
    facts = {"MB a file": round(sum(map(len, jpegs)) / len(jpegs) / 1e6, 1)}
    return [
        Comparison("Decoding a 12-megapixel JPEG", taken[0], "Pillow, in full", taken[1], facts)
    ]


def like_a_camera(file: Path) -> bytes:
    """Enlarged, with grain, so that the file has a photograph's size."""
    with file.open("rb") as opened:
        large = decoding.decode(opened, 500).picture.resize(_CAMERA_SIZE, Image.Resampling.BICUBIC)
    grain = np.random.default_rng(0).normal(0, 4, (*_CAMERA_SIZE[::-1], 1)).astype(np.int16)
    jpeg = io.BytesIO()
    Image.fromarray((np.asarray(large) + grain).clip(0, 255).astype(np.uint8)).save(
        jpeg, "JPEG", quality=90
    )
    return jpeg.getvalue()


def rescanning(workspace: Workspace) -> list[Comparison]:
    folder, count = workspace.settings.data_dir / "many", workspace.size(100_000)
    for number in range(count):
        if number % 200 == 0:
            (album := folder / str(number // 5000) / str(number)).mkdir(parents=True)
            picture = io.BytesIO()
            Image.new("L", (8, 8), number // 200 % 256).save(picture, "BMP")
        (album / f"{number}.bmp").write_bytes(picture.getvalue())
    library = workspace.library("rescanned")

    def scan() -> None:
        Indexer(library, folders.add_folder(library, folder, encoder="pixels").id).run()

    def walk() -> None:
        for parent, _, names in os.walk(folder):
            for name in names:
                os.stat(os.path.join(parent, name))

    scan()
    what = f"Rescanning {count:,} unchanged files"
    return [Comparison(what, seconds_of(scan, 5), "os.walk with stat", seconds_of(walk, 5))]
