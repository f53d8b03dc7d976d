"""The Python client of the REST API. It is public, and needs only the standard library."""

import http.client
import json
import select
import threading
import uuid
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

_LONGEST_LIST = 10_000


class ClientError(Exception):
    """A request failed. `status` and `code` are the server's, or None if no server answered."""

    def __init__(self, message: str, status: int | None = None, code: str | None = None) -> None:
        super().__init__(message)
        self.status, self.code = status, code


class Client:
    """Routes are given without /api/v1, and keyword arguments become the query string."""

    def __init__(self, url: str, token: str | None = None) -> None:
        self.url = url.rstrip("/")
        self._address = urlsplit(self.url)
        if self._address.scheme not in ("http", "https") or not self._address.hostname:
            raise ClientError(f"{url!r} is not an address such as http://127.0.0.1:8000.")
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._local = threading.local()  # Each thread keeps its own connection alive.

    def request(self, method: str, route: str, body: Any = None, **query: Any) -> Any:
        """Send `body` as JSON, and give the reply's JSON, or None if the reply is empty."""
        content = None if body is None else json.dumps(body).encode()
        return json.loads(self._call(method, route, query, content) or "null")

    def get(self, route: str, **query: Any) -> Any:
        return self.request("GET", route, **query)

    def post(self, route: str, body: Any = None, **query: Any) -> Any:
        return self.request("POST", route, body, **query)

    def items(self, route: str, **query: Any) -> list[Any]:
        """All the items of a list, however many requests that takes."""
        items: list[Any] = []
        while True:
            page = self.get(route, limit=_LONGEST_LIST, offset=len(items), **query)
            items += page["items"]
            if len(items) >= page["total"] or not page["items"]:
                return items

    def download(self, route: str, **query: Any) -> bytes:
        return self._call("GET", route, query)

    def send_file(self, route: str, content: bytes, name: str = "file", **query: Any) -> Any:
        """Post a picture, a table or a saved model. Error messages call it by `name`."""
        boundary = uuid.uuid4().hex
        part = f'Content-Disposition: form-data; name="file"; filename="{quote(name)}"'
        form = f"--{boundary}\r\n{part}\r\n\r\n".encode() + content
        form += f"\r\n--{boundary}--\r\n".encode()
        media_type = f"multipart/form-data; boundary={boundary}"
        return json.loads(self._call("POST", route, query, form, media_type))

    def _call(
        self,
        method: str,
        route: str,
        query: dict[str, Any],
        content: bytes | None = None,
        media_type: str = "application/json",
    ) -> bytes:
        path = f"{self._address.path}/api/v1{route}"
        if given := {name: value for name, value in query.items() if value is not None}:
            path += ("&" if "?" in route else "?") + urlencode(given, doseq=True)
        status, reply = self._send(method, path, content, {"Content-Type": media_type})
        if status < 300:
            return reply
        try:
            error = json.loads(reply)["error"]
            raise ClientError(error["message"], status, error["code"])
        except (ValueError, KeyError, TypeError):
            message = f"{self.url} replied {status}, but not as morelike does. Check the address."
            raise ClientError(message, status) from None

    def _send(
        self, method: str, path: str, content: bytes | None, headers: dict[str, str]
    ) -> tuple[int, bytes]:
        secure = self._address.scheme == "https"
        connect = http.client.HTTPSConnection if secure else http.client.HTTPConnection
        connection = vars(self._local).get("connection") or connect(self._address.netloc)
        self._local.connection = connection
        if connection.sock and select.select([connection.sock], [], [], 0)[0]:
            connection.close()  # The server has hung up on an idle connection. This one reopens.
        try:
            connection.request(method, path, content, self._headers | headers)
            reply = connection.getresponse()
            return reply.status, reply.read()
        except (OSError, http.client.HTTPException) as error:
            connection.close()
            message = f"Nothing answers at {self.url} ({error}). Start “morelike serve” first."
            raise ClientError(message) from error
