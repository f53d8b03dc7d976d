"""What can be exported of an attribute."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

from morelike.collections import lookup
from morelike.errors import Conflict
from morelike.exchange.formats import Export, paths_of
from morelike.index.library import Library
from morelike.storage.database import in_utc
from morelike.teaching.attributes.order import open_order
from morelike.teaching.attributes.schemas import describe_attribute

Scope = Literal["ranking", "answers"]


def export(library: Library, attribute_id: int, scope: Scope) -> Export:
    order = open_order(library, attribute_id)
    attribute = describe_attribute(library, order.attribute)
    collection = library.collection(attribute.collection_id)
    about = (f"{attribute.name} {scope}", collection, attribute.model_dump(mode="json"))
    if scope == "answers":

        def answers() -> Iterator[Sequence[Any]]:
            paths = list(paths_of(library, [id for answer in order.answers for id in answer.shown]))
            for answer, left, right in zip(order.answers, paths[::2], paths[1::2], strict=True):
                if answer.is_grade:
                    given: tuple[Any, ...] = (None, None, None, left, answer.value or "skip")
                else:
                    given = (left, right, answer.side, None, None)
                yield *given, answer.annotator, in_utc(answer.created_at)

        columns = ["left", "right", "answer", "path", "grade", "annotator", "time"]
        return Export(*about, columns, len(order.answers), answers, lists_files=False)

    if order.whole is None:
        raise lookup.nothing_to_search(collection)
    if not order.exists:
        raise Conflict(f"“{attribute.name}” has no order yet. Say of a pair which is more.")
    ids, scores = (column.tolist() for column in order.ranking())

    def rows() -> Iterator[Sequence[Any]]:
        return zip(paths_of(library, ids), scores, range(1, len(ids) + 1), strict=True)

    return Export(*about, ["path", "score", "rank"], len(ids), rows)
