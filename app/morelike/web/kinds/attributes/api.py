"""REST routes of attributes."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from morelike.errors import UserError
from morelike.kinds.attributes import carrying, questions
from morelike.kinds.attributes.attribute import (
    MOST_PICKS,
    Attribute,
    Comparison,
    Grade,
)
from morelike.kinds.attributes.schemas import AttributeReply
from morelike.kinds.attributes.study import USUAL_PRECISION
from morelike.kinds.attributes.when_to_stop import SettlingReply, settling
from morelike.kinds.sessions.session import best_results
from morelike.library import lookup
from morelike.names import checked_annotator
from morelike.selection.snapshot import Snapshot
from morelike.teaching.answers import Answer
from morelike.teaching.listing import Results, View, listed
from morelike.teaching.subject import AnySubject
from morelike.web.api.answers import describe_answer, reply_of
from morelike.web.api.subjects import add_shared_routes
from morelike.web.context import TheSnapshot
from morelike.web.kinds.attributes import TheAttribute
from morelike.web.kinds.attributes import scores_api as scores
from morelike.web.kinds.attributes.scores_api import Precision, Scope
from morelike.web.replies import ImageReply, RankedReply, describe_image
from morelike.web.schemas import (
    Body,
    Id,
    Ids,
    Listing,
    NewSubject,
    OptionsBody,
    Stretch,
    Text,
)

router = APIRouter(prefix="/attributes", tags=["attributes"])


class Hint(Body):
    more: Text
    less: Text


class Study(Body):
    precision: Precision = USUAL_PRECISION
    all_pairs: bool = Field(False, description="Ask every pair, in an order that no vote changes")


class AttributeChange(OptionsBody):
    can_be_empty = ("filters", "hint", "best", "study", "session_id")

    hint: Hint | None = Field(None, description="Null takes the hint away")
    best: int | None = Field(
        None, ge=1, le=MOST_PICKS, description="Questions aim at this many. Null: the whole order"
    )
    study: Study | None = Field(
        None, description="On an album: pairs are chosen from the votes alone. Null ends that"
    )
    variety: float | None = Field(None, ge=0, le=1, description="Of the picks. 0 is the plain top")
    pinned: Ids | None = Field(None, description="Images that are picked whatever they score")
    thrown_out: Ids | None = Field(None, description="Images that are never picked")
    session_id: Id | None = Field(
        None, description="It works on that session's best results, and sorts them. Null ends that"
    )

    def changes(self) -> dict[str, Any]:
        if "session_id" in (changes := super().changes()):
            id = changes.pop("session_id")
            changes["source"] = None if id is None else best_results(id)
        return changes


class NewAttribute(NewSubject, AttributeChange):
    from_attribute_id: Id | None = Field(
        None, description="It starts with that one's answers and, unless given, its name and hint"
    )

    def create(self, snapshot: Snapshot, kind: type[AnySubject]) -> AnySubject:
        changes = self.changes()
        if (old_id := changes.pop("from_attribute_id", None)) is not None:
            return carrying.carry(snapshot, old_id, self.collection_id, changes)
        if self.name is None:
            raise UserError("The attribute has no name. Give a `name`, or a `from_attribute_id`.")
        return super().create(snapshot, kind)


class OfferReply(AttributeReply):
    collection_name: str


class PairReply(BaseModel):
    left: ImageReply
    right: ImageReply


class JointPairReply(PairReply):
    attribute_ids: list[int] = Field(description="Those that it is to be answered for")


ComparisonReply: Any = reply_of(Comparison)
GradeReply: Any = reply_of(Grade)


class AtOddsReply(BaseModel):
    comparison: ComparisonReply | None
    grade: GradeReply | None
    discord: float = Field(description="How far the other answers disagree, in deviations")


@router.get("/pairs")
def get_joint_pairs(
    attribute_id: Annotated[list[Id], Query()], snapshot: TheSnapshot, stretch: Stretch
) -> Listing[JointPairReply]:
    """Pairs for several attributes. Those that work on the same pictures share their pairs."""
    orders = [attribute.fit for attribute in Attribute.together(snapshot, attribute_id)]
    return stretch.of(
        questions.joint_pairs(orders),
        lambda found: JointPairReply(**dict(_pair(found[0])), attribute_ids=found[1]),
    )


@router.get("/offered")
def list_offered(collection_id: Id, snapshot: TheSnapshot, stretch: Stretch) -> Listing[OfferReply]:
    """Those of other collections that can be carried over to this one, the last used first."""
    return stretch.of(
        carrying.offered(snapshot, lookup.named_in_body(snapshot.db, collection_id)),
        lambda each: OfferReply(**dict(each.describe()), collection_name=each.collection.name),
    )


@router.get("/{attribute_id}/pairs")
def get_pairs(
    attribute: TheAttribute,
    stretch: Stretch,
    check: bool = False,
    annotator: Annotated[
        str | None, Query(description="In a study, only this judge's answers close a pair")
    ] = None,
) -> Listing[PairReply]:
    """Unanswered pairs, the most useful first; with `check`, random ones. This changes nothing."""
    order, judge = attribute.fit, checked_annotator(annotator)
    pairs = questions.check_pairs(order) if check else questions.pairs(order, judge=judge)
    return stretch.of(pairs, _pair)


@router.get("/{attribute_id}/ranking")
def get_ranking(
    attribute: TheAttribute,
    stretch: Stretch,
    scope: Scope = "pool",
    reverse: bool = False,
) -> Listing[RankedReply]:
    """The pictures that it works on, strongest first."""
    order, view = attribute.order_of(scope), View(reverse=reverse)
    return _ranked(listed(order, view, stretch.limit, stretch.offset))


@router.get("/{attribute_id}/best")
def get_best(
    attribute: TheAttribute,
    count: Annotated[int | None, Query(ge=1, le=MOST_PICKS)] = None,
    variety: Annotated[float | None, Query(ge=0, le=1)] = None,
) -> Listing[RankedReply]:
    """All the picks, strongest first. The defaults are the attribute's `best` and `variety`."""
    return _ranked(listed(attribute.fit.only(attribute.picks(count, variety)), View()))


@router.get("/{attribute_id}/settling")
def get_settling(attribute: TheAttribute) -> SettlingReply:
    """When to stop: how much the order still moves, and how it does on random pairs."""
    return settling(attribute.fit)


@router.get("/{attribute_id}/at-odds")
def list_at_odds(attribute: TheAttribute, stretch: Stretch) -> Listing[AtOddsReply]:
    """The answers that the others contradict, the worst first."""
    return stretch.of(attribute.fit.at_odds(), lambda found: _at_odds(attribute, *found))


def _ranked(results: Results) -> Listing[RankedReply]:
    items = [RankedReply(**vars(describe_image(r.image)), score=r.score) for r in results.items]
    return Listing(total=results.total, items=items)


def _pair(pair: questions.Pair) -> PairReply:
    return PairReply(left=describe_image(pair[0]), right=describe_image(pair[1]))


def _at_odds(attribute: Attribute, answer: Answer, discord: float) -> AtOddsReply:
    given = describe_answer(attribute, Comparison if answer.is_pair else Grade, answer)
    comparison, grade = (given, None) if answer.is_pair else (None, given)
    return AtOddsReply(comparison=comparison, grade=grade, discord=discord)


router.include_router(scores.router)
router.include_router(scores.downloads)
add_shared_routes(router, Attribute, NewAttribute, AttributeChange)
