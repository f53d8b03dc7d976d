"""Brings comparisons and grades in from a table."""

import re

from morelike.errors import UserError
from morelike.exchange.answer_sheet import PATH, Imported, Sheet
from morelike.exchange.spreadsheet import Record
from morelike.index.library import Library
from morelike.names import checked_annotator
from morelike.teaching.attributes import answers
from morelike.teaching.attributes.order import open_order
from morelike.teaching.attributes.tables import HIGHEST_LEVEL, Side, comparison, grade

_SIDES: dict[str, Side] = {
    "left": "left",
    "right": "right",
    "same": "same",
    "skip": "skip",
    "l": "left",
    "r": "right",
    "equal": "same",
    "tie": "same",
    "skipped": "skip",
}


def import_answers(
    library: Library, attribute_id: int, content: bytes, name: str, skip_unmatched: bool = False
) -> Imported:
    """All or nothing, as one step that can be undone. A table may hold both kinds."""
    order, sheet = open_order(library, attribute_id), Sheet(content, name, ("left", *PATH))
    pair = [sheet.heading("left"), sheet.heading("right"), sheet.heading("answer")]
    single = [sheet.heading(*PATH), sheet.heading("grade", "level")]
    kinds = [list(filter(None, headings)) for headings in (pair, single) if all(headings)]
    if not kinds:
        raise UserError(
            f"{name} needs the columns “left”, “right” and “answer”, or “path” and “grade”."
        )
    rows = [(record, kind) for record in sheet.records for kind in kinds if record.cells[kind[-1]]]
    library.settings.check_answer_count(len(rows))
    paths = (record.cells[heading] for record, kind in rows for heading in kind[:-1])
    sheet.look_up(library, order.attribute.collection_id, paths)

    judgements = []
    for record, (*pictures, said) in rows:
        annotator = checked_annotator(record.cells.get("annotator") or None)
        ids = list(filter(None, [sheet.image_id(record, heading) for heading in pictures]))
        if len(ids) < len(pictures):
            continue
        if len(ids) == 1:
            given = grade(ids[0], _level(sheet, record, said), annotator)
        elif ids[0] == ids[1]:
            raise sheet.fault(record, "right", "That is the left picture too. Give two.")
        else:
            given = comparison(ids[0], ids[1], sheet.choice(record, said, _SIDES), annotator)
        sheet.claim(record, (given.low_id, given.high_id, annotator), given.value)
        judgements.append(given)
    outcome = sheet.outcome(len({record.line for record, _ in rows}), skip_unmatched)
    answers.store(order, judgements, None)
    return outcome


def _level(sheet: Sheet, record: Record, heading: str) -> int | None:
    cell = record.cells[heading]
    if _SIDES.get(cell.lower()) == "skip":
        return None
    # Three zeros could be thousands.
    whole = re.fullmatch(r"([0-9]{1,9})(?:[.,]00?)?", cell)
    if not whole or not 1 <= int(whole[1]) <= HIGHEST_LEVEL:
        raise sheet.fault(record, heading, "Write a whole number from 1 up, or skip.")
    return int(whole[1])
