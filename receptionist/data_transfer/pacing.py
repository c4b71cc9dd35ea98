"""Long work that leaves room for live calls."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
_STRETCH_SECONDS = 0.004


def paced(items: Iterable[T]) -> Iterator[T]:
    """Rests between stretches: a busy thread makes every other one wait for the interpreter after each query."""
    rested = time.monotonic()
    for item in items:
        yield item
        if time.monotonic() - rested > _STRETCH_SECONDS:
            time.sleep(_STRETCH_SECONDS)
            rested = time.monotonic()
