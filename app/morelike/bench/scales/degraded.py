"""Qualities that vary within classes: copies of pictures, blurred or darkened by known amounts."""

import csv
import hashlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import ImageEnhance, ImageFilter
from PIL.Image import Image

from morelike.bench.data import Source
from morelike.errors import UserError, check_choice
from morelike.indexing.manage import folders
from morelike.indexing.scan.files import scan
from morelike.media import decoding
from morelike.names import unescape
from morelike.settings import Settings
from morelike.storage.files import write_whole

_PICTURES = 600
_LEVELS = 5
_SIDE = 256


def _blur(picture: Image, level: int) -> Image:
    return picture.filter(ImageFilter.GaussianBlur(0.5 * level))


def _darken(picture: Image, level: int) -> Image:
    return ImageEnhance.Brightness(picture).enhance(0.7**level)


Change = Callable[[Image, int], Image]
QUALITIES: dict[str, Change] = {"blur": _blur, "darkness": _darken}


def degrade(settings: Settings, source: Source, quality: str) -> Source:
    """A sample of the folder's pictures, each at a random level, and their table."""
    change = QUALITIES[check_choice("quality", quality, QUALITIES)]
    if source.path is None or source.path.is_file():
        raise UserError("--degrade changes pictures, so it needs a folder of them.")
    root = folders.existing_folder(source.path)
    files = scan(root, [], settings).files
    # Other files get other levels, so their copies need another folder.
    name = f"{quality}-{hashlib.sha256(repr((root, files)).encode()).hexdigest()[:8]}"
    folder = settings.data_dir / "bench" / "degraded" / name
    random, rows = np.random.default_rng(0), []
    for index in random.permutation(len(files)):
        level, target = int(random.integers(_LEVELS)), folder / f"{index}.jpg"
        if target.exists() or _write(root / unescape(files[index].path), target, change, level):
            rows.append((target.name, level))
        if len(rows) == _PICTURES:
            break
    if not rows:
        raise UserError(f"{root} holds no picture that can be read. Give another folder.")
    with folder.with_suffix(".csv").open("w", newline="") as table:
        csv.writer(table).writerows([("path", quality), *rows])
    return Source(folder, folder.with_suffix(".csv"), source.encoder)


def _write(original: Path, target: Path, change: Change, level: int) -> bool:
    try:
        with original.open("rb") as file:
            picture = decoding.decode(file, 500).picture
    except UserError:
        return False  # Not a picture; the sample takes another file.
    picture.thumbnail((_SIDE, _SIDE))
    write_whole(target, decoding.as_jpeg(change(picture, level), _SIDE), durable=False)
    return True
