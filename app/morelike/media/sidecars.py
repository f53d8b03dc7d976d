"""Files beside a picture that describe it: XMP from photo editors, and JSON from Google Takeout."""

import json
import os
import re
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import BinaryIO

from cachetools import TTLCache, cached

from morelike.lazy import lazy
from morelike.media import dates, formats, placeholders, xmp
from morelike.media.formats import raw
from morelike.media.tags import Tags
from morelike.names import composed

_TAKEOUT_ENDING = ".supplemental-metadata"
_TAKEOUT_NAME_BYTES = 46  # Takeout cuts a longer name to this, before it adds ".json".
_TAKEOUT_MAX_BYTES = 2**20  # Its files are about a thousandth of this.
_LONGEST_GAP = timedelta(seconds=2)  # Between a RAW file and its JPEG.
_COPYING_NS = 2 * 10**9
_SPELLINGS = {".jpeg": ".jpg", ".jpe": ".jpg", ".tiff": ".tif", ".heif": ".heic", ".hif": ".heic"}
_COPY_NUMBER = re.compile(r"\(\d+\)$")
# An edited copy has no JSON of its own. The word is in the language of the account.
_EDITED = re.compile(
    "-(edited|effects|smile|mix|bearbeitet|bewerkt|editado|editat|edytowane|ha editado|modificato"
    "|modifié|muokattu|redigerad|redigeret|redigert|upraveno|измененный|編集済み|已修改|수정됨)$"
)


class Sidecars:
    """Tells from the names in one folder, without opening any file, which describe a picture."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = set(names)
        self._sidecars = _grouped(filter(may_be_sidecar, self._names), _folded)

    @lazy
    def _by_stem(self) -> dict[str, list[str]]:
        return _grouped((name for name in self._names if not may_be_sidecar(name)), _folded_stem)

    def of(self, picture_name: str) -> list[str]:
        """The names of the picture's sidecars, the most specific first."""
        if not self._sidecars:
            return []
        candidates = dict.fromkeys(_candidates(_folded(picture_name)))
        found = (name for each in candidates for name in self._sidecars.get(each, ()))
        return [name for name in found if not self.is_anothers(name, picture_name)]

    def is_anothers(self, sidecar_name: str, picture_name: str) -> bool:
        """The sidecar "a.nef.xmp" is that of "a.nef", and not of "a.nef.jpg" or "a.NEF"."""
        stem, suffix = os.path.splitext(sidecar_name)
        is_full_name = suffix.lower() == ".xmp" and "." in stem and stem in self._names
        return is_full_name and stem != picture_name

    def namesakes(self, picture_name: str) -> list[str]:
        """The other pictures and videos whose names differ only in their suffix."""
        others = (n for n in self._by_stem.get(_folded_stem(picture_name), ()) if n != picture_name)
        return [n for n in others if formats.has_picture_suffix(Path(n)) or _is_video(n)]


def may_be_sidecar(name: str) -> bool:
    return name.lower().endswith((".xmp", ".json"))


def beside(picture: Path) -> list[Path]:
    return [picture.with_name(name) for name in _listing(picture).of(picture.name)]


def named(picture: Path, name: str) -> Path | None:
    """The picture's sidecar of that name, or else of that name in another letter case."""
    alike = [each for each in beside(picture) if _folded(each.name) == _folded(name)]
    return min(alike, key=lambda each: each.name != name, default=None)


def has_namesake(picture: Path) -> bool:
    return bool(_listing(picture).namesakes(picture.name))


def owns_short_name(picture: Path) -> bool:
    """Whether editors would read "a.xmp" for this file, and for no other."""
    listing = _listing(picture)
    return not listing.is_anothers(f"{picture.stem}.xmp", picture.name) and all(
        _claim(name) < _claim(picture.name) for name in listing.namesakes(picture.name)
    )


def own_tags(file: BinaryIO) -> Tags:
    """What the file itself says, with no pixel decoded."""
    format = formats.recognise(file)
    return raw.read_tags(file) if format is formats.RAW else format.read(file).tags


def add_to(tags: Tags, picture: Path) -> None:
    """Add what the picture's name and its sidecars say.

    A sidecar that is damaged, unreadable or in the cloud says nothing.
    """
    found: list[tuple[int, Path, Tags]] = []
    for sidecar in beside(picture):  # Takeout's come last, so `tags` are still the file's own.
        with suppress(OSError):
            if not sidecar.is_file() or placeholders.is_placeholder(status := sidecar.stat()):
                continue
            if sidecar.suffix.lower() != ".xmp":
                _add_takeout(tags, sidecar)
            elif _describes(said := _read_xmp(sidecar), sidecar, tags, picture):
                found.append((status.st_mtime_ns, sidecar, said))
    if found:
        found.sort(key=lambda each: -each[0])
        # Files that were copied or unpacked together have about the same time, in any order.
        saved = picture.stat().st_mtime_ns - _COPYING_NS
        tags.sidecars = [sidecar for _, sidecar, _ in found]
        tags.add_sidecars([(said, written >= saved) for written, _, said in found])
    tags.add("file name", str(dates.in_name(picture.stem) or ""))


