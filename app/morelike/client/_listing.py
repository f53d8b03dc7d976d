"""A list that lies on the server, and is fetched only as far as it is read."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Self, overload

from morelike.client import _display
from morelike.client._transport import LONGEST_PAGE, ClientError, Transport

Item = dict[str, Any]
_SHORTEST_PAGE = 100


class Pages:
    """What has been fetched of one list. The list and all its slices share it."""

    def __init__(self, fetch: Callable[[int, int], Mapping[str, Any]]) -> None:
        """`fetch` takes an offset and a limit, and gives the API's `total` and `items`."""
        self._fetch = fetch
        self.first = fetch(0, _SHORTEST_PAGE)
        self.items: dict[int, Item] = dict(enumerate(self.first["items"]))

    def load(self, wanted: range) -> None:
        """Fetch the first of these positions, and as many of the others as suit one request."""
        gap = abs(wanted.step)
        wanted = wanted[: 1 if gap > _SHORTEST_PAGE else LONGEST_PAGE // gap]
        start, last = sorted((wanted[0], wanted[-1]))
        page = self._fetch(start, last + 1 - start)
        # Pages of two different rankings would repeat some pictures and leave out others.
        if _outline(self._fetch(0, _SHORTEST_PAGE)) != _outline(self.first):
            raise ClientError(
                "This list has changed since its first part was fetched. Ask for it again. To "
                "answer while you go through a list, make it whole first, with list(…)."
            )
        self.items.update(enumerate(page["items"], start))


def _outline(page: Mapping[str, Any]) -> tuple[int, list[int | None]]:
    return page["total"], [item.get("id") for item in page["items"]]


class Listing(Sequence[Item]):
    """A read-only list of dicts, such as pictures. In Jupyter it shows as thumbnails.

    Its length and its slices cost no request. `pandas.DataFrame(listing.records())` is a table.
    """

    def __init__(self, transport: Transport, pages: Pages, positions: range | None = None) -> None:
        self._transport, self._pages = transport, pages
        self._positions = range(pages.first["total"]) if positions is None else positions

    def records(self) -> list[Item]:
        """All of it, as plain dicts with the same keys, for `pandas.DataFrame` or `csv`.

        A field's own fields get columns, such as `left_path` or `votes_only_low`.
        """
        rows = [dict(_flat(item)) for item in self]
        names = dict.fromkeys(name for row in rows for name in row)
        # Such a field is null in some items, and must not keep a column of its own for those.
        parted = {name for item in self for name, value in item.items() if isinstance(value, dict)}
        return [{name: row.get(name) for name in names if name not in parted} for row in rows]

    def __len__(self) -> int:
        return len(self._positions)

    @overload
    def __getitem__(self, index: int) -> Item: ...

    @overload
    def __getitem__(self, index: slice) -> Self: ...

    def __getitem__(self, index: int | slice) -> Item | Self:
        if isinstance(index, slice):
            return type(self)(self._transport, self._pages, self._positions[index])
        if not -len(self) <= index < len(self):
            raise IndexError(f"There is no item {index} in a list of {len(self):,}.")
        return self._item(index, ahead=_SHORTEST_PAGE)

    def __iter__(self) -> Iterator[Item]:
        # The pages grow, so that a loop which stops early fetches little, and a long one seldom.
        return (self._item(at, ahead=max(_SHORTEST_PAGE, 4 * at)) for at in range(len(self)))

    def __reversed__(self) -> Iterator[Item]:
        return iter(self[::-1])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | Listing):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))

    def __repr__(self) -> str:
        return _display.as_text(self)

    def _repr_html_(self) -> str:
        return _display.as_html(self, self._transport)

    def _item(self, index: int, ahead: int) -> Item:
        position = self._positions[index]
        if position not in self._pages.items:
            self._pages.load(self._positions[index:][:ahead])
        return self._pages.items[position]


def _flat(item: Item, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in item.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}_")
        else:
            yield prefix + name, value


def pages_at(transport: Transport, route: str, query: Mapping[str, Any]) -> Pages:
    return Pages(lambda offset, limit: transport.get(route, offset=offset, limit=limit, **query))


def listing_of(transport: Transport, items: list[Item]) -> Listing:
    """Of items that are here already."""
    return Listing(transport, Pages(lambda offset, limit: {"total": len(items), "items": items}))
