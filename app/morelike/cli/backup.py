"""morelike backup, and morelike restore"""

import shutil
import tempfile
from pathlib import Path
from typing import Annotated

from typer import Argument

from morelike.cli.options import DataDir
from morelike.cli.output import say
from morelike.errors import UserError
from morelike.exchange import backup as copies
from morelike.library.library import DATABASE, Library
from morelike.names import printable
from morelike.settings import load_settings
from morelike.storage import link_secrets


def backup(
    destination: Annotated[Path, Argument(help="A new or empty folder.")], data_dir: DataDir = None
) -> None:
    """Copy the answers, uploads and vectors. The server may go on running."""
    settings = load_settings(data_dir)
    if settings.database_url is None and not (settings.data_dir / DATABASE).exists():
        raise UserError(f"{settings.data_dir} holds nothing to back up. Check --data-dir.")
    missing = copies.back_up(Library(settings), destination)
    _report(f"The backup is in {destination}", missing)


def restore(
    source: Annotated[Path, Argument(help="A folder that “morelike backup” wrote.")],
    data_dir: DataDir = None,
) -> None:
    """Fill a new data folder, and its database, from a backup."""
    if copies.was_interrupted(source):
        raise UserError(f"The backup in {source} was never finished. Restore another one.")
    if not (source / DATABASE).is_file() or (source / DATABASE).stat().st_size == 0:
        raise UserError(f"{source} is not a backup, for it has no {DATABASE}. Check its path.")
    settings = load_settings(data_dir)
    # Opening a database may migrate it, and the backup must stay as it is.
    with tempfile.TemporaryDirectory(prefix="morelike-") as scratch:
        for file in source.glob(f"{DATABASE}*"):
            shutil.copyfile(file, Path(scratch, file.name))
        link_secrets.copy_key(source, Path(scratch))
        saved = Library(settings.apart(Path(scratch)))
        saved.settings = settings.apart(source)
        missing = copies.copy_into(saved, Library(settings), from_backup=True)
        saved.database.close()
    _report(f"The backup is restored into {settings.data_dir}", missing)


def _report(outcome: str, missing: list[str]) -> None:
    print(printable(f"{outcome}{', but some files were lost before' if missing else ''}."))
    for sentence in missing:
        say(sentence)