def forget_listings() -> None:
    _in_folder.cache_clear()


def _listing(picture: Path) -> Sidecars:
    """The picture's folder is listed once for many pictures, not once for each."""
    changed = picture.parent.stat().st_mtime
    # A second change within one tick of the clock would leave the folder's time as it is.
    listing = _in_folder.__wrapped__ if abs(time.time() - changed) < 0.05 else _in_folder
    return listing(picture.parent, changed)


@cached(TTLCache(maxsize=64, ttl=10), lock=threading.Lock())  # On FAT, a folder's time never moves.
def _in_folder(folder: Path, changed: float) -> Sidecars:
    return Sidecars(os.listdir(folder))


def _folded(name: str) -> str:
    return composed(name).lower()


def _folded_stem(name: str) -> str:
    return _folded(os.path.splitext(name)[0])


def _grouped(names: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name in sorted(names):
        groups[key(name)].append(name)
    return groups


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
    said.add_xmp(packet)
    return said


def _claim(name: str) -> int:
    """Adobe keeps "a.xmp" for a camera's own RAW file. All others can hold XMP themselves."""
    return 1 if _suffix(name) == ".dng" else 2 if _suffix(name) in raw.SUFFIXES.split() else 0


def _suffix(name: str) -> str:
    return os.path.splitext(name)[1].lower()


def _is_video(name: str) -> bool:
    return formats.has_video_suffix(Path(name))


def _with_extension(names: list[str], extension: str) -> list[str]:
    """Those that have it, or else those that have it in another spelling."""
    exact = [name for name in names if _suffix(name) == f".{extension}"]
    usual = _SPELLINGS.get(f".{extension}", f".{extension}")
    return exact or [n for n in names if _SPELLINGS.get(_suffix(n), _suffix(n)) == usual]


def _is_a_videos(said: Tags, own: Tags, names: list[str]) -> bool:
    """Of a sidecar that names no extension. `names` are the picture's and its namesakes'."""
    videos = [name for name in names if _is_video(name)]
    if not videos or _is_video(names[0]):
        return False
    if said.get("dc:format", "").startswith("video/") or any(
        name.startswith(("xmpDM:video", "xmpDM:audio")) for name in said
    ):
        return True
    is_live_photo = all(_suffix(name) == ".mov" for name in videos)
    return not (is_live_photo or any(map(_claim, names)) or _are_of_one_moment(said, own))


def _describes(said: Tags, sidecar: Path, own: Tags, picture: Path) -> bool:
    """A sidecar "a.xmp" describes the file that it was written for, and the JPEG of a RAW file."""
    if _folded(sidecar.stem) == _folded(picture.name):
        return True
    if _are_of_two_cameras(said, own):
        return False
    extension = said.get(xmp.SIDECAR_FOR, "").lower().lstrip(".")
    names = _listing(picture).namesakes(picture.name)
    named_files = _with_extension([picture.name, *names], extension)
    if picture.name in named_files or not (extension or names):
        return True
    if not extension and _is_a_videos(said, own, [picture.name, *names]):
        return False
    names = [name for name in names if name in named_files or not _is_video(name)]
    files = {picture.name: own} | {name: _tags_if_any(picture.with_name(name)) for name in names}
    as_dated = [name for name, tags in files.items() if _are_of_one_moment(said, tags)]
    if extension:  # If that file is gone, it may have been converted to this one.
        owners = named_files or as_dated
    else:
        best = max(map(_claim, as_dated or files))
        owners = [name for name in as_dated or files if _claim(name) == best]

    def is_its_raw_file(name: str) -> bool:
        if not _claim(name) or _are_of_two_cameras(files[name], own):
            return False
        is_undated = not (own.taken_at() and files[name].taken_at())
        return _are_of_one_moment(files[name], own) or (is_undated and not extension)

    is_jpeg = picture.suffix.lower() in (".jpg", ".jpeg")
    return picture.name in owners or (is_jpeg and any(map(is_its_raw_file, owners)))


def _tags_if_any(path: Path) -> Tags:
    with suppress(Exception):  # A damaged picture can raise anything.
        if path.is_file() and not placeholders.is_placeholder(path.stat()):
            with path.open("rb") as file:
                return own_tags(file)
    return Tags()


def _are_of_two_cameras(one: Tags, other: Tags) -> bool:
    return len({camera.lower() for camera in (one.camera(), other.camera()) if camera}) == 2


def _are_of_one_moment(one: Tags, other: Tags) -> bool:
    first, second = one.taken_at(other), other.taken_at()
    return bool(first and second and abs(first - second) <= _LONGEST_GAP)


def _add_takeout(tags: Tags, sidecar: Path) -> None:
    if sidecar.stat().st_size > _TAKEOUT_MAX_BYTES:
        return
    # Other programs write JSON beside pictures too. Takeout's creationTime is that of the upload.
    with suppress(ValueError, LookupError, TypeError, OverflowError, RecursionError):
        if seconds := int(json.loads(sidecar.read_bytes())["photoTakenTime"]["timestamp"]):
            tags.add("Takeout photoTakenTime", str(dates.in_local_time(seconds)))
