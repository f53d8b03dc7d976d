"""Limits the folders that a web or API user may add to those under MORELIKE_ROOTS."""

import os
from pathlib import Path

import platformdirs

from morelike.errors import Forbidden, UserError
from morelike.indexing.manage.folders import existing_folder
from morelike.indexing.scan.files import is_hidden
from morelike.names import escape, unescape
from morelike.settings import Settings


def roots(settings: Settings) -> list[Path]:
    return [root for root in settings.real_roots if os.path.isdir(root)]


def allowed_folder(settings: Settings, typed: str) -> Path:
    path = unescape(typed)
    if not os.path.isdir(path):
        path = path.strip().strip("\"'")  # File managers copy a path with quotes round it.
    if not os.path.isabs(os.path.expanduser(path)):
        raise UserError(f"{typed!r} is not a folder's full path. Give one such as ~/Pictures.")
    # Check permission before existence, so that a refusal does not reveal which folders exist.
    folder = Path(os.path.realpath(os.path.expanduser(path.replace("\0", ""))))
    if not settings.is_below_roots(folder):
        allowed = ", ".join(map(escape, roots(settings))) or "none"
        raise Forbidden(
            f"{escape(folder)} is outside the folders that may be added here ({allowed}). "
            "Add it with “morelike index”, or start the server with it in MORELIKE_ROOTS."
        )
    return existing_folder(path)


def own_pictures(settings: Settings) -> Path | None:
    """The user's Pictures folder, by whatever name their system gives it, if it may be added."""
    folder = Path(os.path.realpath(platformdirs.user_pictures_path()))
    # A system with no such folder may name the home folder in its place.
    is_usable = settings.is_below_roots(folder) and os.path.isdir(folder)
    return folder if is_usable and folder != Path.home().resolve() else None


def subfolders(folder: Path) -> list[Path]:
    inside = (path for path in folder.iterdir() if not is_hidden(path.name) and os.path.isdir(path))
    return sorted(inside, key=lambda path: path.name.casefold())
