"""The tables of collections, their images and albums, and uploads."""

from datetime import datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple, cast

import numpy as np
import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from morelike.errors import Conflict
from morelike.library.folder import Folder
from morelike.names import escape, unescape
from morelike.storage.database import IDS_NEVER_REUSED, Table, now

State = Literal["indexing", "preparing", "failed", "ready"]
UNFINISHED: tuple[State, ...] = ("indexing", "preparing")
# The failure of a collection whose work the user has stopped.
STOPPED = "Indexing was stopped. Scan the collection again, and it carries on from there."


def _flag() -> Mapped[bool]:
    return mapped_column(default=False, server_default=sa.false())


def collection_key() -> sa.ForeignKey:
    return sa.ForeignKey("collections.id", ondelete="CASCADE")


def image_key() -> sa.ForeignKey:
    return sa.ForeignKey("images.id", ondelete="CASCADE")


class Store(NamedTuple):
    """The state of a collection's files for one kind of extra. See extras.py."""

    name: str
    held: int = 0  # Committed records.
    lacking: int = 0  # How many live rows had none when they were last counted.
    in_use: bool = True  # A store that only a setting turns off is kept, since it took hours.


class _Stores(sa.TypeDecorator[dict[str, Store]]):
    impl, cache_ok = sa.JSON, True

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> Any:
        return {kind: store._asdict() for kind, store in value.items()}

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> dict[str, Store]:
        return {kind: Store(**fields) for kind, fields in value.items()}


class _Folders(sa.TypeDecorator[list[Folder]]):
    impl, cache_ok = sa.JSON, True

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> Any:
        return [folder._asdict() for folder in value]

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> list[Folder]:
        return [Folder(**fields) for fields in value]


class Collection(Table):
    __tablename__ = "collections"
    __table_args__ = IDS_NEVER_REUSED

    name: Mapped[str] = mapped_column(unique=True)
    # Empty for imported vectors with no pictures. A change in place would not be saved.
    folders: Mapped[list[Folder]] = mapped_column(_Folders, default=list, server_default="[]")
    # Those that were removed. One that is added again gets its name, and so its paths, back.
    former_folders: Mapped[list[Folder]] = mapped_column(
        _Folders, default=list, server_default="[]"
    )
    imported: Mapped[bool] = mapped_column(default=False)
    encoder: Mapped[str | None]
    encoder_revision: Mapped[str | None]
    next_encoder: Mapped[str | None]  # It takes over once it has encoded every picture.
    excludes: Mapped[list[str]] = mapped_column(sa.JSON, default=list)
    created_at: Mapped[datetime] = mapped_column(default=now)

    store: Mapped[str]  # Names the vector file. Each encoder gets a new one.
    rows: Mapped[int] = mapped_column(default=0)  # How many of its rows are committed.
    generation: Mapped[str | None]
    version: Mapped[int] = mapped_column(default=0)  # Counts changes to the images and rows.
    prepared_version: Mapped[int] = mapped_column(default=0)
    # Images that went missing up to this version have been cleared from the list of missing files.
    cleared_version: Mapped[int] = mapped_column(default=0, server_default="0")

    state: Mapped[State] = mapped_column(sa.String, default="indexing")
    requested_at: Mapped[datetime] = mapped_column(default=now)  # Of the latest scan.
    asked_by_watcher: Mapped[bool] = _flag()  # That scan leaves out files still being written.
    watch_problem: Mapped[str | None]
    failure: Mapped[str | None]
    activity: Mapped[str | None]
    done: Mapped[int] = mapped_column(default=0)
    to_do: Mapped[int] = mapped_column(default=0)
    seconds_left: Mapped[float | None]
    index_first: Mapped[str | None]  # The subfolder that the user is waiting for.
    arriving_from: Mapped[int | None]  # The first image id that an unfinished scan has set aside.

    wants_regions: Mapped[bool | None]  # None follows the setting.
    # By kind of extra. Change it with `set_store`, since a change in place would not be saved.
    stores: Mapped[dict[str, Store]] = mapped_column(_Stores, default=dict, server_default="{}")
    # The `requested_at` of the last scan after which all extras that could be added were added.
    extras_checked_for: Mapped[datetime | None]
    extras_seconds_left: Mapped[float | None]
    extras_problem: Mapped[str | None]

    @property
    def folder(self) -> str | None:
        """The place of its first folder, if it has any."""
        return self.folders[0].place if self.folders else None

    @property
    def places(self) -> dict[str, str]:
        """Of its folders, by name."""
        return {folder.name: folder.place for folder in self.folders}

    def folder_of(self, path: str) -> Folder:
        fitting = [folder for folder in self.folders if path.startswith(folder.prefix)]
        if not fitting:
            raise Conflict(f"Its folder has been removed from “{self.name}”. Add that again.")
        return max(fitting, key=lambda folder: folder.name)

    def file(self, path: str) -> Path:
        """Where the file with that path lies. Nothing else may join a folder and a path."""
        folder = self.folder_of(path)
        return folder.root / unescape(path.removeprefix(folder.prefix))

    def path_of(self, file: Path) -> str | None:
        """The path that such a file has, or None if it lies in none of its folders."""
        for folder in self.folders:
            if file.is_relative_to(folder.root):
                path = folder.prefix + escape(file.relative_to(folder.root).as_posix())
                return path if self.folder_of(path) is folder else None
        return None

    def overlaps(self, place: Path) -> bool:
        """Whether that is one of its folders, lies in one, or holds one."""
        roots = (folder.root for folder in self.folders)
        return any(place.is_relative_to(root) or root.is_relative_to(place) for root in roots)

    def lies_in(self, folder: Folder, path: Mapped[str]) -> sa.ColumnElement[bool]:
        """For a query: whether that column's path lies in the folder."""
        if folder.name:  # SQLite's LIKE would not tell capitals from small letters.
            return sa.func.substr(path, 1, len(folder.prefix)) == folder.prefix
        return sa.and_(sa.true(), *(~self.lies_in(f, path) for f in self.folders if f.name))

    def change_folder(self, id: int, **changes: Any) -> None:
        self.folders = [f._replace(**changes) if f.id == id else f for f in self.folders]

    @property
    def is_hidden(self) -> bool:
        return self.imported and self.rows == 0  # See import_drafts.py.

    @property
    def encoding(self) -> str:
        """Vectors can be compared only if this is the same."""
        return f"{self.encoder} {self.encoder_revision}"

    @property
    def is_stopped(self) -> bool:
        return self.failure == STOPPED

    @property
    def stores_in_use(self) -> dict[str, Store]:
        return {kind: store for kind, store in self.stores.items() if store.in_use}

    def set_store(self, kind: str, store: Store | None) -> None:
        others = {other: each for other, each in self.stores.items() if other != kind}
        self.stores = others | {kind: store} if store else others

    def next_version(self) -> int:
        self.version += 1
        return self.version


