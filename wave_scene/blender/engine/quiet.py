"""Holds back property updates and handlers while a change is half made."""

import contextlib
from collections.abc import Iterator

_depth = 0


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    global _depth
    _depth += 1
    try:
        yield
    finally:
        _depth -= 1


def is_quiet() -> bool:
    return _depth > 0
