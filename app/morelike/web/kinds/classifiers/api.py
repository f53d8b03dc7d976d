"""REST routes of classifiers."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query, UploadFile
from pydantic import BaseModel, ConfigDict, Field

from morelike.errors import NotFound, UserError
from morelike.kinds.classifiers import at_odds, creating, merging, subfolders
from morelike.kinds.classifiers.class_import import ClassTable, ImportedClasses
from morelike.kinds.classifiers.classification import Assignment
from morelike.kinds.classifiers.classifier import Classifier
from morelike.kinds.classifiers.schemas import Class, ClassifierReply
from morelike.library.tables import Image
from morelike.selection.snapshot import Snapshot
from morelike.teaching import named
from morelike.teaching.listing import View, listed
from morelike.teaching.subject import AnySubject
from morelike.web.api.answers import described
from morelike.web.api.subjects import add_shared_routes
from morelike.web.context import TheSnapshot
from morelike.web.downloads import content_and_name
from morelike.web.kinds.classifiers import TheClassifier
from morelike.web.replies import ImageReply, describe_image
from morelike.web.schemas import (
    LONGEST_LIST,
    Body,
    EntryChange,
    FromTable,
    Id,
    Listing,
    NamesChange,
    NewEntry,
    NewSubject,
    Stretch,
    Text,
)

router = APIRouter()
own = APIRouter(prefix="/classifiers", tags=["classifiers"])
_BY_NAME = ConfigDict(validate_by_name=True)  # Python cannot call a field "class".


class Merger(Body):
    into: Id = Field(description="The id of the class that takes its answers. 0 is none of these")


class NewClassifier(NewSubject, NamesChange):
    """Give either `classes` or `from_folders`."""

    name: Text
    classes: Annotated[list[NewEntry], Field(fail_fast=True)] | None = None
    from_folders: bool = Field(False, description="Top folders are classes, and answers too")
    below: Text = Field("", description="With `from_folders`: use this folder's subfolders")

    def create(self, snapshot: Snapshot, kind: type[AnySubject]) -> AnySubject:
        if (self.classes is None) != self.from_folders or (self.below and not self.from_folders):
            raise UserError("Give either `classes`, or `from_folders`: true and perhaps `below`.")
        changes = {k: v for k, v in self.changes().items() if k not in ("from_folders", "below")}
        start = creating.Start(changes.get("classes", []))
        if self.from_folders:
            start = subfolders.read(snapshot, self.collection_id, self.below, self.within)
        return creating.create(snapshot, self.collection_id, changes, start)


class NewFromTable(FromTable, ClassTable):
    pass


class ClassifierFromTable(ImportedClasses, ClassifierReply):
    """The classifier, and what became of the table's rows."""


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
    files: int = Field(description="More than `pictures` if some have RAW files")
    answered: int


class ConfusionReply(BaseModel):
    classes: list[str] = Field(description="Two names")
    pictures: int = Field(description="About how many are in the one, and belong in the other")


@router.post(
    "/collections/{collection_id}/classifiers", status_code=201, tags=["export and import"]
)
def create_classifier_from_table(
    collection_id: int,
    file: UploadFile,
    snapshot: TheSnapshot,
    table: Annotated[NewFromTable, Query()],
) -> ClassifierFromTable:
    """A table with the columns `path` and `class` supplies the classes and the answers."""
    classifier, outcome = table.new_subject(
        snapshot, snapshot.collection(collection_id).id, table.changes(), *content_and_name(file)
    )
    return ClassifierFromTable(**dict(described(classifier)), **dict(outcome))


@own.get("/{classifier_id}/classes")
def list_classes(classifier: TheClassifier, stretch: Stretch) -> Listing[ClassReply]:
    """Each with its counts. The last is “none of these”."""
    return stretch.of(
        classifier.fit.tallies(),
        lambda t: ClassReply(
            **dict(t.chosen), pictures=t.pictures, files=t.files, answered=t.answered
        ),
    )


