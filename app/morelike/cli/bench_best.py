"""morelike bench best"""

from typing import Annotated

from typer import Option

from morelike.bench import picker
from morelike.bench.data import Labelled, Source
from morelike.bench.report import Report
from morelike.bench.runner import Runner
from morelike.bench.searcher import Habits
from morelike.cli.bench_shared import (
    JOBS,
    OUT,
    Answers,
    AtOnce,
    Columns,
    Data,
    Jobs,
    Levels,
    Out,
    Seed,
    Table,
    Trials,
    measure,
    true_scales,
)
from morelike.cli.options import DataDir, EncoderName, Encoding, Json
from morelike.kinds.attributes.attribute import MOST_PICKS


def best(
    path: Data = None,
    table: Table = None,
    encoding: Encoding = None,
    encoder: EncoderName = None,
    levels: Levels = None,
    column: Columns = None,
    count: Annotated[int, Option(min=1, max=MOST_PICKS, help="How many to pick.")] = 12,
    noise: Annotated[
        float, Option(min=0, max=100, help="The judge's, in standard deviations of the levels.")
    ] = 0.5,
    trials: Trials = 30,
    answers: Answers = 80,
    at_once: AtOnce = 1,
    seed: Seed = 0,
    jobs: Jobs = JOBS,
    out: Out = OUT,
    as_json: Json = False,
    data_dir: DataDir = None,
) -> None:
    """The best few, from pairs aimed at the top and from pairs for the whole order."""
    habits = Habits(answers, at_once, at_once, every=10)

    def experiment(runner: Runner, found: Labelled) -> Report:
        scales = true_scales(found, levels, column, encoding)
        return picker.compare_questions(runner, found, scales, count, noise, habits, trials, seed)

    measure(experiment, Source(path, table, encoder, encoding), jobs, out, as_json, data_dir)
