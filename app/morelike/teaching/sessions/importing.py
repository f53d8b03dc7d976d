"""Brings labels in from a table."""

from morelike.errors import UserError
from morelike.exchange.answer_sheet import PATH, Imported, Sheet
from morelike.index.library import Library
from morelike.teaching.sessions import labels, operations

_WORDS = {
    "yes": True,
    "no": False,
    "skip": None,
    **dict.fromkeys(["relevant", "y", "true", "t", "1", "+1"], True),
    **dict.fromkeys(["not relevant", "irrelevant", "n", "false", "f", "0", "-1"], False),
    "skipped": None,
}


def import_labels(
    library: Library, session_id: int, content: bytes, name: str, skip_unmatched: bool = False
) -> Imported:
    """All or nothing, as one step that can be undone."""
    session, sheet = operations.get(library, session_id), Sheet(content, name, PATH)
    path, label = sheet.heading(*PATH), sheet.heading("label", "relevant", "answer")
    if path is None or label is None:
        raise UserError(f"{name} has no column named “label”. Add one, with yes or no in it.")
    records = [record for record in sheet.records if record.cells[label]]
    library.settings.check_answer_count(len(records))
    sheet.look_up(library, session.collection_id, (record.cells[path] for record in records))
    answers = []
    for record in records:
        relevant, annotator = sheet.choice(record, label, _WORDS), record.cells.get("annotator")
        if image_id := sheet.image_id(record, path):
            if image_id in session.image_ids and not relevant:
                raise sheet.fault(record, label, "That picture is the query. Remove the row.")
            sheet.claim(record, (image_id, annotator), relevant)
            answers.append(labels.Answer(image_id, relevant, annotator or None))
    outcome = sheet.outcome(len(records), skip_unmatched)
    labels.give(library, session_id, answers)
    return outcome
