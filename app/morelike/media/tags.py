"""Gathers a picture's metadata from wherever it lies, and chooses its date, camera and rating."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from PIL import ExifTags

from morelike.media import dates, exif, xmp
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
)
_UNSET_CLOCK = (date(1969, 12, 31), date(1970, 1, 1))  # Zero seconds, in any time zone.
_EXIF_NAMES = (
    *("Make", "Model", "UniqueCameraModel"),
    *("DateTimeOriginal", "DateTimeDigitized", "DateTime"),
)
_RATINGS = ("sidecar xmp:Rating", "xmp:Rating", "Rating")
_SEARCHED_BYTES = 2**20
_MOST_KEYWORDS = 1000
_IPTC_KEYWORD = (2, 25)
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]+")


class Tags(dict[str, str]):
    """Texts by name. The first value of a name stands, and what is broken is passed over."""

    def __init__(self) -> None:
        self.packet: bytes | None = None  # The file's own XMP.
        self.sidecars: list[Path] = []  # The XMP files that describe it, the latest first.
        self._keywords: dict[str, None] = {}

    def add(self, name: str, value: object) -> None:
        if isinstance(value, bytes):
            value = value[:200].decode("latin-1")
        if isinstance(value, str) and (
            text := "".join(filter(str.isprintable, value[:200])).strip()
        ):
            self.setdefault(name, text)

    def add_all(self, other: "Tags") -> None:
        self.update(other | self)
        self.add_keywords(other.keywords())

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
            self.add("Rating", str(exif.value(main, ExifTags.Base.Rating) or ""))
            self.add_xmp(exif.content(main, ExifTags.Base.XMLPacket))
            self.add_iptc(exif.content(main, ExifTags.Base.IPTCNAA))
            for gps in exif.children(file, main, ExifTags.IFD.GPSInfo):
                self._add_gps_time(gps)

    def add_xmp(self, packet: object, prefix: str = "") -> None:
        if isinstance(packet, str):
            packet = packet.encode("latin-1", "replace")  # As Pillow decoded it.
        if isinstance(packet, bytes):
            self.packet, contents = self.packet or packet, xmp.read(packet)
            for name, text in contents.properties.items():
                self.add(prefix + name, text)
            self.add_keywords(contents.keywords)

    def add_keywords(self, keywords: Iterable[str]) -> None:
        for keyword in keywords:
            text = composed(_CONTROLS.sub(" ", keyword).strip()[:LONGEST_NAME])
            if text and len(self._keywords) < _MOST_KEYWORDS:
                self._keywords[text] = None

    def add_iptc(self, records: object) -> None:
        """Records 2:55 and 2:60 hold the day and the time, in eight and six digits."""
        if isinstance(records, bytes) and (day := re.search(rb"\x1c\x02\x37\0.(\d{8})", records)):
            time = re.search(rb"\x1c\x02\x3c\0[\x06-\x0b](\d{6})", records)
            self.add("IPTC DateCreated", day[1] + b" " + (time[1] if time else b""))
        if isinstance(records, bytes):
            self.add_keywords(_iptc_keywords(records))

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
        for name in _RATINGS:
            with suppress(KeyError, ValueError):
                if -1 <= (stars := float(self[name])) <= 5:
                    return round(stars)
        return None

    def keywords(self) -> list[str]:
        return list(self._keywords)

    def taken_at(self) -> datetime | None:
        for name in (*_DATES, *_LAST_RESORTS):
            moment = dates.parse(self[name]) if name in self else None
            if moment and not (name in _LAST_RESORTS and moment.date() in _UNSET_CLOCK):
                return moment
        return None

    def camera(self) -> str | None:
        for prefix in ("", "tiff:", "sidecar tiff:"):
            brand = self.get(f"{prefix}Make", "").partition(" ")[0]
            model = self.get(f"{prefix}Model") or self.get(f"{prefix}UniqueCameraModel", "")
            camera = model if model.lower().startswith(brand.lower()) else f"{brand} {model}"
            if camera.strip():
                return camera.strip()[:100]
        return None

    def _add_gps_time(self, gps: exif.Directory) -> None:
        day = dates.parse(str(exif.value(gps, ExifTags.GPS.GPSDateStamp)))
        if day and day.date() not in _UNSET_CLOCK:
            hour, minute, second = map(int, exif.value(gps, ExifTags.GPS.GPSTimeStamp))
            moment = day.replace(hour=hour, minute=minute, second=second, tzinfo=UTC)
            self.add("GPS time", str(dates.in_local_time(moment.timestamp())))


def _iptc_keywords(records: bytes) -> Iterator[str]:
    at = records.find(b"\x1c")  # Photoshop's wrapping may come first.
    while at >= 0 and len(header := records[at : at + 5]) == 5:
        start = at + 5
        end = start + int.from_bytes(header[3:])
        if tuple(header[1:3]) == _IPTC_KEYWORD:
            try:
                yield records[start:end].decode()
            except UnicodeDecodeError:  # Older programs write this, and seldom say so.
                yield records[start:end].decode("cp1252", "replace")
        at = records.find(b"\x1c", end if header[1] in (1, 2) else at + 1)
