"""The `morelike` command. Only the chosen command's module is imported, which saves seconds."""

import gc
import importlib
import io
import sys
from collections.abc import Collection
from typing import Any

import typer

from morelike import threads
from morelike.errors import UserError, explain
from morelike.names import printable

# Each command's module, its name in that module, and its line in the help.
_COMMANDS = {
    "serve": ("serve", "serve", "Serve every collection, to a browser and over REST."),
    "index": ("index", "index", "Index a folder, or bring its collection up to date."),
    "import": ("import_vectors", "import_vectors", "Make a collection from your own vectors."),
    "search": ("search", "search", "Search a collection once, with no feedback."),
    "export": ("exporting", "export", "Export results or answers, or save a model."),
    "sidecars": ("sidecars", "sidecars", "Write keywords and stars beside the pictures."),
    "apply": ("apply", "apply", "Score a folder or a collection with a saved model."),
    "answers": ("answers", "answers", "Bring answers in from a table."),
    "backup": ("backup", "backup", "Copy the answers, uploads and vectors."),
    "restore": ("backup", "restore", "Fill a new data folder, and its database, from a backup."),
    "collections": ("upkeep", "collections", "List the collections, or look after one."),
    "bench": ("bench", "bench", "Measure methods with simulated users."),
}


def main() -> None:
    threads.use_one()
    _let_any_name_be_printed()
    gc.disable()  # Imports make many objects and no garbage.
    arguments = sys.argv[1:] or ["serve"]
    commands = command_tree([word for word in arguments if word in _COMMANDS][:1])
    gc.freeze()  # The modules stay for good, so no collection need walk through them.
    gc.enable()
    try:
        # A pattern such as --exclude "*.tif" is for us to match, on Windows too.
        commands(arguments, prog_name="morelike", windows_expand_args=False)
    except UserError as error:
        sys.exit(printable(str(error)))
    except OSError as error:
        file = error.filename or "A file"
        sys.exit(printable(f"{file} could not be read or written ({explain(error)})."))


def _let_any_name_be_printed() -> None:
    """Windows gives redirected output a code page such as cp1252, which lacks most characters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def command_tree(usable: Collection[str] = _COMMANDS) -> Any:
    """The group of all commands. Those that are not `usable` only have their line in the help."""
    app = typer.Typer(
        help="An image search that learns what you mean. By itself, it opens in your browser.",
        add_completion=False,
        rich_markup_mode=None,
    )
    for name, (module, function, summary) in _COMMANDS.items():
        if name not in usable:
            app.command(name, help=summary)(lambda: None)
            continue
        command = getattr(importlib.import_module(f"{__name__}.{module}"), function)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return typer.main.get_command(app)
