"""An attribute's comparisons and grades: giving, listing and taking back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

import sqlalchemy as sa

from morelike.collections import images
from morelike.errors import UserError
from morelike.index.catalog import NO_ROW
from morelike.index.library import Library
from morelike.names import checked_annotator
from morelike.storage.database import fetch, now
from morelike.teaching.attributes.order import Order, open_order
from morelike.teaching.attributes.origin import Origins
from morelike.teaching.attributes.questions import questions_about
from morelike.teaching.attributes.tables import (
    Attribute,
    Judgement,
    Side,
    comparison,
    grade,
    log_of,
)

SIDES: dict[str, Side] = {side: side for side in get_args(Side)}


@dataclass(frozen=True)
class Comparison:
    left_id: int
    right_id: int
    answer: Side
    annotator: str | None = None
    check: bool = False  # The pair was drawn at random, to check the order.


@dataclass(frozen=True)
class Grade:
    image_id: int
    level: int | None  # None skips.
    annotator: str | None = None


def compare(
    library: Library,
    attribute_id: int,
    comparisons: Sequence[Comparison],
    origins: Origins | None = None,
) -> Attribute:
    """Store all the comparisons or none. They are on the disk when this returns."""
    library.settings.check_answer_count(len(comparisons))
    order, judgements = open_order(library, attribute_id), []
    for given in comparisons:
        if given.left_id == given.right_id:
            raise UserError(
                f"Image {given.left_id} is paired with itself. Give two different ones."
            )
        annotator = checked_annotator(given.annotator)
        judgements.append(comparison(given.left_id, given.right_id, given.answer, annotator))
    _mark_foreseen(order, [j for j, c in zip(judgements, comparisons, strict=True) if c.check])
    return store(order, judgements, origins)


def give_grades(
    library: Library, attribute_id: int, grades: Sequence[Grade], origins: Origins | None = None
) -> Attribute:
    """Store all the grades or none. They are on the disk when this returns."""
    library.settings.check_answer_count(len(grades))
    judgements = [grade(g.image_id, g.level, checked_annotator(g.annotator)) for g in grades]
    return store(open_order(library, attribute_id), judgements, origins)


def listed(library: Library, attribute_id: int) -> list[Judgement]:
    with library.database.read() as db:
        fetch(db, Attribute, attribute_id)
        return log_of(db, attribute_id).standing()


def take_back(
    library: Library, attribute_id: int, ids: tuple[int, int], annotator: str | None = None
) -> None:
    """Forget the comparison of two images or, if the ids are the same, that image's grade."""
    with library.database.write() as db:
        attribute = fetch(db, Attribute, attribute_id)
        for image_id in ids:
            images.named_in_url(db, attribute.collection_id, image_id)
        log_of(db, attribute_id).forget(checked_annotator(annotator), *sorted(ids))
        attribute.updated_at = now()


def undo(
    library: Library, attribute_ids: Sequence[int], annotator: str | None = None
) -> list[Judgement]:
    """Take back the annotator's last step, in whichever of the attributes it was."""
    annotator = checked_annotator(annotator)
    with library.database.write() as db:
        attributes = {id: fetch(db, Attribute, id) for id in attribute_ids}
        last = db.scalar(
            sa.select(Judgement.attribute_id)
            .where(Judgement.attribute_id.in_(attributes), Judgement.annotator == annotator)
            .order_by(Judgement.id.desc())
            .limit(1)
        )
        if last is None:
            return []
        attributes[last].updated_at = now()
        return log_of(db, last).undo(annotator)


def store(order: Order, judgements: Sequence[Judgement], origins: Origins | None) -> Attribute:
    wanted = {_question(judgement): judgement for judgement in judgements}
    _mark_set_aside(order, list(wanted.values()), origins)
    with order.library.database.write() as db:
        attribute = fetch(db, Attribute, order.attribute.id)
        ids = {id for judgement in judgements for id in judgement.shown}
        images.with_ids(db, attribute.collection_id, sorted(ids))
        log = log_of(db, attribute.id)
        known, step = {_question(old): old.value for old in log.standing()}, log.next_step()
        for question, judgement in wanted.items():
            if known.get(question, "unanswered") != judgement.value:
                judgement.attribute_id, judgement.step = attribute.id, step
                db.add(judgement)
                attribute.updated_at = now()
        return attribute


def _question(judgement: Judgement) -> tuple[int, int, str | None]:
    return judgement.low_id, judgement.high_id, judgement.annotator


def _mark_foreseen(order: Order, checks: Sequence[Judgement]) -> None:
    """Noted now, for once the order has learnt from an answer, it is no test any more."""
    if checks and order.exists:
        order = order.only([id for check in checks for id in check.shown])
        scores = order.ranker().scores
        for check, (low, high) in zip(checks, order.rows_of(checks), strict=True):
            if check.value and NO_ROW not in (low, high):
                check.foreseen = bool(check.value * (scores[low] - scores[high]) > 0)


def _mark_set_aside(order: Order, given: Sequence[Judgement], origins: Origins | None) -> None:
    """Keep DEGAL's backup set with the answer that closes a round, so that none is replayed."""
    if not order.attribute.selector.startswith("degal") or not given:
        return
    grades, size = given[0].is_grade, order.attribute.batch_size
    earlier = order.counted(grades=grades)
    answered = {_question(answer) for answer in earlier}
    new = [j for j in given if j.value is not None and _question(j) not in answered]
    if closing := new[size - 1 - len(earlier) % size :][:1]:
        questions = questions_about(order, origins)
        if catalog := questions.order.catalog:
            closing[0].set_aside = catalog.images_of(questions.picks(grades=grades).set_aside)
