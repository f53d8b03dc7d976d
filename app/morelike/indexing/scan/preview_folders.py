"""Recognises the folders in which other programs keep previews and working copies of pictures."""

import re
from collections.abc import Container

# Of a library's subfolders, only those of the originals are taken.
_LIBRARIES = {
    "photoslibrary": "Apple Photos",
    "photolibrary": "iPhoto",
    "migratedphotolibrary": "iPhoto",
    "aplibrary": "Aperture",
    "migratedaplibrary": "Aperture",
    "lrlibrary": "Lightroom",
    "cocatalog": "Capture One",
}
_ORIGINALS = ("originals", "masters")
# Each pattern is for the end of a folder's path, in lower case.
_CACHES = {
    r"\.lrdata|\.lrcat-data": "Lightroom",
    r"/captureone/cache": "Capture One",
    r"/luminar[^/]*/previewcache": "Luminar",
    r"/bridge[^/]*/cache": "Adobe Bridge",
    r"/ipod photo cache": "iTunes",
    r"/generated images\.bundle": "Mylio",
    r"/appdata_\w+/preview": "Nextcloud",
    r"/@__thumb": "QNAP",
}
_ANY_CACHE = re.compile("|".join(f"({pattern})$" for pattern in _CACHES))


def reason_to_leave_out(parent: str, name: str) -> str | None:
    """Judge a folder by its name and its parent's."""
    parent, name = parent.lower(), name.lower()
    _, dot, suffix = parent.rpartition(".")
    if dot and suffix in _LIBRARIES and name not in _ORIGINALS:
        return f"It holds working files of {_LIBRARIES[suffix]}. The originals are taken."
    if found := _ANY_CACHE.search(f"/{parent}/{name}"):
        return _previews_of([*_CACHES.values()][(found.lastindex or 1) - 1])
    return None


def reason_by_marker(name: str, inside: Container[str]) -> str | None:
    """Judge a folder by a file in it that marks it as a cache."""
    if name == "thumbs" and ".immich" in inside:
        return _previews_of("Immich")
    return "Its CACHEDIR.TAG marks it as a cache." if "CACHEDIR.TAG" in inside else None


def _previews_of(program: str) -> str:
    return f"It holds previews that {program} made."
