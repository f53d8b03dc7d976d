"""morelike export"""

import sys
from pathlib import Path
from typing import Annotated, Any, cast, get_args

from typer import Option

from morelike.cli.options import AttributeId, DataDir, SessionId, one_of
from morelike.cli.output import bring_up_to_date, say
from morelike.errors import UserError, check_choice
from morelike.exchange import formats, local_files, saved_models
from morelike.exchange.formats import Download, Export
from morelike.index.library import Library
from morelike.settings import load_settings
from morelike.teaching.attributes import exporting as attributes
from morelike.teaching.sessions import exporting as sessions

_FOLDERS = ("copies", "links")
FORMATS = (*get_args(formats.Format), *_FOLDERS)
Out = Annotated[Path | None, Option(help="A new file or folder. By default, standard output.")]
Scope = Annotated[
    str | None,
    Option(help="Of a session: matches, all or answers. Of an attribute: ranking or answers."),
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
    model: Annotated[bool, Option("--model", help="Save it for “morelike apply”.")] = False,
    out: Out = None,
    as_json: AsJson = False,
    data_dir: DataDir = None,
) -> None:
    """Export results or answers, or save a model. Nothing is ever overwritten."""
    library = Library(load_settings(data_dir))
    taught = one_of(library, session, attribute)
    bring_up_to_date(library, taught.collection_id)
    if not model:
        format = chosen_format(format, out, as_json)
        write(export_of(library, session, attribute, scope), format, out)
    elif scope or format:
        raise UserError("A model has one format, and holds all the answers. Give --model alone.")
    else:
        save = saved_models.save_session if session else saved_models.save_attribute
        _write_file(saved_models.download(save(library, taught.id)), out)


def export_of(
    library: Library, session: int | None, attribute: int | None, scope: str | None
) -> Export:
    if session:
        return sessions.export(library, session, _scope(scope, sessions.Scope))
    return attributes.export(library, attribute or 0, _scope(scope, attributes.Scope))


def _scope(scope: str | None, kind: Any) -> Any:
    return check_choice("scope", scope or get_args(kind)[0], get_args(kind))


def chosen_format(format: str | None, out: Path | None, as_json: bool) -> str:
    if as_json and (out or format not in (None, "json")):
        raise UserError("--json prints JSON. Give it with neither --out nor another --format.")
    by_suffix = {".json": "json", ".zip": "zip", ".txt": "paths"}
    format = format or ("json" if as_json else by_suffix.get(out.suffix.lower() if out else ""))
    format = check_choice("format", format or "csv", FORMATS)
    if out is None and (format in _FOLDERS or (format == "zip" and sys.stdout.isatty())):
        raise UserError(f"The format {format} needs --out. Say where to write it.")
    return format


def write(export: Export, format: str, out: Path | None) -> None:
    if out is not None and format in _FOLDERS:
        local_files.fill_folder(export, out, links=format == "links")
    else:
        _write_file(formats.download(export, cast(formats.Format, format)), out)
    if out is not None:
        say(f"Exported {export.total:,} to {out}.")
    elif not export.total:
        say("The result is empty. Another --scope may hold more.")


def _write_file(download: Download, out: Path | None) -> None:
    if out is None:
        sys.stdout.buffer.writelines(download.pieces)
    else:
        local_files.write_new(out, download.pieces)
