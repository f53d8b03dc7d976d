"""morelike export"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from morelike.cli.options import AttributeId, DataDir, SessionId, one_of, open_library
from morelike.cli.output import bring_up_to_date, say
from morelike.errors import UserError, check_choice
from morelike.exchange import exports, formats, local_files, lost_vectors, saved_models
from morelike.exchange.formats import Download
from morelike.teaching.kinds import afresh, opened
from morelike.teaching.subject import AnySubject

_FOLDERS = ("copies", "links")
FORMATS = (*formats.FORMATS, *_FOLDERS)
Out = Annotated[Path | None, Option(help="A new file or folder. By default, standard output.")]
Scope = Annotated[
    str | None,
    Option(help="A session has matches, all and answers; an attribute ranking, pool and answers."),
]
Format = Annotated[
    str | None, Option(help=f"{', '.join(FORMATS)}. By default, as --out ends, or csv.")
]
AsJson = Annotated[bool, Option("--json", help="The same as --format json.")]


def export(
    session: SessionId = None,
    attribute: AttributeId = None,
    scope: Scope = None,
    format: Format = None,
    reverse: Annotated[bool, Option("--reverse", help="The last of the list first.")] = False,
    model: Annotated[bool, Option("--model", help="Save it for “morelike apply”.")] = False,
    out: Out = None,
    as_json: AsJson = False,
    data_dir: DataDir = None,
) -> None:
    """Export results or answers, or save a model. Nothing is ever overwritten."""
    library = open_library(data_dir)
    with opened(library, *one_of(session=session, attribute=attribute)) as subject:
        collection = subject.collection
    if scope != "answers":  # They need no vectors.
        bring_up_to_date(library, collection.id)
    elif lost := lost_vectors.what_is_missing(library, collection):
        mend = "“morelike import --update”" if collection.imported else "a scan of its folder"
        say(f"{lost} No answer is lost, and {mend} brings the vectors back.")
    if not model:
        write(subject, scope, chosen_format(format, out, as_json), out, reverse=reverse)
    elif scope or format or reverse:
        raise UserError("A model has one format, and holds all the answers. Give --model alone.")
    else:
        with afresh(subject) as current:
            _write_file(saved_models.save(current), out)


def chosen_format(format: str | None, out: Path | None, as_json: bool) -> str:
    if as_json and (out or format not in (None, "json")):
        raise UserError("--json prints JSON. Give it with neither --out nor another --format.")
    by_suffix = {each.suffix: name for name, each in reversed(formats.FORMATS.items())}
    format = format or ("json" if as_json else by_suffix.get(out.suffix.lower() if out else ""))
    format = check_choice("format", format or "csv", FORMATS)
    if out is None and (format in _FOLDERS or (format == "zip" and sys.stdout.isatty())):
        raise UserError(f"The format {format} needs --out. Say where to write it.")
    return format


def write(
    subject: AnySubject, scope: str | None, format: str, out: Path | None, *, reverse: bool = False
) -> None:
    with afresh(subject) as current:
        export = exports.export(current, scope, reverse=reverse)
    if out is not None and format in _FOLDERS:
        local_files.fill_folder(export, out, links=format == "links")
    else:
        _write_file(formats.download(export, format), out)
    if out is not None:
        say(f"Exported {export.total:,} to {out}.")
    elif not export.total:
        say("The result is empty. Another --scope may hold more.")


def _write_file(download: Download, out: Path | None) -> None:
    if out is None:
        sys.stdout.buffer.writelines(download.pieces)
    else:
        local_files.write_new(out, download.pieces)
