"""REST routes of sessions."""

from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from morelike.kinds.sessions import boxes, constraints, second_looks, suggestions
from morelike.kinds.sessions.schemas import Constraint, Quality, SessionReply, SortKey
from morelike.kinds.sessions.session import Label, Session
from morelike.kinds.sessions.when_to_stop import Settling, settling
from morelike.learning.relevance.constraints import Relation
from morelike.library import images
from morelike.library.plain_measures import Measure
from morelike.names import checked_annotator
from morelike.teaching import editing
from morelike.teaching.listing import View, listed
from morelike.web.api.answers import body_of, described, signed
from morelike.web.api.subjects import add_shared_routes
from morelike.web.kinds.sessions import TheSession
from morelike.web.replies import ImageReply, ResultsReply, describe_image, describe_results
from morelike.web.schemas import (
    ANSWER_LIMIT,
    Body,
    Id,
    Ids,
    Listing,
    NewSubject,
    OptionsBody,
    Stretch,
    Text,
)

router = APIRouter(prefix="/sessions", tags=["sessions"])
NewLabels: Any = body_of(Label)

_BOX = "Left, top, right and bottom of the upright picture, from 0 to 1"


class Query(Body):
    image_ids: Ids | None = None
    upload_ids: Ids | None = None
    text: Text | None = Field(None, description="Read whole, and never split at a “but not”")
    not_text: Text | None = Field(None, description="What the pictures should not show")


class _Quality(Body):
    attribute_id: Id | None = None
    measure: Measure | None = Field(None, description="In place of an attribute")


class Sort(Body):
    attribute_id: Id | None = None
    measure: SortKey | None = Field(None, description="In place of an attribute")
    descending: bool = True


class _Options(OptionsBody):
    can_be_empty = ("filters", "cutoff", "sort")

    fold: bool | None = Field(None, description="Near-duplicates share one item of the results")


class SessionChange(_Options):
    query: Query | None = None
    cutoff: Id | None = Field(None, description="How many files match. Null leaves it to the model")
    sort: Sort | None = Field(None, description="Sorts the matches. Null sorts by relevance again")


class NewSession(NewSubject, _Options):
    query: Query


class WordVerdict(Body):
    text: Text
    accepted: bool | None = Field(description="Null takes an earlier verdict back")


class Suggestion(BaseModel):
    text: str


class SecondLook(ImageReply):
    relevant: bool = Field(description="The first answer, which the others contradict")


class NewBox(Body):
    image_id: Id
    box: Annotated[list[float], Field(min_length=4, max_length=4)] = Field(description=_BOX)


class BoxReply(BaseModel):
    image_id: int
    box: list[float] = Field(description=_BOX)
    used: bool = Field(description="False while the image has no regions, or with `paper`")


class MatchPlace(BaseModel):
    box: list[float] | None = Field(description=f"{_BOX}. Null unless one region stands out")


class NewConstraint(_Quality):
    image_id: Id
    relation: Relation


@router.get("/{session_id}/suggestions")
def list_suggestions(session: TheSession, stretch: Stretch) -> Listing[Suggestion]:
    """Words that fit the answers so far, the best first. This changes nothing."""
    return stretch.of(suggestions.suggestions(session), lambda word: Suggestion(text=word))


@router.post("/{session_id}/suggestions")
def judge_suggestion(session: TheSession, body: WordVerdict) -> SessionReply:
    """An accepted word counts as the query's text does. A refused one is no longer weighed."""
    suggestions.judge(session, body.text, body.accepted)
    return described(session)


@router.get("/{session_id}/second-looks")
def list_second_looks(
    session: TheSession, stretch: Stretch, annotator: str | None = None
) -> Listing[SecondLook]:
    """Images whose answer the others strongly contradict, the most doubted first."""
    doubted = session.images(second_looks.doubted(session, checked_annotator(annotator)))
    return stretch.of(
        doubted,
        lambda image: SecondLook(
            **dict(describe_image(image)), relevant=session.votes[image.id] == 1
        ),
    )


@router.post("/{session_id}/second-looks", dependencies=ANSWER_LIMIT)
def give_second_looks(session: TheSession, body: NewLabels) -> SessionReply:
    """Each replaces the first answer, or keeps it if null. The image is not asked about again."""
    answers, actor = signed(session, Label, body)
    answers = editing.prepare_answers(session, answers)
    editing.give(session, second_looks.as_second_looks(session, answers), actor)
    return described(session)


@router.post("/{session_id}/boxes")
def draw_box(session: TheSession, body: NewBox) -> SessionReply:
    """Says which part of a relevant image is meant. An unanswered image gets a yes as well."""
    boxes.draw(session, body.image_id, body.box)
    return described(session)


@router.get("/{session_id}/boxes")
def list_boxes(session: TheSession, stretch: Stretch) -> Listing[BoxReply]:
    """Those on the query's images, and on images that are a yes at present."""
    return stretch.of(
        [*session.boxes.values()],
        lambda b: BoxReply(image_id=b.image_id, box=b.box, used=b.image_id in session.fit.boxed),
    )


@router.delete("/{session_id}/boxes/{image_id}", status_code=204)
def remove_box(session: TheSession, image_id: int) -> None:
    """The image stays a yes."""
    images.named_in_url(session.snapshot.db, session.collection.id, image_id)
    boxes.remove(session, image_id)


@router.get("/{session_id}/where/{image_id}")
def locate_match(session: TheSession, image_id: int) -> MatchPlace:
    """Roughly where the image shows the session's words, or the parts in its boxes."""
    images.named_in_url(session.snapshot.db, session.collection.id, image_id)
    box = session.fit.where_in(image_id)
    return MatchPlace(box=list(box) if box else None)


@router.post("/{session_id}/constraints", status_code=201)
def add_constraint(session: TheSession, body: NewConstraint) -> Constraint:
    """Results should have more, less or as much of the attribute or measure as that image."""
    quality = Quality(attribute_id=body.attribute_id, measure=body.measure)
    return constraints.add(session, quality, body.image_id, body.relation)


@router.get("/{session_id}/constraints")
def list_constraints(session: TheSession, stretch: Stretch) -> Listing[Constraint]:
    return stretch.of(session.constraints, lambda constraint: constraint)


@router.delete("/{session_id}/constraints/{constraint_id}", status_code=204)
def remove_constraint(session: TheSession, constraint_id: int) -> None:
    constraints.remove(session, constraint_id)


@router.get("/{session_id}/results")
def get_results(
    session: TheSession,
    stretch: Stretch,
    exact: bool = False,
    hide_answered: bool = False,
) -> ResultsReply:
    """The best first. `exact` insists on an exact count of `matches`."""
    view = View(hide_answered=hide_answered, exact=exact)
    return describe_results(listed(session.fit, view, stretch.limit, stretch.offset))


@router.get("/{session_id}/settling")
def get_session_settling(session: TheSession) -> Settling:
    """When to stop: how much doubt remains about the matches."""
    return settling(session)


add_shared_routes(router, Session, NewSession, SessionChange)
