"""What the page of a classifier shows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

from morelike.kinds.classifiers import at_odds
from morelike.kinds.classifiers.check import AccuracyCheck
from morelike.kinds.classifiers.class_samples import Excerpts
from morelike.kinds.classifiers.classification import Tally
from morelike.kinds.classifiers.classifier import Classifier
from morelike.kinds.classifiers.schemas import Class
from morelike.library.tables import Image
from morelike.teaching.listing import View, listed
from morelike.teaching.named import UnreadableNames
from morelike.teaching.ranking import OPEN
from morelike.web.kinds.classifiers import questions
from morelike.web.pages.named import AT_EACH_END, METHODS, Summary, read_key
from morelike.web.pages.workspace import THE_TOP, Address, InSight, common_values
from morelike.web.schemas import Id

_CONFUSIONS = 3
# It has settled when this share is expected to be right, and there are enough answers to tell.
_SETTLED_SHARE, _ANSWERS_A_CLASS = 0.9, 3


@dataclass(frozen=True)
class Tabs(Address):
    mode: Literal["one", "grid", "check"] = "one"
    confirm: Id | None = None  # The class of the grid. With none, the classes take turns.
    export: str | None = None  # An export's query string. The grid keeps to its val and test.
    show: Literal["classes", "sure", "unsure", "between", "odds", "answers"] = "classes"
    of: Id | None = None  # The class whose pictures are shown.
    other: Id | None = None  # The class that it is confused with.

    def showing(self, show: str, of: Class | None = None, other: Class | None = None) -> str:
        return self.query(show=show, of=of and of.id, other=other and other.id) + "#outcome"


@dataclass(frozen=True)
class Tile:
    image: Image
    chosen: Class | None  # None for a skipped picture among the answers.
    confidence: float = 1
    answered: bool = True
    rival: Class | None = None  # The class that one click moves it to.


def workspace(
    classifier: Classifier, view: Tabs, keep: Sequence[str] = (), in_sight: InSight = THE_TOP
) -> dict[str, Any]:
    try:
        fit = classifier.fit
    except UnreadableNames as error:
        values = {"classifier": classifier, "view": view, "chosen": None}
        return common_values(classifier, METHODS) | values | {"words_problem": error.cause}
    tallies = fit.tallies()
    excerpts = Excerpts(fit) if fit.exists else None
    confirming = _class(classifier, view.confirm)
    held_out, to_confirm = None, tallies
    if view.mode == "check":
        cards = questions.check_deck(classifier, keep)
    elif view.mode == "grid" and view.export is not None and excerpts:
        held_out = questions.held_out(classifier, view.export)
        some = fit.only(held_out.ids)
        keep = [key for key in keep if read_key(key)[0] in held_out.ids]
        cards = questions.grid(classifier, Excerpts(some), keep, confirming)
        to_confirm = some.tallies()
    elif view.mode == "grid":
        cards = questions.grid(classifier, excerpts, keep, confirming) if excerpts else []
    else:
        cards = questions.deck(classifier, keep)
    return {
        **common_values(classifier, METHODS),
        **in_sight.of(partial(tiles, classifier, view, excerpts=excerpts)),
        **_progress(classifier, tallies),
        "words_problem": None,
        "questions": cards,
        "confirming": confirming,
        "held_out": held_out,
        "to_confirm": [tally for tally in to_confirm if tally.pictures > tally.answered],
        "buttons": questions.buttons(classifier),
        "tallies": {tally.chosen.id: tally for tally in tallies},
        "confusions": fit.confusions(_CONFUSIONS),
        "check": AccuracyCheck(classifier).report(),
    }


def tiles(
    classifier: Classifier, view: Tabs, limit: int, offset: int, excerpts: Excerpts | None = None
) -> dict[str, Any]:
    fit, part = classifier.fit, slice(offset, offset + limit)
    chosen, other = _class(classifier, view.of), _class(classifier, view.other)
    if view.show not in ("odds", "answers") and (
        chosen is None or (view.show == "between" and other in (None, chosen))
    ):
        view = replace(view, show="classes")  # The class has been merged away or removed.
    excerpts = excerpts or (Excerpts(fit) if fit.exists else None)
    items: Sequence[Tile | Summary[Tally]] = []
    total = 0
    if view.show == "classes":
        every = fit.tallies()
        total, items = len(every), _summaries(classifier, excerpts, every[part])
    elif view.show == "answers":
        total, items = len(classifier.verdicts), _answers(classifier, part)
    elif view.show == "odds":
        total, items = _at_odds(classifier, part)
    elif excerpts and chosen:
        if view.show == "between" and other:
            some, wanted = fit.only(excerpts.between(chosen, other)), View(hide_answered=True)
        else:
            some, wanted = fit.part(chosen.id), View()
        wanted = replace(wanted, reverse=view.show != "sure")
        results = listed(some, wanted, limit, offset)
        total, items = results.total, _tiles(classifier, results.ids)
    values = {"classifier": classifier, "view": view, "chosen": chosen, "other": other}
    return values | {"items": items, "total": total, "end": offset + len(items)}


def _class(classifier: Classifier, class_id: int | None) -> Class | None:
    return None if class_id is None else classifier.with_id(class_id)


def _summaries(
    classifier: Classifier, excerpts: Excerpts | None, tallies: Sequence[Tally]
) -> list[Summary[Tally]]:
    if excerpts is None:
        return [*map(Summary, tallies)]
    ends = [excerpts.ends(tally.chosen, AT_EACH_END) for tally in tallies]
    return Summary.of(classifier, tallies, ends)


def _tiles(classifier: Classifier, ids: Sequence[int]) -> list[Tile]:
    if not ids:
        return []
    return [
        Tile(image, at.chosen, at.confidence, at.answered, at.runner_up)
        for image, at in zip(classifier.images(ids), classifier.fit.assignments(ids), strict=True)
    ]


def _answers(classifier: Classifier, part: slice) -> list[Tile]:
    ids = list(reversed(classifier.verdicts))[part]
    return [
        Tile(image, _class(classifier, classifier.verdicts[image.id]))
        for image in classifier.images(ids)
    ]


def _at_odds(classifier: Classifier, part: slice) -> tuple[int, list[Tile]]:
    every = at_odds.unconfirmed(classifier)
    found = zip(
        classifier.images([each.image_id for each in every[part]]), every[part], strict=True
    )
    return len(every), [Tile(image, each.given, rival=each.likeliest) for image, each in found]


def _progress(classifier: Classifier, tallies: Sequence[Tally]) -> dict[str, Any]:
    """`expected` is the share of pictures that the confidences say are in the right class."""
    fit, own = classifier.fit, tallies[:-1]
    has_guesses = fit.exists and bool((fit.groups == OPEN).any())
    has_enough = sum(tally.answered for tally in own) >= _ANSWERS_A_CLASS * len(own)
    expected = float(fit.scores[fit.listed_rows].mean()) if has_guesses and has_enough else None
    return {
        "has_guesses": has_guesses,
        "untaught": [tally.chosen for tally in own if not tally.answered],
        "expected": expected,
        "has_settled": expected is not None and expected >= _SETTLED_SHARE,
    }
