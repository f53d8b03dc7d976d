"""The stored thumbnails. Each is named by its image's stamp, and can be made again."""

from pathlib import Path

from morelike.library.library import Library
from morelike.media.decoding import is_whole_jpeg
from morelike.storage.files import write_whole


def of_frame(stamp: str, second: float | None) -> str:
    """The stamp of a clip's frame, or with None of its cover."""
    return stamp if second is None else f"{stamp}-{second:.3f}"


def store(library: Library, collection_id: int, stamp: str, content: bytes) -> None:
    write_whole(_path(library, collection_id, stamp), content, durable=False)


def load(library: Library, collection_id: int, stamp: str) -> bytes | None:
    """None if it was never stored, or a crash has cut it short."""
    try:
        stored = _path(library, collection_id, stamp).read_bytes()
    except FileNotFoundError:
        return None
    return stored if is_whole_jpeg(stored) else None


def stamps(library: Library, collection_id: int) -> list[str]:
    return [file.stem for file in (library.home(collection_id) / "thumbnails").glob("*/*.jpg")]


def _path(library: Library, collection_id: int, stamp: str) -> Path:
    return library.home(collection_id) / "thumbnails" / stamp[:2] / f"{stamp}.jpg"