class Image(Table):
    __tablename__ = "images"
    __table_args__ = (
        sa.Index(None, "collection_id", "missing", "id", "row"),
        sa.Index(None, "collection_id", "version"),
        # Not unique: a missing image keeps its path when another one takes it.
        sa.Index(None, "collection_id", "path"),
        sa.Index(None, "collection_id", "fingerprint"),
        sa.Index(None, "collection_id", "content_hash"),
        sa.Index(None, "collection_id", "companion_of"),
        sa.Index(None, "collection_id", "duration"),
        sa.Index(None, "collection_id", "added_at"),
        IDS_NEVER_REUSED,
    )

    collection_id: Mapped[int] = mapped_column(collection_key())
    path: Mapped[str]  # Escaped. See Collection.file.
    missing: Mapped[bool] = mapped_column(default=False)
    left_out: Mapped[bool] = _flag()  # It counts as missing because scans now leave its file out.
    guest: Mapped[bool] = mapped_column(default=False)  # See Guest. It counts as missing too.
    version: Mapped[int] = mapped_column(default=0)  # The collection's, when this last changed.
    added_at: Mapped[datetime | None] = mapped_column(default=now)  # Earlier releases kept none.
    companion_of: Mapped[int | None]  # Of a RAW file: the id of the JPEG whose tile it shares.
    # Images with one vector share one row. None while the image waits for a new encoder.
    row: Mapped[int | None]
    fingerprint: Mapped[int | None]  # Of the vector.
    content_hash: Mapped[str | None]
    size: Mapped[int | None]
    mtime_ns: Mapped[int | None]
    width: Mapped[int | None]
    height: Mapped[int | None]
    media_type: Mapped[str | None]
    taken_at: Mapped[datetime | None]  # By the camera's clock.
    camera: Mapped[str | None]
    rating: Mapped[int | None]  # Stars from a photo editor, 0 to 5. A rejected picture has −1.
    keywords: Mapped[list[str] | None] = mapped_column(sa.JSON(none_as_null=True))
    picked: Mapped[bool] = _flag()  # In a photo editor.
    pages: Mapped[int] = mapped_column(default=1, server_default="1")
    duration: Mapped[float | None]  # Of a clip, in seconds.
    # What the next scan reads again, though the file has not changed. See stale_metadata.py.
    stale: Mapped[Literal["tags", "depth", "pixels"] | None] = mapped_column(sa.String)
    corrected: Mapped[bool] = (
        _flag()
    )  # It is decoded differently now, so cached thumbnails are wrong.
    # The other columns of an imported table.
    details: Mapped[dict[str, str] | None] = mapped_column(sa.JSON(none_as_null=True))
    # It is loaded only by images.with_collection.
    # It is there if it was joined, or if the transaction has read the collection already.
    collection: Mapped[Collection] = relationship(viewonly=True, lazy="raise_on_sql")

    # It is not stored: a search sets it to the second of a clip that fits best.
    at = cast("float | None", None)

    @property
    def has_picture(self) -> bool:
        return self.media_type is not None

    @property
    def stamp(self) -> str:
        """Changes when the picture does, so that thumbnails can be kept for ever."""
        return self.content_hash or f"{self.id}-{self.mtime_ns}{'c' if self.corrected else ''}"

    @property
    def url_version(self) -> str:
        """Changes when what is shown does, so that browsers can keep that for ever."""
        return self.stamp[:32] + ("c" if self.corrected else "")


