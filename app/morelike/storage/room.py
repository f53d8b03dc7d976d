"""The room on the data folder's disk. Some is kept free, so that answers can still be stored."""

import shutil
from pathlib import Path

from morelike.errors import Unavailable

_KEPT_FREE = 50_000_000


def shortage(folder: Path) -> str | None:
    if shutil.disk_usage(folder).free >= _KEPT_FREE:
        return None
    return (
        f"The disk of the data folder {folder} is full, with under {_KEPT_FREE // 10**6} MB free. "
        "Make room on it, or remove a collection, and then try again. Nothing is lost."
    )


def require(folder: Path) -> None:
    if message := shortage(folder):
        raise Unavailable(message)
