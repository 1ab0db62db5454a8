"""Keeps reference values that depend only on a lesson's data, so a class shares the work."""

import hashlib
import pickle
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class LruCache:
    """Keeps the `size` values used most recently. Test cells take turns, so it needs no lock."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: OrderedDict[Hashable, Any] = OrderedDict()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._values

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._values:
            self._values[key] = make()
        self._values.move_to_end(key)
        value = self._values[key]
        if len(self._values) > self._size:
            self._values.popitem(last=False)
        return value

    def clear(self) -> None:
        self._values.clear()


def fingerprint(*parts: Any) -> bytes:
    """A key for an author's tables and options. Nothing is ever unpickled."""
    return hashlib.sha256(pickle.dumps(parts, protocol=5)).digest()
