"""Recipes on NumPy arrays."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._inputs import (
    Backend,
    Json,
    PlacedArray,
    Volumes,
    bytes_of,
    json_text,
    placed,
    placed_volume,
    unmasked,
)

Voxel = TypeVar("Voxel", bound=np.generic)


def apply(
    array: NDArray[Voxel],
    affine: ArrayLike,
    recipe: Json,
    *,
    slope: float = 1.0,
    intercept: float = 0.0,
    backend: Backend = "auto",
    volumes: Volumes | None = None,
) -> NDArray[Voxel]:
    """Return an edited copy of `array`, with the same type, shape and memory order.

    `array[i, j, k]` lies at `affine @ [i, j, k, 1]` millimetres, as in nibabel. Further axes are
    frames, which each edit must then choose with its "frames" key. The recipe speaks of the values
    `slope * array + intercept`. Labels that it paints serve its later edits and are then dropped;
    `apply_with_labels` returns them. `volumes` has an array and its affine for each volume that
    the recipe names.

    >>> ramp = np.arange(4, dtype=np.int16).reshape(4, 1, 1)
    >>> cut = {"where": {"range": {"min": 2}}, "do": {"set": -1}}
    >>> apply(ramp, np.eye(4), {"version": 1, "edits": [cut]}).ravel().tolist()
    [0, 1, -1, -1]
    """
    return _run(unmasked(array), affine, (slope, intercept), recipe, backend, None, volumes)


def apply_with_labels(
    array: NDArray[Voxel],
    affine: ArrayLike,
    recipe: Json,
    labels: ArrayLike | None = None,
    *,
    slope: float = 1.0,
    intercept: float = 0.0,
    backend: Backend = "auto",
    volumes: Volumes | None = None,
) -> tuple[NDArray[Voxel], NDArray[np.uint16]]:
    """Like `apply`, for recipes that read or paint labels. Return the array and the labels.

    `labels` has the array's first three axes, and is all zeros by default. Its values are rounded
    where that is unambiguous, as those of a label file are.
    """
    array = unmasked(array)
    shape = array.shape[:3]
    given = np.zeros(shape, np.uint16, order="F") if labels is None else unmasked(labels)
    if given.shape != shape:
        raise ValueError(f"the labels must have shape {shape}, not {given.shape}")
    painted = _rounded_to_labels(given)
    edited = _run(array, affine, (slope, intercept), recipe, backend, painted, volumes)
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
        bytes_of(copy), copy.dtype.name, copy.dtype.str.startswith(">"), bytes_of(labels)
    )
    return labels


def _run(
    array: NDArray[Voxel],
    affine: ArrayLike,
    scaling: tuple[float, float],
    recipe: Json,
    backend: Backend,
    labels: NDArray[np.uint16] | None,
    volumes: Volumes | None,
) -> NDArray[Voxel]:
    # Permuting the affine instead would change the order of sums and ties, and so the result.
    voxels = np.array(array, order="F")
    _native.apply(
        placed(voxels, affine, *scaling),
        json_text(recipe, "recipe"),
        backend,
        None if labels is None else bytes_of(labels),
        [(name, _placed_pair(name, pair)) for name, pair in (volumes or {}).items()],
    )
    return _laid_out_like(array, voxels)


def _placed_pair(name: str, pair: tuple[ArrayLike, ArrayLike]) -> PlacedArray:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise TypeError(f"the volume {name!r} must be a pair of an array and its affine")
    return placed_volume(name, *pair)


def _laid_out_like(model: NDArray[Any], voxels: NDArray[Voxel]) -> NDArray[Voxel]:
    if model.flags.f_contiguous:
        return voxels
    result = np.empty_like(model, dtype=voxels.dtype)
    result[...] = voxels
    return result
