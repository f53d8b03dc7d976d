"""Page routes of culls."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from fastapi import APIRouter, Form, Request, Response
from pydantic import Field

from morelike.errors import Conflict
from morelike.kinds.culls.cull import Cull
from morelike.kinds.culls.schemas import StackedBy, Verdict
from morelike.library import albums, picture_files, shots
from morelike.library.filters import MOST_STARS
from morelike.library.images import with_collection
from morelike.media import places
from morelike.names import counted
from morelike.teaching import editing
from morelike.teaching.answers import Answer
from morelike.teaching.subject import AnySubject
from morelike.web.context import TheSnapshot
from morelike.web.filtering import Filtered
from morelike.web.kinds.culls import TheCull
from morelike.web.kinds.culls import workspace as shown
from morelike.web.pages import taught_lists
from morelike.web.pages.subjects import add_shared_routes, made_up_name, start
from morelike.web.pages.workspace import Screen
from morelike.web.schemas import Id
from morelike.web.templating import go_to

router = APIRouter()
_MOST_ALIGNED = 30


class Action(Screen):
    methods = shown.METHODS
    keep: list[Id] = []  # The stack on the screen.
    # The pictures that get each verdict.
    to_keep: list[Id] = []
    to_spare: list[Id] = []
    to_reject: list[Id] = []
    stars: int | None = Field(None, ge=0, le=MOST_STARS)
    side: Literal["before", "after"] = "after"

    def on_answer(self, cull: Cull) -> None:
        given: dict[Verdict, list[int]] = {
            "keep": self.to_keep,
            "spare": self.to_spare,
            "reject": self.to_reject,
        }
        answers = [cull.label(id, each, self.stars) for each, ids in given.items() for id in ids]
        editing.decide(cull, answers)

    def on_split(self, cull: Cull) -> None:
        """A copy leaves by itself. A burst is cut before the frame."""
        ids = [frame.image.id for frame in shown.frames_of(cull, self.image_id)]
        at = ids.index(self.image_id) if self.image_id in ids else 0
        leaving = ids[at : at + 1] if cull.is_of_copies or at == 0 else ids[at:]
        if len(leaving) == len(ids):
            raise Conflict("This picture is alone already.")
        cull.restack(leaving)
        self.keep = [next(id for id in ids if id not in leaving)]
        self._remark = f"Split off {counted(len(leaving), 'picture')}, as a stack of its own."

    def on_join(self, cull: Cull) -> None:
        if not (other := shown.beside(cull, self.image_id, 1 if self.side == "after" else -1)):
            raise Conflict(f"No picture of this cull was taken {self.side} these.")
        cull.restack([*cull.fit.stack_of(self.image_id), *other])
        self._remark = f"Joined {counted(len(other), 'picture')} to this stack. Undo parts them."

    def on_undo(self, subject: AnySubject) -> None:
        """The stack that it changes comes back to the screen."""
        if (step := editing.undo(subject)) and step.answers:
            self.ask_again(subject, step.answers)

    def ask_again(self, subject: AnySubject, answers: Sequence[Answer]) -> None:
        self.keep = [answers[0].left_id]


@router.post("/collections/{collection_id}/culls")
def start_cull(
    request: Request,
    collection_id: Id,
    snapshot: TheSnapshot,
    filters: Filtered,
    stacks: Annotated[StackedBy, Form()] = "bursts",
) -> Response:
    """It needs no question first. Asked for again, it is the same cull, with its answers."""
    for other in Cull.recent(snapshot, collection_id)[1]:
        if (other.settings.stacks, other.settings.filters) == (stacks, filters):
            return go_to(request, other.path)
    place = (filters.folder or "").rpartition("/")[2] or snapshot.collection(collection_id).name
    if filters.album_id and not filters.folder:
        place = albums.of_collection(snapshot.db, collection_id, filters.album_id).name
    if (among := taught_lists.in_use(snapshot, filters)) and not filters.folder:
        place = f"{among.title} ({among.part})"
    name = f"Cull of {place}" if stacks == "bursts" else f"Duplicates in {place}"
    changes = {"name": made_up_name(Cull, snapshot, collection_id, name), "stacks": stacks}
    return start(request, snapshot, Cull, collection_id, changes | {"filters": filters})


@router.get("/culls/{cull_id}/spots/{image_id}")
def spots(cull: TheCull, image_id: Id) -> dict[int, list[float]]:
    """Where that frame is in focus, and where the same thing lies in the others of its stack."""
    library, db = cull.snapshot.library, cull.snapshot.db
    ids = sorted(cull.fit.stack_of(image_id), key=lambda id: abs(id - image_id))[:_MOST_ALIGNED]
    found = [image for id in ids if (image := with_collection(db, id)).has_picture]
    if not found:
        return {}
    spot = shots.spot_of(shots.of_images(library, cull.collection, found[:1])[0])
    own, *others = (picture_files.thumbnail(library, image) for image in found)
    every = [spot, *places.same_spot(np.array(spot), own, others)]
    return {image.id: each for image, each in zip(found, every, strict=True)}


add_shared_routes(router, Cull, Action, shown)
