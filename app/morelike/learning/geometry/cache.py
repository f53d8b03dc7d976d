"""A bounded store of what can be worked out again: kernel columns and fitted models."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, Protocol, TypeVar

from cachetools import LRUCache

_BYTES = 384 * 2**20
_ENTRY_BYTES = 2048  # For its key, so that tiny values cannot pile up without end.


class Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


Value = TypeVar("Value", bound=Sized)


class Cache:
    def __init__(self) -> None:
        self._values: LRUCache[Hashable, Sized] = LRUCache(
            _BYTES, lambda value: value.nbytes + _ENTRY_BYTES
        )
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        value = self.recall(key)
        if value is None:
            value = compute()
            self.remember(key, value)
        return value

    def recall(self, key: Hashable) -> Any:
        with self._lock:
            return self._values.get(key)

    def remember(self, key: Hashable, value: Sized) -> None:
        if value.nbytes + _ENTRY_BYTES <= _BYTES:
            with self._lock:
                self._values[key] = value
