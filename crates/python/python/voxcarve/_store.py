"""Gets arrays into a native document and out of it, on the host or on a GPU."""

import math
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._changes import Box, Triple, size_of
from ._gpu import Gpu, PlacedGpuArray, dtype_name, gpu_of, is_on_gpu
from ._inputs import (
    Backend,
    Scaling,
    affine_rows,
    bytes_of,
    fortran_copy,
    label_values,
    on_host,
    one_frame,
    placed,
)

_CHANNELS = {"rgb": 3, "rgba": 4}


class Store:
    """A native document and the layout of its voxels. Its arrays come back on `gpu`, if given."""

    def __init__(
        self, native: _native.Document, gpu: Gpu | None = None, *, is_on_gpu: bool = False
    ) -> None:
        self.native = native
        self._gpu = gpu
        # False for a GPU's array that needed a copy on the host.
        self.is_on_gpu = is_on_gpu
        shape, dtype, is_big_endian, rows, slope, intercept = _native.layout(native)
        self._dtype = dtype
        self._scaling = Scaling(slope, intercept)
        self._byte_order: Literal["<", ">"] = ">" if is_big_endian else "<"
        self.shape = tuple(shape)
        self.affine = np.array(rows)

    @classmethod
    def of_array(
        cls,
        array: Any,
        affine: ArrayLike,
        labels: Any | None,
        scaling: Scaling,
        backend: Backend,
    ) -> Self:
        store = cls.on_gpu(array, affine, labels, scaling, backend)
        if store:
            return store
        voxels = fortran_copy(on_host(array))
        native = _native.document_of_array(placed(voxels, affine, *scaling), voxels.shape, backend)
        store = cls(native, gpu_of(array) if is_on_gpu(array) else None)
        if labels is not None:
            store.write_labels(labels, is_step=False)
        return store

    @classmethod
    def on_gpu(
        cls,
        array: Any,
        affine: ArrayLike,
        labels: Any | None,
        scaling: Scaling,
        backend: Backend,
        only_recipe: str | None = None,
    ) -> Self | None:
        """The store of an array that can be edited on its GPU, or None for any other."""
        if not is_on_gpu(array) or backend not in ("auto", "cuda"):
            return None
        gpu = gpu_of(array)
        voxels = gpu.as_edited(array)
        if voxels is None:
            return None
        borrowed_labels = None
        if labels is not None and gpu.holds(labels) and tuple(labels.shape) == tuple(array.shape):
            bits = gpu_of(labels).as_labels(labels)
            borrowed_labels = None if bits is None else gpu_of(bits).borrow(bits)
        scan = PlacedGpuArray(gpu.borrow(voxels), dtype_name(array), affine_rows(affine), *scaling)
        native = _native.document_of_gpu_array(scan, borrowed_labels, only_recipe)
        store = cls(native, gpu, is_on_gpu=True)
        if labels is not None and borrowed_labels is None:
            store.write_labels(labels, is_step=False)
        return store

    @property
    def grid_shape(self) -> Triple:
        nx, ny, nz = (*self.shape, 1, 1)[:3]
        return nx, ny, nz

    @property
    def frame_count(self) -> int:
        return math.prod(self.shape[3:])

    def describe(self) -> str:
        return f"{' x '.join(map(str, self.shape))} {self._dtype}"

    def shares_gpu(self, array: _native.BorrowedArray) -> bool:
        return _native.shares_gpu(self.native, array)

    def has_wide_labels(self) -> bool:
        _, are_narrow = _native.label_state(self.native)
        return not are_narrow

    def write_labels(self, labels: Any, *, is_step: bool) -> "_native.Written":
        values = label_values(one_frame(on_host(labels)), self.shape[:3])
        return _native.write_labels(self.native, bytes_of(values), values.dtype.name, is_step)

    def read(self, box: Box, frame: int) -> NDArray[Any]:
        """The values in a box, on the host."""
        return self._scaled(self._read_stored(box, frame))

    def read_labels(self, box: Box) -> NDArray[np.uint32]:
        numbers = np.frombuffer(_native.read_labels(self.native, box.min, box.end), np.uint32)
        return numbers.reshape(size_of(box), order="F")

    def stored(self) -> Any:
        """All voxels before scaling, on the GPU if the caller's array was."""
        if self._gpu and self.is_on_gpu:
            return self._gpu.copy_of_scan(self.native, self.shape, self._dtype)
        voxels = self._stored_on_host()
        return self._gpu.from_host(voxels) if self._gpu else voxels

    def voxels(self) -> Any:
        stored = self.stored()
        if not self._gpu or self._scaling == Scaling():
            return self._scaled(stored)
        with self._gpu.current():
            return self._gpu.cast(stored, "float64") * self._scaling.slope + self._scaling.intercept

    def labels(self) -> Any | None:
        has_labels, are_narrow = _native.label_state(self.native)
        if not has_labels:
            return None
        if self._gpu and self.is_on_gpu and are_narrow:
            return self._gpu.copy_of_labels(self.native, self.shape)
        labels = self._labels_on_host()
        if not self._gpu:
            return labels
        return self._gpu.from_host(labels.astype(np.int32 if are_narrow else np.int64))

    def savable(self) -> _native.Document:
        """The document itself or, if its voxels are only on the GPU, a copy on the host."""
        if not self.is_on_gpu:
            return self.native
        has_labels, _ = _native.label_state(self.native)
        labels = self._labels_on_host() if has_labels else None
        voxels = self._stored_on_host()
        copy = Store.of_array(voxels, self.affine, labels, self._scaling, "cpu").native
        for label, name in _native.label_names(self.native):
            _native.name_label(copy, label, name)
        return copy

    def _labels_on_host(self) -> NDArray[np.uint32]:
        return self.read_labels(Box((0, 0, 0), self.grid_shape)).reshape(self.shape[:3], order="F")

    def _stored_on_host(self) -> NDArray[Any]:
        whole = Box((0, 0, 0), self.grid_shape)
        first = self._read_stored(whole, 0)
        channels = first.shape[3:]
        if self.frame_count == 1:
            return first.reshape(self.shape + channels, order="F")
        frames = np.empty((*self.grid_shape, self.frame_count, *channels), first.dtype, order="F")
        frames[:, :, :, 0] = first
        for frame in range(1, self.frame_count):
            frames[:, :, :, frame] = self._read_stored(whole, frame)
        return frames.reshape(self.shape + channels, order="F")

    def _read_stored(self, box: Box, frame: int) -> NDArray[Any]:
        stored = _native.read_stored(self.native, frame, box.min, box.end)
        if self._dtype in _CHANNELS:
            shape = (_CHANNELS[self._dtype], *size_of(box))
            return np.moveaxis(np.frombuffer(stored, np.uint8).reshape(shape, order="F"), 0, -1)
        values = np.frombuffer(stored, np.dtype(self._dtype).newbyteorder(self._byte_order))
        return values.astype(self._dtype, copy=False).reshape(size_of(box), order="F")

    def _scaled(self, stored: NDArray[Any]) -> NDArray[Any]:
        if self._scaling == Scaling() or self._dtype in _CHANNELS:
            return stored
        wide: NDArray[Any] = stored.astype(np.promote_types(stored.dtype, np.float64))
        wide *= self._scaling.slope
        wide += self._scaling.intercept
        return wide
