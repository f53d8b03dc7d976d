"""morelike bench"""

import json
import tempfile
from dataclasses import fields
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option, Typer

from morelike.bench import data
from morelike.bench.benchmark import Benchmark, Seed
from morelike.bench.classes.sorting import Sorting
from morelike.bench.culls.culling import Culling
from morelike.bench.report import Output
from morelike.bench.scales.best import Best
from morelike.bench.scales.degal import Degal
from morelike.bench.scales.order import Ordering
from morelike.bench.scales.study import Study
from morelike.bench.searches.apal import Apal
from morelike.bench.searches.but_not import ButNot
from morelike.bench.searches.search import Searching
from morelike.bench.speed.run import PARTS, USUAL_PARTS, time_parts
from morelike.bench.tags.tagging import Tagging
from morelike.cli.options import DataDir, EncoderName, Encoding, Json
from morelike.cli.output import index_with_progress, progress_bar, say
from morelike.errors import UserError
from morelike.library.library import Library
from morelike.settings import load_settings

_BENCHMARKS = {
    "search": Searching,
    "order": Ordering,
    "best": Best,
    "classes": Sorting,
    "tags": Tagging,
    "study": Study,
    "but-not": ButNot,
    "apal": Apal,
    "degal": Degal,
}
_OUT = Path("bench-results")
_Out = Annotated[Path, Option(help="The folder for results.json, table.md and any curves.svg.")]
_Data = Annotated[
    Path | None,
    Argument(metavar="[DATA]", help="A folder of pictures, or vectors. By default, the demo."),
]
_Table = Annotated[Path | None, Option(help="Path and labels. Else folders are classes.")]

bench = Typer(rich_markup_mode=None)


@bench.callback(invoke_without_command=True)
def on_the_demo(
    context: Context,
    seed: Seed = 0,
    out: _Out = _OUT,
    as_json: Json = False,
    data_dir: DataDir = None,
) -> None:
    """Measure methods with simulated users. With no command, it searches the demo."""
    if context.invoked_subcommand is None:
        _run(Searching(queries=20, seed=seed), data.Source(), out, as_json, data_dir)
    elif (seed, out, as_json, data_dir) != (0, _OUT, False, None):
        raise UserError(f"Put the options after “{context.invoked_subcommand}”.")


def _add_command(name: str, kind: Any) -> None:
    """The command takes the options that all share, and one for each of the dataclass's fields."""

    def command(
        path: _Data = None,
        table: _Table = None,
        encoding: Encoding = None,
        encoder: EncoderName = None,
        *,
        out: _Out = _OUT,
        as_json: Json = False,
        data_dir: DataDir = None,
        **own: object,
    ) -> None:
        _run(kind(**own), data.Source(path, table, encoder, encoding), out, as_json, data_dir)

    *shared, _ = signature(command).parameters.values()
    defaults = kind()
    own = [
        Parameter(f.name, Parameter.KEYWORD_ONLY, default=vars(defaults)[f.name], annotation=f.type)
        for f in fields(kind)
    ]
    every = sorted([*own, *shared], key=lambda parameter: parameter.kind)
    vars(command)["__signature__"] = Signature(every)
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in every}
    bench.command(name, help=kind.__doc__)(command)


for _name, _kind in _BENCHMARKS.items():
    _add_command(_name, _kind)


@bench.command()
def cull(
    folder: Annotated[Path, Argument(help="Photographs. Each becomes a burst, and gets copies.")],
    bursts: Annotated[int, Option(min=0, max=10_000)] = 60,
    large: Annotated[float, Option(min=0, max=1, help="The share with 12 megapixels.")] = 0.1,
    originals: Annotated[int, Option(min=0, max=100_000, help="So many get copies.")] = 200,
    encoder: EncoderName = None,
    seed: Seed = 0,
    out: _Out = _OUT,
    as_json: Json = False,
    data_dir: DataDir = None,
) -> None:
    """Culls with no answer, on a shoot that is made from photographs."""
    settings = load_settings(data_dir)
    _make_writable(out)
    culling = Culling(bursts, large, originals, seed, encoder)
    _publish(culling.run(folder, settings, index_with_progress), out, as_json)


@bench.command()
def speed(
    folder: Annotated[Path, Argument(help="Photographs, in a folder for each class.")],
    only: Annotated[list[str] | None, Option(help=f"{', '.join(PARTS)}. Repeatable.")] = None,
    scale: Annotated[float, Option(min=0.001, max=10, help="Of every size.")] = 1,
    out: _Out = _OUT,
    as_json: Json = False,
    data_dir: DataDir = None,
) -> None:
    """Speed, as ratios to baselines. “million” needs 15 GB in the temporary folder.

    “ten-million” needs 20 GB, and runs only if it is named.
    """
    settings = load_settings(data_dir)
    _make_writable(out)
    output = time_parts(only or USUAL_PARTS, folder, scale, settings, index_with_progress, say)
    _publish(output, out, as_json)


def _run(
    benchmark: Benchmark, source: data.Source, out: Path, as_json: bool, data_dir: Path | None
) -> None:
    benchmark.check()
    settings = load_settings(data_dir)
    _make_writable(out)
    source = benchmark.source(settings, source)
    with tempfile.TemporaryDirectory(prefix="morelike-") as folder:
        scratch = Library(settings.apart(Path(folder)))
        labelled = data.load(settings, source, scratch, index_with_progress)
        with progress_bar() as show:
            output = benchmark.run(labelled, show)
    _publish(output, out, as_json)


def _make_writable(out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=out).close()  # Better to fail now than after an hour.


def _publish(output: Output, out: Path, as_json: bool) -> None:
    document = json.dumps(output.document, default=str)  # An option may be a Path.
    print(document if as_json else output.table)  # First, so that a full disk loses nothing.
    files = {"results.json": document, "table.md": output.table, "curves.svg": output.curves}
    for name, text in files.items():
        if text is not None:
            (out / name).write_text(text + "\n", encoding="utf-8")
    say(f"The results are in {out}.")
    if output.cut_short_by is not None:
        say("The benchmark was cut short, so they hold only the methods that were finished.")
        raise output.cut_short_by
