"""REST routes of attributes."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from morelike.errors import NotFound
from morelike.teaching.attributes import answers, operations
from morelike.teaching.attributes.order import open_order
from morelike.teaching.attributes.origin import TheOrigins
from morelike.teaching.attributes.questions import Pair, joint_pairs, open_together, questions_about
from morelike.teaching.attributes.schemas import (
    AttributeReply,
    SettlingReply,
    describe_attribute,
    describe_settling,
)
from morelike.teaching.attributes.tables import HIGHEST_LEVEL, Judgement, Side
from morelike.teaching.options import Options
from morelike.web.context import TheLibrary
from morelike.web.replies import ImageReply, describe_image
from morelike.web.shapes import Body, Id, Listing, Moment, OptionsBody, Stretch, Text

router = APIRouter(prefix="/attributes", tags=["attributes"])


class Hint(Body):
    more: Text
    less: Text


class AttributeChange(OptionsBody):
    hint: Hint | None = Field(None, description="Null takes the hint away")


class NewAttribute(AttributeChange):
    collection_id: Id
    name: Text
    session_id: Id | None = None


class NewComparison(Body):
    left_id: Id
    right_id: Id
    answer: Side
    annotator: Text | None = None
    check: bool = Field(False, description="The pair came from `pairs?check=true`")


class NewComparisons(Body):
    comparisons: list[NewComparison]
    annotator: Text | None = Field(None, description="For the comparisons that name none")


class NewGrade(Body):
    image_id: Id
    level: int | None = Field(ge=1, le=HIGHEST_LEVEL, description="Null skips the image")
    annotator: Text | None = None


class NewGrades(Body):
    grades: list[NewGrade]
    annotator: Text | None = Field(None, description="For the grades that name none")


class PairReply(BaseModel):
    left: ImageReply
    right: ImageReply


class ComparisonReply(BaseModel):
    left_id: int
    right_id: int
    answer: Side
    annotator: str | None
    created_at: Moment


class GradeReply(BaseModel):
    image_id: int
    level: int | None
    annotator: str | None
    created_at: Moment


class AtOddsReply(BaseModel):
    comparison: ComparisonReply | None
    grade: GradeReply | None
    discord: float = Field(description="How far the other answers disagree, in deviations")


class RankedReply(ImageReply):
    score: float


@router.get("")
def list_attributes(
    library: TheLibrary, stretch: Stretch, collection_id: Id | None = None
) -> Listing[AttributeReply]:
    """The most recently used first."""
    total, found = operations.recent(library, stretch.limit, stretch.offset, collection_id)
    return Listing(total=total, items=[describe_attribute(library, each) for each in found])


@router.post("", status_code=201)
def create_attribute(
    body: NewAttribute, library: TheLibrary, origins: TheOrigins
) -> AttributeReply:
    """With `session_id`, questions come from that session's best results, which it then sorts."""
    session = None if body.session_id is None else (body.session_id, origins)
    options = Options(**body.options())
    attribute = operations.create(library, body.collection_id, options, _hint(body), session)
    return describe_attribute(library, attribute)


@router.get("/pairs")
def get_joint_pairs(
    attribute_id: Annotated[list[Id], Query()], library: TheLibrary, stretch: Stretch
) -> Listing[PairReply]:
    """Pairs to be answered for each of several attributes. Repeat `attribute_id`."""
    return _pairs(joint_pairs(open_together(library, attribute_id)), stretch)


@router.get("/{attribute_id}")
def get_attribute(attribute_id: int, library: TheLibrary) -> AttributeReply:
    return describe_attribute(library, operations.get(library, attribute_id))


@router.patch("/{attribute_id}")
def change_attribute(
    attribute_id: int, body: AttributeChange, library: TheLibrary
) -> AttributeReply:
    """The answers are kept."""
    attribute = operations.change(library, attribute_id, Options(**body.options()), _hint(body))
    return describe_attribute(library, attribute)


@router.delete("/{attribute_id}", status_code=204)
def remove_attribute(attribute_id: int, library: TheLibrary) -> None:
    operations.remove(library, attribute_id)


@router.get("/{attribute_id}/pairs")
def get_pairs(
    attribute_id: int,
    library: TheLibrary,
    origins: TheOrigins,
    stretch: Stretch,
    check: bool = False,
) -> Listing[PairReply]:
    """Unanswered pairs, the most useful first; with `check`, random ones. This changes nothing."""
    questions = questions_about(open_order(library, attribute_id), origins)
    return _pairs(questions.check_pairs() if check else questions.pairs(), stretch)


@router.post("/{attribute_id}/comparisons")
def give_comparisons(
    attribute_id: int, body: NewComparisons, library: TheLibrary, origins: TheOrigins
) -> AttributeReply:
    """All or nothing. A second answer for two pictures, in either order, replaces the first."""
    given = [
        answers.Comparison(c.left_id, c.right_id, c.answer, c.annotator or body.annotator, c.check)
        for c in body.comparisons
    ]
    return describe_attribute(library, answers.compare(library, attribute_id, given, origins))


