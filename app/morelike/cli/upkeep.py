"""morelike collections"""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option, Typer, confirm

from morelike.cli.export_vectors import export_vectors
from morelike.cli.options import DataDir, Json, open_library
from morelike.cli.output import index_with_progress, print_collection, progress_bar, say
from morelike.errors import UserError
from morelike.exchange.models import saved_pictures
from morelike.indexing.manage import folders as stored
from morelike.indexing.manage import upkeep
from morelike.judges import links
from morelike.kinds.registry import reading
from morelike.library.library import Library
from morelike.library.status import collection_now
from morelike.names import printable
from morelike.teaching.subject import subjects_in

collections = Typer(rich_markup_mode=None)
Name = Annotated[str, Argument(help="The collection's name.")]


@collections.callback(invoke_without_command=True)
def without_a_command(context: Context, as_json: Json = False, data_dir: DataDir = None) -> None:
    """List the collections, or look after one."""
    if context.invoked_subcommand is None:
        list_all(as_json, data_dir)
    elif as_json or data_dir:
        raise UserError(f"Put the options after “{context.invoked_subcommand}”.")


@collections.command("list")
def list_all(as_json: Json = False, data_dir: DataDir = None) -> None:
    """Every collection, with the ids of its sessions, attributes and classifiers."""
    library = open_library(data_dir)
    every = [collection_now(library, collection.id) for collection in library.collections()]
    if as_json:
        print(
            json.dumps({"total": len(every), "items": [c.model_dump(mode="json") for c in every]})
        )
        return
    for each in every:
        facts = [f"images: {each.images:,}", each.encoder or "imported", each.state]
        facts += [folder.folder for folder in each.folders]
        print(printable(f"{each.name} ({', '.join(facts)})"))
        for line, _ in _subjects(library, each.id):
            print(printable(line))
    if not every:
        say("There is no collection yet. Make one with “morelike index FOLDER”.")


@collections.command()
def rescan(name: Name, as_json: Json = False, data_dir: DataDir = None) -> None:
    """Look for new, changed, moved and vanished files."""
    library, id = _open(name, data_dir)
    stored.request_scan(library, id)
    _index(library, id, as_json)


@collections.command()
def move(
    name: Name,
    folder: Path,
    force: Annotated[bool, Option("--force", help="Even if most pictures are not in it.")] = False,
    as_json: Json = False,
    data_dir: DataDir = None,
) -> None:
    """Point the collection at the place that its folder has moved to."""
    library, id = _open(name, data_dir)
    upkeep.point_at(library, id, folder, force=force)
    _index(library, id, as_json)


@collections.command()
def encoder(name: Name, encoder: str, as_json: Json = False, data_dir: DataDir = None) -> None:
    """Encode every picture again, with another encoder. Answers are kept."""
    library, id = _open(name, data_dir)
    with progress_bar() as show:
        upkeep.change_encoder(library, id, encoder, fetch_first=show)
    _index(library, id, as_json)
    if stranded := saved_pictures.count_stranded(library, library.collection(id)):
        say(
            f"Pictures that came with saved models, and lie elsewhere: {stranded:,}. Their answers "
            "are kept, but count only with the encoder that they were taught on."
        )


collections.command("vectors")(export_vectors)


@collections.command()
def remove(
    name: Name,
    yes: Annotated[bool, Option("--yes", help="Do not ask.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Forget the collection, with all its answers. No picture is touched."""
    library, id = _open(name, data_dir)
    subjects = _subjects(library, id)
    say(f"Answers that go with “{name}”: {sum(answers for _, answers in subjects):,}.")
    for line, _ in subjects:
        say(line)
    if colleagues := _colleagues(library, id):
        say(f"Links that stop working: those of {', '.join(colleagues)}.")
    if not yes and not (sys.stdin.isatty() and confirm("Remove it?", err=True)):
        raise UserError("Nothing was removed. To remove it without being asked, add --yes.")
    stored.remove(library, id)
    print(printable(f"“{name}” is removed."))


def _subjects(library: Library, collection_id: int) -> list[tuple[str, int]]:
    """For each, a line that describes it, and its number of answers."""
    with reading(library) as snapshot:
        return [
            (f"  {s.kind} {s.id}: {s.title} (answers: {s.answer_count:,})", s.answer_count)
            for s in subjects_in(snapshot, collection_id)
        ]


def _colleagues(library: Library, collection_id: int) -> list[str]:
    """The name on each link that still works."""
    with reading(library) as snapshot:
        subjects = subjects_in(snapshot, collection_id)
        return [link.name for each in subjects for link in links.listed(each) if not link.revoked]


def _open(name: str, data_dir: Path | None) -> tuple[Library, int]:
    library = open_library(data_dir)
    return library, library.collection_named(name).id


def _index(library: Library, id: int, as_json: bool) -> None:
    print_collection(library, id, as_json, encoded=index_with_progress(library, id))