MAY_BE_MISREAD = ("depth", "pixels")  # Of the values of `stale`.
IS_CLIP = Image.duration > 0  # Unlike with “is not null”, SQLite finds these by the index.
IS_UNLISTED = Image.missing | Image.row.is_(None)  # What `listed_images` leaves out.


def listed_images(collection_id: int) -> sa.Select[Image]:
    """The images that can be shown and searched."""
    return sa.select(Image).where(
        Image.collection_id == collection_id, ~Image.missing, Image.row.is_not(None)
    )


class Guest(Table):
    """The vector of a picture that a saved model was taught with, and that lies elsewhere.

    It has an image that is never listed, so that its answers are like any others.
    """

    __tablename__ = "guests"

    collection_id: Mapped[int] = mapped_column(collection_key(), index=True)
    image_id: Mapped[int] = mapped_column(image_key(), index=True)
    encoding: Mapped[str]
    vector: Mapped[bytes]
    looks: Mapped[bytes | None]  # A record of look_records.py, if the model brought one.


class PassedOver(Table):
    """A file or folder that is not an image. With no reason, it is not meant to be a picture."""

    __tablename__ = "passed_over"
    __table_args__ = (sa.UniqueConstraint("collection_id", "path"),)

    collection_id: Mapped[int] = mapped_column(collection_key())
    path: Mapped[str]
    size: Mapped[int | None]
    mtime_ns: Mapped[int | None]
    reason: Mapped[str | None]
    left_out: Mapped[bool] = _flag()  # On purpose. Any other with a reason is skipped.


class WaitingFile(Table):
    """A file that a scan has found and not read yet. If it is a new image, that gets this id."""

    __tablename__ = "waiting_files"
    __table_args__ = IDS_NEVER_REUSED

    collection_id: Mapped[int] = mapped_column(collection_key(), index=True)
    path: Mapped[str]
    is_picture: Mapped[bool]  # To judge by its name.


class Album(Table):
    """A list of a collection's images: fixed and in the user's order, or else live."""

    __tablename__ = "albums"
    __table_args__ = IDS_NEVER_REUSED

    collection_id: Mapped[int] = mapped_column(collection_key(), index=True)
    name: Mapped[str]
    # Little-endian int64. Images are never deleted, and one value is read far quicker than records.
    image_ids: Mapped[bytes] = mapped_column(deferred=True)
    # A live album has this in place of ids. `selection.value.Following` says what it holds.
    follows: Mapped[dict[str, Any] | None] = mapped_column(sa.JSON(none_as_null=True))
    # Its list stays, so that whatever works on it keeps its pictures.
    removed: Mapped[bool] = _flag()
    created_at: Mapped[datetime] = mapped_column(default=now)
    updated_at: Mapped[datetime] = mapped_column(default=now)

    @property
    def is_hidden(self) -> bool:
        return self.removed

    @property
    def ids(self) -> np.ndarray:
        return np.frombuffer(self.image_ids, "<i8")


class Upload(Table):
    __tablename__ = "uploads"
    __table_args__ = IDS_NEVER_REUSED

    content_hash: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)
