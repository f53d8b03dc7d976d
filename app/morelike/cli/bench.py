"""morelike bench"""

from collections.abc import Callable
from typing import Annotated

from typer import Context, Option, Typer

from morelike.bench import data, degraded, orders, searches
from morelike.bench.data import Labelled, Source
from morelike.bench.methods import PEEKING, order_options, search_options
from morelike.bench.report import Report
from morelike.bench.runner import Runner
from morelike.bench.searcher import LEAST_ANSWERS_TO_TEST_STOPPING, Habits
from morelike.cli.bench_best import best
from morelike.cli.bench_classes import classes
from morelike.cli.bench_negations import but_not
from morelike.cli.bench_shared import (
    JOBS,
    OUT,
    Answers,
    AtOnce,
    Columns,
    Data,
    Jobs,
    Levels,
    Methods,
    Out,
    Seed,
    Table,
    Trials,
    Wrong,
    measure,
    say_if_folders_are_classes,
    true_scales,
)
from morelike.cli.bench_speed import speed
from morelike.cli.bench_study import study
from morelike.cli.options import DataDir, EncoderName, Encoding, Json
from morelike.cli.output import say
from morelike.errors import UserError
from morelike.settings import load_settings

bench = Typer(rich_markup_mode=None)
bench.command()(speed)
bench.command()(best)
bench.command()(study)
bench.command()(but_not)
bench.command()(classes)


@bench.callback(invoke_without_command=True)
def on_the_demo(
    context: Context,
    seed: Seed = 0,
    out: Out = OUT,
    as_json: Json = False,
    data_dir: DataDir = None,
) -> None:
    """Measure methods with simulated users. With no command, it searches the demo."""
    if context.invoked_subcommand is None:
        search(queries=20, seed=seed, out=out, as_json=as_json, data_dir=data_dir)
    elif (seed, out, as_json, data_dir) != (0, OUT, False, None):
        raise UserError(f"Put the options after “{context.invoked_subcommand}”.")


@bench.command()
def search(
    path: Data = None,
    table: Table = None,
    encoding: Encoding = None,
    encoder: EncoderName = None,
    method: Methods = None,
    column: Annotated[str, Option(help="The column that holds the concepts.")] = data.CLASS,
    keywords: Annotated[bool, Option("--keywords", help="Each cell holds several.")] = False,
    words: Annotated[bool, Option("--words", help="Query by the concept's name.")] = False,
    least: Annotated[int, Option(min=2, help="The fewest pictures of a concept.")] = 2,
    most: Annotated[int | None, Option(min=2, help="The most pictures of a concept.")] = None,
    queries: Annotated[int, Option(min=1, max=100_000)] = 100,
    answers: Answers = 30,
    at_once: AtOnce = 1,
    wrong: Wrong = 0,
    hold_out: Annotated[float, Option(min=0, max=0.9, help="The share never asked about.")] = 0,
    stopping: Annotated[
        bool, Option("--stopping", help="Test the advice to stop, and the check. Use 200 answers.")
    ] = False,
    chips: Annotated[
        bool, Option("--chips", help="Accept a suggested word that names the concept.")
    ] = False,
    unnamed: Annotated[
        bool, Option("--unnamed", help="Take the concept's words out of the vocabulary.")
    ] = False,
    seed: Seed = 0,
    jobs: Jobs = JOBS,
    out: Out = OUT,
    as_json: Json = False,
    data_dir: DataDir = None,
) -> None:
    """Searches from one picture or from words, with yes-or-no answers."""
    chosen = _checked(method or ["auto", "apal", "margin", "average-vector"], search_options)
    concepts = searches.Concepts(column, keywords, least, most, words)
    habits = Habits(
        answers, at_once, max(10, at_once), wrong, stopping=stopping, chips=chips, unnamed=unnamed
    )
    if stopping and answers < LEAST_ANSWERS_TO_TEST_STOPPING:
        say(f"--stopping needs --answers {LEAST_ANSWERS_TO_TEST_STOPPING} or more to count a stop.")

    def experiment(runner: Runner, found: Labelled) -> Report:
        if column.lower() == data.CLASS:
            say_if_folders_are_classes(found)
        return searches.compare_methods(
            runner, found, chosen, concepts, habits, queries, hold_out, seed
        )

    measure(experiment, Source(path, table, encoder, encoding), jobs, out, as_json, data_dir)


