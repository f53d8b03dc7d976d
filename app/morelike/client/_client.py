"""The client's entry: a server, and its collections."""

from collections.abc import Iterable

from morelike.client._collection import Collection, full_path
from morelike.client._listing import Item, Listing, listing_of
from morelike.client._resource import File
from morelike.client._transport import ClientError, Transport


class Client(Transport):
    """A morelike server, such as `Client("http://127.0.0.1:8000")`. Start from `collection`.

    `get`, `post`, `request`, `items`, `download` and `send_file` reach any route of the REST API.
    They take it without /api/v1, and their keyword arguments become the query string.
    """

    def collections(self) -> list[Collection]:
        """The oldest first."""
        return Collection._every(self)

    def collection(self, which: int | str | None = None) -> Collection:
        """The collection with that id or name, or else the first one."""
        if which is not None:
            return Collection._open(self, which)
        if not (every := self.collections()):
            raise ClientError("There is no collection yet. Add a folder, or press “Try the demo”.")
        return every[0]

    def add_folder(
        self,
        folder: File,
        *,
        name: str | None = None,
        encoder: str | None = None,
        wait: bool = True,
    ) -> Collection:
        """Index a folder of the server's machine. One that it knows already is scanned again."""
        body = {"folder": full_path(folder), "name": name, "encoder": encoder}
        collection = Collection._create(self, body)
        return collection.wait() if wait else collection

    def show(self, pictures: Iterable[Item]) -> Listing:
        """Make your own choice of pictures a list that shows as thumbnails."""
        return listing_of(self, list(pictures))

    def __repr__(self) -> str:
        return f"<Client of {self.url}>"
