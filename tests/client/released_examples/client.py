"""The little that the examples need to call morelike's REST API. Standard library only."""

import json
import os
import sys
import urllib.error
import urllib.request
from typing import Any


class Client:
    def __init__(self, server: str) -> None:
        self.server = server.rstrip("/")

    def call(self, route: str, body: dict[str, Any] | None = None) -> Any:
        """GET the route, or POST `body` to it."""
        request = urllib.request.Request(
            f"{self.server}/api/v1{route}",
            data=None if body is None else json.dumps(body).encode(),
            headers={"Content-Type": "application/json"},
        )
        if token := os.environ.get("MORELIKE_TOKEN"):
            request.add_unredirected_header("Authorization", f"Bearer {token}")
        try:
            with urllib.request.urlopen(request) as reply:
                return json.load(reply)
        except urllib.error.HTTPError as error:
            sys.exit(json.load(error)["error"]["message"])
        except urllib.error.URLError:
            sys.exit(f"Nothing answers at {self.server}. Start “morelike serve” first.")

    def collection_id(self, name: str | None) -> int:
        """The collection with that name, or the first one."""
        for collection in self.call("/collections")["items"]:
            if name in (None, collection["name"]):
                return collection["id"]
        sys.exit("There is no such collection. Add a folder, or press “Try the demo”.")
