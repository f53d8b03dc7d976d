"""The raw trials of a study: a line for each answer, as it was shown, with the repeats too."""

from collections.abc import Sequence
from typing import Any

from morelike.exchange.export import formats
from morelike.exchange.export.contents import Export
from morelike.exchange.tables.answer_rows import SET_ASIDE
from morelike.storage.database import in_utc
from morelike.teaching.answers import STACKED, Answer, Shape
from morelike.teaching.subject import AnySubject

Columns = dict[str, Sequence[Any]]


def download(subject: AnySubject, shape: Shape) -> formats.Download:
    """A CSV, in the order in which the answers were given."""
    trials = sorted(shape.among([*subject.answers, *subject.repeats]), key=lambda each: each.id)
    ids = sorted({id for trial in trials for id in trial.question})
    paths = {image.id: image.path for image in subject.images(ids)}
    *pictures, said = (names[0] for names in shape.headings)
    shown = ([paths[t.left_id] for t in trials], [paths[t.right_id] for t in trials])
    columns: Columns = {
        "judge": [trial.annotator for trial in trials],
        **dict(zip(pictures, shown, strict=False)),
        said: [shape.written(trial.value) for trial in trials],
        **(_about_pairs(trials, paths) if shape.is_pair else {}),
        "seconds": [trial.seconds for trial in trials],
        "time": [in_utc(trial.created_at) for trial in trials],
        "repeat": [_yes_or_no(trial.is_repeat) for trial in trials],
        SET_ASIDE: [_yes_or_no(trial.is_set_aside) for trial in trials],
    }
    export = Export(subject.title, "trials", subject.collection, {}, columns)
    return formats.download(export, "csv")


def _about_pairs(trials: Sequence[Answer], paths: dict[int, str]) -> Columns:
    """choix takes the indices of the winner and the loser, and BradleyTerry2 each side's wins."""
    indices = {id: index for index, id in enumerate(sorted(paths, key=paths.__getitem__))}
    # A tie and a skip have neither a winner nor a loser.
    winners = [{1: t.left_id, -1: t.right_id}.get(t.value or 0, 0) for t in trials]
    losers = [{1: t.right_id, -1: t.left_id}.get(t.value or 0, 0) for t in trials]
    wins: dict[int | None, float] = {1: 1, 0: 0.5, -1: 0}
    return {
        "winner": [*map(paths.get, winners)],
        "loser": [*map(paths.get, losers)],
        "winner_index": [*map(indices.get, winners)],
        "loser_index": [*map(indices.get, losers)],
        "left_wins": [wins.get(trial.value) for trial in trials],
        "right_wins": [wins.get(trial.value and -trial.value) for trial in trials],
        "stacked": [_yes_or_no(trial.note(STACKED)) for trial in trials],
    }


def _yes_or_no(flag: object) -> str:
    return "yes" if flag else "no"
