"""Recognises the folders in which other programs keep previews, old copies and deleted pictures."""

import os
import re
from collections.abc import Container
from pathlib import Path

# By suffix. Of a library's subfolders, only those of the originals are taken.
_LIBRARIES = {
    "photoslibrary": "Apple Photos",
    "photolibrary": "iPhoto",
    "migratedphotolibrary": "iPhoto",
    "aplibrary": "Aperture",
    "migratedaplibrary": "Aperture",
    "lrlibrary": "Lightroom",
    "cocatalog": "Capture One",
}
_IN_A_LIBRARY = re.compile(rf"\.({'|'.join(_LIBRARIES)})(/.+)")
_ORIGINALS = re.compile(r"/(originals|masters)(/|$)")
# Lightroom has them in ID/originals, and Apple Photos has more in scopes/NAME/originals.
_DEEPER_ORIGINALS = ("originals", "*/originals")

_PREVIEWS = "It holds previews that {} made."
_SNAPSHOTS = "It holds snapshots that {} made: old copies, and pictures that have been deleted."
_BIN = "It is the bin of {}, and holds pictures that have been deleted."
# Each pattern is for the end of a folder's path, in lower case. Names that begin with a dot need no
# entry: .zfs, .snapshot, .snapshots, Samba's .recycle, .Trash-1000 and so on.
_FOLDERS = {
    # "Mobile Downloads.lrdata" holds the originals that came from a phone.
    r"(?<!mobile downloads)\.lrdata|\.lrcat-data": _PREVIEWS.format("Lightroom"),
    r"/downloaded-smart-previews": _PREVIEWS.format("Lightroom"),
    r"/captureone/cache": _PREVIEWS.format("Capture One"),
    r"/luminar( [^/]*)?/previewcache": _PREVIEWS.format("Luminar"),
    r"/adobe[/ ]bridge/cache": _PREVIEWS.format("Adobe Bridge"),
    r"/(adobe )?bridge (cs\d|cc|cc 20\d\d|20\d\d)/cache": _PREVIEWS.format("Adobe Bridge"),
    r"/ipod photo cache": _PREVIEWS.format("iTunes"),
    r"/generated images\.bundle": _PREVIEWS.format("Mylio"),
    r"/appdata_\w+/preview": _PREVIEWS.format("Nextcloud"),
    r"/@__thumb|/@transcode": _PREVIEWS.format("QNAP"),
    r"/#snapshot|/@sharesnap": _SNAPSHOTS.format("Synology"),
    r"/@recently-snapshot": _SNAPSHOTS.format("QNAP"),
    r"/~snapshot": _SNAPSHOTS.format("NetApp"),
    r"/@gmt-[-.\d]+": _SNAPSHOTS.format("Samba or Windows"),
    r"/backups\.backupdb": _SNAPSHOTS.format("Time Machine"),
    r"/files_versions": _SNAPSHOTS.format("Nextcloud"),
    r"/#recycle|/@recycle|/network recycle bin( \d+)?|/network trash folder": _BIN.format("a NAS"),
    r"/\$recycle\.bin|/recycler/s-1-[-\d]+": _BIN.format("Windows"),
    r"/files_trashbin": _BIN.format("Nextcloud"),
}
_ANY_FOLDER = re.compile(f"({'|'.join(_FOLDERS)})$")


def reason_to_leave_out(folder: str, root: Path) -> str | None:
    """Judge a folder by its path. What lies above the collection's `root` does not count."""
    path = "/" + folder.removeprefix(str(root.parent)).replace("\\", "/").lower()
    if _ANY_FOLDER.search(path):
        return next(why for end, why in _FOLDERS.items() if re.search(f"({end})$", path))
    parent, name = os.path.split(folder)
    # It is an ordinary word, so only Buffalo's own spelling counts, at the top of a share.
    if name == "trashbox" and (Path(parent) == root or os.path.ismount(parent)):
        return _BIN.format("a Buffalo NAS")
    found = _IN_A_LIBRARY.search(path)
    if not found or _ORIGINALS.search(found[2]):
        return None
    if any(any(Path(folder).glob(pattern)) for pattern in _DEEPER_ORIGINALS):
        return None
    return f"It is part of a library of {_LIBRARIES[found[1]]}, and holds none of its originals."


def reason_by_marker(name: str, inside: Container[str]) -> str | None:
    """Judge a folder by a file in it that marks it as a cache."""
    if name == "thumbs" and ".immich" in inside:
        return _PREVIEWS.format("Immich")
    return "Its CACHEDIR.TAG marks it as a cache." if "CACHEDIR.TAG" in inside else None
