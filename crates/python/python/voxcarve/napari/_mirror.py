"""Writes into an array that others may write too.

napari sends no event when a script or another plugin assigns to part of `layer.data`. So the only
sure way to notice is to compare the array with a copy of what was last seen in it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._changes import Box

_SLAB_VOXELS = 1 << 20


class Mirror:
    def __init__(self, array: NDArray[Any]) -> None:
        self.array = array
        self._seen = array.copy(order="K")

    def matches(self, array: NDArray[Any]) -> bool:
        """Whether `array` holds what was last seen or written."""
        if (array.shape, array.dtype) != (self._seen.shape, self._seen.dtype):
            return False
        now = _bits(array)
        seen = _bits(self._seen)
        if seen.flags.f_contiguous:
            now = now.T
            seen = seen.T
        # Slabs keep the comparison's result small enough for the cache.
        step = max(1, _SLAB_VOXELS // seen[0].size)
        starts = range(0, len(seen), step)
        return all(np.array_equal(now[at : at + step], seen[at : at + step]) for at in starts)

    def write(self, box: Box, values: NDArray[Any]) -> None:
        """Write a box, except for voxels that someone else has changed in the meantime."""
        target = self.array[box.slices]
        seen = self._seen[box.slices]
        is_untouched = _bits(target) == _bits(seen)
        seen[...] = values
        np.copyto(target, seen, where=True if is_untouched.all() else is_untouched)


def _bits(array: NDArray[Any]) -> NDArray[Any]:
    # As bits, NaN equals itself.
    return array.view(f"u{array.itemsize}")
