"""Splits a list of pictures for training: reads the shares, and keeps bursts on one side."""

import hashlib
import json
import math
import re
from collections import Counter, defaultdict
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
_GIVEN = "given"  # In place of shares and a seed: the split that a subject's pictures came with.
# What data sets call the parts, as in `valid`, `train2017`, `seg_test` or `Training Set`.
_PART_NAME = re.compile(
    r"(?:[^\W_]+[_-])?(?:(?P<train>train(?:ing)?)|(?P<val>val(?:id|idation)?|dev)"
    r"|(?P<test>test(?:ing)?|eval(?:uation)?|hold_?out))(?:[ _-]?(?:\d+|set|data|images|split))?"
)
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
    given: int  # How many keep the side that they came with.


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


def part_named(name: str) -> str | None:
    found = _PART_NAME.fullmatch(name.lower())
    return found and found.lastgroup


def store_given(subject: AnySubject, parts: Mapping[int, str]) -> None:
    """Keep the split that the pictures came with, by their ids. It needs a write transaction."""
    if len(set(parts.values())) > 1:
        record = _record(subject.snapshot.db, subject, _GIVEN)
        sides = [(id, _PARTS[3].index(part)) for id, part in parts.items()]
        record.sides = np.array(sides, "<i8").tobytes()
        subject.snapshot.db.add(record)


def given(subject: AnySubject) -> dict[int, str]:
    sides = _sides_in(_record(subject.snapshot.db, subject, _GIVEN).sides)
    return {id: _PARTS[3][side] for id, side in sides.items()}


def given_shares(subject: AnySubject) -> Shares:
    sizes = Counter(given(subject).values())
    return {part: sizes[part] for part in _PARTS[3] if sizes[part]}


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
    """A picture keeps the side that it was once exported on, which a final split records.

    With the subject's own seed, it also keeps the side that it came with.
    """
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
    names, stored = list(shares), _record(snapshot.db, subject, key).sides
    came = given(subject) if seed == subject.settings.seed else {}
    # What was held out stays so, even if these shares have only one such part.
    fixed = {
        id: names.index(part) if part in names else (part != "train") * (len(names) - 1)
        for id, part in came.items()
    }
    while True:
        earlier = fixed | _sides_in(stored)
        # If a chain has come to lie on several sides, its new pictures go to the first of them.
        by_chain = zip(stacks.chains([*earlier]).tolist(), earlier.values(), strict=True)
        part_of = split(counted, shares, seed, dict(sorted(by_chain, reverse=True)))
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
    kept = sum(pictures.ids[at] in came for at in pictures.shown)
    return Split([names[side] for side in now.values()], parted, kept)


def split(
    pictures: Sequence[Picture], shares: Shares, seed: int, earlier_sides: Mapping[int, int]
) -> dict[int, int]:
    """The index of each chain's part. The chains in `earlier_sides` stay where they are.

    Paths decide, so another data folder gives the same split.
    """
    if all(picture.chain in earlier_sides for picture in pictures):
        return {picture.chain: earlier_sides[picture.chain] for picture in pictures}
    members = defaultdict(list)
    for picture in pictures:
        members[picture.chain].append(picture)
    groups = [
        splitting.Group(
            [p.class_index for p in own],
            _seeded_random(seed, min(own).path),
            earlier_sides.get(chain),
        )
        for chain, own in members.items()
    ]
    return dict(zip(members, splitting.assign(groups, list(shares.values())), strict=True))


def _record(db: Transaction, subject: AnySubject, key: str) -> SplitSides:
    own = {"subject_id": subject.record.id, "split": key}
    return db.scalar(sa.select(SplitSides).filter_by(**own)) or SplitSides(**own, sides=b"")


def _sides_in(stored: bytes) -> dict[int, int]:
    return dict(np.frombuffer(stored, "<i8").reshape(-1, 2).tolist())


def _seeded_random(seed: int, path: str) -> float:
    return int.from_bytes(hashlib.sha256(f"{seed}/{path}".encode()).digest()[:8], "big") / 2**64
