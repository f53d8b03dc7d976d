"""Reads the date and the keywords in IPTC records, which are older than XMP and Unicode."""

import re
from collections.abc import Collection, Iterator, Sequence

_KEYWORD = (2, 25)
_CUT_AT = 60  # A keyword has room for 64 bytes, and some programs cut it between characters.
# Programs wrote their system's encoding, and seldom said which. The first is the likeliest.
_ENCODINGS = (
    *("cp1252", "utf-8", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("cp1258", "cp874", "cp932", "gbk", "cp949", "cp950", "euc-jp", "koi8-r", "iso8859-2"),
    *("iso8859-5", "iso8859-7", "mac-roman", "mac-latin2", "mac-cyrillic", "mac-greek"),
)


def date(records: bytes) -> bytes | None:
    """Records 2:55 and 2:60 hold the day and the time, in eight and six digits."""
    day = re.search(rb"\x1c\x02\x37\0.(\d{8})", records)
    time = re.search(rb"\x1c\x02\x3c\0[\x06-\x0b](\d{6})", records)
    return day[1] + b" " + (time[1] if time else b"") if day else None


def keywords(records: bytes) -> Iterator[bytes]:
    at = records.find(b"\x1c")  # Photoshop's wrapping may come first.
    while at >= 0 and len(header := records[at : at + 5]) == 5:
        start = at + 5
        end = start + int.from_bytes(header[3:])
        if tuple(header[1:3]) == _KEYWORD:
            yield records[start:end].strip(b"\0 ")
        at = records.find(b"\x1c", end if header[1] in (1, 2) else at + 1)


def others(encoded: Sequence[bytes], known: Collection[str]) -> list[str]:
    """Those keywords that are not among the `known` ones, which the file has in Unicode too.

    The encoding in which the most of them are known is taken for that of the rest.
    """

    def unknown(encoding: str) -> list[bytes]:
        twins = [each.encode(encoding, "replace") for each in known]  # "?" for what it lacks.
        starts = {twin[:_CUT_AT] for twin in twins}
        return [each for each in encoded if each[:_CUT_AT] not in starts]

    is_plain = all(map(str.isascii, known))
    encoding = _ENCODINGS[0] if is_plain else min(_ENCODINGS, key=lambda e: len(unknown(e)))
    return [_decoded(each, encoding) for each in unknown(encoding)]


def _decoded(keyword: bytes, encoding: str) -> str:
    try:
        return keyword.decode()
    except UnicodeDecodeError:
        return keyword.decode(_ENCODINGS[0] if encoding == "utf-8" else encoding, "replace")
