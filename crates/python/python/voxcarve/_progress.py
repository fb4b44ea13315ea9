"""Showing how far long work has come."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

OnProgress = Callable[[float], object]
Progress = bool | OnProgress


@contextmanager
def shown(progress: Progress, doing: str) -> Iterator[OnProgress | None]:
    """Turn a `progress` argument into the function, if any, that the native module reports to."""
    if callable(progress):
        yield progress
    elif progress is False:
        yield None
    elif progress is True:
        try:
            yield lambda fraction: _write(f"\r{doing}: {fraction:.0%}")
        finally:
            _write("\n")
    else:
        raise TypeError(f"progress must be True, False or a function, not {progress!r}")


def _write(text: str) -> None:
    print(text, end="", file=sys.stderr, flush=True)
