"""Pictures from outside any collection. They are kept whole, for any encoder to read."""

import hashlib
import io
from functools import lru_cache
from pathlib import Path

from PIL.Image import Image

from morelike.encoders.base import Encoder, Vector
from morelike.errors import NotFound, TooLarge, UserError
from morelike.library.library import Library
from morelike.library.tables import Collection, Upload
from morelike.media import decoding
from morelike.storage.database import Transaction, fetch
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
    write_whole(_path(library, upload.content_hash), content)
    with library.database.write() as db:
        db.add(upload)
    return upload


def large(library: Library, upload_id: int) -> Image:
    with library.database.read() as db:
        path = _path(library, content_hash(db, upload_id))
    return _picture(path, library.settings.max_megapixels, decoding.PREVIEW_SIDE // 2)


def preview(library: Library, upload_id: int) -> bytes:
    return decoding.as_preview(large(library, upload_id))


def content_hash(db: Transaction, upload_id: int) -> str:
    return fetch(db, Upload, upload_id).content_hash


def thumbnail(library: Library, db: Transaction, upload_id: int) -> bytes:
    picture = _picture(_path(library, content_hash(db, upload_id)), library.settings.max_megapixels)
    return decoding.as_jpeg(picture, decoding.THUMBNAIL_SIDE)


def vector(library: Library, db: Transaction, upload_id: int, collection: Collection) -> Vector:
    encoder = library.encoder_for_query(collection)
    try:
        path = _path(library, content_hash(db, upload_id))
        return _encode(path, encoder, library.settings.max_megapixels)
    except NotFound as error:
        raise UserError(f"{error} Upload the picture again.") from None


@lru_cache(maxsize=1024)  # A path names its content, so its vector never changes.
def _encode(path: Path, encoder: Encoder, max_megapixels: float) -> Vector:
    return encoder.encode(_picture(path, max_megapixels))


def _picture(path: Path, max_megapixels: float, side: int = decoding.ENCODER_SIDE) -> Image:
    if not path.exists():
        raise NotFound(f"The uploaded file {path.name} is gone from the data folder.")
    with path.open("rb") as file:
        return decoding.decode(file, max_megapixels, side).picture


def _path(library: Library, content_hash: str) -> Path:
    return library.settings.data_dir / "uploads" / content_hash
