"""morelike bench classes"""

from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from typer import Option

from morelike.bench.benchmark import Answers, AtOnce, Plan, Seed, Simulation, Trials
from morelike.bench.classes.user import ClassUser, PeerUser
from morelike.bench.data import CLASS, Labelled
from morelike.bench.loop import Pace
from morelike.bench.methods.names import ACTIVEML, require_extra
from morelike.errors import UserError, check_choice
from morelike.kinds.classifiers.schemas import NONE_OF_THESE
from morelike.learning.classes.methods import SELECTORS
from morelike.library.status import reads_words

_BASELINE = "logistic-regression"
_BEST_STRATEGY = "MaxHerding"  # On USPS, after 50 and 100 answers.
_STRATEGIES = (
    *("Badge", "Clue", "CoreSet", "DropQuery", "Falcun", "MaxHerding", "TypiClust"),
    "UncertaintySampling",
)
_PEERS = {
    _BASELINE: None,
    ACTIVEML: _BEST_STRATEGY,
    **{f"{ACTIVEML}/{strategy}": strategy for strategy in _STRATEGIES},
}
_NAMINGS = ("none", "true", "shuffled", "numbered")
_KEYWORDS_A_NAME = 2


@dataclass(frozen=True)
class Sorting(Simulation):
    """Sorting into classes. “Sure” is the share of guesses with a confidence of 0.9 or more."""

    method: Annotated[
        list[str], Option(help=f"auto, random, {_BASELINE} or {ACTIVEML}. Repeatable.")
    ] = field(default_factory=lambda: ["auto", "random", _BASELINE])
    column: Annotated[str, Option(help="The column that holds the classes.")] = CLASS
    names: Annotated[
        list[str], Option(help=f"Names as words: {', '.join(_NAMINGS)}. Repeatable.")
    ] = field(default_factory=lambda: ["none"])
    names_from: Annotated[
        str | None, Option(help="A column of keywords, from which the true names are made.")
    ] = None
    trials: Trials = 10
    answers: Answers = 100
    at_once: AtOnce = 10
    seed: Seed = 0

    def check(self) -> None:
        for method in self.method:
            if _PEERS.get(check_choice("method", method, [*SELECTORS, *_PEERS])):
                require_extra("skactiveml", ACTIVEML)
        for naming in self.names:
            check_choice("kind of names", naming, _NAMINGS)

    def plan(self, data: Labelled) -> Plan:
        """A picture with an empty cell belongs to none of the classes."""
        classes = data.groups(self.column)
        classes.pop(NONE_OF_THESE.name, None)
        cells = (cell or NONE_OF_THESE.name for cell in data.column(self.column))
        truth = dict(zip(data.ids.tolist(), cells, strict=True))
        collection = data.library.collection(data.collection_id)
        if set(self.names) != {"none"} and not reads_words(collection):
            raise UserError("--names needs an encoder that reads words. Use --encoder siglip2.")
        texts = [name.replace("_", " ") for name in classes]
        if self.names_from:
            texts = words_from_keywords(classes, data.groups(self.names_from, split=True))
        pace = Pace.up_to(self.answers, self.at_once, every=10)

        def user(method: str, naming: str, seed: int) -> ClassUser:
            own = {
                "shuffled": np.random.default_rng(seed).permutation(texts).tolist(),
                "numbered": [f"class {number + 1}" for number in range(len(texts))],
            }.get(naming, texts)
            named = [{"name": name, "text": text} for name, text in zip(classes, own, strict=True)]
            settings = {"classes": named, "names_as_words": naming != "none"}
            if method in _PEERS:
                return PeerUser(pace, seed, truth, settings, _PEERS[method])
            return ClassUser(pace, seed, truth, settings | {"selector": method})

        groups, seeds = {}, range(self.seed, self.seed + self.trials)
        for method in self.method:
            for naming in ["none"] if method in _PEERS else self.names:
                name = method if naming == "none" else f"{method}, {naming} names"
                groups[name] = [user(method, naming, seed) for seed in seeds]
        last = ("sure", "sure and right", "overconfidence", "ms")
        columns = pace.columns("accuracy", 0, 20, 50) + [(each, self.answers) for each in last]
        title = f"Sorting {data.name} into {len(classes)} classes: the share in the right one"
        return Plan(title, groups, columns, {"classes": dict(zip(classes, texts, strict=True))})


def words_from_keywords(
    classes: dict[str, np.ndarray], keywords: dict[str, np.ndarray]
) -> list[str]:
    """For each class, the two keywords whose pictures agree best with its own, by their F1."""

    def words(ids: np.ndarray) -> str:
        agreement = {
            word: np.isin(tagged, ids).sum() / (len(tagged) + len(ids))
            for word, tagged in keywords.items()
        }
        best = sorted(agreement, key=lambda word: (-agreement[word], word))[:_KEYWORDS_A_NAME]
        return ", ".join(word for word in best if agreement[word])

    return [words(ids) for ids in classes.values()]
