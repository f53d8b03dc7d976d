"""morelike export"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from morelike.cli.options import (
    AlbumName,
    AttributeName,
    ClassifierName,
    DataDir,
    SessionName,
    one_of,
    open_library,
)
from morelike.cli.output import bring_up_to_date, say
from morelike.errors import UserError, check_choice
from morelike.exchange import exports, formats, local_files, lost_vectors, saved_models
from morelike.exchange.exports import Export, Wishes
from morelike.exchange.formats import Count, Download
from morelike.kinds.classifiers import training_sets
from morelike.kinds.classifiers.classifier import Classifier
from morelike.kinds.classifiers.training_sets import Selection
from morelike.kinds.registry import KINDS, opened, reading
from morelike.library.library import Library
from morelike.library.tables import Album
from morelike.names import counted
from morelike.storage.database import LARGEST_ID, fetch
from morelike.teaching.subject import AnySubject

_FOLDERS = ("copies", "links")
FORMATS = (*formats.FORMATS, *_FOLDERS)
Out = Annotated[Path | None, Option(help="A new file or folder. By default, standard output.")]
Scope = Annotated[
    str | None,
    Option(help="; ".join(f"{n}: {', '.join(exports.scopes_of(k))}" for n, k in KINDS.items())),
]
Format = Annotated[
    str | None, Option(help=f"{', '.join(FORMATS)}. By default, as --out ends, or csv.")
]
AsJson = Annotated[bool, Option("--json", help="The same as --format json.")]
First = Annotated[int | None, Option(min=1, help="Only this many, from the start of the list.")]
Keywords = Annotated[
    list[str] | None, Option(help="For xmp and xmp-copies. Repeatable. By default, its name.")
]
Rating = Annotated[int | None, Option(min=0, max=5, help="Stars, for xmp and xmp-copies.")]
Classes = Annotated[
    list[str] | None, Option("--class", help="Only this class of a classifier. Repeatable.")
]
MinConfidence = Annotated[
    float | None, Option(help="Only pictures whose class is at least so sure, from 0 to 1.")
]
Split = Annotated[
    str | None, Option(help="For a classifier: 80,20 is train and test; 80,10,10 has val too.")
]
Seed = Annotated[int | None, Option(min=0, max=LARGEST_ID, help="Another gives another split.")]
WithNone = Annotated[bool, Option("--with-none", help="Give “none of these” a class folder too.")]


def export(
    session: SessionName = None,
    attribute: AttributeName = None,
    classifier: ClassifierName = None,
    album: AlbumName = None,
    scope: Scope = None,
    format: Format = None,
    reverse: Annotated[bool, Option("--reverse", help="The last of the list first.")] = False,
    first: First = None,
    keyword: Keywords = None,
    rating: Rating = None,
    classes: Classes = None,
    min_confidence: MinConfidence = None,
    split: Split = None,
    seed: Seed = None,
    with_none: WithNone = False,
    count: Annotated[bool, Option("--count", help="Only say what it would hold.")] = False,
    model: Annotated[bool, Option("--model", help="Save it for “morelike apply”.")] = False,
    out: Out = None,
    as_json: AsJson = False,
    data_dir: DataDir = None,
) -> None:
    """Export results, answers or an album, or save a model. Nothing is ever overwritten."""
    library = open_library(data_dir)
    kind, id = one_of(
        library, session=session, attribute=attribute, classifier=classifier, album=album
    )
    selection = training_sets.checked_selection(classes, min_confidence, split, seed, with_none)
    check_selection(selection, is_classifier=kind == "classifier")
    if kind == "album" and (scope or model):
        raise UserError("An album is one list, with no answers. Leave --scope and --model out.")
    is_narrowed = scope or reverse or first or selection != Selection()
    if model and (is_narrowed or format or keyword or count or rating is not None):
        raise UserError("A model has one format, and holds all the answers. Give --model alone.")
    if kind != "album":
        _prepare(library, KINDS[kind], id, scope)
    if model:
        with opened(library, KINDS[kind], id) as subject:
            _write_file(saved_models.save(subject), out)
        return
    format = _named_format(format, out) if count else chosen_format(format, out, as_json)
    wishes = Wishes(reverse, first, formats.checked_marks(format, keyword or [], rating))
    with reading(library) as snapshot:
        if kind == "album":
            found = exports.of_album(snapshot, fetch(snapshot.db, Album, id), wishes)
        else:
            found = of_subject(KINDS[kind].open(snapshot, id), scope, format, wishes, selection)
    if count:
        held = _count(found, format)
        print(held.model_dump_json() if as_json else held.in_full)
    else:
        write(found, format, out)


def check_selection(selection: Selection, *, is_classifier: bool) -> None:
    if selection != Selection() and not is_classifier:
        raise UserError(
            "Only a classifier takes --class, --min-confidence, --split, --seed or --with-none. "
            "Leave them out."
        )


def of_subject(
    subject: AnySubject, scope: str | None, format: str, wishes: Wishes, selection: Selection
) -> Export:
    if isinstance(subject, Classifier):
        return training_sets.of_classifier(subject, scope, format, wishes, selection)
    return exports.of_subject(subject, scope, wishes)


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
    by_suffix = {each.suffix: name for name, each in reversed(formats.FORMATS.items())}
    format = format or by_suffix.get(out.suffix.lower() if out else "")
    return check_choice("format", format or "csv", FORMATS)


def write(export: Export, format: str, out: Path | None) -> None:
    advice = formats.FOR_EDITORS.get(format)
    if out is not None and advice and export.collection.folder:
        local_files.refuse_inside(export, out)
    if out is not None:
        say(_count(export, format).in_full)
    if out is not None and format in _FOLDERS:
        local_files.fill_folder(export, out, links=format == "links")
    else:
        _write_file(formats.download(export, format), out)
    if out is not None:
        say(f"Exported {export.total:,} to {out}.")
    elif not export.total:
        say("The result is empty. Another --scope may hold more.")
    elif export.notes:
        say(" ".join(export.notes))
    if advice:
        say(advice.format(folder=export.collection.folder))


def _count(export: Export, format: str) -> Count:
    if format not in _FOLDERS:
        return formats.count(export, format)
    if export.tree:
        files, words = formats.count_pictures_and_table(export)
        return formats.count_of(export, files, f"{counted(files, 'file')}, as {format}: {words}.")
    files = len(export.paths())
    return formats.count_of(export, files, f"{counted(files, 'file')}, as {format}.")


def _write_file(download: Download, out: Path | None) -> None:
    if out is None:
        sys.stdout.buffer.writelines(download.pieces)
    else:
        local_files.write_new(out, download.pieces)
