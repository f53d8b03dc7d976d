"""Reads the simple properties and the keywords of an XMP packet."""

from contextlib import suppress
from typing import NamedTuple
from xml.parsers import expat

MAX_BYTES = 32 * 2**20  # Photoshop's list of a file's ancestors can be far longer than this.
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
BASIC = "http://ns.adobe.com/xap/1.0/"
DUBLIN_CORE = "http://purl.org/dc/elements/1.1/"
_PREFIXES = {
    "http://ns.adobe.com/exif/1.0/": "exif",
    "http://ns.adobe.com/photoshop/1.0/": "photoshop",
    "http://ns.adobe.com/tiff/1.0/": "tiff",
    BASIC: "xmp",
}


class Contents(NamedTuple):
    properties: dict[str, str]  # By names such as "xmp:CreateDate".
    keywords: list[str]


def read(packet: bytes) -> Contents:
    """Of a damaged packet, it gives what precedes the damage.

    Nested properties are left out, since they describe other files, such as a collage's parts.
    """
    found = Contents({}, [])
    path: list[str] = []

    def is_description(depth: int) -> bool:
        return path[-2 - depth : len(path) - depth] == [f"{RDF} RDF", f"{RDF} Description"]

    def keep(name: str, text: str) -> None:
        namespace, _, local_name = name.partition(" ")
        if namespace in _PREFIXES and text.strip():
            found.properties.setdefault(f"{_PREFIXES[namespace]}:{local_name}", text.strip())
        elif name == f"{DUBLIN_CORE} subject":
            found.keywords.append(text)

    def on_start(name: str, attributes: dict[str, str]) -> None:
        path.append(name)
        if is_description(0):
            for attribute in attributes.items():
                keep(*attribute)

    def on_text(text: str) -> None:
        if is_description(1):
            keep(path[-1], text)
        elif is_description(3) and path[-3] == f"{DUBLIN_CORE} subject":  # An item of its list.
            keep(path[-3], text)

    def on_doctype(*_: object) -> None:
        raise ValueError("XMP has no document type, whose entities could expand without end.")

    parser = expat.ParserCreate(namespace_separator=" ")
    parser.buffer_text = True
    parser.StartElementHandler = on_start
    parser.EndElementHandler = lambda _: path.pop()
    parser.CharacterDataHandler = on_text
    parser.StartDoctypeDeclHandler = on_doctype
    with suppress(expat.ExpatError, ValueError, LookupError):
        parser.Parse(packet[:MAX_BYTES].lstrip(), True)
    return found
