"""Files beside a picture that describe it: XMP from photo editors, and JSON from Google Takeout."""

import json
import os
import re
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from cachetools import TTLCache, cached

from morelike.media import dates, placeholders, xmp
from morelike.media.tags import Tags
from morelike.names import composed

_TAKEOUT_ENDING = ".supplemental-metadata"
_TAKEOUT_NAME_BYTES = 46  # Takeout cuts a longer name to this, before it adds ".json".
_TAKEOUT_MAX_BYTES = 2**20  # Its files are about a thousandth of this.
_COPY_NUMBER = re.compile(r"\(\d+\)$")
# An edited copy has no JSON of its own. The word is in the language of the account.
_EDITED = re.compile(
    "-(edited|effects|smile|mix|bearbeitet|bewerkt|editado|editat|edytowane|ha editado|modificato"
    "|modifié|muokattu|redigerad|redigeret|redigert|upraveno|измененный|編集済み|已修改|수정됨)$"
)


class Sidecars:
    """Tells from the names in one folder, without opening any file, which describe a picture."""

    def __init__(self, names: Iterable[str]) -> None:
        found = sorted(filter(may_be_sidecar, names))
        self._by_folded_name = {_folded(name): name for name in found}

    def of(self, picture_name: str) -> list[str]:
        """The names of the picture's sidecars, the most specific first."""
        if not self._by_folded_name:
            return []
        candidates = dict.fromkeys(_candidates(_folded(picture_name)))
        return [self._by_folded_name[name] for name in candidates if name in self._by_folded_name]


def may_be_sidecar(name: str) -> bool:
    return name.lower().endswith((".xmp", ".json"))


def beside(picture: Path) -> list[Path]:
    """The picture's sidecars. Its folder is listed once for many pictures, not once for each."""
    changed = picture.parent.stat().st_mtime
    # A second change within one tick of the clock would leave the folder's time as it is.
    listing = _in_folder.__wrapped__ if abs(time.time() - changed) < 0.05 else _in_folder
    return [picture.with_name(name) for name in listing(picture.parent, changed).of(picture.name)]


def named(picture: Path, name: str) -> Path | None:
    """The picture's sidecar of that name, in any letter case."""
    alike = (each for each in beside(picture) if _folded(each.name) == _folded(name))
    return next(filter(Path.is_file, alike), None)


def add_to(tags: Tags, picture: Path, sidecars: Sequence[Path]) -> None:
    """Add what the sidecars say. One that is damaged, unreadable or in the cloud says nothing."""
    found: list[tuple[float, Path, Tags]] = []
    for sidecar in sidecars:
        with suppress(OSError):
            if not sidecar.is_file() or placeholders.is_placeholder(status := sidecar.stat()):
                continue
            if sidecar.suffix.lower() != ".xmp":
                _add_takeout(tags, sidecar)
            elif _describes(said := _read_xmp(sidecar), sidecar, tags, picture):
                found.append((status.st_mtime, sidecar, said))
    # Each editor writes only its own naming, so the latest sidecar has the latest stars.
    for _, sidecar, said in sorted(found, key=lambda each: -each[0]):
        tags.sidecars.append(sidecar)
        tags.add("sidecar xmp:Rating", said.get("sidecar xmp:Rating"))
    for _, _, said in found:
        tags.add_all(said)


@cached(TTLCache(maxsize=64, ttl=10), lock=threading.Lock())  # On FAT, a folder's time never moves.
def _in_folder(folder: Path, changed: float) -> Sidecars:
    return Sidecars(os.listdir(folder))


def _folded(name: str) -> str:
    return composed(name).lower()


def _candidates(name: str) -> Iterator[str]:
    stem, suffix = os.path.splitext(name)
    yield f"{name}.xmp"  # From darktable, digiKam and Immich.
    yield f"{stem}.xmp"  # From Lightroom, Capture One and Apple Photos.
    yield from _takeout_names(stem, suffix, "")
    # The JSON of "a(1).jpg" is "a.jpg(1).json", and that of "a-edited.jpg" is "a.jpg.json".
    unnumbered = _COPY_NUMBER.sub("", stem)
    if (original := _EDITED.sub("", unnumbered)) != stem:
        yield from _takeout_names(original, suffix, stem[len(unnumbered) :])


def _takeout_names(stem: str, suffix: str, copy_number: str) -> Iterator[str]:
    name = stem + suffix + _TAKEOUT_ENDING
    while len(name) >= len(stem + suffix) or len(os.fsencode(name)) >= _TAKEOUT_NAME_BYTES:
        yield f"{name}{copy_number}.json"
        if not (name := name[:-1]):
            break
    yield f"{stem}{copy_number}.json"


def _read_xmp(sidecar: Path) -> Tags:
    with sidecar.open("rb") as file:
        packet = file.read(xmp.MAX_BYTES)
    said = Tags()
    said.add_xmp(packet, prefix="sidecar ")
    return said


def _describes(said: Tags, sidecar: Path, tags: Tags, picture: Path) -> bool:
    # "a.xmp" may belong to "a.nef" alone, while "a.jpg" is from another camera.
    cameras = {camera.lower() for camera in (said.camera(), tags.camera()) if camera}
    return len(cameras) < 2 or _folded(sidecar.stem) == _folded(picture.name)


def _add_takeout(tags: Tags, sidecar: Path) -> None:
    if sidecar.stat().st_size > _TAKEOUT_MAX_BYTES:
        return
    # Other programs write JSON beside pictures too. Takeout's creationTime is that of the upload.
    with suppress(ValueError, LookupError, TypeError, OverflowError, RecursionError):
        if seconds := int(json.loads(sidecar.read_bytes())["photoTakenTime"]["timestamp"]):
            tags.add("Takeout photoTakenTime", str(dates.in_local_time(seconds)))
