"""Requests and replies: the layer of the client that knows HTTP, and no route."""

import http.client
import json
import select
import threading
import uuid
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

LONGEST_PAGE = 10_000
_BYTES_A_PIECE = 2**20


class ClientError(Exception):
    """A request failed. `status` and `code` are the server's, or None if it refused nothing."""

    def __init__(self, message: str, status: int | None = None, code: str | None = None) -> None:
        super().__init__(message)
        self.status, self.code = status, code


class Transport:
    """Routes are given without /api/v1, and keyword arguments become the query string."""

    def __init__(self, url: str, token: str | None = None) -> None:
        self.url = url.rstrip("/")
        self._address = urlsplit(self.url)
        if self._address.scheme not in ("http", "https") or not self._address.hostname:
            raise ClientError(f"{url!r} is not an address such as http://127.0.0.1:8000.")
        # A token from a file ends in a line break, and http.client's refusal would print it.
        self._headers = {"Authorization": f"Bearer {token.strip()}"} if token else {}
        self._local = threading.local()  # Each thread keeps its own connection alive.

    def request(self, method: str, route: str, body: Any = None, **query: Any) -> Any:
        """Send `body` as JSON, and give the reply's JSON, or None if the reply is empty."""
        content = None if body is None else json.dumps(body, default=as_json).encode()
        return json.loads(self._call(method, route, query, content) or "null")

    def get(self, route: str, **query: Any) -> Any:
        """The JSON at that route."""
        return self.request("GET", route, **query)

    def post(self, route: str, body: Any = None, **query: Any) -> Any:
        """Post `body` as JSON, and give the reply's JSON."""
        return self.request("POST", route, body, **query)

    def items(self, route: str, **query: Any) -> list[Any]:
        """All the items of a list, however many requests that takes."""
        items: list[Any] = []
        while True:
            page = self.get(route, limit=LONGEST_PAGE, offset=len(items), **query)
            items += page["items"]
            if len(items) >= page["total"] or not page["items"]:
                return items

    def download(self, route: str, **query: Any) -> bytes:
        """The bytes of an export, a saved model or a picture."""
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
        query: Mapping[str, Any],
        content: bytes | None = None,
        media_type: str = "application/json",
    ) -> bytes:
        path = self._path(route, query)
        status, reply = self._send(method, path, content, {"Content-Type": media_type})
        if status >= 300:
            raise self._refusal(status, reply)
        return reply

    def _send(
        self, method: str, path: str, content: bytes | None, headers: dict[str, str]
    ) -> tuple[int, bytes]:
        with self._connection() as connection:
            connection.request(method, path, content, self._headers | headers)
            reply = connection.getresponse()
            return reply.status, reply.read()

    def _pieces(self, route: str, query: Mapping[str, Any]) -> Generator[bytes, None, None]:
        """A download that may be too large for the memory."""
        with self._connection() as connection:
            connection.request("GET", self._path(route, query), headers=self._headers)
            reply = connection.getresponse()
            if reply.status >= 300:
                raise self._refusal(reply.status, reply.read())
            while piece := reply.read(_BYTES_A_PIECE):
                yield piece
            if reply.length:  # Reading in pieces does not notice a reply that is cut short.
                raise http.client.IncompleteRead(b"", reply.length)

    def _path(self, route: str, query: Mapping[str, Any]) -> str:
        path = f"{self._address.path}/api/v1{route}"
        if given := without_none(query):
            path += ("&" if "?" in route else "?") + urlencode(given, doseq=True)
        return path

    def _refusal(self, status: int, reply: bytes) -> ClientError:
        try:
            error = json.loads(reply)["error"]
            return ClientError(error["message"], status, error["code"])
        except (ValueError, KeyError, TypeError):
            message = f"{self.url} replied {status}, but not as morelike does. Check the address."
            return ClientError(message, status)

    @contextmanager
    def _connection(self) -> Iterator[http.client.HTTPConnection]:
        secure = self._address.scheme == "https"
        connect = http.client.HTTPSConnection if secure else http.client.HTTPConnection
        connection = vars(self._local).get("connection") or connect(self._address.netloc)
        self._local.connection = connection
        if connection.sock and select.select([connection.sock], [], [], 0)[0]:
            connection.close()  # The server has hung up on an idle connection. This one reopens.
        try:
            yield connection
        except BaseException as error:
            connection.close()  # Half a request, as after Ctrl+C, would spoil the next one.
            if isinstance(error, http.client.IncompleteRead):
                raise ClientError(f"The reply of {self.url} broke off. Try again.") from error
            if isinstance(error, OSError | http.client.HTTPException):
                message = f"Nothing answers at {self.url} ({error}). Start “morelike serve” first."
                raise ClientError(message) from error
            raise


def without_none(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def as_json(value: Any) -> Any:
    """Dates, and the numbers and arrays of NumPy and pandas, which json does not know."""
    if isinstance(value, date):
        return value.isoformat()
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")
