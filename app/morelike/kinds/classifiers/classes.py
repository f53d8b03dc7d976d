"""Adds, renames, merges and removes a classifier's classes. Each is one step of its history."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from morelike.errors import NotFound, UserError
from morelike.kinds.classifiers.classifier import Classifier
from morelike.kinds.classifiers.schemas import NONE_OF_THESE
from morelike.teaching import editing
from morelike.teaching.settings import Changes


def typed(text: str) -> list[Changes]:
    """The classes in "cat, dog", or on lines such as "tabby: a striped, grey cat".

    Describing words follow a colon, and run to the line's end or to the next name with a colon.
    """
    found: list[Changes] = []
    for line in text.splitlines():
        described = None
        for part in filter(str.strip, line.split(",")):
            name, colon, words = part.partition(":")
            if described and not colon:
                described["text"] += f",{part}"
            else:
                found.append({"name": name, "text": words})
                described = found[-1] if colon else None
    return found


def add(classifier: Classifier, new: Sequence[Changes]) -> None:
    """Each new class has a `name`, and perhaps a `text`."""
    with _edited(classifier) as (_, changes):
        changes["classes"] += new


def change(classifier: Classifier, class_id: int, given: Changes) -> None:
    """`given` has the class's new `name`, its new `text`, or both."""
    with _edited(classifier) as (_, changes):
        _own(changes, class_id).update(given)


def remove(classifier: Classifier, class_id: int) -> None:
    """Its pictures count as unanswered again."""
    with _edited(classifier) as (_, changes):
        changes["classes"].remove(_own(changes, class_id))


def merge(classifier: Classifier, class_id: int, into: int) -> None:
    """Its answers become those of the other class, which may be "none of these"."""
    if class_id == into:
        raise UserError("A class cannot be merged into itself. Choose another.")
    with _edited(classifier) as (current, changes):
        if into != NONE_OF_THESE.id:
            _own(changes, into)
        changes["classes"].remove(_own(changes, class_id))
        merged = current.settings.merged | {class_id: class_id}
        changes["merged"] = {id: into if to == class_id else to for id, to in merged.items()}


@contextmanager
def _edited(classifier: Classifier) -> Iterator[tuple[Classifier, Changes]]:
    """The classes as they are now, to be changed in place."""
    with editing.writable(classifier) as current:
        changes = current.settings.model_dump(include={"classes"})
        yield current, changes
        changes = Classifier.prepare(current.snapshot, current.collection, changes)
        editing.store_changes(current, changes)


def _own(changes: Changes, class_id: int) -> Changes:
    if class_id == NONE_OF_THESE.id:
        raise UserError(f"“{NONE_OF_THESE.name}” is always there, and cannot be changed.")
    if found := [each for each in changes["classes"] if each["id"] == class_id]:
        return found[0]
    raise NotFound(f"There is no class {class_id} here. It may have been merged or removed.")
