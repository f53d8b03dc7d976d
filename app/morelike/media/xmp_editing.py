"""Adds keywords and a star rating to an XMP packet, and keeps all else that it holds."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any
from xml.parsers.expat import ExpatError
from xml.sax.saxutils import escape, quoteattr

from defusedxml import minidom  # type: ignore[import-untyped]

from morelike.media import xmp
from morelike.media.source import Unreadable
from morelike.media.tags import Tags, cleaned_keyword
from morelike.media.xmp import RDF

_EMPTY = f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{RDF}"/></x:xmpmeta>'.encode()
_XMLNS = "http://www.w3.org/2000/xmlns/"
_EVENT = "http://ns.adobe.com/xap/1.0/sType/ResourceEvent#"
_MOST_PARTS = 500_000  # Each tag and attribute takes a hundred times its size in memory.
_CATEGORIES = "acdsee:categories"  # ACDSee's keywords, as a text with tags of its own.


class Packet:
    """Properties are named as in "xmp:Rating". Raises Unreadable if any of it would be lost."""

    def __init__(self, content: bytes | None) -> None:
        self._given = content or b""
        content = self._given.strip(b"\0 \t\r\n") or _EMPTY
        if len(content) > xmp.MAX_BYTES or content.count(b"<") + content.count(b"=") > _MOST_PARTS:
            raise Unreadable("Its XMP is too large.")
        try:
            document = minidom.parseString(content, forbid_dtd=True)
            self._root, self._unedited = document.documentElement, _xml(document.documentElement)
            found = document.getElementsByTagNameNS(RDF, "RDF")
        except (ExpatError, LookupError) as error:
            raise Unreadable(f"Its XMP is damaged ({error}).") from None
        except (ValueError, RecursionError):
            raise Unreadable(
                "Its XMP has a document type, an odd encoding or endless nesting, as no editor's "
                "does."
            ) from None
        if not found:
            raise Unreadable("It holds no XMP.")
        self._rdf = found[0]
        self.tags = Tags()  # What it said before any edit.
        self.tags.add_xmp(self._unedited.encode())

    def content(self) -> bytes:
        """The very bytes that were given, if no edit has changed anything."""
        if (edited := _xml(self._root)) == self._unedited and self._given:
            return self._given
        start = '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>'
        return f'{start}\n{edited}\n<?xpacket end="w"?>'.encode()

    def set(self, name: str, value: object) -> None:
        for node in self._named(name) or [self._new(name)]:
            _set_text(node, str(value))

    def remove(self, is_unwanted: Callable[[str], bool]) -> None:
        for name, node in self._properties():
            if is_unwanted(name):
                _detach(node)

    def sign(self) -> None:
        """Its history becomes that morelike made it."""
        self.remove(lambda name: name == "xmpMM:History")
        event = _add(_add(self._new("xmpMM:History"), RDF, "rdf:Seq"), RDF, "rdf:li")
        event.setAttributeNS(_XMLNS, "xmlns:stEvt", _EVENT)
        event.setAttributeNS(_EVENT, "stEvt:action", "created")
        event.setAttributeNS(_EVENT, "stEvt:softwareAgent", "morelike")

    def rate(self, stars: int) -> None:
        """From 0 to 5, or −1 for a reject. Every program's field then says the same."""
        for name, node in self._properties():
            if name in xmp.RATINGS:
                _set_text(node, str(xmp.RATINGS[name][max(stars, 0)]))
            elif name in xmp.REJECTS and (_text(node).lower() == xmp.REJECTS[name]) != (stars < 0):
                _detach(node)
        self.set(xmp.RATING, stars)

    def flag(self, flag: xmp.Flag) -> None:
        self.remove(lambda name: name in xmp.PICKS and name not in xmp.FLAGS[flag])
        for name, value in xmp.FLAGS[flag].items():
            self.set(name, value.title())  # XMP writes "True" and "False".

    def note_shown_stars(self, stars: int | None) -> None:
        note = f"{xmp.SHOWN_STARS} {'none' if stars is None else stars}"
        self._root.insertBefore(self._root.ownerDocument.createComment(note), self._root.firstChild)

    def forget_shown_stars(self) -> None:
        for node in list(self._root.childNodes):
            if node.nodeType == node.COMMENT_NODE and node.data.startswith(xmp.SHOWN_STARS):
                _detach(node)

    def add_keywords(self, keywords: Sequence[str]) -> None:
        """To every list that it has, since editors differ on which one they read."""
        held = self.tags.keywords()
        if not (new := [each for each in keywords if cleaned_keyword(each) not in held]):
            return
        if not self._named(xmp.SUBJECT):
            self._extend(xmp.SUBJECT, self._new(xmp.SUBJECT), held)  # It must hide none of them.
        for name, node in self._properties():
            if name in xmp.KEYWORD_LISTS:
                self._extend(name, node, new)
            elif name == _CATEGORIES and "<Category" in (text := _text(node)):
                added = "".join(f'<Category Assigned="1">{escape(k)}</Category>' for k in new)
                _set_text(node, text.replace("</Categories>", f"{added}</Categories>"))

    def keep_only_keywords(self, keywords: Collection[str]) -> None:
        removed = {each for each in self.tags.keywords() if each not in keywords}
        for name, node in self._properties() if removed else ():
            if name in xmp.KEYWORD_LISTS:
                for item in [li for bag in _bags(node) for li in _children(bag, "li")] or [node]:
                    if removed & _keywords_in(item, name):
                        _detach(item)

    def _properties(self) -> list[tuple[str, Any]]:
        """Each is an element, or an attribute of a description."""
        return [
            (xmp.name_of(node.namespaceURI, node.localName), node)
            for description in _children(self._rdf, "Description")
            for node in (*description.attributes.values(), *description.childNodes)
            if node.localName
        ]

    def _named(self, name: str) -> list[Any]:
        return [node for each, node in self._properties() if each == name]

    def _new(self, name: str) -> Any:
        """In a description of its own, whose prefixes cannot clash with those of the packet."""
        prefix, others = name.partition(":")[0], _children(self._rdf, "Description")
        description = _add(self._rdf, RDF, "rdf:Description")
        description.setAttributeNS(_XMLNS, "xmlns:rdf", RDF)
        description.setAttributeNS(_XMLNS, f"xmlns:{prefix}", xmp.NAMESPACES[prefix])
        about = others[0].getAttributeNS(RDF, "about") if others else ""
        description.setAttributeNS(RDF, "rdf:about", about)
        return _add(description, xmp.NAMESPACES[prefix], name)

    def _extend(self, name: str, listing: Any, keywords: Sequence[str]) -> None:
        if not _bags(listing):  # Some programs write a lone keyword with no list around it.
            keywords = [_text(listing), *keywords]
            if listing.nodeType == listing.ATTRIBUTE_NODE:
                _detach(listing)
                listing = self._new(name)
            listing.childNodes[:] = []
            _add(listing, RDF, "rdf:Bag").setAttributeNS(_XMLNS, "xmlns:rdf", RDF)
        bag = _bags(listing)[0]
        held = {""}.union(*(_keywords_in(item, name) for item in _children(bag, "li")))
        for keyword in keywords:
            if cleaned_keyword(keyword) not in held:
                held.add(cleaned_keyword(keyword))
                _set_text(_add(bag, RDF, f"{bag.prefix}:li" if bag.prefix else "li"), keyword)


def _keywords_in(item: Any, list_name: str) -> set[str]:
    """The item as a whole, and its last level."""
    return {cleaned_keyword(each) for each in (_text(item), xmp.keyword_in(_text(item), list_name))}


def _bags(listing: Any) -> list[Any]:
    return _children(listing, "Bag") + _children(listing, "Seq")


def _children(parent: Any, name: str) -> list[Any]:
    return [n for n in parent.childNodes if (n.namespaceURI, n.localName) == (RDF, name)]


def _text(node: Any) -> str:
    return "".join(child.nodeValue or "" for child in node.childNodes).strip()


def _set_text(node: Any, text: str) -> None:
    if node.nodeType == node.ATTRIBUTE_NODE:
        node.value = text
    else:
        node.childNodes[:] = []
        node.appendChild(node.ownerDocument.createTextNode(text))


def _add(parent: Any, namespace: str, name: str) -> Any:
    return parent.appendChild(parent.ownerDocument.createElementNS(namespace, name))


def _detach(node: Any) -> None:
    if node.nodeType == node.ATTRIBUTE_NODE:
        node.ownerElement.removeAttributeNode(node)
    else:
        node.parentNode.removeChild(node)


def _xml(root: Any) -> str:
    return "".join(_written(root))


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
