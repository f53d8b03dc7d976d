"""Which columns of a table hold what: the names that other tools give them, and their layouts.

A layout reads each record as a `Row`, which is the same whatever the table looked like.
"""

import ast
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from morelike.errors import UserError
from morelike.exchange.tables.name_cells import NONE, OTHERS_UNKNOWN, NameList
from morelike.exchange.tables.spreadsheet import (
    PATH_HEADINGS,
    NoHeader,
    Record,
    Wanted,
    bare,
    headed,
)
from morelike.teaching.answers import Shape

_NOUN = (
    "(?:image|img|picture|pic|photo|jpg|file|path|name|id|uid|url|condition|stimulus|stim|item"
    "|option|candidate|player|sample)"
)
# The words that tell a pair's two columns apart. In the last three, the first picture has won.
_SIDES = (("left", "right"), ("a", "b"), ("first", "second"), ("1", "2"), ("0", "1"))
_OUTCOMES = (("winner", "loser"), ("better", "worse"), ("chosen", "rejected"))
_WON = "(?:selected|chosen|chose|picked|preferred|better|wins?|won|winner|label)"
_CHOICE = (
    *("answer", "choice", "winner", "selected", "selection", "chosen", "preferred", "preference"),
    *("better", "response", "vote", "decision", "result", "outcome", "label"),
)
_TIE = ("tie", "is_tie", "winner_tie", "draw", "equal", "same")
COUNT = ("count", "counts", "frequency", "freq", "votes")  # Of a row that stands for several.
_JUDGE = ("annotator", "judge", "rater", "labeler", "labeller", "evaluator", "assessor")
# Beside a column for each class, one of these could as well be a class.
_PERHAPS_JUDGE = (
    "observer",
    "worker",
    "participant",
    "respondent",
    "coder",
    "reviewer",
    "voter",
    "user",
)
# What other tools call a column. They count only in a table that has none of a shape's own names.
_OTHER_HEADINGS: dict[str, Sequence[str]] = {
    "path": (*PATH_HEADINGS, "img", "photo", "fname", "image_file", "image_id", "name", "id"),
    "label": ("choice",),
    "tags": ("tag", "labels", "label", "classes", "categories", "subject", "choice", "class"),
    "grade": ("choice", "rating"),
    "class": (
        *("class_name", "choice", "answer", "labels", "label_name", "category_name"),
        *("species", "breed", "diagnosis", "target", "class_id", "category_id"),
    ),
}
# These are never classes, whatever they hold.
_BOOKKEEPING = re.compile(
    r"id|index|unnamed:\d+|answered|repeat|setaside|replaced|fold|is(train|val|test)[a-z]*"
)
_TRUTHS = {
    **dict.fromkeys(["yes", "y", "true", "t", "1", "+1", "x"], True),
    **dict.fromkeys(["no", "n", "false", "f", "0", "-1"], False),
}
# How R, pandas, Python, SQL and spreadsheets write an empty cell.
MISSING = frozenset(
    ["NA", "<NA>", "N/A", "n/a", "#N/A", "NaN", "nan", "None", "null", "NULL", "\\N", "[]"]
)
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")
_LONGEST_LIST = 10_000  # In characters. Python's parser is not made for long input.


class Row(NamedTuple):
    line: int
    layout: "Layout"
    pictures: tuple[str, ...]
    said: str  # Its answer, as the layout's shape would word it. Empty if it has none.
    about: Mapping[str, str]  # Its further cells, such as the judge's name.


@dataclass(eq=False)
class Layout:
    """A column for each picture, and one for the answer."""

    shape: Shape
    pictures: Sequence[str]
    answer: str
    has_sides = True  # Whether it says which picture was shown on the left.

    def said_in(self, record: Record) -> str:
        return record.cells.get(self.answer, "")

    def finished(self, rows: list[Row], name: str) -> list[Row]:
        """Some columns can be understood only once all their cells are known."""
        return [row._replace(said=_only_item(row, name)) for row in rows]


@dataclass(eq=False)
class _Choice(Layout):
    """The answer names a side, a column, or the picture itself."""

    sides: Sequence[str]

    def finished(self, rows: list[Row], name: str) -> list[Row]:
        rows = super().finished(rows, name)
        said = {plain(row.said) for row in rows}
        spellings = [self.sides, self.pictures, *_SIDES[:3]]
        # Without numbered columns, a 1 could mean yes, the first or the second. A 2 settles that.
        if "2" in said and "0" not in said:
            spellings.insert(1, ("1", "2"))
        words = {
            bare(word): side
            for pair in reversed(spellings)
            for word, side in zip(pair, _SIDES[0], strict=True)
        }
        named = [_side_named(row) for row in rows]
        # A picture may be called "2" or "a", so names lead only if the whole column holds them.
        by_word = [
            words.get(bare(row.said) if row.said[:1].isalpha() else plain(row.said)) for row in rows
        ]
        if all(own or not word for own, word in zip(named, by_word, strict=True)):
            by_word = named
        found = zip(rows, by_word, named, strict=True)
        return [row._replace(said=word or own or row.said) for row, word, own in found]


