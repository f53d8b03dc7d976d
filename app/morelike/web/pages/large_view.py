"""The large view of one picture. Searches and classes add their own parts to it."""

from fastapi import APIRouter, Response

from morelike.library import images, shots
from morelike.library.stacks import exposures
from morelike.web.context import TheLibrary, TheSnapshot
from morelike.web.templating import render

router = APIRouter()
_COPIES_NAMED = 20


@router.get("/pictures/{image_id}")
def large_view(image_id: int, library: TheLibrary) -> Response:
    return render("parts/viewer.html", image=library.image(image_id))


@router.get("/pictures/{image_id}/more")
def settings_and_copies(image_id: int, snapshot: TheSnapshot) -> Response:
    """These need the whole collection, so the picture does not wait for them."""
    image, others = images.with_collection(snapshot.db, image_id), []
    collection = image.collection
    if catalog := snapshot.catalog(collection):
        stacks, ids = snapshot.stacks(collection), catalog.ids[catalog.listed]
        ids = ids[stacks.copies(ids) == stacks.copies([image_id])[0]].tolist()
        own, *shown = exposures.shown_ids(snapshot.db, collection.id, [image_id, *ids])
        others = [id for id in dict.fromkeys(shown) if id != own]
    shot = shots.of_images(snapshot.library, collection, [image])[0]
    return render(
        "parts/viewer_more.html",
        image=image,
        settings=shots.settings_in_words(shot),
        spot=shots.spot_of(shot),
        copies=images.with_ids(snapshot.db, collection.id, others[:_COPIES_NAMED]),
        total=len(others),
    )
