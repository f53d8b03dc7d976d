"""The options of the benchmarks with simulated users, and how each is run and published."""

import json
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from morelike.bench import curves, data, orders
from morelike.bench.data import Labelled, Source
from morelike.bench.report import Report
from morelike.bench.runner import Runner
from morelike.cli.output import index_with_progress, progress_bar, say
from morelike.library.library import Library
from morelike.settings import load_settings

JOBS = min(os.cpu_count() or 1, 8)
OUT = Path("bench-results")

Data = Annotated[
    Path | None,
    Argument(metavar="[DATA]", help="A folder of pictures, or vectors. By default, the demo."),
]
Table = Annotated[Path | None, Option(help="Path and labels. Else folders are classes.")]
Methods = Annotated[
    list[str] | None,
    Option("--method", help="SELECTOR, LEARNER/SELECTOR or your module:function. Repeatable."),
]
Answers = Annotated[int, Option(min=1, max=10_000, help="How many each simulated user gives.")]
AtOnce = Annotated[int, Option(min=1, max=100, help="How many of a batch are answered together.")]
Wrong = Annotated[float, Option(min=0, max=1, help="The chance of each answer being wrong.")]
Levels = Annotated[Path | None, Option(help="A CSV of each class's level on each attribute.")]
Columns = Annotated[list[str] | None, Option("--column", help="An attribute. Repeatable.")]
Trials = Annotated[int, Option(min=1, max=10_000, help="Of each attribute.")]
Seed = Annotated[int, Option(min=0, max=2**32)]
Jobs = Annotated[int, Option(min=1, max=256, help="Processes. They do not change the figures.")]
Out = Annotated[Path, Option(help="The folder for results.json, table.md and curves.svg.")]


def say_if_folders_are_classes(found: Labelled) -> None:
    if found.table_lacks_classes:
        say(
            "The table has no “class” column, so each picture's folder is its class. "
            "If the table holds the classes, give their column that name."
        )


def true_scales(
    found: Labelled, levels: Path | None, columns: list[str] | None, encoding: str | None
) -> orders.Scales:
    if levels or not columns:  # Then the levels go by class.
        say_if_folders_are_classes(found)
    return orders.scales_of(found, levels, columns or [], encoding)


def measure(
    experiment: Callable[[Runner, Labelled], Report],
    source: Source,
    jobs: int,
    out: Path,
    as_json: bool,
    data_dir: Path | None,
) -> None:
    settings = load_settings(data_dir)
    out.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=out).close()  # Better to fail now than after an hour.
    with tempfile.TemporaryDirectory(prefix="morelike-") as folder:
        scratch = Library(settings.apart(Path(folder)))
        labelled = data.load(settings, source, scratch, index_with_progress)
        with progress_bar() as show:
            report = experiment(runner := Runner(scratch, jobs, show), labelled)
    _publish(report, out, as_json)
    if runner.cut_short_by is not None:
        say("The benchmark was cut short, so they hold only the methods that were finished.")
        raise runner.cut_short_by


def _publish(report: Report, out: Path, as_json: bool) -> None:
    document = json.dumps(report.as_json())
    print(document if as_json else report.as_table())  # First, so that a full disk loses nothing.
    files = {"results.json": document, "table.md": report.as_table()}
    for name, text in (files | {"curves.svg": curves.draw(report)}).items():
        (out / name).write_text(text + "\n", encoding="utf-8")
    say(f"The figures, the table and the curves are in {out}.")
