"""Long work as a generator, which yields the share that is done and returns its result."""

from collections.abc import Generator
from typing import TypeVar

Result = TypeVar("Result")
Working = Generator[float, None, Result]


def finished(work: Working[Result]) -> Result:
    while True:
        try:
            next(work)
        except StopIteration as stop:
            return stop.value


def stage(work: Working[Result], start: float, end: float) -> Working[Result]:
    """`work` as the part of a longer job that runs from `start` to `end`."""
    while True:
        try:
            done = next(work)
        except StopIteration as stop:
            return stop.value
        yield start + (end - start) * done