@bench.command()
def order(
    path: Data = None,
    table: Table = None,
    encoding: Encoding = None,
    encoder: EncoderName = None,
    method: Methods = None,
    levels: Levels = None,
    column: Columns = None,
    degrade: Annotated[str | None, Option(help="Make the quality: blur or darkness.")] = None,
    hint: Annotated[list[str] | None, Option(metavar="NAME=MORE/LESS", help="Repeatable.")] = None,
    trials: Trials = 10,
    answers: Answers = 30,
    at_once: AtOnce = 1,
    wrong: Wrong = 0,
    seed: Seed = 0,
    jobs: Jobs = JOBS,
    out: Out = OUT,
    as_json: Json = False,
    data_dir: DataDir = None,
) -> None:
    """Attributes, from comparisons of pairs."""
    chosen = _checked(method or ["auto", "degal", "random"], order_options)
    source = Source(path, table, encoder, encoding)
    if peeking := [name for name in chosen if name.endswith(PEEKING)]:
        raise UserError(f"{peeking[0]} picks pictures to grade. Use it with “bench degal”.")
    if degrade:
        source, column = degraded.degrade(load_settings(data_dir), source, degrade), [degrade]
    habits = Habits(answers, at_once, max(5, at_once), wrong)

    def experiment(runner: Runner, found: Labelled) -> Report:
        scales = true_scales(found, levels, column, encoding)
        hints = orders.read_hints(hint or [], scales)
        return orders.compare_methods(runner, found, chosen, scales, hints, habits, trials, seed)

    measure(experiment, source, jobs, out, as_json, data_dir)


@bench.command()
def apal(
    path: Data = None,
    table: Table = None,
    encoding: Encoding = None,
    encoder: EncoderName = None,
    method: Methods = None,
    batch_size: Annotated[list[int] | None, Option(min=1, max=100, help="Repeatable.")] = None,
    rounds: Annotated[int, Option(min=1, max=100)] = 4,
    each: Annotated[int, Option(min=1, help="Queries of each class.")] = 10,
    jobs: Jobs = JOBS,
    out: Out = OUT,
    as_json: Json = False,
    data_dir: DataDir = None,
) -> None:
    """The APAL paper's experiment: precision by scope, by round and by batch size."""
    chosen = _checked(method or [*searches.APAL_METHODS], search_options)

    def experiment(runner: Runner, found: Labelled) -> Report:
        say_if_folders_are_classes(found)
        return searches.apal_paper(runner, found, chosen, batch_size or [10, 15, 20], rounds, each)

    measure(experiment, Source(path, table, encoder, encoding), jobs, out, as_json, data_dir)


@bench.command()
def degal(
    path: Data = None,
    table: Table = None,
    encoding: Encoding = None,
    encoder: EncoderName = None,
    method: Methods = None,
    levels: Levels = None,
    column: Columns = None,
    sweeps: Annotated[bool, Option("--sweeps", help="Vary K, α and κ too.")] = False,
    trials: Trials = 10,
    answers: Answers = 100,
    seed: Seed = 0,
    jobs: Jobs = JOBS,
    out: Out = OUT,
    as_json: Json = False,
    data_dir: DataDir = None,
) -> None:
    """The DEGAL paper's experiment: grades on half the pictures, accuracy on the rest."""
    chosen = _checked(method or [*orders.DEGAL_METHODS], order_options)

    def experiment(runner: Runner, found: Labelled) -> Report:
        say_if_folders_are_classes(found)
        scales = orders.scales_of(found, levels, column or [], encoding)
        return orders.degal_paper(
            runner, found, chosen, scales, answers, trials, seed, sweeps=sweeps
        )

    measure(experiment, Source(path, table, encoder, encoding), jobs, out, as_json, data_dir)


def _checked(names: list[str], options_of: Callable[[str], object]) -> list[str]:
    """A bad name is refused before any picture is encoded."""
    for name in names:
        options_of(name)
    return names
