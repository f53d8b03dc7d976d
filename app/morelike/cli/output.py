"""What commands print. Results go to standard output; all else to standard error."""

import json
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from filelock import Timeout
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from morelike.errors import UserError
from morelike.indexing.indexer import Indexer
from morelike.indexing.progress import time_left
from morelike.indexing.read.readers import Reader, on_this_machine
from morelike.indexing.steps.adding_extras import ExtrasAdder
from morelike.library import unlisted
from morelike.library.library import Library
from morelike.library.stacks import stacks
from morelike.library.status import collection_now, describe_progress
from morelike.library.tables import UNFINISHED, Collection
from morelike.names import counted, printable

_SECONDS_BETWEEN_LOG_LINES = 10
_SKIPPED_NAMED = 5


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def print_collection(library: Library, collection_id: int, as_json: bool, **extra: int) -> None:
    say_if_moved(collection := library.collection(collection_id))
    for problem in filter(None, (folder.problem for folder in collection.folders)):
        say(problem)
    if as_json:
        print(json.dumps(collection_now(library, collection_id).model_dump(mode="json") | extra))
    else:
        print(printable(summary(library, collection_id, **extra)))
    with library.database.read() as db:
        unread = {
            "Skipped": unlisted.skipped(db, collection_id, _SKIPPED_NAMED),
            "Left out": unlisted.left_out(db, collection_id, _SKIPPED_NAMED),
        }
    for kind, (total, files) in unread.items():
        for file in files:
            say(f"{kind} {file.path}: {file.reason}")
        if others := total - len(files):
            say(f"The collection's page lists the other {others:,} {kind.lower()} files.")


def say_if_moved(collection: Collection) -> None:
    for folder in collection.folders:
        if folder.moved_from:
            say(f"“{collection.name}” has moved from {folder.moved_from} to {folder.place}.")


def summary(library: Library, collection_id: int, **extra: int) -> str:
    collection = collection_now(library, collection_id)
    names = ("images", "missing", "skipped", "left_out", "other_files")
    counts = {name: getattr(collection, name) for name in names} | extra
    parts = [
        f"{name.replace('_', ' ')}: {number:,}"
        for name, number in counts.items()
        if number or name in ("images", *extra)
    ]
    return collection.failure or f"“{collection.name}” is ready ({', '.join(parts)})."


def bring_up_to_date(library: Library, collection_id: int) -> None:
    """Finish what a stopped run or a restored backup left, or say that another process is at it."""
    if library.collection(collection_id).state in UNFINISHED:
        with suppress(Timeout, UserError):
            index_with_progress(library, collection_id, wait=False)
    collection = library.collection(collection_id)
    if collection.state != "ready":
        say(
            collection.failure
            or f"“{collection.name}” is still being indexed, so pictures may be left out."
        )
    elif not collection.imported:
        stacks.find(library, collection_id)


def index_with_progress(
    library: Library, collection_id: int, reader: Reader = on_this_machine, *, wait: bool = True
) -> int:
    """Bring the collection up to date. Return how many pictures were encoded."""
    stop, indexer = threading.Event(), Indexer(library, collection_id, reader=reader)
    watcher = threading.Thread(target=watch, args=(library, collection_id, stop), daemon=True)
    watcher.start()
    try:
        indexer.run(wait=wait)
    finally:
        stop.set()
        watcher.join()
    if wait:  # A command that only wants to search does not wait for extras either.
        with progress_bar() as show:
            ExtrasAdder(library, collection_id, reader, show=show).run()
        collection = library.collection(collection_id)
        for kind, store in collection.stores_in_use.items():
            if store.lacking:
                why = collection.extras_problem or "Another process is adding them."
                say(f"{kind.title()} are lacking for {counted(store.lacking, 'picture')}. {why}")
    return indexer.encoded


def watch(library: Library, collection_id: int, stop: threading.Event) -> None:
    """Show a collection's progress until its work ends."""
    with progress_bar() as show, suppress(UserError):
        while not stop.wait(0.25):
            progress = describe_progress(library.collection(collection_id))
            if progress is None:
                return
            show(progress.activity, progress.done, progress.total, progress.seconds_left)


@contextmanager
def progress_bar() -> Iterator[Callable[..., None]]:
    """A bar in a terminal, else a line now and then."""
    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[figures]}"),
    )
    bar = Progress(
        *columns,
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
    task, logged_activity, logged_at = bar.add_task("Starting", total=None, figures=""), "", 0.0

    def show(activity: str, done: int, total: int, seconds_left: float | None = None) -> None:
        nonlocal logged_activity, logged_at
        figures = f"{done:,} of {total:,}" if total else ""
        if seconds_left is not None:
            figures += f", {time_left(seconds_left)}"
        bar.tasks[0].total = total or None
        bar.update(task, description=activity, completed=done, figures=figures)
        due = time.monotonic() - logged_at > _SECONDS_BETWEEN_LOG_LINES
        if not console.is_terminal and (due or activity != logged_activity):
            say(f"{activity}: {figures}" if figures else activity)
            logged_activity, logged_at = activity, time.monotonic()

    with bar:
        yield show
