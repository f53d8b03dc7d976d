"""Splits a list of pictures for training: reads the shares, and keeps repeats on one side."""

import hashlib
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from morelike.errors import Conflict, UserError
from morelike.learning.classes import splitting
from morelike.learning.geometry import chains, duplicates
from morelike.library.tables import UNFINISHED, Collection
from morelike.library.vectors.catalog import Catalog

Shares = dict[str, int]  # By the name of the part. Only their proportions matter.
_PARTS = {2: ("train", "test"), 3: ("train", "val", "test")}
_SEPARATOR = re.compile(r"\s*[,;/:-]\s*|\s+")
_NUMBER = re.compile(r"[0-9]{1,3}(\.[0-9]{1,6})?|\.[0-9]{1,6}")


class Picture(NamedTuple):
    path: str
    class_index: int
    chain: int


def read_shares(text: str) -> Shares:
    """Percentages, fractions of 1, or a ratio with colons. A part with no share is left out."""
    refusal = f"The split {text[:50]!r}"
    words = _SEPARATOR.split(re.sub(r" ?%", "", text[:100].strip().strip("[]()").strip()))
    if len(text) > 100 or len(words) not in _PARTS or not all(map(_NUMBER.fullmatch, words)):
        raise UserError(
            f"{refusal} must be two or three numbers. Write 80,20 for train and test, or 80,10,10 "
            "for train, val and test."
        )
    numbers = [*map(Fraction, words)]
    is_ratio = ":" in text and "%" not in text
    if not is_ratio and sum(numbers) != 100 and (sum(numbers) != 1 or "%" in text):
        raise UserError(
            f"{refusal} adds up to {float(sum(numbers)):.9g}. Make that 100 or 1, or write a "
            "ratio with colons, such as 4:1."
        )
    if not numbers[0]:
        raise UserError(f"{refusal} leaves nothing to train on. Put the share of train first.")
    scale = math.lcm(*(number.denominator for number in numbers))
    whole = [int(number * scale) for number in numbers]
    named = zip(_PARTS[len(whole)], whole, strict=True)
    return {part: share // math.gcd(*whole) for part, share in named if share}


def chains_of(collection: Collection, catalog: Catalog, ids: Sequence[int]) -> list[int]:
    """A number for each image. Copies, near-duplicates and a RAW file with its JPEG share one."""
    if collection.state in UNFINISHED:
        raise Conflict(
            f"“{collection.name}” is still being indexed, so a split could part near-duplicates. "
            "Try again when it has finished."
        )
    space, threshold = catalog.space, duplicates.threshold_for(collection.encoder)
    by_row = space.cached(
        "chains", lambda: chains.chains_of(space, catalog.rows, catalog.twins, threshold)
    )
    return by_row[catalog.rows_of(ids)].tolist()


def split(pictures: Sequence[Picture], shares: Shares, seed: int) -> dict[int, str]:
    """The part of each chain. Paths decide, so another data folder gives the same split."""
    members = defaultdict(list)
    for picture in pictures:
        members[picture.chain].append(picture)
    groups = [
        splitting.Group([each.class_index for each in own], _lot(seed, min(own).path))
        for own in members.values()
    ]
    names, dealt = list(shares), splitting.deal(groups, list(shares.values()))
    return {chain: names[part] for chain, part in zip(members, dealt, strict=True)}


def _lot(seed: int, path: str) -> float:
    return int.from_bytes(hashlib.sha256(f"{seed}/{path}".encode()).digest()[:8], "big") / 2**64
