"""Page routes of sessions."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Response
from pydantic import Field

from morelike.errors import NotFound, UserError
from morelike.kinds.sessions import boxes, constraints, cutoff, second_looks, suggestions
from morelike.kinds.sessions.schemas import DATE_SORTS, DateSort, Quality
from morelike.kinds.sessions.second_looks import own_answer, own_vote
from morelike.kinds.sessions.session import LABEL, Session, label
from morelike.learning.relevance.constraints import Relation
from morelike.library.plain_measures import SORTS, Measure, MeasureSort
from morelike.names import counted
from morelike.storage.database import LARGEST_ID
from morelike.teaching import editing
from morelike.teaching.answers import Answer
from morelike.teaching.subject import AnySubject
from morelike.web.kinds.sessions import TheSession, clips, cropping, looking_up
from morelike.web.kinds.sessions import workspace as shown
from morelike.web.pages.subjects import add_shared_routes
from morelike.web.pages.workspace import TILES, Screen, implied
from morelike.web.schemas import Id, Text
from morelike.web.templating import render

router = APIRouter()


class Action(Screen):
    methods = shown.METHODS
    keep: list[Id] = []
    marked: list[Id] = []
    yes: list[Id] = []
    no: list[Id] = []
    skip: list[Id] = []
    unmarked: list[Id] = []  # These get a no because the grid was sent without a mark on them.
    unmarked_yes: list[Id] = []  # The same, but the button said that they are relevant.
    forget: list[Id] = []
    # An attribute's id, negative for an ascending order. Or else the name of a sort.
    sort: Annotated[int, Field(ge=-LARGEST_ID, le=LARGEST_ID)] | MeasureSort | DateSort = 0
    constraint_id: Id = 0
    attribute_id: Id | None = None
    measure: Measure | None = None
    relation: Relation = "more"
    cutoff: str = ""
    line_after: Id = 0
    fold: bool = False
    word: Text = ""
    percent: Annotated[list[float], Field(min_length=4, max_length=4)] = [0, 0, 0, 0]  # A box.

    def on_answer(self, session: Session) -> None:
        given = _labels(self.skip, None) + implied(_labels(self.unmarked, False))
        given += _labels(self.no, False) + implied(_labels(self.unmarked_yes, True))
        given += _labels(self.yes, True)
        # They are stored in the grid's order, so that Undo brings the grid back as it was.
        places = {id: place for place, id in enumerate(self.keep)}
        given.sort(key=lambda answer: places.get(answer.left_id, 0))
        again = self._second_looks(session, given)
        twins = _for_twins(session, [answer for answer in given if answer.left_id not in again])
        answers = {answer.left_id: answer for answer in (*given, *implied(twins))} | again
        self.reply(session, [*answers.values()])
        self.keep = [id for id in self.keep if id not in answers]

    def _second_looks(self, session: Session, given: Sequence[Answer]) -> dict[int, Answer]:
        """By image. If the page knew a picture's standing answer, it was asking again."""
        answered = [a for a in given if own_vote(session, a.left_id)]
        if not answered or "step_id" not in self.model_fields_set:
            return {}
        known = session.as_of(self.step_id)
        return {
            each.left_id: each
            for answer in answered
            if own_answer(known, answer.left_id) == own_answer(session, answer.left_id)
            for each in second_looks.on_a_page(session, answer.left_id, answer.value)
        }

    def on_accept_word(self, session: Session) -> None:
        self._judge_word(session, accepted=True)

    def on_refuse_word(self, session: Session) -> None:
        self._judge_word(session, accepted=False)

    def on_forget_word(self, session: Session) -> None:
        self._judge_word(session, accepted=None)

    def _judge_word(self, session: Session, *, accepted: bool | None) -> None:
        self.keep = self.marked  # A word changes which questions are worth asking.
        suggestions.judge(session, self.word, accepted)

    def on_box(self, session: Session) -> None:
        self.keep = self.marked  # A box changes which questions are worth asking.
        twins = session.question_of(self.image_id)[1:]
        boxes.draw(session, self.image_id, [at / 100 for at in self.percent], twins)

    def on_remove_box(self, session: Session) -> None:
        self.keep = self.marked
        boxes.remove(session, self.image_id)

    def on_decide(self, session: Session) -> None:
        withdrawn = [Answer(id, id, None, withdrawn=True) for id in self.forget]
        given = _labels(self.yes, True) + _labels(self.no, False)
        # To repeat an answer is no news, unless the picture is being asked about again.
        asked = (answer for answer in given if answer.left_id in self.keep)
        repeated = [answer for answer in asked if answer.value == own_vote(session, answer.left_id)]
        confirmed = self._second_looks(session, repeated).values()
        editing.decide(session, [*given, *confirmed, *withdrawn])

    def on_decide_tile(self, session: Session) -> None:
        for ids in (self.yes, self.no, self.forget):
            ids[:] = [each for id in ids for each in session.tile_of(id)]
        self.on_decide(session)

    def ask_again(self, subject: AnySubject, answers: Sequence[Answer]) -> None:
        self.keep = [answer.left_id for answer in answers] + self.marked + self.keep

    def on_sort(self, session: Session) -> None:
        sort: dict[str, object]
        if isinstance(self.sort, str):
            sort = dict(
                zip(("measure", "descending"), (DATE_SORTS | SORTS)[self.sort], strict=True)
            )
        else:
            sort = {"attribute_id": abs(self.sort), "descending": self.sort > 0}
        editing.change(session, {"sort": sort if self.sort else None})

    def on_line_after(self, session: Session) -> None:
        cutoff.place_after_image(session.as_of(self.step_id), self.line_after)

    def on_line_count(self, session: Session) -> None:
        if not re.fullmatch("[0-9]{1,18}", self.cutoff):
            raise UserError("Type how many pictures match as a whole number, such as 25.")
        wanted = int(self.cutoff)
        if (placed := cutoff.place_after_count(session.as_of(self.step_id), wanted)) != wanted:
            self._remark = (
                f"{counted(placed, 'file lies', 'files lie')} above the cut-off. It never "
                "overrules an answer, and never parts a tile."
            )

    def on_line_automatic(self, session: Session) -> None:
        editing.change(session, {"cutoff": None})

    def on_fold(self, session: Session) -> None:
        editing.change(session, {"fold": self.fold})

    def on_constrain(self, session: Session) -> None:
        self.keep = self.marked  # A constraint changes which questions are worth asking.
        if not self.constraint_id:
            quality = Quality(attribute_id=self.attribute_id, measure=self.measure)
            constraints.add(session, quality, self.image_id, self.relation)
            return
        with suppress(NotFound):  # Another tab has removed it.
            constraints.remove(session, self.constraint_id)


