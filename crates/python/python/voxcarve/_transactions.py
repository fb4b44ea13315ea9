"""What every editor and document does alike with a gesture."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from ._changes import Changes
from ._errors import Error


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


class _TransactionState:
    """Remembers `begin`, since a native document opens its transaction only at the first update."""

    _in_transaction = False

    def _require_transaction(self) -> None:
        if not self._in_transaction:
            raise Error("no transaction is open; call begin first")

    def _require_no_transaction(self) -> None:
        if self._in_transaction:
            raise Error("a transaction is open; commit or cancel it first")
