r"""File names as text that a database and JSON can hold, and the names that users choose.

A byte that is not UTF-8 is written `\xNN`. A real backslash that would read as such an escape is
written `\x5c`. Every other name stays as it is.
"""

import itertools
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Literal

from morelike.errors import UserError

_NEEDS_ESCAPE = re.compile(r"[\udc80-\udcff]|\\(?=x(?:5c|[89a-f][0-9a-f]))")
_ESCAPED = re.compile(rb"\\x(5c|[89a-f][0-9a-f])")
LONGEST_NAME = 200
_MOST_LISTED = 20


def escape(path: str | os.PathLike[str]) -> str:
    text = os.fspath(path)
    if text.isascii() and "\\" not in text:  # Nearly every name, and a scan has many.
        return text
    return _NEEDS_ESCAPE.sub(lambda found: rf"\x{ord(found[0]) & 0xFF:02x}", text)


def unescape(path: str) -> str:
    return os.fsdecode(_ESCAPED.sub(lambda found: bytes([int(found[1], 16)]), os.fsencode(path)))


def composed(text: str) -> str:
    """The form in which names are compared. macOS writes "é" as two characters, others as one."""
    return unicodedata.normalize("NFC", text)


def plain_words(text: str) -> str:
    """The one form in which words are read: composed, and with no wide letters or ligatures."""
    text = unicodedata.normalize("NFKC", text)
    # That takes the Thai and Lao vowel "am" apart, which people, and so encoders, write as one.
    return text.replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3")


def folded(name: str) -> str:
    """Two names that people would call the same have one folded form."""
    return composed(name).strip().casefold()


def checked_name(name: str, what: str = "name") -> str:
    name = name.strip()
    if not 0 < len(name) <= LONGEST_NAME:
        raise UserError(f"The {what} must have 1 to {LONGEST_NAME} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise UserError(f"The {what} {name!r} holds a control character. Type it without one.")
    return name


def unused_name(name: str, taken: Iterable[str]) -> str:
    """The name itself or, if it is taken, the first free one such as "Best (2)"."""
    taken = set(map(folded, taken))
    numbered = (f"{name[: LONGEST_NAME - 10]} ({number})" for number in itertools.count(2))
    return next(each for each in itertools.chain([name], numbered) if folded(each) not in taken)


def printable_name(text: str) -> str:
    """A name that is sure to pass, made from any text."""
    printable = "".join(character if character.isprintable() else " " for character in text)
    return printable[:LONGEST_NAME].strip() or "pictures"


def name_after_file(file_name: str) -> str:
    return printable_name(PurePath(file_name).stem)


def natural_order(name: str) -> list[str | int]:
    """A key for the order of the alphabet, but with 2 before 10."""
    parts = re.split("([0-9]+)", folded(name))
    return [int(part) if at % 2 else part for at, part in enumerate(parts)]


def in_a_list(names: Sequence[str]) -> str:
    """The first few, in quotation marks, and how many more there are."""
    more = len(names) - _MOST_LISTED
    listing = ", ".join(f"“{name}”" for name in names[:_MOST_LISTED])
    return f"{listing}, and {more:,} more" if more > 0 else listing


def counted(number: int, singular: str, plural: str | None = None) -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def pictures_in_files(pictures: int, files: int) -> str:
    """Such as "12 pictures, in 14 files". The files are named only if there are more of them."""
    return counted(pictures, "picture") + (f", in {files:,} files" if files > pictures else "")


def with_determiner(noun: str, word: Literal["a", "this"]) -> str:
    """Such as "a search" or "this scale". Some nouns are plurals, such as "classes"."""
    return {"a": noun, "this": f"these {noun}"}[word] if noun.endswith("s") else f"{word} {noun}"


def checked_annotator(name: str | None) -> str | None:
    return None if name is None else checked_name(name, "annotator's name")


def printable(text: str) -> str:
    """A file's name must not move the cursor, or pass for a second line."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)
