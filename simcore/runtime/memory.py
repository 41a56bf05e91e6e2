"""A bounded memory, in which things that were wanted only once cannot push out those that are wanted again."""

from collections.abc import Hashable
from typing import Generic, TypeVar

from cachetools import LRUCache

T = TypeVar("T")

OVERHEAD = 4096  # bytes counted for an entry's key and bookkeeping, so that tiny values are bounded too


class Memory(Generic[T]):
    """Two least-recently-used lists. A second request moves an entry from the first to the second. Not thread-safe."""

    def __init__(self, new_bytes: int, reused_bytes: int) -> None:
        self._new: LRUCache[Hashable, tuple[T, int]] = LRUCache(new_bytes, getsizeof=lambda entry: entry[1])
        self._reused: LRUCache[Hashable, tuple[T, int]] = LRUCache(reused_bytes, getsizeof=lambda entry: entry[1])

    def get(self, key: Hashable) -> T | None:
        entry = self._reused.get(key) or self._new.get(key)
        if entry is None:
            return None
        value, size = entry
        if key in self._new and size <= self._reused.maxsize:
            self._reused[key] = self._new.pop(key)
        return value

    def put(self, key: Hashable, value: T, size: int) -> None:
        """A value that is too large for the first list is not kept."""
        self._reused.pop(key, None)
        self._new.pop(key, None)
        if size + OVERHEAD <= self._new.maxsize:
            self._new[key] = value, size + OVERHEAD
