"""The REST route that says where each picture of a list lies on its map."""

from fastapi import APIRouter
from pydantic import Field

from morelike.library import images
from morelike.selection.mapping import map_of
from morelike.selection.value import PlainSort, Selection
from morelike.web.context import TheSnapshot
from morelike.web.filtering import Filtered
from morelike.web.replies import ImageReply, describe_image
from morelike.web.schemas import Listing, Stretch

router = APIRouter()


class PlacedImageReply(ImageReply):
    x: float = Field(description="From 0 at the left to 1")
    y: float = Field(description="From 0 at the top to 1")


@router.get("/collections/{collection_id}/map", tags=["collections"])
def get_map(
    collection_id: int,
    snapshot: TheSnapshot,
    stretch: Stretch,
    chosen: Filtered,
    sort: PlainSort = "added",
) -> Listing[PlacedImageReply]:
    """Alike pictures lie together. The first request for a list waits while its map is made."""
    found = map_of(snapshot, Selection(collection_id=collection_id, filters=chosen, sort=sort))
    listed = images.with_ids(snapshot.db, collection_id, stretch.part_of(found.ids))
    placed = zip(listed, stretch.part_of(found.x), stretch.part_of(found.y), strict=True)
    items = [PlacedImageReply(**vars(describe_image(image)), x=x, y=y) for image, x, y in placed]
    return Listing(total=len(found.ids), items=items)
