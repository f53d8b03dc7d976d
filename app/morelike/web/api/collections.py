"""REST routes of collections, images and uploads."""

from typing import Annotated, Any

from fastapi import APIRouter, Response, UploadFile
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from morelike.encoders import ENCODERS
from morelike.errors import UserError, check_choice
from morelike.indexing import cropping, uploads
from morelike.indexing.manage import folders, roots, upkeep
from morelike.indexing.steps import extras
from morelike.library import filters, images, lookup, picture_files, unlisted
from morelike.library.status import CollectionReply, collection_now, describe_collection
from morelike.library.tables import Image
from morelike.names import checked_name
from morelike.selection import resolving
from morelike.selection.value import PlainSort, Selection
from morelike.web.context import TheBackground, TheDatabase, TheLibrary, TheSnapshot
from morelike.web.filtering import Filtered
from morelike.web.missing_images import MissingListing, describe_missing
from morelike.web.replies import ImageReply, describe_image
from morelike.web.schemas import Body, Id, Listing, Second, Stretch, Text

router = APIRouter(tags=["collections"])
_A_PICTURE: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {"image/*": {}}}},
}


class NewCollection(Body):
    folder: Text
    name: Text | None = None
    encoder: Text | None = None
    regions: bool | None = Field(None, description="Whether to keep vectors of pictures' parts")


class CollectionChange(Body):
    name: Text | None = None
    folder: Text | None = Field(None, description="Where its folder has moved to")
    force: bool = Field(False, description="Take `folder` even if most pictures are not in it")
    encoder: Text | None = Field(
        None, description="Encodes every picture again, in the background. Answers stay"
    )
    regions: bool | None = Field(
        None, description="True adds them in the background. False deletes them, and frees the disk"
    )
    index_first: filters.Words | None = Field(
        None, description="The subfolder that a scan under way should turn to. Empty for none"
    )


class NewCrop(Body):
    image_id: Id | None = None
    upload_id: Id | None = None
    box: Annotated[list[float], Field(min_length=4, max_length=4)] = Field(
        description="Left, top, right and bottom, from 0 to 1"
    )


class SkippedReply(BaseModel):
    path: str
    reason: str | None


class ClearedReply(BaseModel):
    cleared: int


class StacksReply(BaseModel):
    exposure: list[int] = Field(description="A RAW file and its JPEG")
    copies: list[int] = Field(description="Identical, resized, compressed or turned")
    burst: list[int] = Field(description="Frames of one scene moments apart, and near-duplicates")


class UploadReply(BaseModel):
    id: int


@router.get("/collections")
def list_collections(db: TheDatabase, stretch: Stretch) -> Listing[CollectionReply]:
    return stretch.of(lookup.every(db), lambda each: describe_collection(db, each.id))


@router.post("/collections", status_code=202)
def add_collection(
    body: NewCollection, library: TheLibrary, background: TheBackground
) -> CollectionReply:
    """Index a folder in the background. A folder that is already known is scanned again."""
    folder = roots.allowed_folder(library.settings, body.folder)
    if body.encoder is not None:  # Other models are for the command line: they are downloads.
        check_choice("encoder", body.encoder, ENCODERS)
    collection = folders.add_folder(library, folder, body.name, body.encoder, regions=body.regions)
    background.index(collection.id)
    return collection_now(library, collection.id)


@router.get("/collections/{collection_id}")
def get_collection(collection_id: int, library: TheLibrary) -> CollectionReply:
    return collection_now(library, collection_id)


@router.patch("/collections/{collection_id}")
def change_collection(
    collection_id: int, body: CollectionChange, library: TheLibrary, background: TheBackground
) -> CollectionReply:
    known = library.collection(collection_id)
    # Checked first, so that a refusal changes nothing.
    folder = None if body.folder is None else roots.allowed_folder(library.settings, body.folder)
    if body.encoder is not None:
        upkeep.check_encoder(known, check_choice("encoder", body.encoder, ENCODERS))
    if body.regions is not None:
        folders.check_regions(known, body.encoder, body.regions)
    if body.name is not None:
        with library.database.read() as db:
            lookup.free_name(db, checked_name(body.name), collection_id)
    if folder is not None:
        upkeep.point_at(library, collection_id, folder, force=body.force)
    if body.encoder is not None:
        upkeep.change_encoder(library, collection_id, body.encoder)
    if body.regions is not None:
        extras.choose_regions(library, collection_id, body.regions)
    if body.index_first is not None:
        subfolder = filters.Filters(folder=body.index_first).folder
        folders.index_first(library, library.collection(collection_id), subfolder)
    if body.name is not None:
        folders.rename(library, collection_id, body.name)
    background.index(collection_id)
    return get_collection(collection_id, library)


@router.delete("/collections/{collection_id}", status_code=204)
def remove_collection(collection_id: int, library: TheLibrary) -> None:
    """Forget the collection, with all its answers. Its pictures are not touched."""
    folders.remove(library, collection_id)


@router.post("/collections/{collection_id}/scan", status_code=202)
def scan_collection(
    collection_id: int, library: TheLibrary, background: TheBackground
) -> CollectionReply:
    """Look for new, changed, moved and vanished files."""
    collection = folders.request_scan(library, collection_id)
    background.index(collection_id)
    return collection_now(library, collection.id)


@router.delete("/collections/{collection_id}/scan")
def stop_scan(collection_id: int, library: TheLibrary) -> CollectionReply:
    """Stop its indexing, or its model's download. A scan carries on from there."""
    upkeep.stop_work(library, collection_id)
    return collection_now(library, collection_id)


