"""A bounded memory, in which things that were wanted only once cannot push out those that are wanted again."""

from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Memory(Generic[T]):
    """Two least-recently-used lists. A second request moves an entry from the first to the second. Not thread-safe."""

    def __init__(self, most_new: int, most_reused: int) -> None:
        self.most_new, self.most_reused = most_new, most_reused
        self.new: OrderedDict[Hashable, T] = OrderedDict()
        self.reused: OrderedDict[Hashable, T] = OrderedDict()

    def get(self, key: Hashable) -> T | None:
        if (value := self._take(key)) is not None:
            _keep(self.reused, key, value, self.most_reused)
        return value

    def put(self, key: Hashable, value: T) -> None:
        self._take(key)
        _keep(self.new, key, value, self.most_new)

    def _take(self, key: Hashable) -> T | None:
        return self.reused.pop(key, self.new.pop(key, None))


def _keep(entries: OrderedDict[Hashable, T], key: Hashable, value: T, most: int) -> None:
    entries[key] = value
    if len(entries) > most:
        entries.popitem(last=False)
