"""The demo: the 1,797 handwritten digits that come with scikit-learn, drawn as pictures.

They are E. Alpaydin and C. Kaynak's, from the UCI Machine Learning Repository.
"""

import io

import numpy as np
from PIL import Image, ImageOps

from morelike.indexing.manage import folders
from morelike.library.library import Library
from morelike.library.tables import Collection
from morelike.names import escape
from morelike.storage.files import write_whole

_NAME = "Demo: handwritten digits"
_SIDE = 160


def add_demo(library: Library) -> Collection:
    from sklearn.datasets import load_digits  # Slow to import.

    folder = library.settings.data_dir / "demo"
    digits = load_digits()
    for index, (ink, digit) in enumerate(zip(digits.images, digits.target, strict=True)):
        path = folder / f"{index:04}-{digit}.jpg"
        if not path.exists():
            write_whole(path, _draw(ink), durable=False)
    known = [c.name for c in library.collections() if c.folder == escape(folder)]
    return folders.add_folder(library, folder, known[0] if known else _NAME, "pixels")


def digit_of(path: str) -> str:
    return path.removesuffix(".jpg")[-1]


def _draw(ink: np.ndarray) -> bytes:
    """Enlarge 8 × 8 values from 0 to 16 into a stroke on paper."""
    small = Image.fromarray((np.pad(ink, 1) * 255 / 16).astype(np.uint8))
    large = small.resize((_SIDE, _SIDE), Image.Resampling.BICUBIC)
    stroke = large.point([min(255, max(0, (value - 70) * 2)) for value in range(256)])
    content = io.BytesIO()
    ImageOps.colorize(stroke, black="#f6f1e7", white="#23304a").save(content, "JPEG", quality=90)
    return content.getvalue()
