"""REST routes of classifiers."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from morelike.errors import NotFound, UserError
from morelike.kinds.classifiers import check, classes, creating, odds, subfolders
from morelike.kinds.classifiers.classification import Assignment
from morelike.kinds.classifiers.classifier import Classifier
from morelike.kinds.classifiers.schemas import Class, ClassifierReply
from morelike.kinds.registry import afresh
from morelike.library import albums
from morelike.library.filters import Filters
from morelike.library.tables import Image
from morelike.teaching import editing
from morelike.teaching.answers import Answer
from morelike.teaching.listing import View, listed
from morelike.web.api.subjects import AnswerReply, add_shared_routes, described
from morelike.web.context import TheClassifier, TheSnapshot
from morelike.web.replies import ImageReply, describe_image
from morelike.web.shapes import (
    ANSWER_LIMIT,
    LONGEST_LIST,
    Answers,
    AnswersBody,
    Body,
    Id,
    Listing,
    NewAnswer,
    OptionsBody,
    Stretch,
    Text,
)

router = APIRouter(prefix="/classifiers", tags=["classifiers"])
_BY_NAME = ConfigDict(validate_by_name=True)  # Python cannot call a field "class".


class NewClass(Body):
    name: Text
    text: Text | None = Field(None, description="Words that describe it better than its name")


class ClassChange(Body):
    name: Text | None = None
    text: Text | None = Field(None, description="Null goes by the name again")


class Merger(Body):
    into: Id = Field(description="The id of the class that takes its answers. 0 is none of these")


class ClassifierChange(OptionsBody):
    learner: Text | None = Field(None, description="Only auto", examples=["auto"])
    names_as_words: bool | None = Field(None, description="False learns from the answers alone")


class NewClassifier(ClassifierChange):
    collection_id: Id
    name: Text
    classes: Annotated[list[NewClass], Field(fail_fast=True)] | None = None
    from_folders: bool = Field(False, description="Top folders are classes, and answers too")
    below: Text = Field("", description="With `from_folders`: use this folder's subfolders")
    album_id: Id | None = Field(None, description="Confines questions, results and exports")


class NewClassLabel(NewAnswer):
    image_id: Id
    name: Text | None = Field(alias="class", description="A name, or null to skip the image")
    annotator: Text | None = None


class NewClassLabels(AnswersBody):
    labels: Answers[NewClassLabel]


class ClassLabelReply(AnswerReply):
    model_config = _BY_NAME
    image_id: int
    name: str | None = Field(alias="class")


class ClassifiedReply(ImageReply):
    model_config = _BY_NAME
    name: str = Field(alias="class")
    confidence: float = Field(description="The chance that the class is right. 1 if answered")
    answered: bool
    runner_up: str = Field(description="The likeliest of the other classes")


class ContradictedReply(ClassifiedReply):
    likeliest: str = Field(description="The class that the other answers would give it")
    discord: float = Field(description="How strongly they say so")


class ClassReply(Class):
    pictures: int
    answered: int


class ConfusionReply(BaseModel):
    classes: list[str] = Field(description="Two names")
    pictures: int = Field(description="About how many are in the one, and belong in the other")


class CheckOfClasses(check.AccuracyReport):
    questions: list[ImageReply] = Field(description="Those that are still to be answered")


@router.post("", status_code=201)
def create_classifier(body: NewClassifier, snapshot: TheSnapshot) -> ClassifierReply:
    """Give either `classes` or `from_folders`."""
    if (body.classes is None) != body.from_folders or (body.below and not body.from_folders):
        raise UserError("Give either `classes`, or `from_folders`: true and perhaps `below`.")
    changes = {k: v for k, v in body.changes().items() if k not in ("from_folders", "below")}
    if not body.from_folders:
        return described(editing.create(snapshot, Classifier, body.collection_id, changes))
    if body.album_id is not None:
        albums.of_collection(snapshot.db, body.collection_id, body.album_id)  # Or it refuses.
    within = Filters(album_id=body.album_id)
    start = subfolders.read(snapshot, body.collection_id, body.below, within)
    return described(creating.create(snapshot, body.collection_id, changes, start))


@router.patch("/{classifier_id}")
def change_classifier(classifier: TheClassifier, body: ClassifierChange) -> ClassifierReply:
    """The answers are kept."""
    editing.change(classifier, body.changes())
    return described(classifier)


@router.get("/{classifier_id}/classes")
def list_classes(classifier: TheClassifier, stretch: Stretch) -> Listing[ClassReply]:
    """Each with its counts. The last is “none of these”."""
    return stretch.of(
        classifier.fit.tallies(),
        lambda t: ClassReply(**dict(t.chosen), pictures=t.pictures, answered=t.answered),
    )


@router.post("/{classifier_id}/classes", status_code=201)
def add_class(classifier: TheClassifier, body: NewClass) -> ClassifierReply:
    classes.add(classifier, [body.model_dump()])
    return described(classifier)


@router.patch("/{classifier_id}/classes/{class_id}")
def change_class(classifier: TheClassifier, class_id: int, body: ClassChange) -> ClassifierReply:
    given = body.model_fields_set - ({"name"} if body.name is None else set())
    classes.change(classifier, class_id, body.model_dump(include=given))
    return described(classifier)


@router.post("/{classifier_id}/classes/{class_id}/merge")
def merge_class(classifier: TheClassifier, class_id: int, body: Merger) -> ClassifierReply:
    classes.merge(classifier, class_id, body.into)
    return described(classifier)


@router.delete("/{classifier_id}/classes/{class_id}", status_code=204)
def remove_class(classifier: TheClassifier, class_id: int) -> None:
    """Its pictures count as unanswered again. An undo with `any` brings their answers back."""
    classes.remove(classifier, class_id)


@router.get("/{classifier_id}/batch")
def get_batch_to_classify(classifier: TheClassifier, stretch: Stretch) -> Listing[ClassifiedReply]:
    """Unanswered images with their likeliest class, the most useful first. It changes nothing."""
    return stretch.of(_classified(classifier, classifier.batch()), lambda reply: reply)


@router.post("/{classifier_id}/labels", dependencies=ANSWER_LIMIT)
def give_classes(classifier: TheClassifier, body: NewClassLabels) -> ClassifierReply:
    """All or nothing. A second label for an image replaces the first."""
    editing.give(classifier, *body.signed([e.made_by(classifier.label) for e in body.labels]))
    return described(classifier)


@router.get("/{classifier_id}/labels")
def list_class_labels(classifier: TheClassifier, stretch: Stretch) -> Listing[ClassLabelReply]:
    """The oldest first."""

    def describe(answer: Answer) -> ClassLabelReply:
        name = None if answer.value is None else classifier.shapes[0].written(answer.value)
        return ClassLabelReply.of(answer, image_id=answer.left_id, name=name)

    return stretch.of(classifier.answers, describe)


@router.delete("/{classifier_id}/labels/{image_id}", status_code=204)
def take_back_class(classifier: TheClassifier, image_id: int, annotator: str | None = None) -> None:
    editing.take_back(classifier, image_id, image_id, annotator)


@router.post("/{classifier_id}/labels/{image_id}/confirm", status_code=204)
def confirm_class(classifier: TheClassifier, image_id: int) -> None:
    """Its class is right, whatever the other answers say, so it leaves the list `at-odds`."""
    if (class_id := classifier.verdicts.get(image_id)) is None:
        raise NotFound(f"Image {image_id} has not been given a class here. Give it one.")
    odds.confirm(classifier, image_id, class_id)


@router.get("/{classifier_id}/results")
def get_classified(
    classifier: TheClassifier,
    stretch: Stretch,
    name: Annotated[str | None, Query(alias="class")] = None,
    hide_answered: bool = False,
    reverse: Annotated[bool, Query(description="The least sure first")] = False,
) -> Listing[ClassifiedReply]:
    """The answered pictures first, and then the surest."""
    fit = classifier.fit.part(None if name is None else classifier.class_named(name).id)
    view = View(hide_answered=hide_answered, reverse=reverse)
    results = listed(fit, view, stretch.limit, stretch.offset)
    return Listing(total=results.total, items=_classified(classifier, fit.images(results.ids)))


@router.get("/{classifier_id}/at-odds")
def get_contradicted(classifier: TheClassifier, stretch: Stretch) -> Listing[ContradictedReply]:
    """Answered images whose class the other answers contradict, the worst first.

    One that has been confirmed is left out.
    """
    found = stretch.part_of(every := odds.unconfirmed(classifier))
    replies = _classified(classifier, classifier.images([each.image_id for each in found]))
    items = [
        ContradictedReply(**dict(reply), likeliest=each.likeliest.name, discord=each.discord)
        for reply, each in zip(replies, found, strict=True)
    ]
    return Listing(total=len(every), items=items)


@router.get("/{classifier_id}/confusions")
def get_confusions(classifier: TheClassifier, stretch: Stretch) -> Listing[ConfusionReply]:
    """The pairs of classes between which the most pictures are in doubt."""
    return stretch.of(
        classifier.fit.confusions(LONGEST_LIST),
        lambda pair: ConfusionReply(classes=[c.name for c in pair.classes], pictures=pair.pictures),
    )


@router.post("/{classifier_id}/check", status_code=201)
def begin_check_of_classes(
    classifier: TheClassifier, size: Annotated[int, Query(ge=1, le=check.LARGEST_SIZE)] = check.SIZE
) -> CheckOfClasses:
    """Draws unanswered pictures at random. Answer them with ordinary labels."""
    check.begin(classifier, size)
    with afresh(classifier) as current:
        return get_check_of_classes(current)


@router.get("/{classifier_id}/check")
def get_check_of_classes(classifier: TheClassifier) -> CheckOfClasses:
    if (report := check.report(classifier)) is None:
        raise NotFound(f"Classifier {classifier.id} has no check. Begin one with POST.")
    questions = [*map(describe_image, check.questions(classifier))]
    return CheckOfClasses(**vars(report), questions=questions)


def _classified(classifier: Classifier, images: Sequence[Image]) -> list[ClassifiedReply]:
    def describe(image: Image, at: Assignment) -> ClassifiedReply:
        names = {"name": at.chosen.name, "runner_up": at.runner_up.name}
        return ClassifiedReply.model_validate(vars(describe_image(image)) | vars(at) | names)

    ids = [image.id for image in images]
    return [*map(describe, images, classifier.fit.assignments(ids))] if ids else []


add_shared_routes(router, Classifier, "class_labels")
