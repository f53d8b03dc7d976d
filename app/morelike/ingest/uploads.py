"""Pictures from outside any collection. They are kept whole, for any encoder to read."""

import hashlib
import io
from functools import lru_cache
from pathlib import Path

from PIL.Image import Image

from morelike.collections.tables import Upload
from morelike.encoders.base import Encoder, Vector
from morelike.errors import NotFound, TooLarge, UserError
from morelike.index.library import Library
from morelike.media import decoding
from morelike.storage.database import fetch
from morelike.storage.files import write_whole


def add(library: Library, content: bytes) -> Upload:
    settings = library.settings
    if len(content) > settings.max_upload_mb * 1e6:
        raise TooLarge(
            f"The upload is larger than {settings.max_upload_mb:g} MB. Send a smaller picture, "
            "or raise MORELIKE_MAX_UPLOAD_MB."
        )
    decoding.decode(io.BytesIO(content), settings.max_upload_megapixels)
    upload = Upload(content_hash=hashlib.sha256(content).hexdigest())
    write_whole(_path(library, upload), content)
    with library.database.write() as db:
        db.add(upload)
    return upload


def large(library: Library, upload_id: int) -> Image:
    with _existing(_find(library, upload_id)).open("rb") as file:
        side = decoding.PREVIEW_SIDE // 2
        return decoding.decode(file, library.settings.max_megapixels, side).picture


def content_hash(library: Library, upload_id: int) -> str:
    return _find(library, upload_id).name


def thumbnail(library: Library, upload_id: int) -> bytes:
    picture = _picture(_find(library, upload_id), library.settings.max_megapixels)
    return decoding.as_jpeg(picture, decoding.THUMBNAIL_SIDE)


def vector(library: Library, upload_id: int, encoder: Encoder) -> Vector:
    try:
        return _encode(_find(library, upload_id), encoder, library.settings.max_megapixels)
    except NotFound as error:
        raise UserError(f"{error} Upload the picture again.") from None


@lru_cache(maxsize=1024)  # A path names its content, so its vector never changes.
def _encode(path: Path, encoder: Encoder, max_megapixels: float) -> Vector:
    return encoder.encode(_picture(path, max_megapixels))


def _picture(path: Path, max_megapixels: float) -> Image:
    with _existing(path).open("rb") as file:
        return decoding.decode(file, max_megapixels).picture


def _existing(path: Path) -> Path:
    if not path.exists():
        raise NotFound(f"The uploaded file {path.name} is gone from the data folder.")
    return path


def _find(library: Library, upload_id: int) -> Path:
    with library.database.read() as db:
        return _path(library, fetch(db, Upload, upload_id))


def _path(library: Library, upload: Upload) -> Path:
    return library.settings.data_dir / "uploads" / upload.content_hash
