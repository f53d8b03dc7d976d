"""REST routes of sessions."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from morelike.collections.filters import Filters
from morelike.errors import NotFound
from morelike.learning.relevance.constraints import Relation
from morelike.teaching.options import Options
from morelike.teaching.sessions import check, constraints, labels, operations, results
from morelike.teaching.sessions.operations import Refinement
from morelike.teaching.sessions.schemas import (
    ResultsReply,
    SessionReply,
    describe_results,
    describe_session,
)
from morelike.teaching.sessions.search import open_search
from morelike.teaching.sessions.settling import Settling, settling
from morelike.web.context import TheLibrary
from morelike.web.replies import ImageReply, describe_image
from morelike.web.shapes import Body, Id, Listing, Moment, OptionsBody, Stretch, Text

router = APIRouter(prefix="/sessions", tags=["sessions"])


class Query(Body):
    image_ids: list[Id] | None = None
    upload_ids: list[Id] | None = None
    text: Text | None = None


class Sort(Body):
    attribute_id: Id
    descending: bool = True


class Narrowing(OptionsBody):
    filters: Filters | None = Field(None, description="Replaces them all")
    fold: bool | None = Field(None, description="Near-duplicates share one item of the results")


class SessionChange(Narrowing):
    query: Query | None = None
    cutoff: Id | None = Field(None, description="How many files match. Null leaves it to the model")
    sort: Sort | None = Field(None, description="Sorts the matches. Null sorts by relevance again")


class NewSession(Narrowing):
    collection_id: Id
    query: Query


class NewLabel(Body):
    image_id: Id
    relevant: bool | None = Field(description="Null skips the image")
    annotator: Text | None = None


class NewLabels(Body):
    labels: list[NewLabel]
    annotator: Text | None = Field(None, description="For the labels that name none")


class NewConstraint(Body):
    attribute_id: Id
    image_id: Id
    relation: Relation


class ConstraintReply(BaseModel):
    id: int
    attribute_id: int
    image_id: int
    relation: Relation


class CheckOfMatches(check.Report):
    questions: list[ImageReply] = Field(description="Those that are still to be answered")


class LabelReply(BaseModel):
    image_id: int
    relevant: bool | None
    annotator: str | None
    created_at: Moment


@router.get("")
def list_sessions(
    library: TheLibrary, stretch: Stretch, collection_id: Id | None = None
) -> Listing[SessionReply]:
    """The most recently used first."""
    total, found = operations.recent(library, stretch.limit, stretch.offset, collection_id)
    return Listing(total=total, items=[describe_session(library, session) for session in found])


@router.post("", status_code=201)
def start_session(body: NewSession, library: TheLibrary) -> SessionReply:
    query = operations.Query(**body.query.model_dump(exclude_none=True))
    options, refinement = (
        Options(**body.options()),
        Refinement(filters=body.filters, fold=body.fold),
    )
    session = operations.start(library, body.collection_id, query, options, refinement)
    return describe_session(library, session)


@router.get("/{session_id}")
def get_session(session_id: int, library: TheLibrary) -> SessionReply:
    return describe_session(library, operations.get(library, session_id))


@router.patch("/{session_id}")
def change_session(session_id: int, body: SessionChange, library: TheLibrary) -> SessionReply:
    """The answers are kept."""
    given = body.model_fields_set  # For these, null is a change too.
    sort = operations.Sort(**body.sort.model_dump()) if body.sort else operations.Sort(None)
    cutoff: int | Literal["automatic"] = "automatic" if body.cutoff is None else body.cutoff
    refinement = Refinement(
        query=operations.Query(**body.query.model_dump(exclude_none=True)) if body.query else None,
        sort=sort if "sort" in given else None,
        filters=(body.filters or Filters()) if "filters" in given else None,
        fold=body.fold,
        cutoff=cutoff if "cutoff" in given else None,
    )
    session = operations.change(library, session_id, Options(**body.options()), refinement)
    return describe_session(library, session)


@router.delete("/{session_id}", status_code=204)
def remove_session(session_id: int, library: TheLibrary) -> None:
    operations.remove(library, session_id)


@router.get("/{session_id}/batch")
def get_batch(session_id: int, library: TheLibrary, stretch: Stretch) -> Listing[ImageReply]:
    """Unanswered images, the most useful first. This changes nothing."""
    batch = open_search(library, session_id).batch()
    return Listing(total=len(batch), items=[describe_image(image) for image in stretch.of(batch)])


@router.post("/{session_id}/labels")
def give_labels(session_id: int, body: NewLabels, library: TheLibrary) -> SessionReply:
    """All or nothing. A second label for an image replaces the first."""
    answers = [
        labels.Answer(label.image_id, label.relevant, label.annotator or body.annotator)
        for label in body.labels
    ]
    return describe_session(library, labels.give(library, session_id, answers))


@router.get("/{session_id}/labels")
def list_labels(session_id: int, library: TheLibrary, stretch: Stretch) -> Listing[LabelReply]:
    """The oldest first."""
    found = labels.listed(library, session_id)
    items = [LabelReply.model_validate(label.values()) for label in stretch.of(found)]
    return Listing(total=len(found), items=items)


@router.delete("/{session_id}/labels/{image_id}", status_code=204)
def take_back_label(
    session_id: int, image_id: int, library: TheLibrary, annotator: str | None = None
) -> None:
    labels.take_back(library, session_id, image_id, annotator)


@router.post("/{session_id}/undo")
def undo_labels(session_id: int, library: TheLibrary, annotator: str | None = None) -> SessionReply:
    """Take back the last request's labels. Any that they replaced stand again."""
    labels.undo(library, session_id, annotator)
    return get_session(session_id, library)


