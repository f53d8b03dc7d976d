"""What other packages need to know of RAW files. `formats/raw.py` reads them."""

from pathlib import Path
from typing import BinaryIO

from morelike.media.formats import raw

MEDIA_TYPE = raw.MEDIA_TYPE


def open_picture(path: Path) -> BinaryIO:
    return path.open("rb")
