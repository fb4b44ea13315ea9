"""Recipes on arrays, with no history."""

from typing import Any, NamedTuple, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._gpu import gpu_of, is_on_gpu
from ._inputs import (
    Array,
    Backend,
    DLPackArray,
    Json,
    PlacedArray,
    Scaling,
    Volumes,
    bytes_of,
    fortran_copy,
    on_host,
    placed,
    placed_volume,
    rounded_labels,
)
from ._json import encoded
from ._progress import OnProgress, Progress, shown
from ._store import Store

Voxel = TypeVar("Voxel", bound=np.generic)


class _Job(NamedTuple):
    """All that a call was given but its arrays."""

    affine: ArrayLike
    recipe: Json
    scaling: Scaling
    backend: Backend
    volumes: Volumes | None
    on_progress: OnProgress | None


@overload
def apply(
    array: NDArray[Voxel],
    affine: ArrayLike,
    recipe: Json,
    *,
    slope: float = ...,
    intercept: float = ...,
    backend: Backend = ...,
    volumes: Volumes | None = ...,
    progress: Progress = ...,
) -> NDArray[Voxel]: ...
@overload
def apply(
    array: DLPackArray,
    affine: ArrayLike,
    recipe: Json,
    *,
    slope: float = ...,
    intercept: float = ...,
    backend: Backend = ...,
    volumes: Volumes | None = ...,
    progress: Progress = ...,
) -> Any: ...
def apply(
    array: Any,
    affine: ArrayLike,
    recipe: Json,
    *,
    slope: float = 1.0,
    intercept: float = 0.0,
    backend: Backend = "auto",
    volumes: Volumes | None = None,
    progress: Progress = False,
) -> Any:
    """Return an edited copy of `array`, with the same type, shape and memory order.

    `array[i, j, k]` lies at `affine @ [i, j, k, 1]` millimetres, as in nibabel. Further axes are
    frames, which each edit must then choose with its "frames" key. The recipe speaks of the values
    `slope * array + intercept`. Labels that it paints serve its later edits and are then dropped;
    `apply_with_labels` returns them. `volumes` has an array and its affine for each volume that
    the recipe names. An array of CuPy or PyTorch on a GPU gives one there.

    >>> ramp = np.arange(4, dtype=np.int16).reshape(4, 1, 1)
    >>> cut = {"where": {"range": {"min": 2}}, "do": {"set": -1}}
    >>> apply(ramp, np.eye(4), {"version": 1, "edits": [cut]}).ravel().tolist()
    [0, 1, -1, -1]
    """
    with shown(progress, "Applying") as on_progress:
        job = _Job(affine, recipe, Scaling(slope, intercept), backend, volumes, on_progress)
        store = _run_on_gpu(array, None, job)
        if store:
            return store.stored()
        return _returned_like(array, _run_on_host(on_host(array), None, job))


@overload
def apply_with_labels(
    array: NDArray[Voxel],
    affine: ArrayLike,
    recipe: Json,
    labels: Array | None = ...,
    *,
    slope: float = ...,
    intercept: float = ...,
    backend: Backend = ...,
    volumes: Volumes | None = ...,
    progress: Progress = ...,
) -> tuple[NDArray[Voxel], NDArray[np.uint16]]: ...
@overload
def apply_with_labels(
    array: DLPackArray,
    affine: ArrayLike,
    recipe: Json,
    labels: Array | None = ...,
    *,
    slope: float = ...,
    intercept: float = ...,
    backend: Backend = ...,
    volumes: Volumes | None = ...,
    progress: Progress = ...,
) -> tuple[Any, Any]: ...
def apply_with_labels(
    array: Any,
    affine: ArrayLike,
    recipe: Json,
    labels: Array | None = None,
    *,
    slope: float = 1.0,
    intercept: float = 0.0,
    backend: Backend = "auto",
    volumes: Volumes | None = None,
    progress: Progress = False,
) -> tuple[Any, Any]:
    """Like `apply`, for recipes that read or paint labels. Return the array and the labels.

    `labels` has the array's first three axes, and is all zeros by default. Its values are rounded
    where that is unambiguous, as those of a label file are. On a GPU they come back as int32.
    """
    with shown(progress, "Applying") as on_progress:
        job = _Job(affine, recipe, Scaling(slope, intercept), backend, volumes, on_progress)
        store = _run_on_gpu(array, labels, job, keeps_labels=True)
        if store:
            return store.stored(), store.labels()
        voxels = on_host(array)
        shape = voxels.shape[:3]
        given = np.zeros(shape, np.uint16, order="F") if labels is None else on_host(labels)
        painted = rounded_labels(given, shape)
        edited = _run_on_host(voxels, painted, job)
    painted = _laid_out_like(given, painted)
    if is_on_gpu(array):
        return _returned_like(array, edited), _returned_like(array, painted.astype(np.int32))
    return edited, painted


def _run_on_gpu(
    array: Any, labels: Array | None, job: _Job, *, keeps_labels: bool = False
) -> Store | None:
    """Edit an array where it is, if it is on a GPU and needs no copy on the host."""
    if not is_on_gpu(array):
        return None
    gpu = gpu_of(array)
    recipe = encoded(job.recipe, "recipe", tuple(array.shape), gpu.holds_borrowed)
    store = Store.on_gpu(array, job.affine, labels, job.scaling, job.backend, recipe.text)
    # Only a `Document` takes labels over 65535. The path through the host raises that error.
    if store is None or store.has_wide_labels():
        return None
    for name, volume in _placed_volumes(job.volumes):
        _native.set_volume(store.native, name, volume)
    _native.apply_on_gpu(store.native, *recipe, keeps_labels, job.on_progress)
    return store


def _run_on_host(
    array: NDArray[Voxel], labels: NDArray[np.uint16] | None, job: _Job
) -> NDArray[Voxel]:
    # Permuting the affine instead would change the order of sums and ties, and so the result.
    voxels = fortran_copy(array)
    scan = placed(voxels, job.affine, *job.scaling)
    recipe = encoded(job.recipe, "recipe", array.shape)
    is_c_order = array.flags.c_contiguous and not array.flags.f_contiguous
    # The native module can put the result back in C order in place, which saves a second copy.
    restores_c_order = is_c_order and array.itemsize <= 8
    _native.apply(
        scan,
        array.shape if restores_c_order else None,
        recipe.text,
        job.backend,
        None if labels is None else bytes_of(labels),
        _placed_volumes(job.volumes),
        recipe.masks,
        job.on_progress,
    )
    if restores_c_order:
        return voxels.reshape(-1, order="F").reshape(array.shape)
    return _laid_out_like(array, voxels)


def _placed_volumes(volumes: Volumes | None) -> list[tuple[str, PlacedArray]]:
    return [(name, _placed_pair(name, pair)) for name, pair in (volumes or {}).items()]


def _placed_pair(name: str, pair: tuple[Array, ArrayLike]) -> PlacedArray:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise TypeError(f"the volume {name!r} must be a pair of an array and its affine")
    return placed_volume(name, *pair)


def _returned_like(given: Any, result: NDArray[Any]) -> Any:
    return gpu_of(given).from_host(result) if is_on_gpu(given) else result


def _laid_out_like(model: NDArray[Any], voxels: NDArray[Voxel]) -> NDArray[Voxel]:
    if model.flags.f_contiguous:
        return voxels
    if model.flags.c_contiguous:
        return fortran_copy(voxels.T).T
    result = np.empty_like(model, dtype=voxels.dtype)
    result[...] = voxels
    return result
