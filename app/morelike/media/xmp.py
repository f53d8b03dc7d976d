"""Reads the simple properties and the lists of keywords of an XMP packet."""

from collections import defaultdict
from contextlib import suppress
from typing import Literal, NamedTuple
from xml.parsers import expat

MAX_BYTES = 32 * 2**20  # Photoshop's list of a file's ancestors can be far longer than this.
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
NAMESPACES = {
    "acdsee": "http://ns.acdsee.com/iptc/1.0/",
    "crs": "http://ns.adobe.com/camera-raw-settings/1.0/",
    "darktable": "http://darktable.sf.net/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "expressionmedia": "http://ns.microsoft.com/expressionmedia/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "mediapro": "http://ns.iview-multimedia.com/mediapro/1.0/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpDM": "http://ns.adobe.com/xmp/1.0/DynamicMedia/",
    "xmpMM": "http://ns.adobe.com/xap/1.0/mm/",
}
# Programs differ on whether a namespace ends in a slash.
_PREFIXES = {namespace.rstrip("/"): prefix for prefix, namespace in NAMESPACES.items()}

RATING, SUBJECT, SIDECAR_FOR = "xmp:Rating", "dc:subject", "photoshop:SidecarForExtension"
STARS, PERCENT = (0, 1, 2, 3, 4, 5), (0, 1, 25, 50, 75, 99)
# The fields that hold a rating, each with its values for 0 to 5 stars.
RATINGS = {
    RATING: STARS,
    "acdsee:rating": STARS,
    "MicrosoftPhoto:Rating": PERCENT,
    "xmp:RatingPercent": PERCENT,
}
# How Lightroom and digiKam flag a picture. darktable and Bridge give a reject a rating of −1.
Flag = Literal["pick", "none", "reject"]
REJECTS = {"xmpDM:pick": "-1", "xmpDM:good": "false", "digiKam:PickLabel": "1"}
PICKS = {"xmpDM:pick": "1", "xmpDM:good": "true", "digiKam:PickLabel": "3"}
FLAGS: dict[Flag, dict[str, str]] = {
    "pick": PICKS,
    "none": {"xmpDM:pick": "0", "digiKam:PickLabel": "0"},
    "reject": REJECTS,
}
# A comment that gives the stars which count, where a sidecar keeps a rating that is outdated.
# Editors drop comments when they save, so it lasts only until the sidecar has a newer word.
SHOWN_STARS = "morelike shows the rating"
# The lists of keywords, each with the character that parts the levels of its hierarchies.
KEYWORD_LISTS = {
    SUBJECT: "",
    "lr:hierarchicalSubject": "|",
    "digiKam:TagsList": "/",
    "MicrosoftPhoto:LastKeywordXMP": "/",
    "mediapro:CatalogSets": "|",
    "expressionmedia:CatalogSets": "|",
    "acdsee:keywords": "|",
}
# Editors keep these up to date. They copy the others unchanged, removed keywords and all.
_MAIN_LISTS = (SUBJECT, "lr:hierarchicalSubject", "digiKam:TagsList")


class Contents(NamedTuple):
    properties: dict[str, str]  # By names such as "xmp:CreateDate".
    keywords: list[str] | None  # None if it has no list of them, not even an empty one.


def name_of(namespace: str | None, local_name: str) -> str:
    """Such as "xmp:Rating", whichever prefix the packet uses."""
    return f"{_PREFIXES.get((namespace or '').rstrip('/'), '')}:{local_name}"


def keyword_in(item: str, list_name: str) -> str:
    """The last level of an item of that list."""
    separator = KEYWORD_LISTS[list_name]
    return (item.rpartition(separator)[2] if separator else item).strip()


def read(packet: bytes) -> Contents:
    """Of a damaged packet, it gives what precedes the damage.

    Nested properties are left out, since they describe other files, such as a collage's parts.
    """
    properties: dict[str, str] = {}
    lists: dict[str, list[str]] = defaultdict(list)
    path: list[str] = []

    def is_description(depth: int) -> bool:
        return path[-2 - depth : len(path) - depth] == [f"{RDF} RDF", f"{RDF} Description"]

    def keep(full_name: str, text: str, is_item: bool = False) -> None:
        name, text = name_of(*full_name.partition(" ")[::2]), text.strip()
        if name in KEYWORD_LISTS:
            lists[name] += [text] if text else []
        elif text and not is_item and not name.startswith(":"):
            properties.setdefault(name, text)

    def on_start(name: str, attributes: dict[str, str]) -> None:
        path.append(name)
        if is_description(0):
            for attribute in attributes.items():
                keep(*attribute)
        elif is_description(1):
            keep(name, "")  # An empty list says that there are no keywords.

    def on_text(text: str) -> None:
        if is_description(1):
            keep(path[-1], text)
        elif is_description(3):
            keep(path[-3], text, is_item=True)

    def on_comment(text: str) -> None:
        if text.startswith(SHOWN_STARS):
            properties[SHOWN_STARS] = text.removeprefix(SHOWN_STARS)

    def on_doctype(*_: object) -> None:
        raise ValueError("XMP has no document type, whose entities could expand without end.")

    parser = expat.ParserCreate(namespace_separator=" ")
    parser.buffer_text = True
    parser.StartElementHandler = on_start
    parser.EndElementHandler = lambda _: path.pop()
    parser.CharacterDataHandler = on_text
    parser.CommentHandler = on_comment
    parser.StartDoctypeDeclHandler = on_doctype
    with suppress(expat.ExpatError, ValueError, LookupError):
        parser.Parse(packet[:MAX_BYTES].lstrip(), True)
    return Contents(properties, _keywords(lists) if lists else None)


def _keywords(lists: dict[str, list[str]]) -> list[str]:
    whole = set(lists.get(SUBJECT, ()))  # Such as "AC/DC", which is no hierarchy.
    return [
        item if item in whole else keyword_in(item, name)
        for name in [name for name in _MAIN_LISTS if name in lists] or lists
        for item in lists[name]
        if not item.startswith("darktable|")  # Its own notes, such as "darktable|exported".
    ]
