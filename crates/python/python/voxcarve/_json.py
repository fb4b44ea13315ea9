"""Turns an edit or a recipe into text for the native module, with its boolean arrays beside it."""

import json
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._edits import Action, Region
from ._errors import RecipeError
from ._gpu import dtype_name, gpu_of, is_on_gpu
from ._inputs import Json, bytes_of, fortran_copy, on_host, one_frame

NativeMask = _native.BorrowedArray | NDArray[np.uint8]
SharesGpu = Callable[[_native.BorrowedArray], bool]


class Encoded(NamedTuple):
    text: str
    # Each boolean array, under the name of the volume that stands for it in the text.
    masks: list[tuple[str, NativeMask]]


def encoded(
    value: Json, what: str, shape: tuple[int, ...], shares_gpu: SharesGpu | None = None
) -> Encoded:
    """`shape` is the scan's. A mask stays on its GPU if `shares_gpu` says that edits run there."""
    if not isinstance(value, Mapping):
        raise TypeError(f"the {what} must be a dict, not a {type(value).__name__}")
    arrays: dict[int, tuple[str, Any]] = {}

    def plain(part: Any) -> object:
        if isinstance(part, Region | Action):
            return part.json
        if isinstance(part, Mapping):
            return dict(part)
        if _is_mask(part):
            name, _ = arrays.setdefault(id(part), (f"<array {len(arrays) + 1}>", part))
            return {"volume": {"name": name, "min": 0.5}}
        if hasattr(part, "tolist"):
            return part.tolist()
        raise TypeError(f"a recipe cannot hold a {type(part).__name__}")

    try:
        text = json.dumps(value, default=plain, allow_nan=False)
    except (ValueError, RecursionError):
        raise RecipeError(
            f"the {what} must have only finite numbers, and must not contain itself; "
            "for a range with no end, leave that bound out"
        ) from None
    masks = [(name, _native_mask(array, shape[:3], shares_gpu)) for name, array in arrays.values()]
    return Encoded(text, masks)


def _is_mask(part: Any) -> bool:
    """Lists of points have two axes, so anything with more was meant for a region."""
    if not hasattr(part, "__dlpack__"):
        return False
    return not hasattr(part, "tolist") or part.ndim > 2 or dtype_name(part) == "bool"


def _native_mask(array: Any, shape: tuple[int, ...], shares_gpu: SharesGpu | None) -> NativeMask:
    if not is_on_gpu(array):
        array = on_host(array)
    if dtype_name(array) != "bool":
        raise RecipeError(
            f"an array must be boolean to be a region, not {dtype_name(array)}; try `array > 0`"
        )
    array = one_frame(array)
    if tuple(array.shape) != shape:
        raise RecipeError(
            f"to be a region, an array must have the shape {shape} of one frame of the scan, "
            f"not {tuple(array.shape)}"
        )
    if shares_gpu and is_on_gpu(array) and array.ndim == 3:
        borrowed = gpu_of(array).borrow(array)
        if shares_gpu(borrowed):
            return borrowed
    return bytes_of(fortran_copy(on_host(array)))
