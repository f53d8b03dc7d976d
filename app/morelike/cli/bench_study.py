"""morelike bench study"""

from typing import Annotated

from typer import Option

from morelike.bench.data import Labelled, Source
from morelike.bench.report import Report
from morelike.bench.runner import Runner
from morelike.bench.study import FEWEST_PICTURES, compare_designs, require_choix
from morelike.cli.bench_shared import (
    JOBS,
    OUT,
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


def study(
    path: Data = None,
    table: Table = None,
    encoding: Encoding = None,
    encoder: EncoderName = None,
    levels: Levels = None,
    column: Columns = None,
    pictures: Annotated[
        int, Option(min=FEWEST_PICTURES, max=1000, help="How many each trial draws.")
    ] = 40,
    choix: Annotated[bool, Option(help="Compare the scores with choix's.")] = True,
    trials: Trials = 30,
    seed: Seed = 0,
    jobs: Jobs = JOBS,
    out: Out = OUT,
    as_json: Json = False,
    data_dir: DataDir = None,
) -> None:
    """A pairwise study: its scores, their intervals, and a judge who answers at random."""
    if choix:
        require_choix()

    def experiment(runner: Runner, found: Labelled) -> Report:
        scales = true_scales(found, levels, column, encoding)
        return compare_designs(runner, found, scales, pictures, trials, seed, with_choix=choix)

    measure(experiment, Source(path, table, encoder, encoding), jobs, out, as_json, data_dir)