@dataclass(eq=False)
class _Flags(Layout):
    """Columns say whether the left or the right picture was chosen, or whether it was a tie."""

    flags: Sequence[str]  # The headings for left and for right. One may be empty.
    ties: Sequence[str]

    def said_in(self, record: Record) -> str:
        left, right = (record.cells.get(each, "") for each in self.flags)
        if _is_tie(record, self.ties):
            return "same"
        return "\0".join((left, right)) if {left, right} - MISSING - {""} else left or right

    def finished(self, rows: list[Row], name: str) -> list[Row]:
        def said(row: Row) -> str:
            cells = row.said.split("\0")
            if row.said == "same" or {"0.5", "0,5"} & {*map(plain, cells)}:
                return "same"
            given = zip(cells, self.flags, (1, -1), strict=True)
            lead = sum(
                side * (1 if truth(cell, row.line, heading, name) else -1)
                for cell, heading, side in given
                if cell and cell not in MISSING
            )
            return "left" if lead > 0 else "right" if lead < 0 else "same"

        return [row._replace(said=said(row)) for row in rows]


@dataclass(eq=False)
class _Outcome(Layout):
    """A winner and a loser, unless another column says that it was a tie."""

    ties: Sequence[str]
    has_sides = False

    def said_in(self, record: Record) -> str:
        if all(record.cells.get(each, "NA") in MISSING for each in self.pictures):
            return ""
        return "same" if _is_tie(record, self.ties) else "left"


@dataclass(eq=False)
class _ColumnForEachClass(Layout):
    """A column is a class if most of its cells say yes or no."""

    candidates: Mapping[str, str]  # By heading, the name of its class.
    _lead: Counter[str] = field(default_factory=Counter)  # Of such cells, over the others.
    _strays: dict[str, tuple[int, str]] = field(default_factory=dict)

    def said_in(self, record: Record) -> str:
        """The headings that say yes, until it is known which of them are classes."""
        marked = []
        for heading in record.cells.keys() & self.candidates.keys():
            if (cell := record.cells[heading]) not in MISSING:
                value = _TRUTHS.get(cell, _TRUTHS.get(plain(cell)) if cell != "0" else False)
                self._lead[heading] += -1 if value is None else 1
                marked += [heading] if value else []
                if value is None:
                    self._strays.setdefault(heading, (record.line, cell))
        return "\0".join(marked)

    def _classes(self, name: str) -> set[str]:
        classes = {heading for heading, lead in self._lead.items() if lead > 0}
        if len(classes) < 2:
            raise lacks_columns([self.shape], name)
        for heading in classes & self._strays.keys():
            line, cell = self._strays[heading]
            truth(cell, line, heading, name)  # It raises.
        return classes

    def finished(self, rows: list[Row], name: str) -> list[Row]:
        classes = self._classes(name)

        def said(row: Row) -> str:
            marked = sorted(self.candidates[h] for h in classes.intersection(row.said.split("\0")))
            if len(marked) > 1:
                raise several_answers(row.line, name, marked)
            return "".join(marked)

        rows = [row._replace(said=said(row)) for row in rows]
        if 2 * sum(bool(row.said) for row in rows) < max(
            self._lead.values()
        ) and not self.are_known(classes):
            raise lacks_columns([self.shape], name)  # They are mere flags, such as "blurry".
        return rows

    def are_known(self, headings: Collection[str]) -> bool:
        return {self.candidates[h].casefold() for h in headings} <= {
            *map(str.casefold, self.shape.choices)
        }


@dataclass(eq=False)
class _ListOfNames(Layout):
    """One cell holds all that a picture has, as name_cells.py writes and reads it."""

    def said_in(self, record: Record) -> str:
        """An empty cell is no answer, unless the table says which rows have been answered."""
        cell = record.cells.get(self.answer, "")
        is_empty = cell == "[]" or ("answered" in record.cells and (not cell or cell in MISSING))
        return NONE if is_empty and cell not in self.shape.choices else cell

    def finished(self, rows: list[Row], name: str) -> list[Row]:
        for row in rows:
            _refuse_error(row, name)
        return rows


