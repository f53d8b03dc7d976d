"""REST routes of attributes."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from morelike.errors import NotFound
from morelike.kinds.attributes import questions
from morelike.kinds.attributes.attribute import (
    COMPARISON,
    GRADE,
    HIGHEST_LEVEL,
    MOST_PICKS,
    SIDES,
    Attribute,
    Side,
    comparison,
    grade,
)
from morelike.kinds.attributes.schemas import AttributeReply
from morelike.kinds.attributes.settling import SettlingReply, settling
from morelike.kinds.attributes.study import USUAL_PRECISION
from morelike.names import checked_annotator
from morelike.teaching import editing
from morelike.teaching.answers import Answer
from morelike.teaching.listing import Results, View, listed
from morelike.web.api.subjects import AnswerReply, add_shared_routes, described
from morelike.web.context import TheAttribute, TheSnapshot
from morelike.web.kinds.attributes import scores_api as scores
from morelike.web.kinds.attributes.scores_api import Precision
from morelike.web.replies import ImageReply, RankedReply, describe_image
from morelike.web.shapes import (
    ANSWER_LIMIT,
    Answers,
    AnswersBody,
    Body,
    Id,
    Ids,
    Listing,
    NewAnswer,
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

    def changes(self) -> dict[str, Any]:
        can_be_empty = self.model_fields_set & {"best", "study"}
        return super().changes() | self.model_dump(include=can_be_empty)


class NewAttribute(AttributeChange):
    collection_id: Id
    name: Text
    session_id: Id | None = None
    album_id: Id | None = Field(None, description="Confines questions, the order and exports")


class NewComparison(NewAnswer):
    left_id: Id
    right_id: Id
    answer: Side
    annotator: Text | None = None
    check: bool = Field(False, description="The pair came from `pairs?check=true`")


class NewComparisons(AnswersBody):
    comparisons: Answers[NewComparison]


class NewGrade(NewAnswer):
    image_id: Id
    level: int | None = Field(ge=1, le=HIGHEST_LEVEL, description="Null skips the image")
    annotator: Text | None = None


class NewGrades(AnswersBody):
    grades: Answers[NewGrade]


class PairReply(BaseModel):
    left: ImageReply
    right: ImageReply


class ComparisonReply(AnswerReply):
    left_id: int
    right_id: int
    answer: Side


class GradeReply(AnswerReply):
    image_id: int
    level: int | None


class AtOddsReply(BaseModel):
    comparison: ComparisonReply | None
    grade: GradeReply | None
    discord: float = Field(description="How far the other answers disagree, in deviations")


@router.post("", status_code=201)
def create_attribute(body: NewAttribute, snapshot: TheSnapshot) -> AttributeReply:
    """With `session_id`, questions come from that session's best results, which it then sorts."""
    return described(editing.create(snapshot, Attribute, body.collection_id, body.changes()))


@router.get("/pairs")
def get_joint_pairs(
    attribute_id: Annotated[list[Id], Query()], snapshot: TheSnapshot, stretch: Stretch
) -> Listing[PairReply]:
    """Pairs to be answered for each of several attributes. Repeat `attribute_id`."""
    orders = [attribute.fit for attribute in Attribute.together(snapshot, attribute_id)]
    return stretch.of(questions.joint_pairs(orders), _pair)


@router.patch("/{attribute_id}")
def change_attribute(attribute: TheAttribute, body: AttributeChange) -> AttributeReply:
    """The answers are kept."""
    editing.change(attribute, body.changes())
    return described(attribute)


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
    pool, judge = attribute.pool, checked_annotator(annotator)
    pairs = questions.check_pairs(pool) if check else questions.pairs(pool, judge=judge)
    return stretch.of(pairs, _pair)


