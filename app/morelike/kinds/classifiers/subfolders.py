"""Reads classes and answers from pictures that are already sorted into subfolders."""

from morelike.errors import Conflict, UserError
from morelike.kinds.classifiers.creating import Start
from morelike.kinds.classifiers.schemas import NONE_OF_THESE
from morelike.library import lookup
from morelike.library.filters import Filters
from morelike.library.tables import Image, listed_images
from morelike.names import composed, folded, printable_name
from morelike.selection.resolving import resolve
from morelike.selection.snapshot import Snapshot
from morelike.selection.value import Selection
from morelike.teaching.answers import Answer


def read(snapshot: Snapshot, collection_id: int, below: str, filters: Filters) -> Start:
    """Each folder directly in `below` is a class. Its pictures that meet the filters are answers.

    Folders whose names differ only in letter case are one class.
    """
    collection = lookup.named_in_body(snapshot.db, collection_id)
    if collection.state == "indexing":
        raise Conflict(
            f"“{collection.name}” is still being indexed, so some folders would be left out. "
            "Try again when it has finished."
        )
    among = set(resolve(snapshot, Selection(collection_id=collection_id, filters=filters)).ids)
    names = _folder_names(snapshot, collection_id, below)
    names = {id: name for id, name in names.items() if id in among}
    distinct = {folded(name): name for name in sorted(set(names.values()), reverse=True)}
    distinct.pop(NONE_OF_THESE.name, None)
    if not distinct:
        raise UserError(
            f"No picture lies in a subfolder of {below or collection.name!r}. Name the classes."
        )
    place_of = {key: place for place, key in enumerate([NONE_OF_THESE.name, *sorted(distinct)])}
    return Start(
        [{"name": distinct[key]} for key in sorted(distinct)],
        [Answer(id, id, place_of[folded(name)]) for id, name in names.items()],
    )


def _folder_names(snapshot: Snapshot, collection_id: int, below: str) -> dict[int, str]:
    """By the id of each picture that lies in a subfolder, the name of that folder's class."""
    query = listed_images(collection_id).with_only_columns(Image.id, Image.path).order_by(Image.id)
    paths = {id: composed(path) for id, path in snapshot.db.execute(query)}
    start = f"{composed(below).strip('/')}/".lstrip("/")
    parts = {id: p.removeprefix(start).split("/") for id, p in paths.items() if p.startswith(start)}
    return {id: printable_name(each[0]) for id, each in parts.items() if len(each) > 1}
