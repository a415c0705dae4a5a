"""Large things that a process keeps for each project."""

import threading
import weakref
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Same:
    """In a stamp, it stands for this very object, without keeping it in memory."""

    def __init__(self, thing: object) -> None:
        self._thing = weakref.ref(thing)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Same) and self._thing() is other._thing()


class Latest(Generic[Value]):
    """One value for each owner. `lru_cache` would keep the outdated ones beside it."""

    def __init__(self, *, owners: int) -> None:
        self._most = owners
        self._kept: dict[Hashable, tuple[object, Value]] = {}
        self._lock = threading.Lock()

    def get(self, owner: Hashable, stamp: object, make: Callable[[], Value]) -> Value:
        """The kept value, or a new one if the stamp has changed."""
        kept = self._kept.get(owner)
        if kept is None or kept[0] != stamp:
            kept = None
            self.forget(owner)  # Its memory is free before the new one is made.
            kept = stamp, make()
        with self._lock:
            self._kept.pop(owner, None)
            self._kept[owner] = kept
            if len(self._kept) > self._most:
                del self._kept[next(iter(self._kept))]
        return kept[1]

    def forget(self, owner: Hashable) -> None:
        with self._lock:
            self._kept.pop(owner, None)
