"""An album, as the client gives it."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from morelike.client._listing import Item, Listing
from morelike.client._resource import File, Picture, Sort, WithHistory


class Album(WithHistory):
    """An ordered list of a collection's pictures: fixed, or else following a subject."""

    _kind = "album"

    def pictures(self, *, sort: Sort = "added") -> Listing:
        """By default in the album's order."""
        return self._list("images", sort=sort)

    def odd_ones_out(self) -> Listing:
        """Its pictures that are least like the rest, the oddest first."""
        return self._list("odd-ones-out")

    def add(self, pictures: Picture | Iterable[Picture]) -> None:
        """Put them at the end. A picture that is in the album already keeps its place."""
        self._transport.post(f"{self._route}/images", {"image_ids": self._ids_of(pictures)})

    def remove(self, pictures: Picture | Iterable[Picture]) -> None:
        """Take them out of the album."""
        self._transport.post(f"{self._route}/images/remove", {"image_ids": self._ids_of(pictures)})

    def new(self) -> Listing:
        """The pictures that have come to a live album, and that are not confirmed yet."""
        return self._list("new")

    def confirm(
        self,
        keep: Picture | Iterable[Picture] = (),
        *,
        leave_out: Picture | Iterable[Picture] = (),
    ) -> None:
        """Say which new pictures belong. Its subject learns from that, where it can."""
        body = {"keep": self._ids_of(keep), "leave_out": self._ids_of(leave_out)}
        self._transport.post(f"{self._route}/new", body)

    def export(
        self,
        file: File,
        *,
        format: str | None = None,
        sort: Sort | None = None,
        first: int | None = None,
        reverse: bool = False,
        keyword: str | Sequence[str] | None = None,
        rating: int | None = None,
        overwrite: bool = False,
    ) -> Path:
        """Write it to a .csv, .json, .zip or .txt file. `keyword` and `rating` are for XMP."""
        return self._export(
            file,
            overwrite,
            format,
            sort=sort,
            first=first,
            reverse=reverse,
            keyword=keyword,
            rating=rating,
        )

    def write_sidecars(
        self,
        *,
        sort: Sort | None = None,
        first: int | None = None,
        reverse: bool = False,
        keyword: str | Sequence[str] | None = None,
        rating: int | None = None,
    ) -> Item:
        """Write keywords and stars into the sidecars beside the pictures, on the server.

        The reply has what was `written` and `left_alone`. The collection can `undo_sidecars`.
        """
        return self._write_sidecars(keyword, sort=sort, first=first, reverse=reverse, rating=rating)
