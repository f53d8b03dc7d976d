"""morelike bench but-not"""

import json
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from morelike.bench import data, negations
from morelike.cli.options import DataDir, EncoderName, Encoding, Json
from morelike.cli.output import index_with_progress
from morelike.library.library import Library
from morelike.settings import load_settings


def but_not(
    path: Annotated[Path, Argument(metavar="DATA", help="A folder of pictures, or vectors.")],
    table: Annotated[Path | None, Option(help="Each picture's path and keywords.")] = None,
    encoding: Encoding = None,
    encoder: EncoderName = None,
    column: Annotated[str, Option(help="The column that holds the keywords.")] = "keywords",
    least: Annotated[int, Option(min=1, help="The fewest pictures together, and apart.")] = 5,
    share: Annotated[
        float, Option(min=0, max=1, help="The least share of A's pictures that show B too.")
    ] = 0,
    seed: Annotated[int, Option(min=0, max=2**32)] = 0,
    out: Annotated[Path, Option(help="The folder for results.json and table.md.")] = Path(
        "bench-results"
    ),
    as_json: Json = False,
    data_dir: DataDir = None,
) -> None:
    """Searches for “A, but not B”, beside “A” and the sentence as plain words."""
    settings, source = load_settings(data_dir), data.Source(path, table, encoder, encoding)
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="morelike-") as folder:
        scratch = Library(settings.apart(Path(folder)))
        found = data.load(settings, source, scratch, index_with_progress)
        outcome = negations.measure(scratch, found, column, least, share, seed)
    document = json.dumps(asdict(outcome))
    print(document if as_json else outcome.as_table())
    for name, text in (("results.json", document), ("table.md", outcome.as_table())):
        (out / name).write_text(text + "\n", encoding="utf-8")
