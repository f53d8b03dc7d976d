"""A size-limited LRU cache for values that can be recomputed: kernel columns and fitted models."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, Protocol, TypeVar

import cachetools

_BYTES = 384 * 2**20
_ENTRY_BYTES = 2048  # Charged for each entry's key, which also limits the number of tiny entries.
_peek = cachetools.Cache.__getitem__  # Reads an entry without marking it as recently used.


class Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


Value = TypeVar("Value", bound=Sized)


class Cache:
    def __init__(self) -> None:
        self._values = cachetools.LRUCache[Hashable, Sized](
            _BYTES, lambda value: value.nbytes + _ENTRY_BYTES
        )
        self._lock = threading.Lock()
        self._is_closed = False
        self._coming: dict[Hashable, threading.Thread] = {}

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        if thread := self._coming.get(key):
            thread.join()
        value = self.recall(key)
        if value is None:
            value = compute()
            self.remember(key, value)
        return value

    def get_ahead(self, key: Hashable, compute: Callable[[], Sized]) -> None:
        """Begin to compute a value in the background, for a later `get`."""

        def work() -> None:
            try:
                self.remember(key, compute())
            finally:
                with self._lock:
                    del self._coming[key]

        with self._lock:
            if key not in self._values and key not in self._coming:
                (thread := threading.Thread(target=work, name="fitting ahead")).start()
                self._coming[key] = thread

    def recall(self, key: Hashable) -> Any:
        with self._lock:
            return self._values.get(key)

    def remember(self, key: Hashable, value: Sized) -> None:
        with self._lock:
            if value.nbytes + _ENTRY_BYTES <= _BYTES and not self._is_closed:
                self._values[key] = value

    def forget(self, kind: type | tuple[type, ...]) -> None:
        """Drop the values of that type, or of those."""
        with self._lock:
            for key in [key for key in self._values if isinstance(_peek(self._values, key), kind)]:
                del self._values[key]

    def close(self) -> None:
        """Empty the cache, and ignore whatever requests that are still running add later."""
        self._is_closed = True
        self.forget(object)
