"""The `morelike` command."""

import gc
import sys

import typer

from morelike.cli.answers import answers
from morelike.cli.apply import apply
from morelike.cli.backup import backup, restore
from morelike.cli.bench import bench
from morelike.cli.exporting import export
from morelike.cli.import_vectors import import_vectors
from morelike.cli.index import index
from morelike.cli.output import say
from morelike.cli.search import search
from morelike.cli.serve import serve
from morelike.cli.upkeep import collections
from morelike.errors import UserError, explain

_app = typer.Typer(
    help="An image search that learns what you mean. Start with: morelike serve ~/Pictures",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_app.command()(serve)
_app.command()(index)
_app.command("import")(import_vectors)
_app.command()(search)
for _command in (export, apply, answers, backup, restore):
    _app.command()(_command)
_app.add_typer(collections, name="collections")
_app.add_typer(bench, name="bench")


def main() -> None:
    gc.freeze()  # The modules stay for good, so no collection need walk through them.
    try:
        _app(prog_name="morelike")
    except UserError as error:
        say(str(error))
        sys.exit(1)
    except OSError as error:
        say(f"{error.filename or 'A file'} could not be read or written ({explain(error)}).")
        sys.exit(1)