@router.get("/{attribute_id}/comparisons")
def list_comparisons(
    attribute_id: int, library: TheLibrary, stretch: Stretch
) -> Listing[ComparisonReply]:
    """The oldest first."""
    found = [answer for answer in answers.listed(library, attribute_id) if not answer.is_grade]
    return Listing(total=len(found), items=[_comparison(each) for each in stretch.of(found)])


@router.delete("/{attribute_id}/comparisons/{left_id}/{right_id}", status_code=204)
def take_back_comparison(
    attribute_id: int,
    left_id: int,
    right_id: int,
    library: TheLibrary,
    annotator: str | None = None,
) -> None:
    if left_id == right_id:
        raise NotFound(f"There is no comparison of image {left_id} with itself.")
    answers.take_back(library, attribute_id, (left_id, right_id), annotator)


@router.get("/{attribute_id}/batch")
def get_batch_to_grade(
    attribute_id: int, library: TheLibrary, origins: TheOrigins, stretch: Stretch
) -> Listing[ImageReply]:
    """Ungraded images, the most useful first. This changes nothing."""
    batch = questions_about(open_order(library, attribute_id), origins).to_grade()
    return Listing(total=len(batch), items=[describe_image(image) for image in stretch.of(batch)])


@router.post("/{attribute_id}/grades")
def give_grades(
    attribute_id: int, body: NewGrades, library: TheLibrary, origins: TheOrigins
) -> AttributeReply:
    """All or nothing. A second grade for an image replaces the first."""
    given = [answers.Grade(g.image_id, g.level, g.annotator or body.annotator) for g in body.grades]
    return describe_attribute(library, answers.give_grades(library, attribute_id, given, origins))


@router.get("/{attribute_id}/grades")
def list_grades(attribute_id: int, library: TheLibrary, stretch: Stretch) -> Listing[GradeReply]:
    """The oldest first."""
    found = [answer for answer in answers.listed(library, attribute_id) if answer.is_grade]
    return Listing(total=len(found), items=[_grade(each) for each in stretch.of(found)])


@router.delete("/{attribute_id}/grades/{image_id}", status_code=204)
def take_back_grade(
    attribute_id: int, image_id: int, library: TheLibrary, annotator: str | None = None
) -> None:
    answers.take_back(library, attribute_id, (image_id, image_id), annotator)


@router.post("/{attribute_id}/undo")
def undo_answers(
    attribute_id: int, library: TheLibrary, annotator: str | None = None
) -> AttributeReply:
    """Take back the last request's answers. Any that they replaced stand again."""
    answers.undo(library, [attribute_id], annotator)
    return get_attribute(attribute_id, library)


@router.get("/{attribute_id}/ranking")
def get_ranking(attribute_id: int, library: TheLibrary, stretch: Stretch) -> Listing[RankedReply]:
    """The whole collection, strongest first."""
    order = open_order(library, attribute_id)
    ranking = order.ranking(stretch.offset + stretch.limit)
    ids, scores = (column[stretch.offset :].tolist() for column in ranking)
    ranked = zip(order.images(ids), scores, strict=True)
    items = [RankedReply(**vars(describe_image(image)), score=score) for image, score in ranked]
    return Listing(total=order.total, items=items)


@router.get("/{attribute_id}/settling")
def get_settling(attribute_id: int, library: TheLibrary, origins: TheOrigins) -> SettlingReply:
    """When to stop: how much the order still moves, and how it does on random pairs."""
    return describe_settling(questions_about(open_order(library, attribute_id), origins))


@router.get("/{attribute_id}/at-odds")
def list_at_odds(attribute_id: int, library: TheLibrary, stretch: Stretch) -> Listing[AtOddsReply]:
    """The answers that the others contradict, the worst first."""
    found = open_order(library, attribute_id).at_odds()
    items = [
        AtOddsReply(
            comparison=None if answer.is_grade else _comparison(answer),
            grade=_grade(answer) if answer.is_grade else None,
            discord=discord,
        )
        for answer, discord in stretch.of(found)
    ]
    return Listing(total=len(found), items=items)


def _hint(body: AttributeChange) -> operations.Hint | None:
    if "hint" not in body.model_fields_set:
        return None
    return operations.Hint(body.hint.more, body.hint.less) if body.hint else operations.Hint()


def _pairs(pairs: list[Pair], stretch: Stretch) -> Listing[PairReply]:
    items = [
        PairReply(left=describe_image(a), right=describe_image(b)) for a, b in stretch.of(pairs)
    ]
    return Listing(total=len(pairs), items=items)


def _comparison(answer: Judgement) -> ComparisonReply:
    left_id, right_id = answer.shown
    return ComparisonReply(
        left_id=left_id, right_id=right_id, answer=answer.side, **answer.values()
    )


def _grade(answer: Judgement) -> GradeReply:
    return GradeReply(image_id=answer.low_id, level=answer.value, **answer.values())
