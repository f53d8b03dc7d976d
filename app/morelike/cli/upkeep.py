"""morelike collections"""

import json
import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option, Typer, confirm

from morelike.cli.export_vectors import export_vectors
from morelike.cli.options import DataDir, Json, open_library
from morelike.cli.output import index_with_progress, print_collection, progress_bar, say
from morelike.errors import NotFound, UserError
from morelike.exchange.models import saved_pictures
from morelike.indexing.manage import folder_list, upkeep
from morelike.indexing.manage import folders as stored
from morelike.judges import links
from morelike.kinds.registry import reading
from morelike.library.library import Library
from morelike.library.status import collection_now, count_folders
from morelike.names import escape, folded, printable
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
    old: Annotated[
        str | None, Option("--from", help="Its name or old place, if its files do not tell.")
    ] = None,
    as_json: Json = False,
    data_dir: DataDir = None,
) -> None:
    """Point the collection at the place that one of its folders has moved to."""
    library, id = _open(name, data_dir)
    upkeep.point_at(library, id, folder, _folder_id(library, id, old) if old else None, force=force)
    _index(library, id, as_json)


@collections.command()
def folders(name: Name, as_json: Json = False, data_dir: DataDir = None) -> None:
    """List the collection's folders."""
    library, id = _open(name, data_dir)
    with library.database.read() as db:
        every = count_folders(db, id)
    if as_json:
        print(json.dumps({"total": len(every), "items": [each.model_dump() for each in every]}))
        return
    for each in every:
        facts = [f"images: {each.images:,}", each.name and f"name: {each.name}"]
        facts += ["away"] * bool(each.problem)
        print(printable(f"{each.folder} ({', '.join(filter(None, facts))})"))
    if not every:
        say(f"“{name}” holds vectors with no pictures, and so no folder.")


@collections.command()
def add_folder(
    name: Name,
    folder: Path,
    folder_name: Annotated[
        str | None, Option("--name", help="Its paths begin with this. By default, its own name.")
    ] = None,
    as_json: Json = False,
    data_dir: DataDir = None,
) -> None:
    """Index another folder in the collection. What another collection holds is not encoded."""
    library, id = _open(name, data_dir)
    folder_list.add(library, id, folder, folder_name)
    _index(library, id, as_json)


@collections.command()
def remove_folder(
    name: Name,
    folder: Annotated[str, Argument(help="Its name in the collection, or its place.")],
    as_json: Json = False,
    data_dir: DataDir = None,
) -> None:
    """Take a folder out of the collection. Its answers are kept, and no picture is touched."""
    library, id = _open(name, data_dir)
    removed = folder_list.remove(library, id, _folder_id(library, id, folder))
    say(f"{removed.place} is removed. Add it again, and its pictures return with their answers.")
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


def _folder_id(library: Library, collection_id: int, typed: str) -> int:
    collection, place = library.collection(collection_id), os.path.expanduser(typed)
    named = [
        each for each in collection.folders if each.name and folded(each.name) == folded(typed)
    ]
    placed = [each for each in collection.folders if each.place == escape(os.path.realpath(place))]
    if not (named or placed):
        known = ", ".join(collection.places.values()) or "none"
        raise NotFound(f"“{collection.name}” has no folder {typed!r}. It has: {known}.")
    return (named or placed)[0].id


def _open(name: str, data_dir: Path | None) -> tuple[Library, int]:
    library = open_library(data_dir)
    return library, library.collection_named(name).id


def _index(library: Library, id: int, as_json: bool) -> None:
    print_collection(library, id, as_json, encoded=index_with_progress(library, id))