@router.post("/{session_id}/constraints", status_code=201)
def add_constraint(session_id: int, body: NewConstraint, library: TheLibrary) -> ConstraintReply:
    """Results should have more, less or as much of the attribute as that image."""
    constraint = constraints.add(
        library, session_id, body.attribute_id, body.image_id, body.relation
    )
    return ConstraintReply(**constraint.values())


@router.get("/{session_id}/constraints")
def list_constraints(
    session_id: int, library: TheLibrary, stretch: Stretch
) -> Listing[ConstraintReply]:
    found = constraints.listed(library, session_id)
    return Listing(
        total=len(found), items=[ConstraintReply(**c.values()) for c in stretch.of(found)]
    )


@router.delete("/{session_id}/constraints/{constraint_id}", status_code=204)
def remove_constraint(session_id: int, constraint_id: int, library: TheLibrary) -> None:
    constraints.remove(library, session_id, constraint_id)


@router.get("/{session_id}/results")
def get_results(
    session_id: int,
    library: TheLibrary,
    stretch: Stretch,
    exact: bool = False,
    hide_answered: bool = False,
) -> ResultsReply:
    """The best first. `exact` insists on an exact count of `matches`."""
    search = open_search(library, session_id)
    showing = results.Showing(hide_answered)
    return describe_results(
        results.page(search, stretch.limit, stretch.offset, showing, exact=exact)
    )


@router.get("/{session_id}/settling")
def get_session_settling(session_id: int, library: TheLibrary) -> Settling:
    """When to stop: whether further answers still change the matches."""
    return settling(open_search(library, session_id))


@router.post("/{session_id}/check", status_code=201)
def begin_check(session_id: int, library: TheLibrary) -> CheckOfMatches:
    """Draws a sample from both sides of the line. Answer it with ordinary labels."""
    check.begin(library, session_id)
    return get_check(session_id, library)


@router.get("/{session_id}/check")
def get_check(session_id: int, library: TheLibrary) -> CheckOfMatches:
    search = open_search(library, session_id)
    if (report := check.report(search)) is None:
        raise NotFound(f"Session {session_id} has no check. Begin one with POST.")
    return CheckOfMatches(**vars(report), questions=[*map(describe_image, check.questions(search))])
