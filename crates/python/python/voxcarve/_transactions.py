"""What every editor and document does alike with a gesture."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from ._changes import Changes


class _Transactions:
    def begin(self) -> None:
        raise NotImplementedError

    def commit(self) -> None:
        raise NotImplementedError

    def cancel(self) -> Changes:
        raise NotImplementedError

    @contextmanager
    def transaction(self) -> Iterator[Self]:
        """`begin`, and then `commit`, or `cancel` if the block or the commit raises."""
        self.begin()
        try:
            yield self
            self.commit()
        except BaseException:
            self.cancel()
            raise