@router.post("/{attribute_id}/comparisons", dependencies=ANSWER_LIMIT)
def give_comparisons(attribute: TheAttribute, body: NewComparisons) -> AttributeReply:
    """All or nothing. A second answer for two pictures, in either order, replaces the first."""
    answers = [each.made_by(comparison) for each in body.comparisons]
    editing.give(attribute, *body.signed(answers))
    return described(attribute)


@router.get("/{attribute_id}/comparisons")
def list_comparisons(attribute: TheAttribute, stretch: Stretch) -> Listing[ComparisonReply]:
    """The oldest first."""
    return stretch.of(COMPARISON.among(attribute.answers), _comparison)


@router.delete("/{attribute_id}/comparisons/{left_id}/{right_id}", status_code=204)
def take_back_comparison(
    attribute: TheAttribute,
    left_id: int,
    right_id: int,
    annotator: str | None = None,
) -> None:
    if left_id == right_id:
        raise NotFound(f"There is no comparison of image {left_id} with itself.")
    editing.take_back(attribute, left_id, right_id, annotator)


@router.get("/{attribute_id}/batch")
def get_batch_to_grade(attribute: TheAttribute, stretch: Stretch) -> Listing[ImageReply]:
    """Ungraded images, the most useful first. This changes nothing."""
    return stretch.of(questions.to_grade(attribute.pool), describe_image)


@router.post("/{attribute_id}/grades", dependencies=ANSWER_LIMIT)
def give_grades(attribute: TheAttribute, body: NewGrades) -> AttributeReply:
    """All or nothing. A second grade for an image replaces the first."""
    editing.give(attribute, *body.signed([each.made_by(grade) for each in body.grades]))
    return described(attribute)


@router.get("/{attribute_id}/grades")
def list_grades(attribute: TheAttribute, stretch: Stretch) -> Listing[GradeReply]:
    """The oldest first."""
    return stretch.of(GRADE.among(attribute.answers), _grade)


@router.delete("/{attribute_id}/grades/{image_id}", status_code=204)
def take_back_grade(attribute: TheAttribute, image_id: int, annotator: str | None = None) -> None:
    editing.take_back(attribute, image_id, image_id, annotator)


@router.get("/{attribute_id}/ranking")
def get_ranking(
    attribute: TheAttribute,
    stretch: Stretch,
    scope: Literal["ranking", "pool", "best"] = "ranking",
    reverse: bool = False,
) -> Listing[RankedReply]:
    """The whole collection, strongest first. `pool` is only the pictures that it asks about."""
    order = attribute.order_of(scope)
    return _ranked(listed(order, View(reverse=reverse), stretch.limit, stretch.offset))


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
    return settling(attribute.pool)


@router.get("/{attribute_id}/at-odds")
def list_at_odds(attribute: TheAttribute, stretch: Stretch) -> Listing[AtOddsReply]:
    """The answers that the others contradict, the worst first."""
    return stretch.of(attribute.fit.at_odds(), lambda found: _at_odds(*found))


def _ranked(results: Results) -> Listing[RankedReply]:
    items = [RankedReply(**vars(describe_image(r.image)), score=r.score) for r in results.items]
    return Listing(total=results.total, items=items)


def _pair(pair: questions.Pair) -> PairReply:
    return PairReply(left=describe_image(pair[0]), right=describe_image(pair[1]))


def _comparison(answer: Answer) -> ComparisonReply:
    return ComparisonReply.of(answer, answer=SIDES[answer.value])


def _grade(answer: Answer) -> GradeReply:
    return GradeReply.of(answer, image_id=answer.left_id, level=answer.value)


def _at_odds(answer: Answer, discord: float) -> AtOddsReply:
    if answer.is_pair:
        return AtOddsReply(comparison=_comparison(answer), grade=None, discord=discord)
    return AtOddsReply(comparison=None, grade=_grade(answer), discord=discord)


router.include_router(scores.router)
router.include_router(scores.downloads)
add_shared_routes(router, Attribute, "answers")  # Last, or "pairs" would be taken for an id.
