"""Page routes that start and change a study, and that show any scale's scores."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, Request, Response
from pydantic import BaseModel

from morelike.errors import UserError
from morelike.kinds.attributes import scores, study
from morelike.kinds.attributes.attribute import COMPARISON, Attribute
from morelike.kinds.attributes.scores import By
from morelike.library.filters import Filters
from morelike.library.stacks import exposures
from morelike.library.tables import Album
from morelike.selection.resolving import catalog_of
from morelike.selection.value import Selection
from morelike.storage.database import LARGEST_ID, fetch
from morelike.teaching import editing
from morelike.web.context import TheSnapshot
from morelike.web.kinds.attributes import TheAttribute, score_plot
from morelike.web.kinds.attributes.score_plot import PLOTTED
from morelike.web.kinds.attributes.scores_api import Precision, downloads
from morelike.web.pages.lost_vectors import page_if_lost
from morelike.web.pages.subjects import start
from morelike.web.pages.workspace import Address
from morelike.web.schemas import Id
from morelike.web.templating import go_to, render

router = APIRouter()
router.include_router(downloads, prefix="/attributes")
_NOISES = (0.25, 0.5, 1.0)  # Of sure, usual and unsure judges.


class Design(BaseModel):
    precision: Precision
    all_pairs: bool = False


class NewStudy(Design):
    name: str = ""


@dataclass(frozen=True)
class Place(Address):
    by: By | None = None  # By default, the votes alone for a study, and else the learned score.
    start: Annotated[int, Query(ge=1, le=LARGEST_ID)] = 1  # The first rank that is shown.


@router.get("/albums/{album_id}/study-plan")
def show_plan(album_id: Id, design: Annotated[Design, Query()], snapshot: TheSnapshot) -> Response:
    """A design that cannot be used is explained in the estimate's place, beside its fields."""
    album = snapshot.db.get(Album, album_id)  # A study outlasts its album.
    size = exposures.count(catalog_of(snapshot, Selection.of_album(album)) if album else None)
    try:
        plans = [study.plan(size, design.precision, n, all_pairs=design.all_pairs) for n in _NOISES]
    except UserError as error:
        return render("parts/study_plan.html", refusal=str(error))
    return render("parts/study_plan.html", refusal=None, plans=plans, design=design, pictures=size)


@router.post("/albums/{album_id}/studies")
def start_study(
    request: Request, album_id: Id, form: Annotated[NewStudy, Form()], snapshot: TheSnapshot
) -> Response:
    collection_id = fetch(snapshot.db, Album, album_id).collection_id
    design, filters = form.model_dump(exclude={"name"}), Filters(album_id=album_id)
    return start(
        request,
        snapshot,
        Attribute,
        collection_id,
        {"name": form.name, "filters": filters, "study": design},
    )


@router.post("/attributes/{attribute_id}/study")
def change_study(
    request: Request, attribute: TheAttribute, design: Annotated[Design, Form()]
) -> Response:
    editing.change(attribute, {"study": design.model_dump()})
    return go_to(request, attribute.path)


@router.post("/attributes/{attribute_id}/end-study")
def end_study(request: Request, attribute: TheAttribute) -> Response:
    editing.change(attribute, {"study": None})
    return go_to(request, attribute.path)


@router.get("/attributes/{attribute_id}/scores")
def scores_page(attribute: TheAttribute, place: Annotated[Place, Depends()]) -> Response:
    if lost := page_if_lost([attribute]):
        return lost
    is_study = attribute.settings.study is not None
    by = place.by or scores.usual(attribute.fit)
    table = scores.table(attribute.fit, by, PLOTTED, place.start - 1)
    return render(
        "scores.html",
        attribute=attribute.describe(),
        collection=attribute.collection,
        album=attribute.album,
        place=Place(by, place.start),
        has_answers=attribute.fit.exists or table.summary.votes > 0,
        table=table,
        set_aside=len(COMPARISON.among(attribute.fit.set_aside)),
        plots=score_plot.for_a_page(attribute, table, by),
        plotted=PLOTTED,
        standing=study.progress(attribute.fit) if is_study else None,
    )
