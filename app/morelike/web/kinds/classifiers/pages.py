"""Page routes of classifiers."""

from collections.abc import Sequence
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response
from pydantic import Field, model_validator

from morelike.errors import UserError
from morelike.kinds.classifiers import at_odds, creating, merging, subfolders
from morelike.kinds.classifiers.class_import import ClassTable
from morelike.kinds.classifiers.classifier import Classifier
from morelike.library import browsing
from morelike.names import counted, name_after_file
from morelike.teaching import editing, named
from morelike.teaching.answers import IMPLIED, Answer
from morelike.teaching.subject import AnySubject
from morelike.web.context import TheSnapshot
from morelike.web.filtering import Filtered
from morelike.web.kinds.classifiers import TheClassifier, questions
from morelike.web.kinds.classifiers import workspace as shown
from morelike.web.pages.browsing import ThePlace, within
from morelike.web.pages.covers import subject_card
from morelike.web.pages.named import NamesScreen, NewNames, read_key
from morelike.web.pages.subjects import add_shared_routes, made_up_name, refuse_start
from morelike.web.pages.workspace import implied
from morelike.web.schemas import SPACED, Id, Numbers
from morelike.web.templating import go_to, render

router = APIRouter()
_CLASS_FIELD = "class-"


class Action(NamesScreen, extra="allow"):
    """A field such as `class-12` lists the pictures that go into class 12."""

    given: list[str] = []  # Each is the key of a picture and its class.
    unmarked: list[str] = []  # These get the class that was guessed, since the grid was confirmed.
    skip: list[str] = []
    unmarked_skip: list[str] = []
    selected: Annotated[list[str], SPACED] = []  # As `given`, for many.
    forget: Numbers = Field(default_factory=list)
    into: Id = 0

    @model_validator(mode="after")
    def _read_class_fields(self) -> "Action":
        for field, sent in (self.model_extra or {}).items():
            if field.startswith(_CLASS_FIELD):
                for key in sent if isinstance(sent, list) else [sent]:
                    image_id = read_key(str(key))[0]
                    self.given.append(f"{image_id}-{field.removeprefix(_CLASS_FIELD)}")
        return self

    def on_answer(self, classifier: Classifier) -> None:
        skips, rest = (
            [classifier.label(read_key(key)[0], None) for key in keys]
            for keys in (self.skip, self.unmarked_skip)
        )
        rest += _answers(classifier, self.unmarked)
        answers = [*skips, *implied(rest), *_answers(classifier, self.given)]
        self.reply(classifier, self.in_screen_order(answers))

    def on_decide(self, classifier: Classifier) -> None:
        """Giving pictures the classes that they have been given before confirms those answers."""
        answers = _answers(classifier, self.given + self.selected)
        given = {answer.left_id: answer.value for answer in answers}
        if given and given.items() <= classifier.verdicts.items():
            at_odds.confirm(classifier, given)
        else:
            withdrawn = [Answer(id, id, None, withdrawn=True) for id in self.forget]
            editing.decide(classifier, [*answers, *withdrawn])

    def on_merge_class(self, classifier: Classifier) -> None:
        merging.merge(classifier, self.entry_id, self.into)
        merged, into = classifier.with_id(self.entry_id), classifier.with_id(self.into)
        if merged and into:
            self._remark = f"“{merged.name}” is now part of “{into.name}”. Undo parts them again."

    def on_remove_entry(self, classifier: Classifier) -> None:
        named.remove(classifier, self.entry_id)
        if removed := classifier.with_id(self.entry_id):
            answers = counted([*classifier.verdicts.values()].count(removed.id), "answer")
            self._remark = f"“{removed.name}” is removed, with {answers}. Undo brings it back."

    def ask_again(self, subject: AnySubject, answers: Sequence[Answer]) -> None:
        """A grid comes back under the class that it was confirmed as."""
        guess = next(
            (f"-{a.value}" for a in answers if a.note(IMPLIED) and a.value is not None), ""
        )
        self.keep = [f"{answer.left_id}{guess}" for answer in answers] + self.keep


class NewClasses(NewNames, ClassTable):
    source: Literal["names", "folders", "table"] = "names"


def _answers(classifier: Classifier, keys: Sequence[str]) -> list[Answer]:
    """A class may have been merged since the page was shown. If it was removed, storing refuses."""
    answers = []
    for image_id, *class_ids in map(read_key, keys):
        if not class_ids:
            raise UserError("The page sent an answer without its class. Reload it.")
        now = classifier.with_id(class_ids[0])
        answers.append(Answer(image_id, image_id, now.id if now else class_ids[0]))
    return answers


@router.post("/collections/{collection_id}/classifiers")
def start_classes(
    request: Request,
    collection_id: Id,
    snapshot: TheSnapshot,
    filters: Filtered,
    form: Annotated[NewClasses, Form()],
) -> Response:
    title, outcome = "", None
    if form.source == "names":
        start = creating.Start(named.typed(form.names))
    elif form.source == "folders":
        start = subfolders.read(snapshot, collection_id, filters.folder or "", filters)
    else:
        content, file_name = form.table()
        start, outcome = form.start(snapshot, collection_id, content, file_name)
        title = name_after_file(file_name)
    title = title or named.title_for(start.classes)
    name = form.name.strip() or made_up_name(Classifier, snapshot, collection_id, title)
    changes = {"name": name, "filters": filters}
    refuse_start(snapshot, Classifier, collection_id, changes)
    classifier = creating.create(snapshot, collection_id, changes, start)
    # Pictures that come sorted need no questions, but some may have the wrong class.
    path = classifier.path + ("?show=odds" if start.answers else "")
    # Say first what became of the rows. There is always a remark on the new classes.
    if outcome and (outcome.unmatched or len(outcome.remarks) > 1):
        return render("parts/made_from_table.html", outcome=outcome, path=path, noun="classes")
    return go_to(request, path)


@router.get("/collections/{collection_id}/classifiers")
def classifiers_menu(place: ThePlace, snapshot: TheSnapshot) -> Response:
    cards = [*map(subject_card, within(place, Classifier, snapshot))]
    return render("parts/collection_classifiers.html", cards=cards)


@router.get("/collections/{collection_id}/classifiers/folders")
def folders_as_classes(place: ThePlace, snapshot: TheSnapshot) -> Response:
    folders = browsing.subfolders(snapshot.db, place.sieve(snapshot))
    return render("parts/classifier_folders.html", folders=folders)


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
        is_confirmed=image_id in at_odds.confirmed_ids(classifier),
        votes=[answer for answer in classifier.answers if answer.left_id == image_id],
        buttons=questions.buttons(classifier),
    )


add_shared_routes(router, Classifier, Action, shown)
