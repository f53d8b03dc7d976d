"""Starts a classifier from pictures that are already sorted into subfolders."""

from morelike.collections import albums, lookup
from morelike.collections.tables import Image, listed_images
from morelike.errors import Conflict, UserError
from morelike.names import folded, printable_name
from morelike.teaching import editing
from morelike.teaching.classifiers.classifier import Classifier
from morelike.teaching.classifiers.schemas import NONE_OF_THESE
from morelike.teaching.snapshot import Snapshot
from morelike.teaching.subject import Changes


def create(snapshot: Snapshot, collection_id: int, changes: Changes, below: str = "") -> Classifier:
    """Each folder directly in `below` is a class, and its pictures are answers.

    Folders whose names differ only in letter case are one class. The answers are a step of their
    own, which can be undone.
    """
    collection = lookup.named_in_body(snapshot.db, collection_id)
    if collection.state == "indexing":
        raise Conflict(
            f"“{collection.name}” is still being indexed, so some folders would be left out. "
            "Try again when it has finished."
        )
    names = _folder_names(snapshot, collection_id, changes.get("album_id"), below)
    distinct = {folded(name): name for name in sorted(set(names.values()), reverse=True)}
    distinct.pop(NONE_OF_THESE.name, None)
    if not distinct:
        raise UserError(
            f"No picture lies in a subfolder of {below or collection.name!r}. Name the classes."
        )
    changes = changes | {"classes": [{"name": distinct[key]} for key in sorted(distinct)]}
    changes = Classifier.prepare(snapshot, collection, changes)
    with snapshot.writing() as current:
        classifier = editing.store_subject(current, Classifier, collection_id, changes)
        answers = [classifier.label(id, name) for id, name in names.items()]
        editing.store_answers(classifier, answers, None, "import")
    return classifier


def _folder_names(
    snapshot: Snapshot, collection_id: int, album_id: int | None, below: str
) -> dict[int, str]:
    """By the id of each picture that lies in a subfolder, the name of that folder's class."""
    query = listed_images(collection_id).with_only_columns(Image.id, Image.path).order_by(Image.id)
    paths = dict(snapshot.db.execute(query).all())
    if album_id is not None:
        held = set(albums.of_collection(snapshot.db, collection_id, album_id).ids.tolist())
        paths = {id: path for id, path in paths.items() if id in held}
    start = f"{below.strip('/')}/".lstrip("/")
    parts = {id: p.removeprefix(start).split("/") for id, p in paths.items() if p.startswith(start)}
    return {id: printable_name(each[0]) for id, each in parts.items() if len(each) > 1}
