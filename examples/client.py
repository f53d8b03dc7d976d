"""For scripts that began as copies of the earlier examples. New ones use `morelike.Client`."""

import os
import sys
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[1] / "app"))  # In case it is not installed.

import morelike


class Client(morelike.Client):
    def __init__(self, server: str) -> None:
        super().__init__(server, os.environ.get("MORELIKE_TOKEN"))
        self.server = self.url

    def call(self, route: str, body: dict[str, Any] | None = None) -> Any:
        """GET the route, or POST `body` to it."""
        try:
            return self.request("GET" if body is None else "POST", route, body)
        except morelike.ClientError as error:
            sys.exit(str(error))

    def collection_id(self, name: str | None) -> int:
        """The collection with that name, or the first one."""
        for collection in self.call("/collections")["items"]:
            if name in (None, collection["name"]):
                return collection["id"]
        sys.exit("There is no such collection. Add a folder, or press “Try the demo”.")
