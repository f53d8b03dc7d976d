"""Makes a tagger from the keywords that its pictures' files already have."""

from collections import Counter
from collections.abc import Mapping

from morelike.errors import Conflict, UserError
from morelike.kinds.taggers.tagger import Tagger
from morelike.library import lookup
from morelike.library.filters import Filters, records_meeting
from morelike.library.tables import Image
from morelike.names import folded, in_a_list, printable_name
from morelike.selection.resolving import sieve
from morelike.selection.snapshot import Snapshot
from morelike.teaching import editing
from morelike.teaching.settings import Changes


def of_pictures(snapshot: Snapshot, collection_id: int, filters: Filters) -> dict[int, list[str]]:
    """By image id, for those that have any. A keyword has one spelling throughout."""
    records = records_meeting(snapshot.db, sieve(snapshot, collection_id, filters), Image.keywords)
    spellings: dict[str, str] = {}
    return {
        id: sorted({spellings.setdefault(folded(w), w) for w in map(printable_name, words)})
        for id, words, *_ in records
        if words
    }


def commonest(keywords: Mapping[int, list[str]]) -> list[tuple[str, int]]:
    """All of them, each with its number of files."""
    counts = Counter(word for words in keywords.values() for word in words)
    return sorted(counts.items(), key=lambda each: (-each[1], folded(each[0])))


def new_tagger(snapshot: Snapshot, collection_id: int, changes: Changes) -> Tagger:
    """`changes` are its settings. Without `tags`, every keyword is one. Open it afresh.

    A file that has any keyword answers for the tags that are keywords, those that it lacks too.
    """
    collection = lookup.named_in_body(snapshot.db, collection_id)
    if collection.state == "indexing":
        raise Conflict(
            f"“{collection.name}” is still being indexed, so some keywords would be left out. "
            "Try again when it has finished."
        )
    keywords = of_pictures(snapshot, collection_id, changes["filters"])
    if not (used := [word for word, _ in commonest(keywords)]):
        raise UserError("None of these pictures has a keyword. Name the tags, and go without.")
    if "tags" not in changes and len(used) > Tagger.most_entries:
        raise UserError(
            f"These pictures have {len(used):,} keywords, and the limit is {Tagger.most_entries} "
            f"tags. Name those that you want. The commonest are {in_a_list(used)}."
        )
    changes = {"tags": [{"name": word} for word in used]} | changes
    changes = editing.prepare_changes(snapshot, Tagger, collection_id, changes)
    with snapshot.writing() as current:
        tagger = editing.store_subject(current, Tagger, collection_id, changes)
        ids = {word: tag.id for word in used if (tag := tagger.find_named(word))}
        if not ids:
            raise UserError(f"None of these tags is a keyword. The files have {in_a_list(used)}.")
        answers = [
            tagger.marking(image_id, {id: word in words for word, id in ids.items()})
            for image_id, words in sorted(keywords.items())
        ]
        editing.store_import(tagger, {}, answers)  # A step that can be undone.
        return tagger
