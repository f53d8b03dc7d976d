"""Reads classes and answers from pictures that are already sorted into subfolders."""

from morelike.errors import Conflict, UserError
from morelike.exchange.export import splits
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

_Folders = dict[int, list[str]]  # By image id, the folders that lead to it.
_SPLIT_LEVELS = 3


def read(snapshot: Snapshot, collection_id: int, below: str, filters: Filters) -> Start:
    """Each folder directly in `below` is a class. Its pictures that meet the filters are answers.

    Folders whose names differ only in letter case are one class. Folders such as `train` and `val`
    are no classes, but the split that the pictures come with.
    """
    collection = lookup.named_in_body(snapshot.db, collection_id)
    if collection.state == "indexing":
        raise Conflict(
            f"“{collection.name}” is still being indexed, so some folders would be left out. "
            "Try again when it has finished."
        )
    among = set(resolve(snapshot, Selection(collection_id=collection_id, filters=filters)).ids)
    folders = _folders(snapshot, collection_id, below)
    folders, parts = _without_split({id: each for id, each in folders.items() if id in among})
    names = {id: printable_name(each[0]) for id, each in folders.items() if each}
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
        parts,
    )


def _folders(snapshot: Snapshot, collection_id: int, below: str) -> _Folders:
    query = listed_images(collection_id).with_only_columns(Image.id, Image.path).order_by(Image.id)
    paths = {id: composed(path) for id, path in snapshot.db.execute(query)}
    start = f"{composed(below).strip('/')}/".lstrip("/")
    return {
        id: p.removeprefix(start).split("/")[:-1] for id, p in paths.items() if p.startswith(start)
    }


def _without_split(folders: _Folders) -> tuple[_Folders, dict[int, str]]:
    """The folders that name each picture's class, and its part, if one level of folders is a split.

    That may be `train/cat`, `pets/train/cat` or `cat/train`.
    """
    for level in range(_SPLIT_LEVELS):
        deep = {id: each for id, each in folders.items() if len(each) > level}
        part_of = {
            name: splits.part_named(name) for name in {each[level] for each in deep.values()}
        }
        # A folder of trains among other vehicles is a class.
        if len({*part_of.values()} - {None}) < min(2, len(part_of)):
            continue
        parts = {id: part for id, each in deep.items() if (part := part_of[each[level]])}
        if len({tuple(each[:level]) for each in deep.values()}) > 1:
            return folders, parts
        below = {id: deep[id][level + 1 :] for id in parts}
        # An unpacked archive often repeats its name, as in `train/train/cat`.
        single = {deep[id][level] for id in parts if below[id][:1] != [deep[id][level]]}
        below = {id: own if deep[id][level] in single else own[1:] for id, own in below.items()}
        # Another folder, such as `extra/cat`, adds to the same classes.
        classes = {own[0] for own in below.values() if own}
        rest = {id: each[level + 1 :] for id, each in deep.items() if id not in parts}
        below |= {id: own for id, own in rest.items() if classes.intersection(own[:1])}
        if any(below.values()):
            return below, parts
    return folders, {}
