"""A saved model: one JSON document, with a subject's answers and no fitted weights."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError, create_model, model_validator

from morelike.errors import Conflict, UserError
from morelike.exchange.export.formats import Download, file_stem
from morelike.exchange.models import saved_pictures
from morelike.exchange.models.saved_pictures import (
    Examples,
    Saved,
    SavedEncoder,
    SavedPicture,
    SavedText,
)
from morelike.exchange.models.saved_subjects import Loading, SavedList, SavedSubject
from morelike.lazy import lazy
from morelike.library import lookup
from morelike.library.filters import Filters
from morelike.library.tables import Collection
from morelike.names import checked_annotator
from morelike.selection.snapshot import Snapshot
from morelike.teaching import editing
from morelike.teaching.answers import CARRIED, SET_ASIDE, Answer
from morelike.teaching.history import Step
from morelike.teaching.settings import Changes
from morelike.teaching.subject import AnySubject

VERSION = 4  # A new kind or field needs the next, so that earlier releases ask for an upgrade.
SUFFIX = ".morelike.json"


class _Heading(BaseModel):
    format: Literal["morelike-model"]
    version: int


class Model(Saved):
    """One subject, and the helpers that it uses. `Models` adds a field for each kind."""

    format: Literal["morelike-model"] = "morelike-model"
    version: int = VERSION
    encoder: SavedEncoder
    folder_digest: SavedText | None = None  # It tells its own folder, without giving its path away.
    pictures: SavedList[SavedPicture]

    @property
    def helpers(self) -> list[SavedSubject]:
        lists = (value for name, value in self if isinstance(value, list) and name != "pictures")
        return [each for saved in lists for each in saved]

    @property
    def subjects(self) -> list[SavedSubject]:
        """The main one first."""
        return [value for _, value in self if isinstance(value, SavedSubject)] + self.helpers

    @model_validator(mode="after")
    def _refers_to_what_it_holds(self) -> Self:
        subjects, helpers = self.subjects, self.helpers
        if not subjects or len(subjects) > len(helpers) + 1:
            raise ValueError("it does not hold exactly one subject")
        for each in subjects:
            for indices, held in ((each.pictures, self.pictures), (each.helpers, helpers)):
                if max(indices, default=-1) >= len(held):
                    raise ValueError("it refers to a picture or a subject that it does not hold")
        return self


class Models:
    """Saves and reads the models of some kinds."""

    def __init__(self, forms: Sequence[type[SavedSubject]]) -> None:
        self.forms = {form.kind.kind: form for form in forms}

    def of(self, subject: AnySubject) -> Model:
        lookup.require_pictures(subject.collection)
        held, fields = Examples(subject.snapshot, subject.collection), dict[str, Any]()
        for each in (subject, *subject.helpers):
            saved = (form := self.forms[each.kind]).of(each, held)
            fields[form.field()] = (
                [*fields.get(form.field(), []), saved] if form.can_help else saved
            )
        fields["folder_digest"] = _folder_digest(subject.collection)
        return self._Model(encoder=held.encoder, pictures=held.pictures, **fields)

    def save(self, subject: AnySubject) -> Download:
        model = self.of(subject)
        name = file_stem(model.subjects[0].options.name) + SUFFIX
        return Download(name, "application/json", iter([model.model_dump_json().encode()]))

    def read(self, content: bytes, name: str) -> Model:
        version = None
        if b'"morelike-model"' in content:  # Parsing a large file of other JSON takes gigabytes.
            with suppress(ValidationError):
                version = _Heading.model_validate_json(content).version
        if version is None:
            raise UserError(
                f"{name} is not a whole morelike model. Give a {SUFFIX} file that morelike saved."
            )
        if version > VERSION:
            raise Conflict(f"{name} was saved by a newer morelike. Upgrade morelike.")
        try:
            return self._Model.model_validate_json(content)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"]))[:100]
            raise UserError(
                f"{name} is damaged ({place}: {fault['msg']}). Save it again."
            ) from None

    @lazy
    def _Model(self) -> type[Model]:
        many: Any = SavedList
        fields: dict[str, Any] = {
            form.field(): (many[form], []) if form.can_help else (form | None, None)
            for form in self.forms.values()
        }
        return create_model("Model", __base__=Model, **fields)


def load(
    snapshot: Snapshot,
    collection_id: int,
    model: Model,
    unfiltered: bool = False,
    carried_with: Changes | None = None,
) -> list[AnySubject]:
    """All or nothing. Gives the subjects that it made, the main one first. Open them afresh.

    With `carried_with`, the main one has those prepared settings in place of the model's, and its
    answers are part of its making, which no undo reverses.
    """
    collection, subjects = snapshot.collection(collection_id), model.subjects
    lookup.require_pictures(collection)
    saved_pictures.check_encoder(model.encoder, Examples(snapshot, collection).encoder, collection)
    drafts = [(each, each.prepared(snapshot, collection)) for each in subjects]

    def store(saved: SavedSubject, prepared: Changes, loading: Loading) -> AnySubject:
        carried = carried_with if saved is subjects[0] else None
        changes = carried or dict(saved.options) | saved.placed(prepared, loading)
        subject = editing.store_subject(loading.snapshot, saved.kind, collection_id, changes)
        answers = _answers(subject, saved, loading.image_ids)
        if carried:
            steps = [Step("create", answers=[each.noting(CARRIED, True) for each in answers])]
        else:  # Each is a step of its own, since a file does not say which were given together.
            steps = [Step("answer", each.annotator, answers=[each]) for each in answers]
        subject.history.add(steps)
        return subject

    with snapshot.writing() as current:
        collection, dimensions = current.collection(collection_id), model.encoder.dimensions
        found = saved_pictures.images_of(current.db, collection, model.pictures, dimensions)
        # A filter chose among the pictures of one folder. In another it would hide them by chance.
        is_at_home = model.folder_digest == _folder_digest(collection)
        if unfiltered or not (is_at_home or saved_pictures.are_in_place(model.pictures, found)):
            drafts = [(each, changes | {"filters": Filters()}) for each, changes in drafts]
        loading = Loading(current, collection, [image.id for image in found], [], dimensions)
        helpers = [store(*draft, loading) for draft in drafts if draft[0].can_help]
        loading = replace(loading, helpers=helpers)
        made = [store(*draft, loading) for draft in drafts if not draft[0].can_help] + helpers
    for saved, subject in zip(subjects, made, strict=True):
        saved.finish(subject)
    return made


def _folder_digest(collection: Collection) -> str:
    return hashlib.sha256((collection.folder or collection.name).encode()).hexdigest()


def _answers(subject: AnySubject, saved: SavedSubject, ids: Sequence[int]) -> list[Answer]:
    answers = []
    for each in saved.saved_answers:
        own = [ids[index] for index in each.pictures]
        # Two pictures of a pair may be copies of one picture here.
        if len(set(own)) == len(own) and (answer := each.answer(subject, *own)):
            time = each.time.astimezone(UTC).replace(tzinfo=None)
            answer = replace(answer, annotator=checked_annotator(each.annotator), created_at=time)
            if each.set_aside and answer.annotator:
                answer = answer.noting(SET_ASIDE, True)
            answers.append(answer)
    return answers
