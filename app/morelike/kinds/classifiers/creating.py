"""Makes a classifier that has answers from the start, as subfolders or a table supply them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from morelike.exchange.export import splits
from morelike.kinds.classifiers.classifier import Classifier
from morelike.kinds.classifiers.schemas import NONE_OF_THESE
from morelike.selection.snapshot import Snapshot
from morelike.teaching import editing
from morelike.teaching.answers import Answer
from morelike.teaching.settings import Changes


@dataclass(frozen=True)
class Start:
    """The classes have no ids yet, so an answer's value is its class's place in the list.

    Places count from 1, which leaves 0 for "none of these".
    """

    classes: list[Changes]
    answers: Sequence[Answer] = ()
    parts: Mapping[int, str] = field(default_factory=dict)  # By image id: train, val or test.


def create(snapshot: Snapshot, collection_id: int, changes: Changes, start: Start) -> Classifier:
    """`changes` are its other settings. Open it afresh to read more than its id and path."""
    changes = changes | {"classes": start.classes}
    changes = editing.prepare_changes(snapshot, Classifier, collection_id, changes)
    with snapshot.writing() as current:
        classifier = editing.store_subject(current, Classifier, collection_id, changes)
        ids = [each.id for each in (NONE_OF_THESE, *classifier.settings.classes)]
        answers = [a if a.value is None else replace(a, value=ids[a.value]) for a in start.answers]
        editing.store_import(classifier, {}, answers)  # A step that can be undone.
        splits.store_given(classifier, start.parts)
        return classifier
