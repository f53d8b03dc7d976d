"""Starts a classifier from pictures that are already sorted into subfolders."""

from collections.abc import Container
from dataclasses import dataclass

from morelike.collections import albums, lookup
from morelike.collections.tables import Image, listed_images
from morelike.errors import Conflict, UserError
from morelike.names import composed, folded, printable_name
from morelike.teaching import editing
from morelike.teaching.classifiers.classifier import Classifier
from morelike.teaching.classifiers.schemas import NONE_OF_THESE
from morelike.teaching.snapshot import Snapshot
from morelike.teaching.subject import Changes


@dataclass(frozen=True)
class Sorting:
    """The classes that a classifier starts with, and the answers that it starts with."""

    classes: list[Changes]
    names: dict[int, str]  # The name of each image's class, by the image's id.

    def store_answers(self, classifier: Classifier) -> None:
        """They are a step of their own, which can be undone."""
        answers = [classifier.label(id, name) for id, name in self.names.items()]
        editing.store_answers(classifier, answers, None, "import")


def create(snapshot: Snapshot, collection_id: int, changes: Changes, below: str = "") -> Classifier:
    collection, members = lookup.named_in_body(snapshot.db, collection_id), None
    if (album_id := changes.get("album_id")) is not None:
        members = set(albums.of_collection(snapshot.db, collection_id, album_id).ids.tolist())
    sorting = read(snapshot, collection_id, below, members)
    changes = Classifier.prepare(snapshot, collection, changes | {"classes": sorting.classes})
    with snapshot.writing() as current:
        classifier = editing.store_subject(current, Classifier, collection_id, changes)
        sorting.store_answers(classifier)
    return classifier


def read(
    snapshot: Snapshot, collection_id: int, below: str, among: Container[int] | None
) -> Sorting:
    """Each folder directly in `below` is a class, and its pictures are answers.

    Folders whose names differ only in letter case are one class.
    """
    collection = lookup.named_in_body(snapshot.db, collection_id)
    if collection.state == "indexing":
        raise Conflict(
            f"“{collection.name}” is still being indexed, so some folders would be left out. "
            "Try again when it has finished."
        )
    names = _folder_names(snapshot, collection_id, below)
    names = {id: name for id, name in names.items() if among is None or id in among}
    distinct = {folded(name): name for name in sorted(set(names.values()), reverse=True)}
    distinct.pop(NONE_OF_THESE.name, None)
    if not distinct:
        raise UserError(
            f"No picture lies in a subfolder of {below or collection.name!r}. Name the classes."
        )
    return Sorting([{"name": distinct[key]} for key in sorted(distinct)], names)


def _folder_names(snapshot: Snapshot, collection_id: int, below: str) -> dict[int, str]:
    """By the id of each picture that lies in a subfolder, the name of that folder's class."""
    query = listed_images(collection_id).with_only_columns(Image.id, Image.path).order_by(Image.id)
    paths = {id: composed(path) for id, path in snapshot.db.execute(query)}
    start = f"{composed(below).strip('/')}/".lstrip("/")
    parts = {id: p.removeprefix(start).split("/") for id, p in paths.items() if p.startswith(start)}
    return {id: printable_name(each[0]) for id, each in parts.items() if len(each) > 1}
