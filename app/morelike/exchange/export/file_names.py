"""Names that Linux, macOS and Windows can all give to a file, and can all tell apart."""

import os
import re
from collections.abc import Iterable

from morelike.names import composed

TABLE = "morelike.csv"  # It lies at the top of an archive, or of class folders.
METADATA = "metadata.jsonl"  # Hugging Face looks for this name.
_MOST_BYTES = 240  # Systems allow 255. The rest is for a number, or for ".xmp".
_LONGEST_SUFFIX = 10
_FORBIDDEN = re.compile(r'[\x00-\x1f/\\:*?"<>|]|[. ](?=[. ]*\Z)')
_DEVICE = re.compile(r"^(CON|CONIN\$|CONOUT\$|PRN|AUX|NUL|(COM|LPT)[0-9¹²³])(?= *(\.|\Z))", re.I)


def portable(name: str) -> str:
    """Of one file or folder. Windows drops a dot or a space at the end, which covers ".." too."""
    if len(name.encode()) > _MOST_BYTES:
        suffix = os.path.splitext(name)[1][:_LONGEST_SUFFIX]
        start = name.encode()[: _MOST_BYTES - len(suffix.encode())]
        name = start.decode(errors="ignore") + suffix
    return _DEVICE.sub(r"\1_", _FORBIDDEN.sub("_", name))


def distinct(paths: Iterable[str]) -> list[str]:
    """A path that some system would take for an earlier one gets a number, as in "a (2).jpg"."""
    names, taken = [], {TABLE: 1}
    for path in paths:
        name, key = path, _key(path)
        while _key(name) in taken:
            taken[key] += 1
            name = f" ({taken[key]})".join(os.path.splitext(path))
        taken[_key(name)] = 1
        names.append(name)
    return names


def safe_paths(paths: Iterable[str]) -> list[str]:
    return distinct("/".join(map(portable, path.split("/"))) for path in paths)


def _key(path: str) -> str:
    """Windows compares names in capitals. macOS ignores case, and how accents are composed."""
    return composed(composed(path).upper().casefold())
