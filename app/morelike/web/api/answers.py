"""The REST routes that give, list and take back answers. They follow from a kind's forms."""

from dataclasses import replace
from functools import cache
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, Field, create_model

from morelike.errors import NotFound
from morelike.storage.database import Moment
from morelike.teaching import editing
from morelike.teaching.answers import MOST_SECONDS, Answer
from morelike.teaching.subject import AnySubject, Form
from morelike.web.context import in_path
from morelike.web.schemas import ANSWER_LIMIT, Body, Id, Listing, Stretch, Text


class _NewAnswer(Body):
    annotator: Text | None = None
    seconds: float | None = Field(
        None, ge=0, description=f"The time taken. 0, or over {MOST_SECONDS}, is stored as unknown"
    )


class _NewAnswers(Body):
    annotator: Text | None = Field(None, description="For the answers that name none")


class _AnswerReply(BaseModel):
    annotator: str | None
    created_at: Moment
    seconds: float | None = Field(description="The time taken, if it is known")
    set_aside: bool = Field(description="The owner has set this vote aside, or its annotator")


@cache
def body_of(form: type[Form]) -> Any:
    one: Any = create_model(f"New{form.__name__}", __base__=(_NewAnswer, form), **_ids(form))
    answers: dict[str, Any] = {form.plural: Annotated[list[one], Field(fail_fast=True)]}
    return create_model(f"New{form.__name__}s", __base__=_NewAnswers, **answers)


@cache
def reply_of(form: type[Form]) -> Any:
    return create_model(f"{form.__name__}Reply", __base__=(_AnswerReply, form), **_ids(form))


def signed(subject: AnySubject, form: type[Form], body: Any) -> tuple[list[Answer], str | None]:
    """The answers, each with its annotator, and who sends them: theirs, if all have one."""
    answers = []
    for each in getattr(body, form.plural):
        ids = [getattr(each, name) for name in _ids(form)]
        answer = each.answer(subject, ids[0], ids[-1])
        answers.append(
            replace(answer, annotator=each.annotator or body.annotator, seconds=each.seconds)
        )
    names = {answer.annotator for answer in answers}
    return answers, names.pop() if len(names) == 1 else body.annotator


def describe_answer(subject: AnySubject, form: type[Form], answer: Answer) -> Any:
    fields = {name: getattr(answer, name) for name in ("annotator", "created_at", "seconds")}
    fields |= dict(zip(_ids(form), (answer.left_id, answer.right_id), strict=False))
    return reply_of(form)(
        **fields, **form.fields_of(subject, answer), set_aside=answer.is_set_aside
    )


def described(subject: AnySubject) -> Any:
    """The subject as it is now, for the reply to a change."""
    with subject.afresh() as current:
        return current.describe()


def add_answer_routes(router: APIRouter, kind: type[AnySubject], form: type[Form]) -> None:
    route, name = f"/{{{kind.kind}_id}}/{form.plural}", f"{kind.kind}_{form.plural}"
    TheSubject: Any = Annotated[kind, in_path(kind)]
    TheBody: Any = body_of(form)
    listing: Any = Listing

    @router.post(route, name=f"give_{name}", dependencies=ANSWER_LIMIT, response_model=kind.Reply)
    def give(subject: TheSubject, body: TheBody) -> Any:
        """All or nothing. An annotator's second answer to a question replaces the first."""
        editing.give(subject, *signed(subject, form, body))
        return described(subject)

    @router.get(route, name=f"list_{name}", response_model=listing[reply_of(form)])
    def list_all(subject: TheSubject, stretch: Stretch) -> Any:
        """The oldest first."""
        answers = [answer for answer in subject.answers if answer.is_pair == form.is_pair]
        return stretch.of(answers, lambda answer: describe_answer(subject, form, answer))

    def take_back(subject: TheSubject, image_id: int, annotator: str | None = None) -> None:
        editing.take_back(subject, image_id, image_id, annotator)

    def take_back_pair(
        subject: TheSubject, left_id: int, right_id: int, annotator: str | None = None
    ) -> None:
        if left_id == right_id:
            raise NotFound(f"There is no comparison of image {left_id} with itself.")
        editing.take_back(subject, left_id, right_id, annotator)

    one = "/".join([route, *(f"{{{id}}}" for id in _ids(form))])
    router.delete(one, name=f"take_back_{name}", status_code=204)(
        take_back_pair if form.is_pair else take_back
    )


def _ids(form: type[Form]) -> dict[str, Any]:
    return dict.fromkeys(["left_id", "right_id"] if form.is_pair else ["image_id"], Id)
