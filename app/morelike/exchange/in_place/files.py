"""Reads, replaces and removes one sidecar in a collection's folder, and never any other file."""

import os
import stat
import zlib
from contextlib import suppress
from pathlib import Path

from morelike.errors import Conflict
from morelike.media import xmp
from morelike.storage.files import flush


def check(root: Path, sidecar: Path) -> None:
    """Raises Conflict, or OSError if its folder is gone."""
    assert sidecar.suffix.lower() == ".xmp"
    if not sidecar.parent.resolve(strict=True).is_relative_to(root.resolve()):
        raise Conflict("Its folder is a link that leads out of the collection.")
    with suppress(FileNotFoundError):
        mode = sidecar.lstat().st_mode
        if not stat.S_ISREG(mode):
            raise Conflict("It is a link or a folder. Put an ordinary file in its place.")
        if not (mode & 0o222 and os.access(sidecar, os.W_OK)):
            raise Conflict("It is read-only. Allow writing to it.")


def read(sidecar: Path) -> bytes | None:
    try:
        with sidecar.open("rb") as file:
            return file.read(xmp.MAX_BYTES + 1)
    except FileNotFoundError:
        return None


def replace(sidecar: Path, old: bytes | None, new: bytes | None, mtime_ns: int) -> None:
    """Put `new` in the place of `old`, whole or not at all. None stands for no file."""
    clear_draft(sidecar)
    try:
        if new is not None:
            _write_draft(sidecar, new, mtime_ns)
        if read(sidecar) != old:  # As late as can be, since an editor may be at work.
            raise Conflict("Another program changed it at that very moment. Try again.")
        if new is None:
            sidecar.unlink()
        else:
            _draft_of(sidecar).replace(sidecar)
    finally:
        clear_draft(sidecar)


def clear_draft(sidecar: Path) -> None:
    if os.path.lexists(draft := _draft_of(sidecar)):
        draft.unlink()


def _draft_of(sidecar: Path) -> Path:
    """Its name follows from the sidecar's, so that what a crash left can be cleared away."""
    return sidecar.with_name(f".morelike-{zlib.crc32(os.fsencode(sidecar.name)):08x}.part")


def _write_draft(sidecar: Path, content: bytes, mtime_ns: int) -> None:
    draft = _draft_of(sidecar)
    with draft.open("xb") as file:
        file.write(content)
    # Many shares and memory cards let nobody set a file's rights, its owner or its time.
    with suppress(OSError):
        old = sidecar.stat()
        draft.chmod(stat.S_IMODE(old.st_mode))
        if hasattr(os, "chown"):
            os.chown(draft, old.st_uid, old.st_gid)
    with suppress(OSError):
        os.utime(draft, ns=(mtime_ns, mtime_ns))
    flush(draft)