@dataclass(eq=False)
class _ColumnForEachName(_ColumnForEachClass):
    """A picture may have several. The table says nothing of names that have no column."""

    _cells: dict[int, Mapping[str, str]] = field(default_factory=dict)  # By line.

    def said_in(self, record: Record) -> str:
        super().said_in(record)
        self._cells[record.line] = record.cells
        return NONE

    def finished(self, rows: list[Row], name: str) -> list[Row]:
        columns = sorted(self._classes(name))
        said = [
            {
                h: truth(cell, row.line, h, name)
                for h in columns
                if (cell := self._cells[row.line].get(h, "NA")) not in MISSING
            }
            for row in rows
        ]
        # In a table of nothing but ticks, an empty cell is a no. Else it has been left open.
        has_noes = not all(yes for cells in said for yes in cells.values())
        rest = {} if has_noes else dict.fromkeys(columns, False)

        def cell_of(cells: dict[str, bool]) -> str:
            named = {self.candidates[heading]: yes for heading, yes in (rest | cells).items()}
            return str(NameList(named, OTHERS_UNKNOWN)) if cells else ""

        return [row._replace(said=cell_of(cells)) for row, cells in zip(rows, said, strict=True)]


def wanted_columns(shapes: Sequence[Shape]) -> Wanted:
    wanted: list[Sequence[str | re.Pattern[str]]] = []
    for shape in shapes:
        if shape.is_pair:
            sides = zip(*_SIDES, *_OUTCOMES, strict=True)
            wanted += [
                [name for word in words for name in _picture_column(word)] for words in sides
            ]
            wanted.append(_CHOICE)
        else:
            wanted += [(*names, *_OTHER_HEADINGS.get(names[0], ())) for names in shape.headings]
    return wanted


def layouts_of(shapes: Sequence[Shape], headings: Mapping[str, str], name: str) -> list[Layout]:
    """One for each shape that the table has all the columns of."""
    found = (
        _of_pairs(shape, headings) if shape.is_pair else _of_singles(shape, headings, name)
        for shape in reversed(shapes)
    )
    # One column cannot hold the answers of two shapes. It goes to the first.
    if not (layouts := [*{each.answer: each for each in found if each}.values()][::-1]):
        raise lacks_columns(shapes, name)
    return layouts


def without_headings(shape: Shape, columns: Sequence[str]) -> Layout:
    """`columns` are those of the pictures, and then that of the answer."""
    if shape.is_pair:
        return _Choice(shape, columns[:-1], columns[-1], _SIDES[0])
    return (_ListOfNames if shape.takes_several else Layout)(shape, columns[:-1], columns[-1])


def judge_column(headings: Collection[str], used: Sequence[Layout]) -> str | None:
    # In an experiment, the subject is the judge. Beside a single picture, it is what that shows.
    subject = ("subject", "subj") if any(each.shape.is_pair for each in used) else ()
    found = _judges_among(headings, (*_JUDGE, *_PERHAPS_JUDGE, *subject))
    classes = [h for each in used if isinstance(each, _ColumnForEachClass) for h in each.candidates]
    return next((heading for heading in found if heading not in classes), None)


def plain(cell: str) -> str:
    """In lower case, with single spaces. Spreadsheets write 1 as 1.0, and NumPy as 1.0e+00."""
    return re.sub(r"(?<=\d)([.,]00?|([.,]0+)?e\+00)$", "", re.sub(r"[\s_]+", " ", cell.lower()))


def truth(cell: str, line: int, heading: str, name: str) -> bool:
    if (value := _TRUTHS.get(plain(cell))) is None:
        raise UserError(
            f"Line {line} of {name} has {cell[:100]!r} under “{heading}”. Write yes or no, true or "
            "false, or 1 or 0."
        )
    return value


def lacks_columns(shapes: Sequence[Shape], name: str) -> NoHeader:
    quoted = [[f"“{names[0]}”" for names in shape.headings] for shape in shapes]
    wanted = ", or ".join(f"{', '.join(each[:-1])} and {each[-1]}" for each in quoted)
    return NoHeader(f"{name} needs the columns {wanted}. Add what is missing.")


def several_answers(line: int, name: str, answers: Sequence[str]) -> UserError:
    return UserError(
        f"Line {line} of {name} gives both “{answers[0][:100]}” and “{answers[1][:100]}”, but a "
        "picture takes one answer. Keep one."
    )


def _judges_among(headings: Collection[str], words: Sequence[str]) -> list[str]:
    patterns = [re.compile(f"{word}(id|name|code|number|no)?") for word in words]
    return headed(headings, ["annotator", *patterns, "annotated_by", "labeled_by"])


