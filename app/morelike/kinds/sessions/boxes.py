"""A box on a relevant picture says “this part”. The picture itself stays a yes."""

from collections.abc import Sequence

from morelike.errors import Conflict, TooLarge
from morelike.indexing.cropping import check_box
from morelike.kinds.sessions.schemas import MOST_BOXES, MarkedPart
from morelike.kinds.sessions.session import Session, label
from morelike.library.status import describe_extra
from morelike.teaching import editing
from morelike.teaching.history import Step


def draw(session: Session, image_id: int, box: Sequence[float], twins: Sequence[int] = ()) -> None:
    """It replaces the picture's earlier box.

    An unanswered picture gets a yes in the same step, and so do the `twins` that it stands for.
    """
    check_box(box)
    if obstacle := obstacle_to_a_box(session, image_id):
        raise Conflict(obstacle)
    with editing.writable(session) as current:
        # A box that has lost its yes goes now, so that it never counts towards the limit.
        boxes = current.boxes | {image_id: MarkedPart(image_id=image_id, box=list(box))}
        if len(boxes) > MOST_BOXES:
            raise TooLarge(f"A search takes up to {MOST_BOXES} boxes. Remove one first.")
        if boxes != current.boxes:
            stored = {"boxes": [each.model_dump(mode="json") for each in boxes.values()]}
            ids = [] if current.is_wanted(image_id) else [image_id, *twins]
            yes = [label(id, True) for id in ids]
            current.history.add([Step("decide" if yes else "change", settings=stored, answers=yes)])


def remove(session: Session, image_id: int) -> None:
    """The yes stays. Doing so twice is no error, for it may be a double click."""
    with editing.writable(session) as current:
        others = [each for each in current.settings.boxes if each.image_id != image_id]
        editing.store_changes(current, {"boxes": others})


def obstacle_to_a_box(session: Session, image_id: int) -> str | None:
    """Why the picture cannot take a box now, and the way out."""
    if session.images([image_id])[0].duration is not None:  # Raises UserError for an unknown id.
        return "A clip takes no box. Search with a part of its frame instead."
    search, status = session.fit, describe_extra(session.collection, "regions")
    if status is None:
        return "Boxes need a collection that was indexed with siglip2. Crop the query instead."
    if status.state == "off":
        return "Boxes need regions. Turn them on under the collection's toolbar."
    if search.learner != "auto":
        return "The published method uses no boxes. Choose another method, such as the default."
    if not (search.regions and search.whole and search.regions.covers(search.whole, image_id)):
        return "A box needs this picture's regions, and it has none yet. See the collection's page."
    if session.votes.get(image_id) is not None and not session.is_wanted(image_id):
        return "A box marks the part that you want, so it goes only on a yes. Answer yes first."
    return None
