"""The list "At odds": answers that the others contradict, until the owner has confirmed them."""

from collections.abc import Mapping

from morelike.errors import Conflict
from morelike.kinds.classifiers.classification import Contradiction
from morelike.kinds.classifiers.classifier import CONFIRMS, Classifier
from morelike.library.stacks import identical
from morelike.teaching import editing
from morelike.teaching.answers import Answer
from morelike.teaching.history import Step


def unconfirmed(classifier: Classifier) -> list[Contradiction]:
    """The worst first."""
    confirmed = confirmed_ids(classifier)
    return [each for each in classifier.fit.at_odds() if each.image_id not in confirmed]


def confirm(classifier: Classifier, classes: Mapping[int, int | None]) -> None:
    """The owner has looked again, and these images, by id, do belong in the classes that they have.

    An answer is stored a second time, with the id of the first in a note. So Undo reverses a
    confirmation, and giving the picture another class ends it.
    """
    with editing.writable(classifier) as current:
        if not classes.items() <= current.verdicts.items():
            raise Conflict("That picture's class has just been changed. Look at it again.")
        first = {answer.left_id: answer.id for answer in reversed(current.heeded)}
        ids = sorted(classes.keys() - confirmed_ids(current))
        if again := [Answer(id, id, classes[id]).noting(CONFIRMS, first[id]) for id in ids]:
            current.history.add([Step("decide", answers=again)])


def confirmed_ids(classifier: Classifier) -> set[int]:
    """With their identical copies of the same class."""
    verdicts, confirming = classifier.verdicts, (a for a in classifier.heeded if a.note(CONFIRMS))
    ids = [answer.left_id for answer in confirming if answer.value == verdicts[answer.left_id]]
    copies = identical.others_like(classifier.snapshot.db, classifier.collection_id, ids)
    return {c for id in ids for c in (id, *copies.get(id, ())) if verdicts.get(c) == verdicts[id]}
