"""What the page of a tagger shows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

from morelike.kinds.taggers import values
from morelike.kinds.taggers.schemas import Tag
from morelike.kinds.taggers.tagger import Tagger
from morelike.kinds.taggers.tagging import Guess, Tally
from morelike.library.tables import Image
from morelike.teaching.listing import View, listed
from morelike.teaching.named import UnreadableNames
from morelike.web.kinds.taggers import questions
from morelike.web.pages.named import AT_EACH_END, METHODS, Summary
from morelike.web.pages.workspace import THE_TOP, Address, InSight, common_values
from morelike.web.schemas import Id


@dataclass(frozen=True)
class Tabs(Address):
    mode: Literal["one", "grid"] = "one"
    confirm: Id | None = None  # The tag of the grid. With none, the tags take turns.
    side: Literal["guessed", "missed"] | None = None  # Which pictures the grid begins with.
    show: Literal["tags", "sure", "unsure", "pictures", "answers"] = "tags"
    of: Id | None = None  # The tag whose pictures are shown.

    def showing(self, show: str, of: Tag | None = None) -> str:
        return self.query(show=show, of=of and of.id) + "#outcome"


@dataclass(frozen=True)
class Tile:
    image: Image
    guess: Guess | None = None  # In the list of one tag.
    words: str = ""  # In any other list.


def workspace(
    tagger: Tagger, view: Tabs, keep: Sequence[str] = (), in_sight: InSight = THE_TOP
) -> dict[str, Any]:
    common = common_values(tagger, METHODS)
    try:
        tallies = tagger.fit.tallies(tagger.entries)
    except UnreadableNames as error:
        own = {"tagger": tagger, "view": view, "chosen": None, "words_problem": error.cause}
        return common | own
    confirming, is_grid = _tag(tagger, view.confirm), view.mode == "grid"
    has = view.side != "missed"
    return {
        **common,
        **in_sight.of(partial(tiles, tagger, view)),
        "words_problem": None,
        "cards": [] if is_grid else questions.deck(tagger, keep),
        "grid": questions.grid(tagger, tallies, keep, confirming, has) if is_grid else None,
        "confirming": confirming,
        "tallies": {tally.tag.id: tally for tally in tallies},
    }


def tiles(tagger: Tagger, view: Tabs, limit: int, offset: int) -> dict[str, Any]:
    fit, part, chosen = tagger.fit, slice(offset, offset + limit), _tag(tagger, view.of)
    if view.show in ("sure", "unsure") and chosen is None:
        view = replace(view, show="tags")  # The tag has been removed.
    items: Sequence[Tile | Summary[Tally]]
    if view.show == "tags":
        total, items = len(tagger.entries), _summaries(tagger, fit.tallies(tagger.entries[part]))
    elif view.show == "answers":
        total, items = _answers(tagger, part)
    elif view.show == "pictures" or chosen is None:
        results = listed(fit, View(reverse=True), limit, offset)
        words = (", ".join(names) or "No tag" for names in fit.names_of(results.ids)[0])
        total = results.total
        items = [Tile(i, None, w) for i, w in zip(tagger.images(results.ids), words, strict=True)]
    else:
        is_unsure = view.show == "unsure"
        some = fit.doubts_about(chosen) if is_unsure else fit.part(chosen)
        results = listed(some, View(hide_answered=is_unsure), limit, offset)
        guesses = (own for (own,) in fit.guesses_of(results.ids, [chosen]))
        total, items = results.total, [*map(Tile, tagger.images(results.ids), guesses)]
    shown = {"tagger": tagger, "view": view, "chosen": chosen}
    return shown | {"items": items, "total": total, "end": offset + len(items)}


def _tag(tagger: Tagger, tag_id: int | None) -> Tag | None:
    return None if tag_id is None else tagger.with_id(tag_id)


def _summaries(tagger: Tagger, tallies: Sequence[Tally]) -> list[Summary[Tally]]:
    if tagger.catalog is None:
        return [*map(Summary, tallies)]
    return Summary.of(tagger, tallies, [tagger.fit.ends(t.tag, AT_EACH_END) for t in tallies])


def _answers(tagger: Tagger, part: slice) -> tuple[int, list[Tile]]:
    """The latest on each picture, the newest first."""
    latest: dict[int, int | None] = {}
    for answer in reversed(tagger.heeded):
        latest.setdefault(answer.left_id, answer.value)

    def in_words(value: int | None) -> str:
        said = values.as_names(value, tagger.entries).names
        if has := [name for name in said if said[name]]:
            return ", ".join(has)
        if len(said) == len(tagger.entries):
            return "No tag"
        return f"Not {', '.join(said)}" if said else "Skipped"

    images = tagger.images([*latest][part])
    return len(latest), [Tile(image, None, in_words(latest[image.id])) for image in images]
