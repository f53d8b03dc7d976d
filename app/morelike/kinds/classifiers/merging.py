"""Merges two of a classifier's classes, as one step of its history."""

from morelike.errors import UserError
from morelike.kinds.classifiers.classifier import Classifier
from morelike.kinds.classifiers.schemas import NONE_OF_THESE
from morelike.teaching import named


def merge(classifier: Classifier, class_id: int, into: int) -> None:
    """Its answers become those of the other class, which may be "none of these"."""
    if class_id == into:
        raise UserError("A class cannot be merged into itself. Choose another.")
    with named.edited(classifier) as (current, changes):
        if into != NONE_OF_THESE.id:
            named.own(current, changes, into)
        changes["classes"].remove(named.own(current, changes, class_id))
        merged = current.settings.merged | {class_id: class_id}
        changes["merged"] = {id: into if to == class_id else to for id, to in merged.items()}
