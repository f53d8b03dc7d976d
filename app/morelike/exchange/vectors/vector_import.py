"""Makes a collection from the user's own vectors, or brings one up to date."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from morelike.encoders import ENCODERS, encoder_named
from morelike.errors import Conflict, UserError, explain
from morelike.exchange.vectors import files, lost_vectors, row_paths
from morelike.exchange.vectors.files.contents import Contents, Origin
from morelike.indexing.manage import folders, import_drafts
from morelike.indexing.manage.import_drafts import Columns
from morelike.indexing.scan.files import stamp_of
from morelike.learning.geometry.structure import to_unit_length
from morelike.library import lookup
from morelike.library.folder import Folder
from morelike.library.library import Library
from morelike.library.tables import Collection, Image
from morelike.library.vectors.file import VectorFile, fingerprint
from morelike.media import decoding, formats, placeholders
from morelike.names import checked_name, composed, escape, unescape
from morelike.storage.database import fetch
from morelike.storage.files import flush


def import_vectors(
    library: Library,
    file: Path,
    name: str,
    table: Path | None = None,
    root: Path | None = None,
    encoder: str | None = None,
    *,
    encoding: str | None = None,
    column: str | None = None,
) -> Collection:
    """All or nothing. The collection still has to be prepared, by an Indexer."""
    with library.database.read() as db:
        lookup.free_name(db, checked_name(name))
    root = root and folders.existing_folder(root)
    contents = files.read(file, library.settings.data_dir, column)
    encoder, revision = _encoder_of(contents, file, encoder)
    paths = row_paths.find(file, contents, table, encoding, root)
    images = paths.as_images(root) if paths else row_paths.numbered(file, contents)
    without_picture = _find_pictures(images, root) if root else {}
    name = checked_name(name)
    vectors = contents.vectors
    return store(library, name, vectors, images, encoder, root, without_picture, revision)


def store(
    library: Library,
    name: str,
    vectors: np.ndarray,
    images: list[Columns],
    encoder: str | None,
    root: Path | None = None,
    without_picture: Mapping[str, str] = {},
    exported_revision: str | None = None,
) -> Collection:
    """`exported_revision` is the encoder's, for vectors from morelike's own export."""
    revision = exported_revision or (encoder and encoder_named(encoder).revision)
    chunks = _chunks(vectors, None if exported_revision else encoder)
    with import_drafts.drafting(library) as draft:
        target = library.vector_file(draft)
        target.create(vectors.shape[1], encoder, revision)
        flush(library.home(draft.id).parent)
        rows = _append_distinct(target, 0, {}, chunks, images)
        import_drafts.fill(library, draft, images, without_picture)
        with library.database.write() as db:
            collection = db.get_one(Collection, draft.id)
            collection.name, collection.rows = lookup.free_name(db, name), rows
            collection.encoder, collection.encoder_revision = encoder, revision
            collection.folders = [Folder(escape(root))] if root else []
            folders.mark_due(collection)
    return collection


def update(
    library: Library,
    file: Path,
    name: str,
    table: Path | None = None,
    root: Path | None = None,
    encoder: str | None = None,
    *,
    encoding: str | None = None,
    column: str | None = None,
) -> Collection:
    """Add rows, and replace those whose path is known. Ids, and so answers, stay."""
    id = library.collection_named(name).id
    with library.lock(id):
        collection = library.collection(id)
        _require_updatable(library, collection, encoder)
        import_drafts.finish_update(library, collection)  # An earlier one may have been killed.
        root = root and folders.existing_folder(root)
        contents = files.read(file, library.settings.data_dir, column)
        _require_same_encoder(collection, contents, file)
        _, revision = _encoder_of(contents, file, collection.encoder)
        paths = row_paths.find(file, contents, table, encoding, root)
        known_root = collection.folders[0].root if collection.folder and paths else None
        if root and root != known_root:
            with library.database.read() as db:
                folders.require_files_in(db, collection, [Folder(escape(root))])
        root = root or known_root
        images = paths.as_images(root) if paths else row_paths.numbered(file, contents)
        without_picture = _find_pictures(images, root) if root else {}
        _require_same_length(library, collection, contents.vectors, file)
        _link_to_stored(library, collection, images, paths, root, keep_details=table is None)
        chunks = _chunks(contents.vectors, None if revision else collection.encoder)
        length = contents.vectors.shape[1]
        _store_update(library, collection, chunks, length, images, root, without_picture)
        import_drafts.finish_update(library, library.collection(id))
        return library.collection(id)


def _require_updatable(library: Library, collection: Collection, encoder: str | None) -> None:
    name = collection.name
    if not collection.imported:
        raise Conflict(f"“{name}” is a folder's collection. Update it with “morelike index”.")
    if encoder not in (None, collection.encoder):
        raise Conflict(
            f"“{name}” was imported with {collection.encoder or 'no encoder'}, not {encoder}. "
            "Leave --encoder out, or import under another name."
        )
    if encoder is not None:
        library.check_revision(collection)


def _require_same_encoder(collection: Collection, contents: Contents, file: Path) -> None:
    origin, own = contents.origin, Origin(collection.encoder, collection.encoder_revision)
    if origin and origin.encoder and own.encoder and origin != own:
        raise Conflict(
            f"The vectors of {file} were made by revision {origin.revision} of {origin.encoder}, "
            f"and those of “{collection.name}” by revision {own.revision} of {own.encoder}. "
            "Import them under another name."
        )


def _require_same_length(
    library: Library, collection: Collection, vectors: np.ndarray, file: Path
) -> None:
    if (length := lost_vectors.known_length(library, collection)) not in (None, vectors.shape[1]):
        raise UserError(
            f"The vectors of {file} have {vectors.shape[1]} numbers, and those of "
            f"“{collection.name}” have {length}. Import them under another name."
        )


def _link_to_stored(
    library: Library,
    collection: Collection,
    images: list[Columns],
    paths: row_paths.RowPaths | None,
    root: Path | None,
    *,
    keep_details: bool,
) -> None:
    """Note in each image the id of the stored one that it replaces, if there is one."""
    query = sa.select(Image.path, Image.id, Image.details if keep_details else sa.null())
    with library.database.read() as db:
        found = db.execute(query.where(Image.collection_id == collection.id, ~Image.guest))
        unclaimed = {path: (id, details) for path, id, details in found}

    def claim(image: Columns, path: str) -> None:
        if import_drafts.REPLACES not in image and path in unclaimed:
            image[import_drafts.REPLACES], details = unclaimed.pop(path)
            image["details"] = image.get("details") or details

    for image in images:
        claim(image, image["path"])
    if paths is None:
        return

    def spelling(path: str) -> str:
        # Until a collection has a root, its paths are stored as they were written.
        path = path.replace("\\", "/")
        return composed((root and row_paths.relative(root, path)) or path)

    spelt = {spelling(path): path for path in unclaimed}
    for image, written in zip(images, paths.paths, strict=True):
        if unclaimed and import_drafts.REPLACES not in image:
            claim(image, spelt.get(spelling(image["path"])) or spelt.get(spelling(written), ""))


def _store_update(
    library: Library,
    collection: Collection,
    chunks: Iterator[np.ndarray],
    length: int,
    images: list[Columns],
    root: Path | None,
    reasons: Mapping[str, str],
) -> None:
    target, held = library.vector_file(collection), lost_vectors.rows_held(library, collection)
    is_lost = held < collection.rows
    stored = sa.select(Image.fingerprint, Image.row).where(Image.collection_id == collection.id)
    with library.database.read() as db:
        found = db.execute(stored.where(Image.row < held))
        rows = {mark: row for mark, row in found if mark is not None and row is not None}
    with import_drafts.drafting(library) as draft:
        if is_lost:
            target = library.vector_file(draft)
            lost_vectors.salvage(library, collection, length, target)
        total = _append_distinct(target, held, rows, chunks, images)
        import_drafts.fill(library, draft, _changed(library, collection, images), reasons)
        if is_lost:
            lost_vectors.note_the_rest(library, collection, draft, images)
        with library.database.write() as db:
            current = fetch(db, Collection, collection.id)
            current.folders = [Folder(escape(root))] if root else current.folders
            current.rows = total
            import_drafts.commit_update(db, draft, current, has_file=is_lost)


def _changed(library: Library, collection: Collection, images: list[Columns]) -> list[Columns]:
    """An update often repeats most of the collection, which need not be stored again."""
    by_id, same = {image.get(import_drafts.REPLACES): image for image in images}, set()
    query = sa.select(Image.id, *(getattr(Image, name) for name in import_drafts.BLANK))
    with library.database.read() as db:
        for id, *stored in db.execute(query.where(Image.collection_id == collection.id)):
            if id in by_id and stored == [
                by_id[id].get(*column) for column in import_drafts.BLANK.items()
            ]:
                same.add(id)
    return [image for image in images if image.get(import_drafts.REPLACES) not in same]


def _encoder_of(contents: Contents, file: Path, named: str | None) -> tuple[str | None, str | None]:
    """The encoder that the user or the file names, and its revision if the file does."""
    origin, length = contents.origin, contents.vectors.shape[1]
    if origin and origin.encoder:
        if named not in (None, origin.encoder):
            raise UserError(
                f"The vectors of {file} were made by {origin.encoder}, not {named}. Leave "
                "--encoder out."
            )
        # The length of a hub model's vectors is known only once it is downloaded.
        if origin.encoder in ENCODERS and length != ENCODERS[origin.encoder].dimensions:
            raise UserError(
                f"The vectors of {file} have {length} numbers, so {origin.encoder} did not make "
                "them. If you have changed them, save only `vectors` and `paths`."
            )
        return origin.encoder, origin.revision
    if named is not None and length != encoder_named(named).dimensions:
        raise UserError(
            f"The vectors of {file} have {length} numbers, and those of {named} have "
            f"{encoder_named(named).dimensions}. Check --encoder."
        )
    return named, None


def _find_pictures(images: list[Columns], root: Path) -> dict[str, str]:
    """Fill in each image's size, type and date. Gives the reasons of those that have no picture."""
    reasons = {}
    for image in images:
        path = root / unescape(image["path"])
        try:
            status = path.stat()
            if not path.is_file():
                raise decoding.Unreadable("It is not a file.")
            if formats.has_video_suffix(path):
                raise decoding.Unreadable("It is a video.")
            if placeholders.is_placeholder(status):
                raise decoding.Unreadable("It is only in the cloud.")
            with path.open("rb") as file:
                image.update(asdict(decoding.header_at(path, decoding.open_source(file))))
            image.update(size=status.st_size, mtime_ns=stamp_of(status))
        except (OSError, decoding.Unreadable) as error:
            cause = f"{explain(error)}." if isinstance(error, OSError) else error
            reasons[image["path"]] = f"{cause} Its vector is searched, and its tile shows its name."
    if len(reasons) == len(images):
        raise UserError(
            f"None of the table's paths, such as {images[0]['path']!r}, is a picture below "
            f"{root}. Check --root."
        )
    return reasons


def _chunks(vectors: np.ndarray, encoder: str | None) -> Iterator[np.ndarray]:
    # A model's vectors are often saved as they come, and queries must be on the same scale.
    normalise = encoder is not None and encoder_named(encoder).has_unit_length
    for chunk in files.chunks(vectors):
        if normalise:
            lengths = np.linalg.norm(chunk.astype(float), axis=1, keepdims=True)
            chunk = np.where(abs(lengths - 1) < 1e-5, chunk, to_unit_length(chunk.astype(float)))
        yield chunk


def _append_distinct(
    target: VectorFile,
    stored: int,
    rows: dict[int, int],
    chunks: Iterator[np.ndarray],
    images: list[Columns],
) -> int:
    """Store each vector that `rows` lacks, give every image its row, and count the file's rows."""
    remaining = iter(images)
    for chunk in chunks:
        new: list[int] = []
        for index, vector in enumerate(chunk):
            mark = fingerprint(vector)
            if mark not in rows:
                rows[mark] = stored + len(new)
                new.append(index)
            next(remaining).update(row=rows[mark], fingerprint=mark)
        target.append(stored, chunk[new])
        stored += len(new)
    return stored
