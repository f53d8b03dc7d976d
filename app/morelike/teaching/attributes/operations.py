"""Making, finding, changing and removing attributes."""

from collections.abc import Sequence
from dataclasses import dataclass

from morelike.collections import lookup
from morelike.collections.tables import Collection
from morelike.errors import UserError
from morelike.index.library import Library
from morelike.learning.ordering.methods import DEFAULT_SELECTORS, SELECTORS
from morelike.storage.database import Transaction, fetch
from morelike.teaching.attributes.origin import Origins
from morelike.teaching.attributes.tables import Attribute
from morelike.teaching.options import Choices, Options, most_recent

CHOICES = Choices(SELECTORS, DEFAULT_SELECTORS, batch_size=5)


@dataclass(frozen=True)
class Hint:
    """Words for the two ends of the scale. With both empty, there is no hint."""

    more: str = ""
    less: str = ""


def create(
    library: Library,
    collection_id: int,
    options: Options,
    hint: Hint | None = None,
    session: tuple[int, Origins] | None = None,
) -> Attribute:
    with library.database.read() as db:
        collection = lookup.named_in_body(db, collection_id)
    attribute = draft(library, collection, options, hint)
    attribute.session_id = session and session[0]
    with library.database.write() as db:
        lookup.named_in_body(db, collection_id)
        db.add(attribute)
        db.flush()
        if session is not None:
            session[1].adopt(db, attribute)
    return attribute


def draft(
    library: Library, collection: Collection, options: Options, hint: Hint | None
) -> Attribute:
    attribute = Attribute(collection_id=collection.id)
    CHOICES.begin(library.settings, attribute, options)
    attribute.update(_hint_columns(library, collection, hint))
    return attribute


def get(library: Library, attribute_id: int) -> Attribute:
    with library.database.read() as db:
        return fetch(db, Attribute, attribute_id)


def of_collection(db: Transaction, collection_id: int, attribute_id: int) -> Attribute:
    """The attribute that a request's body names."""
    attribute = db.get(Attribute, attribute_id)
    if attribute is None or attribute.collection_id != collection_id:
        cause = "does not exist" if attribute is None else "belongs to another collection"
        raise UserError(f"Attribute {attribute_id} {cause}. Use one of collection {collection_id}.")
    return attribute


def recent(
    library: Library, limit: int, offset: int = 0, collection_id: int | None = None
) -> tuple[int, Sequence[Attribute]]:
    with library.database.read() as db:
        return most_recent(db, Attribute, limit, offset, collection_id)


def change(
    library: Library, attribute_id: int, options: Options, hint: Hint | None = None
) -> Attribute:
    collection = library.collection(get(library, attribute_id).collection_id)
    columns = _hint_columns(library, collection, hint)
    with library.database.write() as db:
        attribute = fetch(db, Attribute, attribute_id)
        CHOICES.apply(library.settings, attribute, options)
        attribute.update(columns)
        return attribute


def remove(library: Library, attribute_id: int) -> None:
    """Its answers go with it, and so do the constraints and the sorting that use it."""
    with library.database.write() as db:
        db.delete(fetch(db, Attribute, attribute_id))


def _hint_columns(library: Library, collection: Collection, hint: Hint | None) -> dict[str, object]:
    """Reads the words, so that a hint which cannot be used is never stored."""
    if hint is None:
        return {}
    more, less = hint.more.strip(), hint.less.strip()
    if not more and not less:
        return {"hint_more": None, "hint_less": None, "hint_cut": False}
    if not more or not less or more.lower() == less.lower():
        raise UserError("A hint needs different words for its two ends, such as sharp and blurry.")
    lookup.require_pictures(collection)
    cuts = [library.read_words(collection, words).cut for words in (more, less)]
    return {"hint_more": more, "hint_less": less, "hint_cut": any(cuts)}
