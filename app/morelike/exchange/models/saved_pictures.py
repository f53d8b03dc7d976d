"""The pictures of a saved model: each with its vector, so that it can teach in any collection."""

import base64
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Annotated

import numpy as np
import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, Field

from morelike.errors import Conflict, UserError
from morelike.library import extras, images
from morelike.library.library import Library
from morelike.library.tables import Collection, Guest, Image
from morelike.library.vectors.file import FLOAT, fingerprint
from morelike.selection.snapshot import Snapshot
from morelike.storage.database import Transaction, count, in_parts
from morelike.teaching.answers import Answer

SavedText = Annotated[str, Field(max_length=4096, pattern=r"^[^\x00]*$")]
Index = Annotated[int, Field(ge=0)]  # Into the file's pictures or attributes.


class Saved(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, serialize_by_alias=True)


class SavedEncoder(Saved):
    name: SavedText | None  # None for imported vectors.
    revision: SavedText | None
    dimensions: int


class SavedPicture(Saved):
    path: SavedText
    content_hash: SavedText | None  # SHA-256 of the file.
    vector: str  # Little-endian float32, in base64.
    looks: str | None = Field(None, exclude_if=lambda looks: looks is None)  # Its record, likewise.


class Examples:
    """Gathers the pictures that a model refers to."""

    def __init__(self, snapshot: Snapshot, collection: Collection) -> None:
        self._db, self._collection = snapshot.db, collection
        self._library = snapshot.library
        self._vectors = snapshot.library.vector_file(collection).read(collection.rows)
        self._indices: dict[int, int] = {}
        self.pictures: list[SavedPicture] = []
        self.encoder = SavedEncoder(
            name=collection.encoder,
            revision=collection.encoder_revision,
            dimensions=self._vectors.shape[1],
        )

    def add(self, path: str, content_hash: str | None, vector: np.ndarray) -> int:
        text = as_text(vector)
        self.pictures.append(SavedPicture(path=path, content_hash=content_hash, vector=text))
        return len(self.pictures) - 1

    def indices(self, ids: Sequence[int]) -> list[int]:
        new = [id for id in dict.fromkeys(ids) if id not in self._indices]
        for image in images.with_ids(self._db, self._collection.id, new):
            vector = self._vector_of(image)
            self._indices[image.id] = self.add(image.path, image.content_hash, vector)
        return [self._indices[id] for id in ids]

    def with_indices(self, answers: Sequence[Answer]) -> Iterator[tuple[Answer, int, int]]:
        """Each answer, with the indices of its left and right pictures."""
        indices = self.indices([id for each in answers for id in (each.left_id, each.right_id)])
        return zip(answers, indices[::2], indices[1::2], strict=True)

    def add_looks(self, answers: Sequence[Answer]) -> None:
        """Give the answers' pictures their looks. These are large, and only scales use them."""
        ids = [*dict.fromkeys(id for each in answers for id in (each.left_id, each.right_id))]
        stored = self._library.stored(self._collection, "looks")
        slots = {row: slot for slot, row in enumerate(stored.rows.tolist())} if stored else {}
        own = {"collection_id": self._collection.id, "encoding": self._collection.encoding}
        brought = dict(
            self._db.execute(sa.select(Guest.image_id, Guest.looks).filter_by(**own)).all()
        )
        found = images.with_ids(self._db, self._collection.id, ids)
        for image, index in zip(found, self.indices(ids), strict=True):
            record = brought.get(image.id)
            if stored and image.row in slots:
                record = stored.records[slots[image.row]].tobytes()
            self.pictures[index].looks = base64.b64encode(record).decode() if record else None

    def _vector_of(self, image: Image) -> np.ndarray:
        if image.row is not None and image.row < len(self._vectors):
            return self._vectors[image.row]
        fitting = Guest.encoding == self._collection.encoding
        stored = self._db.scalar(sa.select(Guest.vector).where(Guest.image_id == image.id, fitting))
        if stored is None:
            raise Conflict(
                f"{image.path} has been answered, but has no vector from this encoder. Wait until "
                "indexing ends, bring back its file or its encoder, or take that answer back."
            )
        return np.frombuffer(stored, FLOAT)


def check_encoder(saved: SavedEncoder, own: SavedEncoder, collection: Collection) -> None:
    if saved == own:
        return
    theirs, ours = (e.name or f"imported vectors of {e.dimensions} numbers" for e in (saved, own))
    if theirs == ours:
        theirs, ours = f"{theirs} ({saved.revision})", f"{ours} ({own.revision})"
    raise Conflict(
        f"The model was taught on {theirs}, but “{collection.name}” has {ours}, and the two "
        "cannot be compared. Use a collection with the model's encoder, or bring the answers in "
        "as a CSV."
    )