@router.get("/collections/{collection_id}/images")
def list_images(
    collection_id: int,
    snapshot: TheSnapshot,
    stretch: Stretch,
    chosen: Filtered,
    sort: PlainSort = "added",
    path: str | None = None,
) -> Listing[ImageReply]:
    """By default all, in order of id. `path` looks one up."""
    if path is None:
        selection = Selection(collection_id=collection_id, filters=chosen, sort=sort)
        some = resolving.stretch(snapshot, selection, stretch.limit, stretch.offset)
        total, found = some.total, some.images
    elif chosen.stored():
        raise UserError("path looks up one image, so it takes no filters. Leave out either.")
    else:
        total, found = images.listed(
            snapshot.db, collection_id, stretch.limit, stretch.offset, path
        )
    return Listing(total=total, items=[describe_image(image) for image in found])


@router.get("/collections/{collection_id}/skipped")
def list_skipped(collection_id: int, db: TheDatabase, stretch: Stretch) -> Listing[SkippedReply]:
    total, found = unlisted.skipped(db, collection_id, stretch.limit, stretch.offset)
    return Listing(total=total, items=[SkippedReply(path=f.path, reason=f.reason) for f in found])


@router.get("/collections/{collection_id}/left-out")
def list_left_out(collection_id: int, db: TheDatabase, stretch: Stretch) -> Listing[SkippedReply]:
    """The folders of other programs' caches, and the files that are only in the cloud."""
    total, found = unlisted.left_out(db, collection_id, stretch.limit, stretch.offset)
    return Listing(total=total, items=[SkippedReply(path=f.path, reason=f.reason) for f in found])


@router.get("/collections/{collection_id}/missing")
def list_missing(collection_id: int, snapshot: TheSnapshot, stretch: Stretch) -> MissingListing:
    """The images whose files have gone, in order of path."""
    return describe_missing(snapshot, collection_id, stretch.limit, stretch.offset)


@router.delete("/collections/{collection_id}/missing")
def clear_missing(collection_id: int, library: TheLibrary) -> ClearedReply:
    """Empty that list. Ids and answers stay, and an image still returns with its file."""
    return ClearedReply(cleared=upkeep.clear_missing(library, collection_id))


@router.get("/collections/{collection_id}/facets")
def get_facets(collection_id: int, snapshot: TheSnapshot, chosen: Filtered) -> filters.Facets:
    """What can be filtered by, among the images that meet the given filters."""
    return filters.facets(snapshot.db, resolving.sieve(snapshot, collection_id, chosen))


@router.get("/images/{image_id}")
def get_image(image_id: int, library: TheLibrary) -> ImageReply:
    return describe_image(library.image(image_id))


@router.get("/images/{image_id}/stacks")
def get_stacks(image_id: int, snapshot: TheSnapshot) -> StacksReply:
    """The ids of the images that it belongs with, its own among them. Each list holds the last."""
    image = images.with_collection(snapshot.db, image_id)
    return StacksReply(**snapshot.stacks(image.collection).around(image_id))


@router.get("/images/{image_id}/thumbnail", **_A_PICTURE)
def get_thumbnail(
    image_id: int, library: TheLibrary, v: str = "", at: Second | None = None
) -> Response:
    """An upright sRGB JPEG of at most 400 pixels a side. Of a clip, the frame `at` that second."""
    image = library.image(image_id)
    return _jpeg(picture_files.thumbnail(library, image, at), image, v)


@router.get("/images/{image_id}/preview", **_A_PICTURE)
def get_preview(
    image_id: int, library: TheLibrary, v: str = "", at: Second | None = None
) -> Response:
    """An upright sRGB JPEG of up to 2,000 pixels, or longer to keep 720 on its short side."""
    image = library.image(image_id)
    return _jpeg(picture_files.preview(library, image, at), image, v)


@router.get("/images/{image_id}/full", **_A_PICTURE)
def get_full_size(image_id: int, library: TheLibrary, v: str = "") -> Response:
    """A JPEG with every pixel of the picture, which any browser shows."""
    image = library.image(image_id)
    return _jpeg(picture_files.full_size(library, image), image, v)


@router.get("/images/{image_id}/file", **_A_PICTURE)
def get_file(image_id: int, library: TheLibrary) -> Response:
    """The original's bytes, or the range of them that is asked for."""
    image = library.image(image_id)
    return FileResponse(
        picture_files.original(library, image),
        media_type=image.media_type,
        filename=image.path.rpartition("/")[2],
        content_disposition_type="inline",
        headers={"Cache-Control": "no-cache"},
    )


@router.post("/uploads", status_code=201)
def add_upload(file: UploadFile, library: TheLibrary) -> UploadReply:
    """Store a picture for use in a query."""
    return UploadReply(id=uploads.add(library, file.file.read()).id)


@router.post("/crops", status_code=201)
def add_crop(body: NewCrop, library: TheLibrary) -> UploadReply:
    """Store a part of an image or of an upload, as a new upload."""
    source = cropping.source(library, body.image_id, body.upload_id)
    return UploadReply(id=cropping.crop(library, source, body.box).id)


@router.get("/uploads/{upload_id}/thumbnail", **_A_PICTURE)
def get_upload_thumbnail(upload_id: int, library: TheLibrary, db: TheDatabase) -> Response:
    return Response(uploads.thumbnail(library, db, upload_id), media_type="image/jpeg")


@router.get("/uploads/{upload_id}/preview", **_A_PICTURE)
def get_upload_preview(upload_id: int, library: TheLibrary) -> Response:
    return Response(uploads.preview(library, upload_id), media_type="image/jpeg")


def _jpeg(content: bytes, image: Image, version: str) -> Response:
    """A URL that names the picture's content can be kept for ever."""
    lasting = version == image.url_version
    caching = "private, max-age=31536000, immutable" if lasting else "no-cache"
    return Response(content, media_type="image/jpeg", headers={"Cache-Control": caching})
