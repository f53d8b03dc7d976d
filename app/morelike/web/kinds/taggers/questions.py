"""What the page of a tagger asks: single pictures with all their tags, or a grid of one tag."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from morelike.kinds.taggers.schemas import Tag
from morelike.kinds.taggers.tagger import Tagger
from morelike.kinds.taggers.tagging import Tally
from morelike.learning.geometry.sorting import first, spread_from_the_end
from morelike.library.tables import Image
from morelike.web.pages.named import DECK, GRID, read_key


@dataclass(frozen=True)
class Card:
    """Its key holds the ticks that it starts with, so that they stay while it is shown."""

    image: Image
    ticks: Sequence[int]  # The ids of tags.

    @property
    def key(self) -> str:
        return card_key(self.image.id, self.ticks)


@dataclass(frozen=True)
class Grid:
    tag: Tag
    has: bool  # Whether its pictures are guessed to have the tag, or to lack it.
    images: Sequence[Image]

    def key_of(self, image: Image) -> str:
        return grid_key(image.id, self.tag.id, self.has)


def card_key(image_id: int, ticks: Sequence[int]) -> str:
    """The 0 says that the ticks are given. An image's id alone stands for its present guesses."""
    return "-".join(map(str, [image_id, 0, *ticks]))


def grid_key(image_id: int, tag_id: int, has: bool) -> str:
    return f"{image_id}-{tag_id}-{has:d}"


def deck(tagger: Tagger, keep: Sequence[str]) -> list[Card]:
    shown = {id: ticks for id, *ticks in map(read_key, keep)}
    kept = tagger.images(tagger.fit.still_open([*shown]))
    images = [*kept, *tagger.batch([image.id for image in kept])][:DECK]
    cards = []
    for image, guesses in zip(images, tagger.fit.guesses_of([i.id for i in images]), strict=True):
        ticks = shown.get(image.id)
        ticked = (g for g in guesses if (g.tag.id in ticks if ticks and not g.answered else g.has))
        cards.append(Card(image, [guess.tag.id for guess in ticked]))
    return cards


def grid(
    tagger: Tagger, tallies: Sequence[Tally], keep: Sequence[str], chosen: Tag | None, has: bool
) -> Grid | None:
    """Of the chosen tag or, with none chosen, of each in turn: the least answered comes first."""
    if tagger.catalog is None:
        return None
    shown = [key for key in map(read_key, keep) if len(key) == 3]
    tag = tagger.with_id(shown[0][1]) if shown else None
    kept = tagger.fit.still_open([id for id, *_ in shown], tag)[:GRID]
    if tag and kept and chosen in (None, tag):
        return _filled(tagger, tag, bool(shown[0][2]), kept)
    in_turn = sorted(tallies, key=lambda tally: tally.confirmed + tally.refused)
    tags = [chosen] if chosen else [tally.tag for tally in in_turn]
    grids = (_filled(tagger, tag, side, []) for side in (has, not has) for tag in tags)
    return next((each for each in grids if each.images), None)


def _filled(tagger: Tagger, tag: Tag, has: bool, kept: list[int]) -> Grid:
    """Guesses of the tag go from the surest down. Of the other pictures, it takes the likeliest."""
    ids, chances = tagger.fit.open_ids(tag, has=has)
    is_new, count = ~np.isin(ids, kept), GRID - len(kept)
    ids = ids[is_new][first([-chances[is_new]], None if has else GRID)]
    ids = spread_from_the_end(ids, count) if has else ids[:count]
    return Grid(tag, has, tagger.images([*kept, *ids.tolist()]))
