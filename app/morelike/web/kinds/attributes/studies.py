"""Page routes that start and change a study, and that show any scale's scores."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, Request, Response
from pydantic import BaseModel, BeforeValidator, Field

from morelike.errors import UserError
from morelike.kinds.attributes import scores, study
from morelike.kinds.attributes.attribute import COMPARISON, Attribute
from morelike.kinds.attributes.scores import By
from morelike.library import albums
from morelike.library.filters import Filters
from morelike.library.stacks import exposures
from morelike.names import printable_name
from morelike.selection.pictures import Pictures
from morelike.selection.resolving import resolve
from morelike.selection.snapshot import Snapshot
from morelike.storage.database import LARGEST_ID
from morelike.teaching import editing
from morelike.web.context import TheSnapshot
from morelike.web.kinds.attributes import TheAttribute, score_plot
from morelike.web.kinds.attributes.score_plot import MOST_PLOTTED, PLOTTED
from morelike.web.kinds.attributes.scores_api import Precision, downloads
from morelike.web.pages import browsing
from morelike.web.pages.browsing import ThePlace
from morelike.web.pages.lost_vectors import page_if_lost
from morelike.web.pages.subjects import refuse_taken_name
from morelike.web.pages.workspace import Address
from morelike.web.templating import go_to, render

router = APIRouter()
router.include_router(downloads, prefix="/attributes")
_NOISES = (0.25, 0.5, 1.0)  # Of sure, usual and unsure judges.
# A form sends a field that was left empty too.
_First = Annotated[
    Annotated[int, Field(ge=1, le=LARGEST_ID)] | None, BeforeValidator(lambda text: text or None)
]


class Design(BaseModel):
    precision: Precision
    all_pairs: bool = False


class NewStudy(Design):
    name: str = ""
    first: _First = None


@dataclass(frozen=True)
class Place(Address):
    by: By | None = None  # By default, the votes alone for a study, and else the learned score.
    start: Annotated[int, Query(ge=1, le=LARGEST_ID)] = 1  # The first rank that is shown.


@router.get("/collections/{collection_id}/study-plan")
def show_plan(
    place: ThePlace,
    snapshot: TheSnapshot,
    precision: Precision,
    all_pairs: bool = False,
    first: _First = None,
) -> Response:
    design = Design(precision=precision, all_pairs=all_pairs)
    return _plan(_pictures(snapshot, place, first).count, design)


@router.get("/attributes/{attribute_id}/study-plan")
def show_plan_of_scale(attribute: TheAttribute, design: Annotated[Design, Query()]) -> Response:
    return _plan(exposures.count(attribute.catalog), design)


@router.post("/collections/{collection_id}/studies")
def start_study(
    request: Request, place: ThePlace, form: Annotated[NewStudy, Form()], snapshot: TheSnapshot
) -> Response:
    """A study's pictures must stay as they are, so any list but a fixed album is kept as one."""
    collection_id, album_id = place.collection_id, place.filters.album_id
    pictures = _pictures(snapshot, place, form.first)
    refuse_taken_name(Attribute, snapshot, collection_id, form.name)
    with snapshot.writing() as current:
        is_fixed = (
            album_id and not albums.of_collection(current.db, collection_id, album_id).follows
        )
        if not is_fixed or form.first or place.narrowing.stored():
            name = printable_name(f"Study: {form.name}")
            album_id = albums.create(current.db, collection_id, name, pictures.ids).id
        design = form.model_dump(include=set(Design.model_fields))
        changes = {"name": form.name, "filters": Filters(album_id=album_id), "study": design}
        path = editing.store_subject(current, Attribute, collection_id, changes).path
    return go_to(request, path)


def _pictures(snapshot: Snapshot, place: browsing.Place, first: int | None) -> Pictures:
    return resolve(snapshot, place.selection).first(first, reverse=False)


def _plan(size: int, design: Design) -> Response:
    """A design that cannot be used is explained in the estimate's place, beside its fields."""
    try:
        plans = [study.plan(size, design.precision, n, all_pairs=design.all_pairs) for n in _NOISES]
    except UserError as error:
        return render("parts/study_plan.html", refusal=str(error))
    return render("parts/study_plan.html", refusal=None, plans=plans, design=design, pictures=size)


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
        most_plotted=MOST_PLOTTED,
        standing=study.progress(attribute.fit) if is_study else None,
    )
