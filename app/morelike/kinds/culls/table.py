"""Reads a table of verdicts, with any stars in a column of their own."""

import re
from dataclasses import replace

from morelike.errors import UserError
from morelike.exchange.tables import answer_import
from morelike.exchange.tables.answer_rows import RATING, STARS
from morelike.exchange.tables.guesses import ImportedWithoutGuesses, TableWithGuesses
from morelike.exchange.tables.layouts import MISSING, Row
from morelike.kinds.culls.cull import Cull
from morelike.kinds.culls.schemas import Label
from morelike.teaching import editing
from morelike.teaching.answers import Answer


class VerdictTable(TableWithGuesses):
    """A table with the columns `path` and `verdict`, and perhaps `rating`."""

    outcome = ImportedWithoutGuesses

    def into(self, subject: Cull, content: bytes, name: str) -> ImportedWithoutGuesses:
        sheet = self.sheet(subject, content, name)
        taken = answer_import.take(subject, sheet, self.skip_unmatched)
        starred = [_with_stars(*each, name) for each in zip(taken.answers, taken.rows, strict=True)]
        answers = editing.checked_answers(subject, starred)
        with editing.writable(subject) as current:
            replaced = answer_import.store(current, answers)
        return ImportedWithoutGuesses(**taken.counts, guesses=sheet.left_out, replaced=replaced)


def _with_stars(answer: Answer, row: Row, name: str) -> Answer:
    cell = row.about.get(RATING) or row.about.get(STARS)
    if not cell or cell in MISSING or answer.value is None:
        return answer
    if not re.fullmatch(r"[0-5]([.,]0+)?", cell):  # pandas may write 3 as 3.0.
        raise UserError(
            f"Line {row.line} of {name} has the rating {cell[:100]!r}. Write 0 to 5, or nothing."
        )
    return replace(answer, value=Label.of(answer.value)._replace(stars=int(cell[0])).value)
