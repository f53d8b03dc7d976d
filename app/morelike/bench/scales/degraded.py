"""Qualities that vary within classes: copies of pictures, changed by known amounts."""

import csv
import hashlib
from collections.abc import Callable
from dataclasses import dataclass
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

_LEVELS = 5
Change = Callable[[Image, float], Image]


def _blur(picture: Image, radius: float) -> Image:
    return picture.filter(ImageFilter.GaussianBlur(radius))


def _light(picture: Image, factor: float) -> Image:
    return ImageEnhance.Brightness(picture).enhance(factor)


@dataclass(frozen=True)
class Degradation:
    changes: dict[str, Change]  # By the name of the quality. Each takes a level.
    pictures: int = 600
    side: int = 256
    seed: int = 0
    draw: Callable[[np.random.Generator], float] = lambda random: int(random.integers(_LEVELS))


DEGRADATIONS = {
    "blur": Degradation({"blur": lambda picture, level: _blur(picture, 0.5 * level)}),
    "darkness": Degradation({"darkness": lambda picture, level: _light(picture, 0.7**level)}),
    "mixed": Degradation(
        {
            "blur": lambda picture, level: _blur(picture, 2.5 * level),
            "colour": lambda picture, level: ImageEnhance.Color(picture).enhance(0.3 + 1.2 * level),
            "light": lambda picture, level: _light(picture, 0.4 + 0.9 * level),
        },
        pictures=400,
        side=512,
        seed=1,
        draw=lambda random: round(random.random(), 3),
    ),
}


def degrade(settings: Settings, source: Source, quality: str) -> Source:
    """A sample of the folder's pictures, each at random levels, and their table."""
    how = DEGRADATIONS[check_choice("quality", quality, DEGRADATIONS)]
    if source.path is None or source.path.is_file():
        raise UserError("--degrade changes pictures, so it needs a folder of them.")
    root = folders.existing_folder(source.path)
    files = scan(root, [], settings).files
    # Other files get other levels, so their copies need another folder.
    name = f"{quality}-{hashlib.sha256(repr((root, files)).encode()).hexdigest()[:8]}"
    folder = settings.data_dir / "bench" / "degraded" / name
    random, rows = np.random.default_rng(how.seed), []
    for index in random.permutation(len(files)):
        levels, target = [how.draw(random) for _ in how.changes], folder / f"{index}.jpg"
        if target.exists() or _write(root / unescape(files[index].path), target, how, levels):
            rows.append((target.name, *levels))
        if len(rows) == how.pictures:
            break
    if not rows:
        raise UserError(f"{root} holds no picture that can be read. Give another folder.")
    with folder.with_suffix(".csv").open("w", newline="") as table:
        csv.writer(table).writerows([("path", *how.changes), *rows])
    return Source(folder, folder.with_suffix(".csv"), source.encoder)


def _write(original: Path, target: Path, how: Degradation, levels: list[float]) -> bool:
    try:
        with original.open("rb") as file:
            picture = decoding.decode(file, 500).picture
    except UserError:
        return False  # Not a picture; the sample takes another file.
    picture.thumbnail((how.side, how.side))
    for change, level in zip(how.changes.values(), levels, strict=True):
        picture = change(picture, level)
    write_whole(target, decoding.as_jpeg(picture, how.side), durable=False)
    return True
