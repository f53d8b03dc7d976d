"""Adds keywords and a star rating to an XMP packet, and keeps all else that it holds."""

from collections.abc import Iterator, Sequence
from typing import Any
from xml.parsers.expat import ExpatError
from xml.sax.saxutils import escape, quoteattr

from defusedxml import minidom  # type: ignore[import-untyped]

from morelike.media import xmp
from morelike.media.source import Unreadable
from morelike.media.xmp import BASIC, DUBLIN_CORE, RDF
from morelike.names import composed

_EMPTY = f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{RDF}"/></x:xmpmeta>'.encode()
_XMLNS = "http://www.w3.org/2000/xmlns/"
# Where one of these lists exists, editors take their keywords from it, and not from dc:subject.
_EDITORS_LISTS = (
    ("http://ns.adobe.com/lightroom/1.0/", "hierarchicalSubject"),
    ("http://www.digikam.org/ns/1.0/", "TagsList"),
)
_MOST_PARTS = 500_000  # Each tag and attribute takes a hundred times its size in memory.


def edited(
    packet: bytes | None, keywords: Sequence[str], rating: int | None, known: Sequence[str] = ()
) -> bytes:
    """`known` are keywords that the picture has elsewhere, which the new list must not hide."""
    packet = (packet or b"").strip(b"\0 \t\r\n") or _EMPTY
    if len(packet) > xmp.MAX_BYTES or packet.count(b"<") + packet.count(b"=") > _MOST_PARTS:
        raise Unreadable("Its XMP is too large.")
    try:
        root = minidom.parseString(packet, forbid_dtd=True).documentElement
        _edit(root, keywords, rating, known)
        content = "".join(_written(root))
    except (ExpatError, LookupError) as error:
        raise Unreadable(f"Its XMP is damaged ({error}).") from None
    except (ValueError, RecursionError):
        raise Unreadable(
            "Its XMP has a document type, an odd encoding or endless nesting, as no editor's does."
        ) from None
    start = '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>'
    return f'{start}\n{content}\n<?xpacket end="w"?>'.encode()


def _edit(root: Any, keywords: Sequence[str], rating: int | None, known: Sequence[str]) -> None:
    if (rdf := next(iter(root.ownerDocument.getElementsByTagNameNS(RDF, "RDF")), None)) is None:
        raise Unreadable("It holds no XMP.")
    descriptions = _children(rdf, RDF, "Description")

    def properties(namespace: str, name: str) -> list[Any]:
        return [each for parent in descriptions for each in _children(parent, namespace, name)]

    def new_property(namespace: str, name: str) -> Any:
        # In a description of its own, whose prefixes cannot clash with those of the packet.
        description = _add(rdf, RDF, "rdf:Description")
        description.setAttributeNS(_XMLNS, "xmlns:rdf", RDF)
        description.setAttributeNS(_XMLNS, f"xmlns:{name.partition(':')[0]}", namespace)
        about = descriptions[0].getAttributeNS(RDF, "about") if descriptions else ""
        description.setAttributeNS(RDF, "rdf:about", about)
        return _add(description, namespace, name)

    if rating is not None:
        for old in properties(BASIC, "Rating"):
            old.parentNode.removeChild(old)
        _take_attributes(descriptions, BASIC, "Rating")
        _add_text(new_property(BASIC, "xmp:Rating"), str(rating))
    if keywords or known:
        loose = _take_attributes(descriptions, DUBLIN_CORE, "subject")
        lists = properties(DUBLIN_CORE, "subject") or [new_property(DUBLIN_CORE, "dc:subject")]
        _extend(lists[0], [*loose, *known, *keywords])
        for name in _EDITORS_LISTS:
            for each in properties(*name):
                _extend(each, keywords)


def _take_attributes(descriptions: list[Any], namespace: str, name: str) -> list[str]:
    """A property may be written as an attribute. Remove it there, and give its values."""
    found = filter(None, (each.getAttributeNodeNS(namespace, name) for each in descriptions))
    return [each.ownerElement.removeAttributeNode(each).value for each in list(found)]


def _extend(listing: Any, keywords: Sequence[str]) -> None:
    bags = _children(listing, RDF, "Bag") + _children(listing, RDF, "Seq")
    if not bags:  # Some programs write a lone keyword with no list around it.
        keywords, listing.childNodes[:] = [_text(listing), *keywords], []
        bags = [_add(listing, RDF, "rdf:Bag")]
        bags[0].setAttributeNS(_XMLNS, "xmlns:rdf", RDF)
    held = {"", *(composed(_text(item)) for item in _children(bags[0], RDF, "li"))}
    for keyword in keywords:
        if composed(keyword) not in held:
            held.add(composed(keyword))
            name = f"{bags[0].prefix}:li" if bags[0].prefix else "li"
            _add_text(_add(bags[0], RDF, name), keyword)


def _children(parent: Any, namespace: str, name: str) -> list[Any]:
    nodes = parent.childNodes
    return [node for node in nodes if (node.namespaceURI, node.localName) == (namespace, name)]


def _text(element: Any) -> str:
    return "".join(node.nodeValue or "" for node in element.childNodes).strip()


def _add(parent: Any, namespace: str, name: str) -> Any:
    return parent.appendChild(parent.ownerDocument.createElementNS(namespace, name))


def _add_text(element: Any, text: str) -> None:
    element.appendChild(element.ownerDocument.createTextNode(text))


def _written(node: Any) -> Iterator[str]:
    """minidom's own writer leaves line breaks in attributes bare, so readers would lose them."""
    if node.nodeType == node.TEXT_NODE:
        yield escape(node.data, {"\r": "&#13;"})
    elif node.nodeType != node.ELEMENT_NODE:
        yield node.toxml()
    else:
        pairs = (f" {name}={quoteattr(value or '')}" for name, value in node.attributes.items())
        yield f"<{node.tagName}{''.join(pairs)}{'>' if node.childNodes else '/>'}"
        for child in node.childNodes:
            yield from _written(child)
        yield f"</{node.tagName}>" if node.childNodes else ""
