"""Gathers a picture's metadata from wherever it lies, and chooses its date and its camera."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime
from itertools import islice
from typing import BinaryIO

from PIL import ExifTags

from morelike.media import dates, exif, xmp

# The first of these that holds a date gives the date. docs/files.md lists them for users.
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
_SEARCHED_BYTES = 2**20


class Tags(dict[str, str]):
    """Texts by name. The first value of a name stands, and what is broken is passed over."""

    def add(self, name: str, value: object) -> None:
        if isinstance(value, bytes):
            value = value[:200].decode("latin-1")
        if isinstance(value, str) and (
            text := "".join(filter(str.isprintable, value[:200])).strip()
        ):
            self.setdefault(name, text)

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
            self.add_xmp(exif.value(main, ExifTags.Base.XMLPacket))
            self.add_iptc(exif.value(main, ExifTags.Base.IPTCNAA))
            for gps in exif.children(file, main, ExifTags.IFD.GPSInfo):
                self._add_gps_time(gps)

    def add_xmp(self, packet: object, prefix: str = "") -> None:
        if isinstance(packet, str):
            packet = packet.encode("latin-1", "replace")  # As Pillow decoded it.
        if isinstance(packet, bytes):
            for name, text in xmp.properties(packet).items():
                self.add(prefix + name, text)

    def add_iptc(self, records: object) -> None:
        """Records 2:55 and 2:60 hold the day and the time, in eight and six digits."""
        if isinstance(records, bytes) and (day := re.search(rb"\x1c\x02\x37\0.(\d{8})", records)):
            time = re.search(rb"\x1c\x02\x3c\0[\x06-\x0b](\d{6})", records)
            self.add("IPTC DateCreated", day[1] + b" " + (time[1] if time else b""))

    def add_embedded(self, file: BinaryIO) -> None:
        """Find EXIF blocks and XMP packets by their first bytes, in a file of any layout."""
        file.seek(0)
        start = file.read(_SEARCHED_BYTES)
        for block in islice(re.finditer(rb"II\*\0..\0\0|MM\0\*\0\0", start, re.DOTALL), 8):
            self.add_exif(start[block.start() :])
        if packet := re.search(rb"<(x:xmpmeta|rdf:RDF)", start):
            self.add_xmp(start[packet.start() :])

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
