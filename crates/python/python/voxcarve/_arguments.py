"""Checks of plain arguments, with errors that name them."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

HIGHEST_LABEL = 2**32 - 1


def whole_number(name: str, given: object, least: int, greatest: int) -> int:
    if isinstance(given, bool) or not isinstance(given, Integral):
        raise TypeError(f"{name} must be a whole number, not {given!r}")
    if not least <= int(given) <= greatest:
        raise ValueError(f"{name} must be from {least} to {greatest}, not {given}")
    return int(given)


def finite_numbers(name: str, given: ArrayLike, count: int) -> list[float]:
    numbers = np.asarray(given)
    if numbers.dtype.kind not in "iuf" or numbers.size != count or not np.isfinite(numbers).all():
        raise ValueError(f"{name} must be {count} finite number{'s' * (count > 1)}, not {given!r}")
    return [float(number) for number in numbers.flat]