def images_of(
    db: Transaction, collection: Collection, pictures: Sequence[SavedPicture], dimensions: int
) -> list[Image]:
    """Each picture's image: one with its content or its vector, or else a new guest."""
    vectors = [from_text(picture.vector, picture.path, dimensions) for picture in pictures]
    marks = [fingerprint(vector) for vector in vectors]
    hashes = [picture.content_hash for picture in pictures if picture.content_hash]
    guests = sa.select(Guest.image_id).where(Guest.encoding == collection.encoding)
    usable = sa.select(Image).where(
        Image.collection_id == collection.id, Image.row.is_not(None) | Image.id.in_(guests)
    )
    known: dict[object, list[Image]] = {}
    for column, keys in ((Image.content_hash, hashes), (Image.fingerprint, marks)):
        for part in in_parts(keys):
            for image in db.scalars(usable.where(column.in_(part))):
                known.setdefault(getattr(image, column.key), []).append(image)

    found = []
    for picture, vector, mark in zip(pictures, vectors, marks, strict=True):
        fitting = known.get(picture.content_hash, []) + known.get(mark, [])
        if not fitting:
            fitting = known[mark] = [_add_guest(db, collection, picture, vector)]
        found.append(min(fitting, key=lambda i: (i.missing, i.path != picture.path, i.id)))
    _give_looks_to_guests(db, collection, pictures, found)
    return found


def are_in_place(pictures: Sequence[SavedPicture], found: Sequence[Image]) -> bool:
    """Whether most lie where they lay when the model was saved, as in a folder that has moved."""
    pairs = zip(pictures, found, strict=True)
    return 2 * sum(not own.missing and own.path == saved.path for saved, own in pairs) > len(found)


def _add_guest(
    db: Transaction, collection: Collection, picture: SavedPicture, vector: np.ndarray
) -> Image:
    image = Image(collection_id=collection.id, path=picture.path, missing=True, guest=True)
    image.content_hash, image.fingerprint = picture.content_hash, fingerprint(vector)
    db.add(image)
    db.flush()
    guest = Guest(collection_id=collection.id, image_id=image.id, encoding=collection.encoding)
    guest.vector = vector.tobytes()
    db.add(guest)
    _note_changed_guests(collection)
    return image


def _give_looks_to_guests(
    db: Transaction, collection: Collection, pictures: Sequence[SavedPicture], found: list[Image]
) -> None:
    """One may have come before, from a collection that had no looks yet."""
    brought = {own.id: saved for saved, own in zip(pictures, found, strict=True) if saved.looks}
    own = {"collection_id": collection.id, "encoding": collection.encoding, "looks": None}
    for guest in db.scalars(sa.select(Guest).filter_by(**own)).all() if brought else []:
        if guest.image_id in brought:
            guest.looks = _looks_of(brought[guest.image_id], collection)
            _note_changed_guests(collection)


def _note_changed_guests(collection: Collection) -> None:
    # Guests have no say in a generation, so one that is up to date stays so.
    collection.prepared_version += collection.prepared_version == collection.version
    collection.next_version()


def _looks_of(picture: SavedPicture, collection: Collection) -> bytes:
    with suppress(ValueError):
        content = base64.b64decode(picture.looks or "", validate=True)
        records = np.frombuffer(content, extras.record_type("looks", collection.encoder))
        if len(records) == 1 and np.isfinite(records["measures"]).all():
            return content
    raise UserError(f"The model's looks of {picture.path} are damaged. Save the model again.")


def as_text(vector: np.ndarray) -> str:
    return base64.b64encode(vector.astype(FLOAT).tobytes()).decode()


def from_text(text: str, owner: str, dimensions: int) -> np.ndarray:
    try:
        vector = np.frombuffer(base64.b64decode(text, validate=True), FLOAT)
        if len(vector) == dimensions and np.isfinite(vector).all():
            return vector
    except ValueError:
        pass
    raise UserError(f"The model's vector of {owner} is damaged. Save the model again.")


def count_stranded(library: Library, collection: Collection) -> int:
    """Guests whose vectors are of another encoder. They count again if it comes back."""
    query = sa.select(Guest).where(
        Guest.collection_id == collection.id, Guest.encoding != collection.encoding
    )
    with library.database.read() as db:
        return count(db, query)
