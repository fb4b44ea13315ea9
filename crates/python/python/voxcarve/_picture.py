"""Pictures of a scan."""

from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._inputs import StrPath

Side = Literal["anterior", "posterior", "left", "right", "superior", "inferior"]
View = Side | Literal["axial", "coronal", "sagittal", "four"]
Mode = Literal["composite", "mip", "minip", "average", "iso"]


class PictureRequest(NamedTuple):
    size: list[int]
    view: str
    mode: str | None
    preset: str | None
    level: float | None
    window: list[float] | None
    at_mm: list[float] | None
    labels: bool
    annotate: bool
    draft: bool
    frame: int


class Picture:
    """What `Document.render` drew. A notebook shows it.

    `numpy.asarray(picture)` has its rows from the top, with red, green, blue and alpha bytes.
    """

    def __init__(self, native: _native.Picture, size: list[int]) -> None:
        self._native = native
        self._width, self._height = size

    def save(self, path: StrPath) -> None:
        """Write a .png file."""
        if Path(path).suffix.lower() != ".png":
            raise ValueError(f"{path}: a picture's name must end in .png")
        self._native.save(path)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a picture's array is always a copy")
        pixels = np.frombuffer(self._native.rgba(), np.uint8)
        return np.asarray(pixels.reshape(self._height, self._width, 4), dtype)

    def _repr_png_(self) -> bytes:
        return self._native.png()

    def __repr__(self) -> str:
        return f"<Picture of {self._width} x {self._height} pixels>"
