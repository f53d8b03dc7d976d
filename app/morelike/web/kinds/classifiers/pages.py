"""Page routes of classifiers."""

from collections.abc import Sequence
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import model_validator

from morelike.errors import UserError
from morelike.kinds.classifiers import check, classes, odds
from morelike.kinds.classifiers.classifier import Classifier
from morelike.names import counted
from morelike.teaching import editing
from morelike.teaching.answers import Answer
from morelike.teaching.subject import AnySubject
from morelike.web.context import TheClassifier
from morelike.web.kinds.classifiers import questions
from morelike.web.kinds.classifiers import workspace as shown
from morelike.web.kinds.classifiers.questions import read_key
from morelike.web.pages.subjects import add_shared_routes
from morelike.web.pages.workspace import Screen
from morelike.web.shapes import Id
from morelike.web.templating import go_to, render

router = APIRouter()
_CLASS_FIELD = "class-"


class Action(Screen, extra="allow"):
    """A field such as `class-12` lists the pictures that go into class 12."""

    methods = shown.METHODS
    keep: list[str] = []
    marked: list[str] = []
    given: list[str] = []  # Each is the key of a picture and its class.
    unmarked: list[str] = []  # These get the class that was guessed, since the grid was confirmed.
    skip: list[str] = []
    forget: list[Id] = []
    image_id: Id = 0
    class_id: Id = 0
    into: Id = 0
    name: str = ""
    text: str = ""
    names_as_words: bool = False
    _marks: dict[int, int | None] = {}

    @model_validator(mode="after")
    def _read_class_fields(self) -> "Action":
        for field, sent in (self.model_extra or {}).items():
            if field.startswith(_CLASS_FIELD):
                for key in sent if isinstance(sent, list) else [sent]:
                    image_id = read_key(str(key))[0]
                    self.given.append(f"{image_id}-{field.removeprefix(_CLASS_FIELD)}")
        return self

    def on_answer(self, classifier: Classifier) -> None:
        implied = _answers(classifier, self.unmarked)
        skips = [classifier.label(read_key(key)[0], None) for key in self.skip]
        answers = [*skips, *implied, *_answers(classifier, self.given)]
        # They are stored in the grid's order, so that Undo brings the grid back as it was.
        places = {read_key(key)[0]: place for place, key in enumerate(self.keep)}
        answers.sort(key=lambda answer: places.get(answer.left_id, 0))
        self.reply(classifier, answers, {answer.left_id for answer in implied})

    def on_decide(self, classifier: Classifier) -> None:
        """Giving a picture the class that it has been given before confirms that answer."""
        match _answers(classifier, self.given):
            case [Answer(id, _, int(class_id))] if classifier.verdicts.get(id) == class_id:
                odds.confirm(classifier, id, class_id)
            case answers:
                withdrawn = [Answer(id, id, None, withdrawn=True) for id in self.forget]
                editing.decide(classifier, [*answers, *withdrawn])

    def on_rule(self, classifier: Classifier) -> None:
        question = (self.image_id, self.image_id)
        editing.rule_on(classifier, question, self.annotator, set_aside=self.set_aside)

    def on_add_class(self, classifier: Classifier) -> None:
        classes.add(classifier, [{"name": self.name, "text": self.text}])

    def on_change_class(self, classifier: Classifier) -> None:
        classes.change(
            classifier,
            self.class_id,
            self.model_dump(include={"name", "text"} & self.model_fields_set),
        )

    def on_merge_class(self, classifier: Classifier) -> None:
        classes.merge(classifier, self.class_id, self.into)
        merged, into = classifier.class_now(self.class_id), classifier.class_now(self.into)
        if merged and into:
            self._remark = f"“{merged.name}” is now part of “{into.name}”. Undo parts them again."

    def on_remove_class(self, classifier: Classifier) -> None:
        classes.remove(classifier, self.class_id)
        if removed := classifier.class_now(self.class_id):
            answers = counted([*classifier.verdicts.values()].count(removed.id), "answer")
            self._remark = f"“{removed.name}” is removed, with {answers}. Undo brings it back."

    def on_words(self, classifier: Classifier) -> None:
        editing.change(classifier, {"names_as_words": self.names_as_words})

    def on_leave_album(self, classifier: Classifier) -> None:
        editing.change(classifier, {"album_id": None})

    def ask_again(self, subject: AnySubject, answers: Sequence[Answer]) -> None:
        self.keep = [str(answer.left_id) for answer in answers] + self.keep
        self._marks = {answer.left_id: answer.value for answer in answers}

    @property
    def for_the_page(self) -> dict[str, Any]:
        return {"marks": self._marks}


def _answers(classifier: Classifier, keys: Sequence[str]) -> list[Answer]:
    """A class may have been merged since the page was shown. If it was removed, storing refuses."""
    answers = []
    for image_id, *class_ids in map(read_key, keys):
        if not class_ids:
            raise UserError("The page sent an answer without its class. Reload it.")
        now = classifier.class_now(class_ids[0])
        answers.append(Answer(image_id, image_id, now.id if now else class_ids[0]))
    return answers


@router.post("/classifiers/{classifier_id}/check")
def start_check(request: Request, classifier: TheClassifier) -> Response:
    check.begin(classifier)
    return go_to(request, f"{classifier.path}?mode=check")


@router.get("/classifiers/{classifier_id}/pictures/{image_id}")
def large_view(classifier: TheClassifier, image_id: Id) -> Response:
    image, fit = classifier.images([image_id])[0], classifier.fit
    sample = classifier.settings.check
    is_sorted = fit.exists and classifier.askable({(image_id, image_id)})
    return render(
        "parts/classifier_viewer.html",
        image=image,
        classifier=classifier,
        assignment=fit.assignments([image_id])[0] if is_sorted else None,
        is_being_checked=image_id in (sample.guesses if sample else ()),
        is_confirmed=image_id in odds.confirmed_ids(classifier),
        votes=[answer for answer in classifier.answers if answer.left_id == image_id],
        buttons=questions.buttons(classifier),
    )


add_shared_routes(router, Classifier, Action, shown)
