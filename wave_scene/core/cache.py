"""Every cache is made here. Each is bounded, and what fills one must have no side effect."""

import functools
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar, cast

Value = TypeVar("Value")
Function = TypeVar("Function", bound=Callable[..., Any])

_clearers: list[Callable[[], None]] = []


def cached(size: int) -> Callable[[Function], Function]:
    """Decorate a pure function, to keep its last `size` results."""

    def decorate(function: Function) -> Function:
        wrapper = functools.lru_cache(size)(function)
        _clearers.append(wrapper.cache_clear)
        return cast(Function, wrapper)

    return decorate


class Memo(Generic[Value]):
    """Keeps the `size` values that were asked for last. It goes with the cached object that has it."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: dict[Hashable, Value] = {}

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        value = self._values.pop(key) if key in self._values else make()
        self._values[key] = value
        if len(self._values) > self._size:
            del self._values[next(iter(self._values))]
        return value

    def clear(self) -> None:
        self._values.clear()


class Recent(Memo[Value]):
    """A module's cache, where the key is not the arguments that make the value."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        _clearers.append(self.clear)


def clear_all() -> None:
    """Free the memory. No result changes."""
    for clear in _clearers:
        clear()