@own.post("/{classifier_id}/classes", status_code=201)
def add_class(classifier: TheClassifier, body: NewEntry) -> ClassifierReply:
    named.add(classifier, [body.model_dump()])
    return described(classifier)


@own.patch("/{classifier_id}/classes/{class_id}")
def change_class(classifier: TheClassifier, class_id: int, body: EntryChange) -> ClassifierReply:
    named.change(classifier, class_id, body.changes())
    return described(classifier)


@own.post("/{classifier_id}/classes/{class_id}/merge")
def merge_class(classifier: TheClassifier, class_id: int, body: Merger) -> ClassifierReply:
    merging.merge(classifier, class_id, body.into)
    return described(classifier)


@own.delete("/{classifier_id}/classes/{class_id}", status_code=204)
def remove_class(classifier: TheClassifier, class_id: int) -> None:
    """Its pictures count as unanswered again. An undo with `any` brings their answers back."""
    named.remove(classifier, class_id)


@own.post("/{classifier_id}/labels/{image_id}/confirm", status_code=204)
def confirm_class(classifier: TheClassifier, image_id: int) -> None:
    """Its class is right, whatever the other answers say, so it leaves the list `at-odds`."""
    if (class_id := classifier.verdicts.get(image_id)) is None:
        raise NotFound(f"Image {image_id} has not been given a class here. Give it one.")
    at_odds.confirm(classifier, {image_id: class_id})


@own.get("/{classifier_id}/results")
def get_classified(
    classifier: TheClassifier,
    stretch: Stretch,
    name: Annotated[str | None, Query(alias="class")] = None,
    hide_answered: bool = False,
    reverse: Annotated[bool, Query(description="The least sure first")] = False,
) -> Listing[ClassifiedReply]:
    """The answered pictures first, and then the surest."""
    fit = classifier.fit if name is None else classifier.fit.part(classifier.named(name).id)
    view = View(hide_answered=hide_answered, reverse=reverse)
    results = listed(fit, view, stretch.limit, stretch.offset)
    return Listing(total=results.total, items=_classified(classifier, fit.images(results.ids)))


@own.get("/{classifier_id}/at-odds")
def get_contradicted(classifier: TheClassifier, stretch: Stretch) -> Listing[ContradictedReply]:
    """Answered images whose class the other answers contradict, the worst first.

    One that has been confirmed is left out.
    """
    found = stretch.part_of(every := at_odds.unconfirmed(classifier))
    images = classifier.images([each.image_id for each in found])
    replies = map(_described, images, (Assignment(e.given, 1, True, e.likeliest) for e in found))
    items = [
        ContradictedReply(**dict(reply), likeliest=each.likeliest.name, discord=each.discord)
        for reply, each in zip(replies, found, strict=True)
    ]
    return Listing(total=len(every), items=items)


@own.get("/{classifier_id}/confusions")
def get_confusions(classifier: TheClassifier, stretch: Stretch) -> Listing[ConfusionReply]:
    """The pairs of classes between which the most pictures are in doubt."""
    return stretch.of(
        classifier.fit.confusions(LONGEST_LIST),
        lambda pair: ConfusionReply(classes=[c.name for c in pair.classes], pictures=pair.pictures),
    )


def _classified(classifier: Classifier, images: Sequence[Image]) -> list[ClassifiedReply]:
    ids = [image.id for image in images]
    return [*map(_described, images, classifier.fit.assignments(ids))] if ids else []


def _described(image: Image, at: Assignment) -> ClassifiedReply:
    names = {"name": at.chosen.name, "runner_up": at.runner_up.name}
    return ClassifiedReply.model_validate(vars(describe_image(image)) | vars(at) | names)


add_shared_routes(own, Classifier, NewClassifier, NamesChange, ClassifiedReply, _classified)
router.include_router(own)
