"""Turns what callers pass into what the native module takes."""

import os
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._gpu import gpu_of, is_on_gpu

Backend = Literal["auto", "cuda", "cpu"]
Json = Mapping[str, Any]
StrPath = str | os.PathLike[str]
Values = TypeVar("Values")


class DLPackArray(Protocol):
    """An array of CuPy, PyTorch or any other library that has DLPack."""

    def __dlpack_device__(self) -> Any: ...


Array = ArrayLike | DLPackArray
Volumes = Mapping[str, tuple[Array, ArrayLike]]


class Scaling(NamedTuple):
    """A voxel's value is `slope * stored + intercept`."""

    slope: float = 1.0
    intercept: float = 0.0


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


def placed_volume(name: str, array: Array, affine: ArrayLike) -> PlacedArray:
    """Copy an array that regions will name."""
    values = on_host(array)
    if any(length != 1 for length in values.shape[3:]):
        raise ValueError(f"the volume {name!r} must be one frame, not of shape {values.shape}")
    return placed(fortran_copy(values.view(np.uint8) if values.dtype == bool else values), affine)


def label_values(labels: Array, shape: tuple[int, ...]) -> NDArray[Any]:
    """Copy an array of labels to Fortran order, in a type that a label file could have."""
    values = on_host(labels)
    if values.shape != shape:
        raise ValueError(f"the labels must have shape {shape}, not {values.shape}")
    if values.dtype.kind not in "biuf":
        raise TypeError(f"labels must be numbers, not {values.dtype.name}")
    if values.dtype == bool:
        return fortran_copy(values.view(np.uint8))
    # No file has half or extended precision, so the native module does not know them.
    is_known = values.dtype.kind != "f" or values.dtype.itemsize in (4, 8)
    return fortran_copy(values.astype(values.dtype.name if is_known else np.float64, copy=False))


def rounded_labels(labels: Array, shape: tuple[int, ...]) -> NDArray[np.uint16]:
    """Copy labels to 16 bits in Fortran order, rounding them as those of a file are."""
    values = label_values(labels, shape)
    if values.size == 0 or np.can_cast(values.dtype, np.uint16):
        return values.astype(np.uint16, copy=False)
    rounded = np.empty(shape, np.uint16, order="F")
    _native.round_to_labels(bytes_of(values), values.dtype.name, bytes_of(rounded))
    return rounded


def on_host(array: Any) -> NDArray[Any]:
    """Any array as NumPy's, which is a copy only if it was on a GPU."""
    if np.ma.is_masked(array):
        raise TypeError("a masked array would lose its mask; pass its `filled` copy")
    if is_on_gpu(array):
        return gpu_of(array).to_host(array)
    if hasattr(array, "__dlpack__") and not hasattr(array, "__array__"):
        return np.from_dlpack(array)
    return np.asarray(array)


def one_frame(array: Any) -> Any:
    """The array without its axes of frames, if it has a single frame, as some 3D files do."""
    shape = tuple(array.shape)
    return array.reshape(shape[:3]) if set(shape[3:]) == {1} else array


def fortran_copy(array: NDArray[Any]) -> NDArray[Any]:
    copy = np.empty(array.shape, array.dtype, order="F")
    # NumPy's own copy from one order to the other misses the cache at every voxel.
    is_reversed = array.flags.c_contiguous and not array.flags.f_contiguous
    is_numbers = array.dtype.kind in "biuf"
    is_copied = False
    if is_reversed and is_numbers:
        is_copied = _native.reverse_axes(bytes_of(array.T), array.shape, bytes_of(copy))
    if not is_copied:
        copy[...] = array
    return copy


def read_only(values: Values) -> Values:
    # Writing to a copy would look like an edit, and be none. A GPU's arrays have no such flag.
    if isinstance(values, np.ndarray):
        values.flags.writeable = False
    return values


def bytes_of(voxels: NDArray[Any]) -> NDArray[np.uint8]:
    return voxels.reshape(-1, order="F").view(np.uint8)


def affine_rows(affine: ArrayLike) -> list[float]:
    matrix = np.asarray(affine)
    if matrix.dtype.kind not in "iuf":
        raise TypeError(f"the affine must hold real numbers, not {matrix.dtype.name}")
    if matrix.shape != (4, 4):
        raise ValueError(f"the affine must be 4 x 4, not of shape {matrix.shape}")
    return [float(entry) for entry in matrix.flat]
