"""REST routes of culls."""

from collections.abc import Sequence

from fastapi import APIRouter
from pydantic import Field

from morelike.kinds.culls.cull import Cull
from morelike.kinds.culls.schemas import VERDICTS, CullReply, StackedBy, Verdict
from morelike.library.tables import Image
from morelike.teaching.listing import View, listed
from morelike.web.api.answers import described
from morelike.web.api.subjects import add_shared_routes
from morelike.web.kinds.culls import TheCull
from morelike.web.replies import ImageReply, describe_image
from morelike.web.schemas import Body, Ids, Listing, NewSubject, OptionsBody, Stretch, Text

router = APIRouter(prefix="/culls", tags=["culls"])


class CullChange(OptionsBody):
    learner: Text | None = Field(None, description="Only auto", examples=["auto"])


class NewCull(NewSubject, CullChange):
    name: Text
    stacks: StackedBy | None = Field(None, description="By default, bursts")

    def changes(self) -> dict[str, object]:
        return {"stacks": "bursts"} | super().changes()


class NewStack(Body):
    image_ids: Ids


class CulledReply(ImageReply):
    rating: int | None = Field(description="Stars given here, or else in a photo editor")
    stack: int = Field(description="The lowest id in its stack")
    verdict: Verdict
    faults: list[str] = Field(description="Why it is rejected, such as `blurred`")
    answered: bool
    bytes: int | None = Field(description="The size of its file")


@router.get("/{cull_id}/results")
def get_culled(
    cull: TheCull, stretch: Stretch, verdict: Verdict | None = None, hide_answered: bool = False
) -> Listing[CulledReply]:
    """Every image, stack by stack. It has a verdict before any answer."""
    fit = cull.fit if verdict is None else cull.fit.part(VERDICTS.index(verdict))
    view = View(files=True, hide_answered=hide_answered)
    results = listed(fit, view, stretch.limit, stretch.offset)
    return Listing(total=results.total, items=_culled(cull, fit.images(results.ids)))


@router.post("/{cull_id}/stacks")
def make_stack(cull: TheCull, body: NewStack) -> CullReply:
    """These pictures become one stack. So a part of a stack splits it, and two whole ones join."""
    cull.restack(body.image_ids)
    return described(cull)


def _culled(cull: Cull, images: Sequence[Image]) -> list[CulledReply]:
    return [
        CulledReply.model_validate(
            vars(describe_image(image)) | vars(each) | {"rating": each.stars, "bytes": image.size}
        )
        for image, each in zip(images, cull.fit.judged([i.id for i in images]), strict=True)
    ]


add_shared_routes(router, Cull, NewCull, CullChange, CulledReply, _culled)
