"""For the kinds whose exports list guesses beside answers. A guess is imported only on request."""

from pydantic import Field

from morelike.errors import UserError
from morelike.exchange.tables import answer_rows
from morelike.exchange.tables.answer_import import Imported, ImportOptions
from morelike.exchange.tables.answer_rows import ANSWERED, Sheet
from morelike.exchange.tables.layouts import Row
from morelike.names import counted
from morelike.teaching.subject import AnySubject


class ImportedWithoutGuesses(Imported):
    guesses: int = Field(description="Rows that were left out because `answered` is false")

    @property
    def remarks(self) -> list[str]:
        guesses = (
            f"{counted(self.guesses, 'guess', 'guesses')} left out, since “{ANSWERED}” is false "
            "there. Write true in the rows that you have checked, or import again with guesses."
        )
        return [guesses] * bool(self.guesses) + super().remarks


class TableWithGuesses(ImportOptions):
    with_guesses: bool = Field(False, description="Also take the rows whose “answered” is false")

    def sheet(self, subject: AnySubject, content: bytes, name: str) -> Sheet:
        def is_a_guess(sheet: Sheet, row: Row) -> bool:
            # An empty cell is an answer, since someone has added that row or emptied the cell.
            return not self.with_guesses and not sheet.says(row, ANSWERED, default=True)

        sheet = answer_rows.read(subject, content, name, self.encoding, is_a_guess)
        if not sheet.rows:
            raise UserError(
                f"{name} holds only guesses: “{ANSWERED}” is false in every row. Write true in the "
                "rows that you have checked, or take them all: with --with-guesses, the API's "
                "“with_guesses”, or “Take guesses as answers” on the page."
            )
        return sheet
