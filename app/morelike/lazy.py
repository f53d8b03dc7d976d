"""A cached property that takes no lock.

In Python 3.11, functools.cached_property has one lock for all the instances of a class, so one
slow search would hold up every other. Without a lock, two threads may both compute the value.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

_Value = TypeVar("_Value")


class lazy(Generic[_Value]):
    def __init__(self, compute: Callable[[Any], _Value]) -> None:
        self._compute = compute

    def __get__(self, instance: object, owner: type | None = None) -> _Value:
        # From now on Python finds the instance's own attribute, and does not call this again.
        return vars(instance).setdefault(self._compute.__name__, self._compute(instance))
