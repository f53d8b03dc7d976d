"""The experiment on classes: methods and kinds of names, side by side."""

import importlib.util
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from morelike.bench.data import Labelled
from morelike.bench.report import Report
from morelike.bench.runner import Runner, User
from morelike.bench.searcher import Habits
from morelike.bench.sorter import PeerSorter, Sorter
from morelike.errors import UserError, check_choice
from morelike.kinds.classifiers.schemas import NONE_OF_THESE
from morelike.learning.classes.methods import SELECTORS
from morelike.library.status import reads_words
from morelike.teaching.settings import Changes

BASELINE = "logistic-regression"
PEER = "scikit-activeml"
_BEST_STRATEGY = "MaxHerding"  # On USPS, after 50 and 100 answers.
_STRATEGIES = (
    *("Badge", "Clue", "CoreSet", "DropQuery", "Falcun", "MaxHerding", "TypiClust"),
    "UncertaintySampling",
)
_PEERS = {
    BASELINE: None,
    PEER: _BEST_STRATEGY,
    **{f"{PEER}/{strategy}": strategy for strategy in _STRATEGIES},
}
NAMINGS = ("none", "true", "shuffled", "numbered")
_KEYWORDS_A_NAME = 2


def check_method(method: str) -> str:
    check_choice("method", method, [*SELECTORS, *_PEERS])
    if _PEERS.get(method) and importlib.util.find_spec("skactiveml") is None:
        raise UserError("scikit-activeml is not installed. Install morelike's bench extra.")
    return method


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


def compare_methods(
    runner: Runner,
    data: Labelled,
    column: str,
    keywords: str | None,
    methods: Sequence[str],
    namings: Sequence[str],
    habits: Habits,
    seeds: range,
) -> Report:
    """A picture with an empty cell belongs to none of the classes."""
    classes = data.groups(column)
    classes.pop(NONE_OF_THESE.name, None)
    cells = (cell or NONE_OF_THESE.name for cell in data.column(column))
    truth, id = dict(zip(data.ids.tolist(), cells, strict=True)), data.collection_id
    if set(namings) != {"none"} and not reads_words(runner.scratch.collection(id)):
        raise UserError("--names needs an encoder that reads words. Use --encoder siglip2.")
    texts = [name.replace("_", " ") for name in classes]
    if keywords:
        texts = words_from_keywords(classes, data.groups(keywords, split=True))

    def settings(selector: str, naming: str, seed: int) -> Changes:
        own = {
            "shuffled": np.random.default_rng(seed).permutation(texts).tolist(),
            "numbered": [f"class {number + 1}" for number in range(len(texts))],
        }.get(naming, texts)
        named = [{"name": name, "text": text} for name, text in zip(classes, own, strict=True)]
        return {"classes": named, "selector": selector, "names_as_words": naming != "none"}

    groups: dict[str, Sequence[User]] = {}
    for method in methods:
        if method in _PEERS:
            groups[method] = [PeerSorter(id, truth, _PEERS[method], habits, s) for s in seeds]
            continue
        for naming in namings:
            name = method if naming == "none" else f"{method}, {naming} names"
            groups[name] = [
                Sorter(id, truth, settings(method, naming, s), habits, s) for s in seeds
            ]
    series = runner.run(groups)
    shown = [at for at in sorted({0, 20, 50, habits.answers}) if at in habits.checkpoints]
    last = ("sure", "sure and right", "overconfidence", "ms")
    columns = [*(("accuracy", at) for at in shown), *((each, habits.answers) for each in last)]
    about = {"classes": dict(zip(classes, texts, strict=True)), "seed": seeds.start}
    title = f"Sorting {data.name} into {len(classes)} classes: the share in the right one"
    return Report(title, asdict(habits) | about, series, columns)
