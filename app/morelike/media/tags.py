"""Gathers a picture's metadata from wherever it lies, and chooses its date, camera and rating."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from PIL import ExifTags

from morelike.media import dates, exif, iptc, xmp
from morelike.names import LONGEST_NAME, composed

# The first of these that holds a date gives the date. docs/reference.md lists them for users.
_DATES = (
    # When the picture was taken. A sidecar leads, since editors keep a corrected date there.
    "sidecar exif:DateTimeOriginal",
    "sidecar photoshop:DateCreated",
    "DateTimeOriginal",
    "exif:DateTimeOriginal",
    "photoshop:DateCreated",
    "IPTC DateCreated",
    "Takeout photoTakenTime",
    # When the file was first made.
    "DateTimeDigitized",
    "sidecar exif:DateTimeDigitized",
    "sidecar xmp:CreateDate",
    "exif:DateTimeDigitized",
    "xmp:CreateDate",
    "PNG Creation Time",
)
# When the file was last written. Many phones and RAW files give no other date.
_LAST_RESORTS = (
    "DateTime",
    "tiff:DateTime",
    "xmp:ModifyDate",
    "GPS time",
    "sidecar tiff:DateTime",
    "file name",
)
_UNSET_CLOCK = (date(1969, 12, 31), date(1970, 1, 1))  # Zero seconds, in any time zone.
_EXIF_NAMES = (
    *("Make", "Model", "UniqueCameraModel"),
    *("DateTimeOriginal", "DateTimeDigitized", "DateTime", "OffsetTimeOriginal"),
)
# The camera's settings, each with its tag. An `exposure_mode` of 2 is a bracket.
SETTINGS = {
    "shutter": "ExposureTime",
    "aperture": "FNumber",
    "iso": "ISOSpeedRatings",
    "focal_length": "FocalLength",
    "bias": "ExposureBiasValue",
    "exposure_mode": "ExposureMode",
    "fraction": "SubsecTimeOriginal",  # The digits after the point of its second.
}
_EXIF_RATINGS = {"Rating": xmp.STARS, "RatingPercent": xmp.PERCENT}
# Lightroom and darktable write these, and all that they know. Others may write only what changed.
_FROM_AN_EDITOR = ("crs:Version", "darktable:xmp_version")
_SEARCHED_BYTES = 2**20
_MOST_KEYWORDS = 1000
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]+")


class Tags(dict[str, str]):
    """Texts by name. The first value of a name stands, and what is broken is passed over."""

    def __init__(self) -> None:
        self.packet: bytes | None = None  # The file's own XMP.
        self.sidecars: list[Path] = []  # The XMP files that describe it, the latest first.
        self.settings: dict[str, float] = {}  # By the names in SETTINGS.
        self._keywords: dict[str, None] = {}
        self._iptc_keywords: list[bytes] = []
        self._lists_keywords = False  # An empty list counts.
        self._rated_by: Tags | None = None  # The sidecar whose rating stands.
        self._flagged_by: Tags | None = None

    def add(self, name: str, value: object) -> None:
        if isinstance(value, bytes):
            value = value[:200].decode("latin-1")
        if isinstance(value, str) and (
            text := "".join(filter(str.isprintable, value[:200])).strip()
        ):
            self.setdefault(name, text)

    def add_all(self, other: "Tags") -> None:
        self.update(other | self)
        self.settings = other.settings | self.settings
        self.add_keywords(other.keywords())

    def add_sidecars(self, sidecars: list[tuple["Tags", bool]]) -> None:
        """The latest first, each with whether it is as new as the file.

        Each editor writes only its own naming, so the latest sidecar has the latest stars and
        keywords. What it lacks has been removed, unless the file has been written since.
        """
        for said, _ in sidecars:
            for name, text in said.items():
                self.add(f"sidecar {name}", text)
        for said, is_new in reversed(sidecars):
            says_all = is_new and any(name in said for name in _FROM_AN_EDITOR)
            rater = said
            if has_note := xmp.SHOWN_STARS in said:
                (rater := Tags()).add(xmp.RATING, said[xmp.SHOWN_STARS])
            if says_all or (is_new and has_note) or rater.rating() is not None:
                self._rated_by = rater
            if says_all or any(name in said for name in xmp.PICKS):
                self._flagged_by = said
            if says_all or (is_new and said._lists_keywords):
                self._keywords, self._iptc_keywords = {}, []
            self.add_keywords(said.keywords())

    def add_exif(self, block: object) -> None:
        if isinstance(block, bytes):
            self.add_tiff(exif.Block(block))

    def add_tiff(self, file: BinaryIO) -> None:
        with suppress(
            Exception
        ):  # Broken EXIF can raise anything, but the picture is still usable.
            main = next(exif.directories(file))
            for directory in (*exif.children(file, main, ExifTags.IFD.Exif), main):
                for name in _EXIF_NAMES:
                    self.add(name, exif.value(directory, ExifTags.Base[name]))
                for name, tag in SETTINGS.items():
                    self._add_setting(name, exif.value(directory, ExifTags.Base[tag]))
            for name in _EXIF_RATINGS:
                self.add(name, str(exif.value(main, ExifTags.Base[name]) or ""))
            if from_windows := exif.content(main, ExifTags.Base.XPKeywords):
                self.add_keywords(from_windows.decode("utf-16-le", "ignore").split(";"))
            self.add_xmp(exif.content(main, ExifTags.Base.XMLPacket))
            self.add_iptc(exif.content(main, ExifTags.Base.IPTCNAA))
            for gps in exif.children(file, main, ExifTags.IFD.GPSInfo):
                self._add_gps_time(gps)

    def add_xmp(self, packet: object) -> None:
        if isinstance(packet, str):
            packet = packet.encode("latin-1", "replace")  # As Pillow decoded it.
        if isinstance(packet, bytes):
            self.packet, contents = self.packet or packet, xmp.read(packet)
            for name, text in contents.properties.items():
                self.add(name, text)
            self.add_keywords(contents.keywords or ())
            self._lists_keywords |= contents.keywords is not None

    def add_keywords(self, keywords: Iterable[str]) -> None:
        self._keywords = _cleaned([*self._keywords, *keywords])

    def add_iptc(self, records: object) -> None:
        if isinstance(records, bytes):
            self.add("IPTC DateCreated", iptc.date(records))
            self._iptc_keywords += islice(iptc.keywords(records), _MOST_KEYWORDS)

    def add_embedded(self, file: BinaryIO) -> None:
        """Find EXIF blocks and XMP packets by their first bytes, in a file of any layout."""
        file.seek(0)
        start = file.read(_SEARCHED_BYTES)
        for block in islice(re.finditer(rb"II\*\0..\0\0|MM\0\*\0\0", start, re.DOTALL), 8):
            self.add_exif(start[block.start() :])
        if opening := re.search(rb"<(x:xmpmeta|rdf:RDF)", start):
            self.add_xmp(b"".join(start[opening.start() :].partition(b"</%b>" % opening[1])[:2]))

    def rating(self) -> int | None:
        """From 0 to 5 stars, or −1 for a rejected picture."""
        if self._rated_by is not None:
            return self._rated_by.rating()
        if any(self.get(name, "").lower() == mark for name, mark in xmp.REJECTS.items()):
            return -1
        for name, scale in (xmp.RATINGS | _EXIF_RATINGS).items():
            with suppress(KeyError, ValueError):
                value = float(self[name])
                if scale is xmp.STARS and -1 <= value <= 5:
                    return round(value)
                if scale is xmp.PERCENT and 0 <= value <= 100:
                    return min(xmp.STARS, key=lambda stars: abs(scale[stars] - value))
        return None

    def is_picked(self) -> bool:
        """Whether an editor has flagged it as a pick, which is apart from its stars."""
        said = self if self._flagged_by is None else self._flagged_by
        return any(said.get(name, "").lower() == mark for name, mark in xmp.PICKS.items())

    def keywords(self) -> list[str]:
        if not self._iptc_keywords:
            return list(self._keywords)
        return list(_cleaned([*self._keywords, *iptc.others(self._iptc_keywords, self._keywords)]))

    def taken_at(self, camera: "Tags | None" = None) -> datetime | None:
        """A time in UTC is put on the clock in the EXIF of `camera`, or else of this file."""
        clock = self if camera is None else camera
        taken, zone = clock.get("DateTimeOriginal", ""), clock.get("OffsetTimeOriginal", "")
        for name in (*_DATES, *_LAST_RESORTS):
            moment = dates.parse(self[name]) if name in self else None
            if moment and not (name in _LAST_RESORTS and moment.date() in _UNSET_CLOCK):
                is_utc = dates.is_in_utc(self[name])
                return dates.on_cameras_clock(moment, taken, zone) if is_utc else moment
        return None

    def camera(self) -> str | None:
        for prefix in ("", "tiff:", "sidecar tiff:"):
            brand = self.get(f"{prefix}Make", "").partition(" ")[0]
            model = self.get(f"{prefix}Model") or self.get(f"{prefix}UniqueCameraModel", "")
            camera = model if model.lower().startswith(brand.lower()) else f"{brand} {model}"
            if camera.strip():
                return camera.strip()[:100]
        return None

    def _add_setting(self, name: str, value: Any) -> None:
        with suppress(TypeError, ValueError, ZeroDivisionError):  # It is absent, or no number.
            if math.isfinite(number := float(value[0] if isinstance(value, tuple) else value)):
                self.settings.setdefault(name, number)

    def _add_gps_time(self, gps: exif.Directory) -> None:
        day = dates.parse(str(exif.value(gps, ExifTags.GPS.GPSDateStamp)))
        if day and day.date() not in _UNSET_CLOCK:
            hour, minute, second = map(int, exif.value(gps, ExifTags.GPS.GPSTimeStamp))
            moment = day.replace(hour=hour, minute=minute, second=second, tzinfo=UTC)
            self.add("GPS time", str(dates.in_local_time(moment.timestamp())))


def cleaned_keyword(keyword: str) -> str:
    return composed(_CONTROLS.sub(" ", keyword).strip()[:LONGEST_NAME])


def _cleaned(keywords: Iterable[str]) -> dict[str, None]:
    each_once = dict.fromkeys(filter(None, map(cleaned_keyword, keywords)))
    return dict.fromkeys(islice(each_once, _MOST_KEYWORDS))