def _labels(ids: Sequence[int], relevant: bool | None) -> list[Answer]:
    return [label(id, relevant) for id in ids]


def _for_twins(session: Session, answers: Sequence[Answer]) -> list[Answer]:
    """The same answers for the other files that each question stands for."""
    own = {answer.left_id for answer in answers}
    covered = ((id, answer) for answer in answers for id in session.question_of(answer.left_id))
    return [Answer(id, id, answer.value) for id, answer in covered if id not in own]


@router.get("/sessions/{session_id}/after/{image_id}")
def questions_after(session: TheSession, image_id: Id) -> Response:
    """The next question for each possible answer, so that it is loaded before the key is hit."""

    def answers(value: int | None) -> list[Answer]:
        if own_vote(session, image_id):
            return second_looks.on_a_page(session, image_id, value)
        return [Answer(id, id, value) for id in session.question_of(image_id)]

    after = {
        word: shown.next_questions(session.supposing(answers(value)))[:1]
        for word, value in LABEL.choices.items()
    }
    return render("parts/session_after.html", session=session, after=after)


@router.get("/sessions/{session_id}/pictures/{image_id}")
def large_view(session: TheSession, image_id: Id) -> Response:
    tile = session.fit.tile_of(image_id)
    return render(
        "parts/session_viewer.html",
        image=session.images([image_id])[0],
        marked=session.boxes.get(image_id),
        match=session.fit.where_in(image_id),
        obstacle=boxes.obstacle_to_a_box(session, image_id),
        files=len(tile),
        members=session.images(sorted(tile[:TILES])),
        session=session,
        **shown.qualities_for(session),
        constraints={c.key: c for c in session.constraints if c.image_id == image_id},
    )


router.include_router(clips.router)
router.include_router(cropping.router)
router.include_router(looking_up.router)
add_shared_routes(router, Session, Action, shown)
