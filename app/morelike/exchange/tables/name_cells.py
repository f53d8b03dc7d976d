"""Cells that hold the user's own names: one of them, or a list such as `cat, dog`.

A list says that the picture has those names, and no other. One that ends in "(others unknown)"
speaks only of those that it names, as in `cat, (not) dog, (others unknown)`.
"""

import ast
import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from morelike.errors import UserError
from morelike.names import folded
from morelike.teaching.answers import SKIPPED

NONE, OTHERS_UNKNOWN, OTHERS_SKIPPED = "(none)", "(others unknown)", "(others skipped)"
_NOT = "(not) "
_SIGNS = r",;|\n\r\t"
_ITEM = re.compile(
    rf'\s*({re.escape(_NOT)})?(?:"((?:[^"]|"")*)" *|([^{_SIGNS}]*))(?:[{_SIGNS}]|\Z)', re.IGNORECASE
)
_NEEDS_QUOTES = re.compile(rf'[{_SIGNS}]|^["(\[{{]|^(?i:na|n/a|nan|none|null)$')
# A spreadsheet drops the zeros of 007, pandas may write 7 as 7.0, and NumPy as 7.000e+00.
_WHOLE_NUMBER = re.compile(r"[0-9]{1,15}([.,]0+)?|[0-9][.,][0-9]+e\+0[0-9]")
_LONGEST_LITERAL = 100_000  # In characters. Python's parser is not made for long input.


@dataclass(frozen=True)
class NameList:
    names: Mapping[str, bool]  # Whether the picture has each.
    others: str | None = None  # OTHERS_UNKNOWN, OTHERS_SKIPPED, or None if it has no other.
    is_one_item: bool = False  # Nothing in its cell marked where a name begins or ends.

    def __str__(self) -> str:
        if self.others is None:
            return joined(name for name, has in self.names.items() if has) or NONE
        if not self.names and self.others == OTHERS_SKIPPED:
            return SKIPPED
        ordered = sorted(self.names, key=lambda name: not self.names[name])
        return ", ".join([*(_NOT * (not self.names[n]) + _quoted(n) for n in ordered), self.others])


def joined(names: Iterable[str]) -> str:
    return ", ".join(map(_quoted, names))


def read(cell: str) -> NameList:
    """Commas, semicolons, bars or lines part the names. It may be a list of JSON or Python too."""
    if (literal := _literal(cell)) is not None:
        return NameList(dict.fromkeys(literal, True))
    is_bracketed = cell[:1] + cell[-1:] == "[]"  # Some programs write a list with no quotes.
    names, others = dict[str, bool](), None
    for negation, quoted, bare in _ITEM.findall(cell[1:-1] if is_bracketed else cell):
        name, word = quoted.replace('""', '"') or bare.strip(), bare.strip().lower()
        if word in (OTHERS_UNKNOWN, OTHERS_SKIPPED, SKIPPED):
            others = OTHERS_SKIPPED if word == SKIPPED else word
        elif name and word != NONE and names.setdefault(name, not negation) == bool(negation):
            raise UserError(f"It says both yes and no to “{name[:100]}”. Keep one.")
    return NameList(names, others, [*names] == [cell.strip()])


def likeness(name: str) -> str:
    """Names that differ only in what people cannot see, or in how a number is written, share it."""
    seen = "".join(sign for sign in name if unicodedata.category(sign) != "Cf")
    key = " ".join(folded(seen).split())
    return f"{float(key.replace(',', '.')):.15g}" if _WHOLE_NUMBER.fullmatch(key) else key


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"' if _NEEDS_QUOTES.search(name) else name


def _literal(cell: str) -> list[str] | None:
    """pandas writes a list into a cell, NumPy one with no commas, and Label Studio a dict."""
    if cell[:1] not in ("[", "{", "(") or len(cell) > _LONGEST_LITERAL:
        return None
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        found = ast.literal_eval(re.sub(r"(?<=[^,\s]')\s+(?=')", ", ", cell))
        if isinstance(found, dict):
            found = found.get("choices")
        if isinstance(found, list | tuple | set) and all(isinstance(e, str | int) for e in found):
            # JSON spells a rare character as two halves.
            whole = (str(e).encode("utf-16", "surrogatepass").decode("utf-16") for e in found)
            return sorted(filter(None, map(str.strip, whole)))
    if cell[0] == "{" or cell[:2] in ("[{", "[["):
        raise UserError("It is no plain list of names. Write them as: cat, dog.")
    return None
