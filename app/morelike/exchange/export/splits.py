"""Splits a list of pictures for training: reads the shares, and keeps bursts on one side."""

import hashlib
import json
import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from morelike.errors import Conflict, UserError
from morelike.exchange.export.split_sides import SplitSides
from morelike.learning.classes import splitting
from morelike.library.stacks import copies
from morelike.library.tables import UNFINISHED
from morelike.selection.pictures import Pictures
from morelike.storage.database import Transaction
from morelike.teaching.subject import AnySubject

Shares = dict[str, int]  # By the name of the part. Only their proportions matter.
_PARTS = {2: ("train", "test"), 3: ("train", "val", "test")}
_SEPARATOR = re.compile(r"\s*[,;/:-]\s*|\s+")
_NUMBER = re.compile(r"[0-9]{1,3}(\.[0-9]{1,6})?|\.[0-9]{1,6}")


class Picture(NamedTuple):
    path: str
    class_index: int
    chain: int


class Split(NamedTuple):
    parts: list[str]  # For each file.
    # How many lie apart from a picture that was found to be alike only after they were exported.
    parted: int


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


def of_subject(
    subject: AnySubject,
    pictures: Pictures,
    paths: Sequence[str],
    classes: Sequence[int],
    shares: Shares,
    seed: int,
    *,
    is_final: bool,
) -> Split:
    """A picture keeps the side that it was once exported on, which a final split records."""
    snapshot, collection = subject.snapshot, subject.collection
    if collection.state in UNFINISHED:
        raise Conflict(
            f"“{collection.name}” is still being indexed, so a split could part a burst. "
            "Try again when it has finished."
        )
    copies.find(snapshot.library, collection.id)
    stacks, key = snapshot.stacks(collection), json.dumps([shares, seed])
    chains = stacks.chains(pictures.ids).tolist()
    counted = [Picture(paths[at], classes[at], chains[at]) for at in pictures.shown]
    stored = _record(snapshot.db, subject, key).sides
    while True:
        ids, sides = np.frombuffer(stored, "<i8").reshape(-1, 2).T.tolist()
        # If a chain has come to lie on several sides, its new pictures go to the first of them.
        dealt = dict(sorted(zip(stacks.chains(ids).tolist(), sides, strict=True), reverse=True))
        part_of, earlier = split(counted, shares, seed, dealt), dict(zip(ids, sides, strict=True))
        now = {id: earlier.get(id, part_of[c]) for id, c in zip(pictures.ids, chains, strict=True)}
        if not is_final or now.keys() <= earlier.keys():
            break
        with snapshot.library.database.write() as db:
            if (record := _record(db, subject, key)).sides == stored:
                record.sides = np.array([*(earlier | now).items()], "<i8").tobytes()
                db.add(record)
                break
            stored = record.sides  # Another export has come between.
    parted = sum(now[pictures.ids[at]] != part_of[chains[at]] for at in pictures.shown)
    names = list(shares)
    return Split([names[side] for side in now.values()], parted)


def split(
    pictures: Sequence[Picture], shares: Shares, seed: int, dealt: Mapping[int, int]
) -> dict[int, int]:
    """The index of each chain's part. The chains that were `dealt` before stay where they are.

    Paths decide, so another data folder gives the same split.
    """
    if all(picture.chain in dealt for picture in pictures):
        return {picture.chain: dealt[picture.chain] for picture in pictures}
    members = defaultdict(list)
    for picture in pictures:
        members[picture.chain].append(picture)
    groups = [
        splitting.Group([p.class_index for p in own], _lot(seed, min(own).path), dealt.get(chain))
        for chain, own in members.items()
    ]
    return dict(zip(members, splitting.assign(groups, list(shares.values())), strict=True))


def _record(db: Transaction, subject: AnySubject, key: str) -> SplitSides:
    own = {"subject_id": subject.record.id, "split": key}
    return db.scalar(sa.select(SplitSides).filter_by(**own)) or SplitSides(**own, sides=b"")


def _lot(seed: int, path: str) -> float:
    return int.from_bytes(hashlib.sha256(f"{seed}/{path}".encode()).digest()[:8], "big") / 2**64
