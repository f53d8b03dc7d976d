"""morelike export"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from morelike import suffixes
from morelike.cli.options import DataDir, check_ending, checked, one_of, open_library, with_options
from morelike.cli.output import bring_up_to_date, say
from morelike.errors import UserError, check_choice
from morelike.exchange.export import contents, formats, local_files, photo_editors
from morelike.exchange.export.contents import Export, ListOptions
from morelike.exchange.export.formats import Count, Download
from morelike.exchange.models import saved_models
from morelike.exchange.vectors import lost_vectors
from morelike.kinds.registry import KINDS, MODELS, opened, reading
from morelike.library.library import Library
from morelike.library.tables import Album
from morelike.names import counted
from morelike.selection.value import Selection, Sort
from morelike.storage.database import fetch
from morelike.teaching.subject import AnySubject

_FOLDERS = ("copies", "links")
FORMATS = (*formats.FORMATS, *_FOLDERS)
OPTIONS = {name: kind.export for name, kind in KINDS.items()}

Out = Annotated[Path | None, Option(help="A new file or folder. By default, standard output.")]
Scope = Annotated[
    str | None,
    Option(
        help="; ".join(f"{n}: {', '.join(contents.scopes_of(k.subject))}" for n, k in KINDS.items())
    ),
]
Format = Annotated[
    str | None, Option(help=f"{', '.join(FORMATS)}. By default, as --out ends, or csv.")
]
AsJson = Annotated[bool, Option("--json", help="The same as --format json.")]


@with_options([*KINDS, "album"], OPTIONS.values())
def export(
    *,
    scope: Scope = None,
    format: Format = None,
    sort: Annotated[Sort | None, Option(help="Of an album. By default, its own order.")] = None,
    count: Annotated[bool, Option("--count", help="Only say what it would hold.")] = False,
    model: Annotated[bool, Option("--model", help="Save it for “morelike apply”.")] = False,
    out: Out = None,
    as_json: AsJson = False,
    data_dir: DataDir = None,
    **options: Any,
) -> None:
    """Export results, answers or an album, or save a model. Nothing is ever overwritten."""
    library = open_library(data_dir)
    name, id = one_of(library, **{each: options.pop(each) for each in (*KINDS, "album")})
    if name == "album" and (scope or model):
        raise UserError("An album is one list, with no answers. Leave --scope and --model out.")
    if name != "album" and sort:
        raise UserError("--sort goes only with --album. A subject's results have their own order.")
    if model:
        if scope or format or count or any(value is not None for value in options.values()):
            raise UserError(
                "A model has one format, and holds all the answers. Give --model alone."
            )
        check_ending(out, saved_models.SUFFIX)
        _prepare(library, KINDS[name].subject, id, None)
        with opened(library, KINDS[name].subject, id) as subject:
            _write_file(MODELS.save(subject), out)
        return

    format = _named_format(format, out) if count else chosen_format(format, out, as_json)
    options |= {"format": format, "scope": scope}
    with export_of(library, name, id, options, not count, sort or "added") as found:
        if count:
            held = _count(found, format)
            print(held.model_dump_json() if as_json else held.in_full)
            return
    write(found, format, out)


@contextmanager
def export_of(
    library: Library,
    name: str,
    id: int,
    options: dict[str, Any],
    is_final: bool = True,
    sort: Sort = "added",
) -> Iterator[Export]:
    """`name` is a kind of subject, or "album". A final export stays usable after the block."""
    if name == "album":
        with reading(library) as snapshot:
            album, listed = fetch(snapshot.db, Album, id), checked(ListOptions, options, OPTIONS)
            shown = Selection.of_album(album, sort=sort)
            yield listed.of_album(snapshot, album, shown, is_final=is_final)
        return
    wanted = checked(OPTIONS[name], options, OPTIONS)
    _prepare(library, KINDS[name].subject, id, wanted.scope)
    with opened(library, KINDS[name].subject, id) as subject:
        yield wanted.of_subject(subject, is_final=is_final)


def _prepare(library: Library, kind: type[AnySubject], id: int, scope: str | None) -> None:
    with opened(library, kind, id) as subject:
        collection = subject.collection
    if scope != "answers":  # They need no vectors.
        bring_up_to_date(library, collection.id)
    elif lost := lost_vectors.what_is_missing(library, collection):
        mend = "“morelike import --update”" if collection.imported else "a scan of its folder"
        say(f"{lost} No answer is lost, and {mend} brings the vectors back.")


def chosen_format(format: str | None, out: Path | None, as_json: bool) -> str:
    if as_json and (out or format not in (None, "json")):
        raise UserError("--json prints JSON. Give it with neither --out nor another --format.")
    format = _named_format("json" if as_json else format, out)
    is_archive = format not in _FOLDERS and formats.FORMATS[format].contents is not None
    if out is None and (format in _FOLDERS or (is_archive and sys.stdout.isatty())):
        raise UserError(f"The format {format} needs --out. Say where to write it.")
    return format


def _named_format(format: str | None, out: Path | None) -> str:
    if out is not None and format not in _FOLDERS:
        try:
            known = {name: each.suffix for name, each in formats.FORMATS.items()}
            format = suffixes.format_for(out.name, format, known)
        except ValueError as error:
            raise UserError(str(error)) from None
    return check_choice("format", format or "csv", FORMATS)


def write(export: Export, format: str, out: Path | None) -> None:
    advice = photo_editors.ADVICE.get(format)
    if out is not None and advice and export.collection.folder:
        local_files.refuse_inside(export, out)
    if out is not None:
        say(_count(export, format).in_full)
    if out is not None and format in _FOLDERS:
        local_files.fill_folder(export, out, links=format == "links")
    else:
        _write_file(formats.download(export, format), out)
    if out is not None:
        say(f"Exported to {out}: {export.in_words}.")
    elif not export.total:
        say("The result is empty. Another --scope may hold more.")
    elif export.notes:
        say(" ".join(export.notes))
    if advice:
        say(advice(export.collection))


def _count(export: Export, format: str) -> Count:
    if format not in _FOLDERS:
        return formats.count(export, format)
    if export.tree:
        files, words = formats.count_pictures_and_table(export)
        return formats.count_of(export, files, f"{counted(files, 'file')}, as {format}: {words}.")
    files = len(export.paths())
    pictures = f": {counted(export.pictures, 'picture')}" if export.pictures < files else ""
    return formats.count_of(export, files, f"{counted(files, 'file')}, as {format}{pictures}.")


def _write_file(download: Download, out: Path | None) -> None:
    if out is None:
        sys.stdout.buffer.writelines(download.pieces)
    else:
        local_files.write_new(out, download.pieces)
