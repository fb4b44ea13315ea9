"""The texture that VTK makes of a wide type."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from vtkmodules.vtkCommonCore import vtkDataArray

from .. import _native
from .._changes import Box, Triple
from .._inputs import bytes_of

# VTK uploads these as they are.
EXACT_TYPES = ("uint8", "int8", "uint16", "int16", "float32")
SQUEEZED_TYPES = ("uint32", "int32", "uint64", "int64", "float64")


class SqueezedTexture:
    """Floats in which the scalars' range at VTK's last upload runs from 0 to 1."""

    def __init__(self, name: int, scalars: vtkDataArray) -> None:
        self._texture = _native.Texture(name)
        # VTK keeps this range until the scalars are modified. It rounds as `vtkVolumeTexture` does.
        with np.errstate(all="ignore"):
            least, greatest = np.array(scalars.GetFiniteRange(), np.float32).astype(np.float64)
            self._scale = np.float32(1 / ((greatest - least) or 1e-6))
            self._bias = np.float32(-least * self._scale)

    def shape(self) -> Triple:
        return self._texture.shape()

    def write(self, box: Box, values: NDArray[Any]) -> None:
        with np.errstate(all="ignore"):
            squeezed = np.multiply(values, self._scale, dtype=np.float64)
            squeezed += self._bias
            texels = squeezed.astype(np.float32)
        self._texture.write_box(box.min, box.end, bytes_of(texels))

    def mark(self) -> None:
        self._texture.mark()

    def is_marked(self) -> bool:
        return self._texture.is_marked()
