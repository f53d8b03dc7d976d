"""REST routes that list the pictures of a collection or an album that are least like the rest."""

from fastapi import APIRouter
from pydantic import Field

from morelike.library import images
from morelike.library.tables import Album
from morelike.selection.resolving import resolve
from morelike.selection.value import Selection
from morelike.storage.database import fetch
from morelike.web.context import TheSnapshot
from morelike.web.filtering import Filtered
from morelike.web.replies import ImageReply, describe_image
from morelike.web.schemas import Listing, Stretch

router = APIRouter()


class OddImageReply(ImageReply):
    oddness: float = Field(description="Higher is less like the others in this list")


@router.get("/collections/{collection_id}/odd-ones-out", tags=["collections"])
def list_odd_ones_out(
    collection_id: int, snapshot: TheSnapshot, stretch: Stretch, chosen: Filtered
) -> Listing[OddImageReply]:
    """All the images that meet the filters, the one that is least like the others first."""
    selection = Selection(collection_id=collection_id, filters=chosen, sort="odd")
    ids, scores = (pictures := resolve(snapshot, selection)).ids, pictures.scores
    found = images.with_ids(snapshot.db, collection_id, stretch.part_of(ids))
    items = [
        OddImageReply(**vars(describe_image(image)), oddness=score)
        for image, score in zip(found, stretch.part_of(scores), strict=True)
    ]
    return Listing(total=len(ids), items=items)


@router.get("/albums/{id}/odd-ones-out", tags=["albums"])
def list_odd_ones_out_of_album(
    id: int, snapshot: TheSnapshot, stretch: Stretch, chosen: Filtered
) -> Listing[OddImageReply]:
    """They are compared with the album's other images, and not with the whole collection."""
    album = fetch(snapshot.db, Album, id)
    return list_odd_ones_out(album.collection_id, snapshot, stretch, chosen.in_album(id))
