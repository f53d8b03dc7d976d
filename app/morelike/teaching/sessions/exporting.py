"""What can be exported of a session."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

from morelike.collections import lookup
from morelike.errors import Conflict
from morelike.exchange.formats import Export, paths_of
from morelike.index.library import Library
from morelike.storage.database import in_utc
from morelike.teaching.sessions import labels
from morelike.teaching.sessions.cards import card_of
from morelike.teaching.sessions.check import UNKNOWN_MATCHES
from morelike.teaching.sessions.results import ordered, scores_at
from morelike.teaching.sessions.search import open_search

Scope = Literal["matches", "all", "answers"]
_WORDS = {True: "relevant", False: "not_relevant", None: "skipped"}


def export(library: Library, session_id: int, scope: Scope) -> Export:
    search = open_search(library, session_id)
    card = card_of(library, search.session)
    about = (f"{card.title} {scope}", search.collection, card.session.model_dump(mode="json"))
    if scope == "answers":
        given = labels.listed(library, session_id)

        def answers() -> Iterator[Sequence[Any]]:
            paths = paths_of(library, [label.image_id for label in given])
            for path, label in zip(paths, given, strict=True):
                yield path, _WORDS[label.relevant], label.annotator, in_utc(label.created_at)

        columns = ["path", "label", "annotator", "time"]
        return Export(*about, columns, len(given), answers, lists_files=False)

    if search.catalog is None:
        raise lookup.nothing_to_search(search.collection)
    search, count = search.exactly(), None
    if scope == "matches":
        if search.ranking.matching is None:
            raise Conflict(f"{UNKNOWN_MATCHES} Or export all the scores.")
        count = int(search.ranking.matching.sum())
    order = ordered(search, count)
    ids, scores = search.ids_at(order).tolist(), scores_at(search, order)

    def rows() -> Iterator[Sequence[Any]]:
        return zip(paths_of(library, ids), scores, map(search.label_of, ids), strict=True)

    return Export(*about, ["path", "score", "label"], len(ids), rows)
