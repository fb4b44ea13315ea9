"""CuPy's and PyTorch's arrays on a GPU.

Their memory is borrowed through DLPack. Results are allocated by the caller's own library, so they
have its type and come from its memory pool. Neither library is imported here.
"""

import sys
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from numpy.typing import NDArray

from . import _native

# kDLCUDA and kDLCUDAManaged.
_CUDA_DEVICE_TYPES = (2, 13)

_EDITED_AS_THEY_ARE = ("uint8", "int8", "uint16", "int16", "float32")
_SIGNED_INTEGERS = ("int8", "int16", "int32", "int64")
_EXACT_IN_FLOAT32 = 2**24


class PlacedGpuArray(NamedTuple):
    voxels: _native.BorrowedArray
    dtype: str
    affine: list[float]
    slope: float
    intercept: float


def is_on_gpu(array: object) -> bool:
    device_of = getattr(array, "__dlpack_device__", None)
    return device_of is not None and device_of()[0] in _CUDA_DEVICE_TYPES


def dtype_name(array: Any) -> str:
    return str(array.dtype).removeprefix("torch.")


def gpu_of(array: Any) -> "Gpu":
    for name, array_type, gpu_type in [("torch", "Tensor", _Torch), ("cupy", "ndarray", _CuPy)]:
        library = sys.modules.get(name)
        if library and isinstance(array, getattr(library, array_type)):
            return gpu_type(library, array)
    raise TypeError(
        f"arrays on a GPU must be CuPy's or PyTorch's, not a {type(array).__name__}; "
        "cupy.from_dlpack makes one with no copy"
    )


class Gpu(ABC):
    """An array's library, GPU and memory order, in which more arrays can be made."""

    def __init__(self, library: Any, array: Any) -> None:
        self._library = library
        self._device: int = array.__dlpack_device__()[1]
        strides = self._strides(array)
        self._is_fortran = len(strides) > 1 and abs(strides[0]) < abs(strides[-1])

    def borrow(self, array: Any) -> _native.BorrowedArray:
        """Wait for the work that the caller's stream has queued, and take the array's memory."""
        with self.current():
            stream = _native.handover_stream(self._device)
            return _native.BorrowedArray(self._detached(array).__dlpack__(stream=stream))

    def holds(self, array: Any) -> bool:
        return is_on_gpu(array) and array.__dlpack_device__()[1] == self._device

    def holds_borrowed(self, array: _native.BorrowedArray) -> bool:
        return array.device_id == self._device

    def as_edited(self, array: Any) -> Any | None:
        """The array in the type that kernels edit it in, or None if it needs a copy on the host."""
        dtype = dtype_name(array)
        if array.ndim != 3 or 0 in array.shape:
            return None
        if dtype in _EDITED_AS_THEY_ARE:
            return array
        is_exact = self._has_integers_between(array, -_EXACT_IN_FLOAT32, _EXACT_IN_FLOAT32)
        return self.cast(array, "float32") if is_exact else None

    def as_labels(self, array: Any) -> Any | None:
        """The array's numbers in 16 bits, or None if they must be rounded or numbered on the host."""
        dtype = dtype_name(array)
        if dtype == "uint16":
            return array
        fits = dtype in ("bool", "uint8") or self._has_integers_between(array, 0, 65535)
        # PyTorch can do little with uint16, and int16 has the same bits.
        return self.cast(array, "int16") if fits else None

    def copy_of_scan(self, document: _native.Document, shape: tuple[int, ...], dtype: str) -> Any:
        voxels = self._empty(shape, dtype if dtype in _EDITED_AS_THEY_ARE else "float32")
        _native.copy_to_gpu(document, is_labels=False, target=self.borrow(voxels))
        return self.cast(voxels, dtype)

    def copy_of_labels(self, document: _native.Document, shape: tuple[int, ...]) -> Any:
        bits = self._empty(shape, "int16")
        _native.copy_to_gpu(document, is_labels=True, target=self.borrow(bits))
        labels = self.cast(bits, "int32")
        with self.current():
            labels &= 0xFFFF
        return labels

    def _has_integers_between(self, array: Any, least: int, greatest: int) -> bool:
        if dtype_name(array) not in _SIGNED_INTEGERS:
            return False
        with self.current():
            return least <= int(array.min()) and int(array.max()) <= greatest

    @abstractmethod
    def current(self) -> AbstractContextManager[object]:
        """Make this the GPU that the library works on."""

    @abstractmethod
    def cast(self, array: Any, dtype: str) -> Any:
        """The array in this type, which is no copy if it has it already."""

    @abstractmethod
    def to_host(self, array: Any) -> NDArray[Any]: ...

    @abstractmethod
    def from_host(self, array: NDArray[Any]) -> Any: ...

    @abstractmethod
    def _empty(self, shape: tuple[int, ...], dtype: str) -> Any: ...

    @abstractmethod
    def _strides(self, array: Any) -> tuple[int, ...]: ...

    def _detached(self, array: Any) -> Any:
        return array


class _CuPy(Gpu):
    def current(self) -> Any:
        return self._library.cuda.Device(self._device)

    def cast(self, array: Any, dtype: str) -> Any:
        with self.current():
            return array.astype(dtype, copy=False)

    def to_host(self, array: Any) -> Any:
        with self.current():
            return array.get(order="A")

    def from_host(self, array: NDArray[Any]) -> Any:
        with self.current():
            return self._library.asarray(array)

    def _empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        with self.current():
            return self._library.empty(shape, dtype, order="F" if self._is_fortran else "C")

    def _strides(self, array: Any) -> Any:
        return array.strides


class _Torch(Gpu):
    def current(self) -> Any:
        return self._library.cuda.device(self._device)

    def cast(self, array: Any, dtype: str) -> Any:
        return array.to(getattr(self._library, dtype))

    def to_host(self, array: Any) -> Any:
        return array.numpy(force=True)

    def from_host(self, array: NDArray[Any]) -> Any:
        return self._library.from_numpy(array).to(f"cuda:{self._device}")

    def _empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        axes = (2, 1, 0) if self._is_fortran else (0, 1, 2)
        torch = self._library
        device = f"cuda:{self._device}"
        return torch.empty_permuted(shape, axes, dtype=getattr(torch, dtype), device=device)

    def _strides(self, array: Any) -> Any:
        return array.stride()

    def _detached(self, array: Any) -> Any:
        return array.detach()
