"""What the page of a classifier asks: single pictures, a grid of one class, or a check."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import parse_qs

from pydantic import ValidationError

from morelike.errors import UserError
from morelike.kinds.classifiers.check import AccuracyCheck
from morelike.kinds.classifiers.class_samples import Excerpts
from morelike.kinds.classifiers.classifier import Classifier
from morelike.kinds.classifiers.schemas import NONE_OF_THESE, Class
from morelike.kinds.classifiers.training_sets import TrainingSet
from morelike.library.tables import Image
from morelike.web.pages.named import DECK, GRID, read_key

_DIGITS = tuple("123456789")
_MOST_BUTTONS = 14


@dataclass(frozen=True)
class Card:
    """A question. Its key holds the guesses, so that they stay as they are while it is shown."""

    image: Image
    guesses: Sequence[Class] = ()  # The likeliest class, and perhaps the next.

    @property
    def key(self) -> str:
        return "-".join(map(str, [self.image.id, *(each.id for each in self.guesses)]))


@dataclass(frozen=True)
class HeldOut:
    """The pictures in an export's val and test whose class is still a guess."""

    ids: Sequence[int] = ()
    parts: str = "val and test"
    problem: str | None = None  # Why they cannot be told just now.


def held_out(classifier: Classifier, export: str) -> HeldOut:
    """`export` is the export's query string.

    The split is made as for a download, so its sides are recorded and no answer moves a picture.
    """
    fields = {n: v if n in ("class", "keyword") else v[-1] for n, v in parse_qs(export).items()}
    try:
        guesses = TrainingSet.model_validate(fields).of_subject(classifier, is_final=True).guesses
    except ValidationError:
        return HeldOut(problem="This address names an export that cannot be read.")
    except UserError as error:  # The rest of the page must still be shown.
        return HeldOut(problem=str(error))
    if not guesses:
        return HeldOut(problem="This export has no val or test. Give it a split.")
    return HeldOut([id for own in guesses.values() for id in own], " and ".join(guesses))


def buttons(classifier: Classifier) -> list[tuple[Class, str | None]]:
    """The classes that have a button, each with its key. The others are typed.

    Keys follow the order in which the classes were named, and never how likely they are. A class
    that is named by a digit gets that digit.
    """
    own = classifier.settings.classes
    named = {each.name for each in own} & {"0", *_DIGITS}
    free = (key for key in _DIGITS if key not in named)
    keyed = [(each, each.name if each.name in named else next(free, None)) for each in own]
    shown = keyed if len(own) <= _MOST_BUTTONS else [pair for pair in keyed if pair[1]]
    return [*shown, (NONE_OF_THESE, "n" if "0" in named else "0")]


def deck(classifier: Classifier, keep: Sequence[str]) -> list[Card]:
    kept = _kept(classifier, keep)
    fresh = classifier.batch([card.image.id for card in kept])
    return [*kept, *_with_guesses(classifier, fresh)][:DECK]


def check_deck(classifier: Classifier, keep: Sequence[str]) -> list[Card]:
    """It shows no guess, since that would sway the answers that judge it."""
    drawn = {image.id: image for image in AccuracyCheck(classifier).questions()}
    ids = dict.fromkeys([*(read_key(key)[0] for key in keep), *drawn])
    return [Card(drawn[id]) for id in ids if id in drawn][:DECK]


def grid(
    classifier: Classifier, excerpts: Excerpts, keep: Sequence[str], chosen: Class | None
) -> list[Card]:
    """Guesses of the chosen class or, with none chosen, of each class in turn."""
    kept = _kept(classifier, keep)
    chosen = chosen or (kept[0].guesses[0] if kept else excerpts.least_answered())
    if chosen is None:
        return []
    ids = [card.image.id for card in kept if card.guesses[0] == chosen][:GRID]
    ids += excerpts.to_confirm(chosen, GRID - len(ids), ids)
    return [Card(image, [chosen]) for image in classifier.images(ids)]


def _kept(classifier: Classifier, keep: Sequence[str]) -> list[Card]:
    """Those of the questions on the screen that are still open."""
    shown = {id: guessed for id, *guessed in map(read_key, keep) if id not in classifier.verdicts}
    askable = classifier.askable({(id, id) for id in shown})
    images = classifier.images([id for id in shown if (id, id) in askable])
    cards = []
    for fresh in _with_guesses(classifier, images):
        guesses = [*filter(None, map(classifier.with_id, shown[fresh.image.id]))]
        cards.append(Card(fresh.image, guesses) if guesses and fresh.guesses else fresh)
    return cards


def _with_guesses(classifier: Classifier, images: Sequence[Image]) -> list[Card]:
    if not images or not classifier.fit.exists:
        return [*map(Card, images)]
    found = classifier.fit.assignments([image.id for image in images])
    # The runner-up saves typing, so it is offered only if some classes have no button.
    count = 2 if len(classifier.settings.classes) > _MOST_BUTTONS else 1
    return [
        Card(image, [each.chosen, each.runner_up][:count])
        for image, each in zip(images, found, strict=True)
    ]