def _is_tie(record: Record, headings: Sequence[str]) -> bool:
    """A column that is called so says yes, or any other holds such a word."""
    cells = {heading: plain(record.cells.get(heading, "")) for heading in headings}
    return any(
        cell in _TIE or (_TRUTHS.get(cell) and headed([h], _TIE)) for h, cell in cells.items()
    )


def _of_singles(shape: Shape, headings: Mapping[str, str], name: str) -> Layout | None:
    found = []
    for names in shape.headings:
        own = [each for each in names if each in headings]
        if len(own) > 1 and own[0] != names[0]:
            raise UserError(
                f"{name} has both “{own[0]}” and “{own[1]}”. Name the right one “{names[0]}”."
            )
        found.append((own or headed(headings, _OTHER_HEADINGS.get(names[0], ())))[:1])
    paths, answers = found
    if paths and answers:
        return without_headings(shape, [*paths, answers[0]])
    if not paths or not shape.names_classes:
        return None
    judges = [
        h for h in _judges_among(headings, _JUDGE + _PERHAPS_JUDGE) if h not in _PERHAPS_JUDGE
    ]
    others = {*paths, *judges, *headed(headings, [_BOOKKEEPING])}
    # pandas puts the name of the old column in front of each class.
    classes = {
        h: re.sub("(?i)^(class|label|category|tags?)_", "", w)
        for h, w in headings.items()
        if h not in others
    }
    layout = _ColumnForEachName if shape.takes_several else _ColumnForEachClass
    return layout(shape, paths, shape.headings[-1][0], classes) if len(classes) > 1 else None


def _of_pairs(shape: Shape, headings: Collection[str]) -> Layout | None:
    for sides in (*_SIDES, *_OUTCOMES):
        found = [headed(headings, _picture_column(word)) for word in sides]
        if not all(found):
            continue
        pictures = [each[0] for each in found]
        choices, ties = headed(headings, _CHOICE), headed(headings, _TIE)
        if sides in _OUTCOMES:
            return _Outcome(shape, pictures, "", [h for h in ties + choices if h not in pictures])
        if choices:
            return _Choice(shape, pictures, choices[0], sides)
        flags = ["".join(headed(headings, [_flag_column(word)])[:1]) for word in sides]
        if any(flags):
            return _Flags(shape, pictures, flags[0] or flags[1], flags, ties)
    return None


def _flag_column(word: str) -> re.Pattern[str]:
    """Such as `is_A_selected`, `left_wins` or `label_0`."""
    side = f"{_NOUN}*{word}{_NOUN}*"
    return re.compile(f"(is)?({side}(is|was)?{_WON}|{_WON}(is)?{side})")


def _picture_column(word: str) -> list[str | re.Pattern[str]]:
    """Such as `left`, `image_A` or `file1`. A number alone is too likely to be data."""
    with_nouns = re.compile(f"{_NOUN}{{1,3}}{word}{_NOUN}{{0,3}}|{word}{_NOUN}{{1,3}}")
    return [with_nouns] if word.isdigit() else [word, with_nouns]


def _side_named(row: Row) -> str | None:
    """The side of the one picture that the answer names: in full, or by its file's name alone."""

    def forms(path: str) -> tuple[str, str, str]:
        file = (path := path.casefold().replace("\\", "/")).rpartition("/")[2]
        return path, file, file.rpartition(".")[0] or file

    for said, left, right in zip(*map(forms, (row.said, *row.pictures)), strict=True):
        if (said == left) != (said == right):
            return "left" if said == left else "right"
    return None


def _refuse_error(row: Row, name: str) -> None:
    if _SPREADSHEET_ERROR.fullmatch(row.said) and row.said not in row.layout.shape.choices:
        raise UserError(f"Line {row.line} of {name} has the error {row.said}. Mend its formula.")


def _only_item(row: Row, name: str) -> str:
    """Label Studio and pandas write a list into a cell, even a list of one."""
    if row.said in row.layout.shape.choices:
        return row.said
    _refuse_error(row, name)
    items: object = row.said
    if row.said[:1] in "[{(" and len(row.said) <= _LONGEST_LIST:
        if row.said[0] + row.said[-1] == "[]":  # Some programs write a list with no quotes.
            items = row.said[1:-1].split(",")
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            items = ast.literal_eval(row.said)
    while isinstance(items, dict | list | tuple | set):
        values = [*(items.values() if isinstance(items, dict) else items)]
        if len(values) > 1:
            raise several_answers(row.line, name, [*map(str, values)])
        items = values[0] if values and values[0] is not None else ""
    return str(items).strip()
