"""morelike bench classes"""

from typing import Annotated

from typer import Option

from morelike.bench import data
from morelike.bench.classes import BASELINE, NAMINGS, PEER, check_method, compare_methods
from morelike.bench.data import Labelled, Source
from morelike.bench.report import Report
from morelike.bench.runner import Runner
from morelike.bench.searcher import Habits
from morelike.cli.bench_shared import (
    JOBS,
    OUT,
    Answers,
    AtOnce,
    Data,
    Jobs,
    Out,
    Seed,
    Table,
    measure,
    say_if_folders_are_classes,
)
from morelike.cli.options import DataDir, EncoderName, Encoding, Json
from morelike.errors import check_choice


def classes(
    path: Data = None,
    table: Table = None,
    encoding: Encoding = None,
    encoder: EncoderName = None,
    method: Annotated[
        list[str] | None, Option(help=f"auto, random, {BASELINE} or {PEER}. Repeatable.")
    ] = None,
    column: Annotated[str, Option(help="The column that holds the classes.")] = data.CLASS,
    names: Annotated[
        list[str] | None, Option(help=f"Names as words: {', '.join(NAMINGS)}. Repeatable.")
    ] = None,
    names_from: Annotated[
        str | None, Option(help="A column of keywords, from which the true names are made.")
    ] = None,
    trials: Annotated[int, Option(min=1, max=10_000)] = 10,
    answers: Answers = 100,
    at_once: AtOnce = 10,
    seed: Seed = 0,
    jobs: Jobs = JOBS,
    out: Out = OUT,
    as_json: Json = False,
    data_dir: DataDir = None,
) -> None:
    """Sorting into classes. “Sure” is the share of guesses with a confidence of 0.9 or more."""
    methods = [check_method(each) for each in method or ["auto", "random", BASELINE]]
    namings = [check_choice("kind of names", each, NAMINGS) for each in names or ["none"]]
    habits, seeds = Habits(answers, at_once, at_once, every=10), range(seed, seed + trials)

    def experiment(runner: Runner, found: Labelled) -> Report:
        if column.lower() == data.CLASS:
            say_if_folders_are_classes(found)
        return compare_methods(runner, found, column, names_from, methods, namings, habits, seeds)

    measure(experiment, Source(path, table, encoder, encoding), jobs, out, as_json, data_dir)
