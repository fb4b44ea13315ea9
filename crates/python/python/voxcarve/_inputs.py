"""Turns what callers pass into what the native module takes."""

import json
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import RecipeError

Backend = Literal["auto", "cuda", "cpu"]
Json = Mapping[str, Any]
Volumes = Mapping[str, tuple[ArrayLike, ArrayLike]]


class PlacedArray(NamedTuple):
    """The bytes of an array, frame after frame with x fastest, and what they mean."""

    voxels: NDArray[np.uint8]
    dtype: str
    is_big_endian: bool
    shape: tuple[int, int, int]
    affine: list[float]
    slope: float
    intercept: float


def placed(
    copy: NDArray[Any], affine: ArrayLike, slope: float = 1.0, intercept: float = 0.0
) -> PlacedArray:
    """Describe an array in Fortran order that nothing else refers to."""
    if copy.ndim < 2 or copy.size == 0:
        raise ValueError(f"the array must have voxels on two or more axes, not shape {copy.shape}")
    if copy.dtype.kind not in "iufc":
        raise TypeError(f"{copy.dtype.name} voxels cannot be edited")
    nx, ny, nz = (*copy.shape, 1)[:3]
    is_big_endian = copy.dtype.str.startswith(">")
    rows = affine_rows(affine)
    return PlacedArray(
        bytes_of(copy), copy.dtype.name, is_big_endian, (nx, ny, nz), rows, slope, intercept
    )


def placed_volume(name: str, array: ArrayLike, affine: ArrayLike) -> PlacedArray:
    """Copy an array that regions will name."""
    values = unmasked(array)
    if any(length != 1 for length in values.shape[3:]):
        raise ValueError(f"the volume {name!r} must be one frame, not of shape {values.shape}")
    return placed(np.array(values, np.uint8 if values.dtype == bool else None, order="F"), affine)


def unmasked(array: ArrayLike) -> NDArray[Any]:
    if np.ma.is_masked(array):
        raise TypeError("a masked array would lose its mask; pass its `filled` copy")
    return np.asarray(array)


def bytes_of(voxels: NDArray[Any]) -> NDArray[np.uint8]:
    return voxels.reshape(-1, order="F").view(np.uint8)


def affine_rows(affine: ArrayLike) -> list[float]:
    matrix = np.asarray(affine)
    if matrix.dtype.kind not in "iuf":
        raise TypeError(f"the affine must hold real numbers, not {matrix.dtype.name}")
    if matrix.shape != (4, 4):
        raise ValueError(f"the affine must be 4 x 4, not of shape {matrix.shape}")
    return [float(entry) for entry in matrix.flat]


def json_text(value: Json, what: str) -> str:
    if not isinstance(value, Mapping):
        raise TypeError(f"the {what} must be a dict, not a {type(value).__name__}")
    try:
        return json.dumps(value, default=_plain, allow_nan=False)
    except (ValueError, RecursionError) as error:
        raise RecipeError(f"the {what} is not finite JSON: {error}") from None


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a recipe cannot hold a {type(value).__name__}")
