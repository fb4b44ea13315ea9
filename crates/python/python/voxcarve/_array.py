"""Recipes on NumPy arrays."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._inputs import Backend, Json, affine_rows, json_text

Voxel = TypeVar("Voxel", bound=np.generic)


def apply(
    array: NDArray[Voxel],
    affine: ArrayLike,
    recipe: Json,
    *,
    slope: float = 1.0,
    intercept: float = 0.0,
    backend: Backend = "auto",
) -> NDArray[Voxel]:
    """Return an edited copy of `array`, with the same type, shape and memory order.

    `array[i, j, k]` lies at `affine @ [i, j, k, 1]` millimetres, as in nibabel. Further axes are
    frames, which each edit must then choose with its "frames" key. The recipe speaks of the values
    `slope * array + intercept`. Labels that it paints serve its later edits and are then dropped;
    `apply_with_labels` returns them.

    >>> ramp = np.arange(4, dtype=np.int16).reshape(4, 1, 1)
    >>> cut = {"where": {"range": {"min": 2}}, "do": {"set": -1}}
    >>> apply(ramp, np.eye(4), {"version": 1, "edits": [cut]}).ravel().tolist()
    [0, 1, -1, -1]
    """
    return _run(_unmasked(array), affine, (slope, intercept), recipe, backend, None)


def apply_with_labels(
    array: NDArray[Voxel],
    affine: ArrayLike,
    recipe: Json,
    labels: ArrayLike | None = None,
    *,
    slope: float = 1.0,
    intercept: float = 0.0,
    backend: Backend = "auto",
) -> tuple[NDArray[Voxel], NDArray[np.uint16]]:
    """Like `apply`, for recipes that read or paint labels. Return the array and the labels.

    `labels` has the array's first three axes, and is all zeros by default. Its values are rounded
    where that is unambiguous, as those of a label file are.
    """
    array = _unmasked(array)
    shape = array.shape[:3]
    given = np.zeros(shape, np.uint16, order="F") if labels is None else _unmasked(labels)
    if given.shape != shape:
        raise ValueError(f"the labels must have shape {shape}, not {given.shape}")
    painted = _rounded_to_labels(given)
    edited = _run(array, affine, (slope, intercept), recipe, backend, painted)
    return edited, _laid_out_like(given, painted)


def _rounded_to_labels(values: NDArray[Any]) -> NDArray[np.uint16]:
    if values.dtype.kind not in "biuf":
        raise TypeError(f"labels must be numbers, not {values.dtype.name}")
    if values.size == 0 or np.can_cast(values.dtype, np.uint16):
        return values.astype(np.uint16, order="F")
    # No file has half or extended precision, so the native half does not know them.
    is_known = values.dtype.kind != "f" or values.dtype.itemsize in (4, 8)
    copy = np.array(values, values.dtype if is_known else np.float64, order="F")
    labels = np.empty(values.shape, np.uint16, order="F")
    _native.round_to_labels(
        _bytes_of(copy), copy.dtype.name, copy.dtype.str.startswith(">"), _bytes_of(labels)
    )
    return labels


def _unmasked(array: ArrayLike) -> NDArray[Any]:
    if np.ma.is_masked(array):
        raise TypeError("a masked array would lose its mask; pass its `filled` copy")
    return np.asarray(array)


def _run(
    array: NDArray[Voxel],
    affine: ArrayLike,
    scaling: tuple[float, float],
    recipe: Json,
    backend: Backend,
    labels: NDArray[np.uint16] | None,
) -> NDArray[Voxel]:
    if array.ndim < 2 or array.size == 0:
        raise ValueError(f"the array must have voxels on two or more axes, not shape {array.shape}")
    if array.dtype.kind not in "iufc":
        raise TypeError(f"{array.dtype.name} voxels cannot be edited")
    nx, ny, nz = (*array.shape, 1)[:3]
    rows = affine_rows(affine)
    text = json_text(recipe, "recipe")
    # Permuting the affine instead would change the order of sums and ties, and so the result.
    voxels = np.array(array, order="F")
    _native.apply(
        _bytes_of(voxels),
        voxels.dtype.name,
        voxels.dtype.str.startswith(">"),
        (nx, ny, nz),
        rows,
        *scaling,
        text,
        backend,
        None if labels is None else _bytes_of(labels),
    )
    return _laid_out_like(array, voxels)


def _bytes_of(voxels: NDArray[Any]) -> NDArray[np.uint8]:
    return voxels.reshape(-1, order="F").view(np.uint8)


def _laid_out_like(model: NDArray[Any], voxels: NDArray[Voxel]) -> NDArray[Voxel]:
    if model.flags.f_contiguous:
        return voxels
    result = np.empty_like(model, dtype=voxels.dtype)
    result[...] = voxels
    return result
