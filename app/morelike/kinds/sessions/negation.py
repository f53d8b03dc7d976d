"""“This, but not that.” An encoder reads “not people” as “people”, so the two are read apart."""

import re

import numpy as np

from morelike.encoders.base import Words
from morelike.library.library import Library
from morelike.library.tables import Collection
from morelike.names import plain_words

WEIGHT = 0.5  # Of the unwanted words. “morelike bench but-not” chooses it.
# A plain "no" or "not" needs a comma or a word before it, so "a no parking sign" stays whole.
_QUOTE_OR_NEGATION = re.compile(
    r"""(?P<quote> "[^"]{0,500}" | “[^”]{0,500}” )
    | (?: [,;]\s{0,9} | (?<!\S) (?:but|and|with)\s{1,9} ) (?:not|no|without) (?=\s)
    | (?<![^\s,;]) (?: without | excluding | except(?:\s{1,9}for)? ) (?=\s)""",
    re.IGNORECASE | re.VERBOSE,
)


def split_negation(text: str) -> tuple[str, str | None]:
    """What is wanted, and what is not. Words in quotation marks are never split."""
    plain = plain_words(text)
    cuts = [found for found in _QUOTE_OR_NEGATION.finditer(plain) if not found["quote"]]
    ends, starts = [*(cut.start() for cut in cuts), None], [0, *(cut.end() for cut in cuts)]
    wanted, *others = (plain[a:b].strip(" \t\n,;") for a, b in zip(starts, ends, strict=True))
    unwanted = ", ".join(filter(None, others))
    return (wanted, unwanted) if unwanted else (text, None)


def read_words(
    library: Library,
    collection: Collection,
    text: str | None,
    not_text: str | None,
    weight: float = WEIGHT,
) -> Words | None:
    """One direction that leads towards `text` and away from `not_text`."""
    wanted = library.read_words(collection, text) if text else None
    if not not_text:
        return wanted
    unwanted = library.read_words(collection, not_text)
    vector = (wanted.vector if wanted else 0) - weight * unwanted.vector
    length = max(float(np.linalg.norm(vector)), 1e-6)
    return Words(
        (vector / length).astype(np.float32), cut=unwanted.cut or bool(wanted and wanted.cut)
    )
