"""Surfaces of a scan or a label."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._inputs import StrPath, read_only


class MeshRequest(NamedTuple):
    label: int | None
    level: float | None
    frame: int
    solid: bool
    smooth: int
    triangles: int | None


class Mesh:
    """A closed surface in world millimetres (RAS+). `Document.mesh` makes one."""

    def __init__(self, native: _native.Mesh) -> None:
        self._native = native

    @cached_property
    def vertices(self) -> NDArray[np.float32]:
        """A row of x, y and z for each corner."""
        return read_only(np.frombuffer(self._native.vertices(), np.float32).reshape(-1, 3))

    @cached_property
    def faces(self) -> NDArray[np.uint32]:
        """A row of three corners for each triangle, anticlockwise as seen from outside."""
        return read_only(np.frombuffer(self._native.faces(), np.uint32).reshape(-1, 3))

    @property
    def volume_ml(self) -> float:
        """The volume that it encloses."""
        return self._native.volume_ml()

    @property
    def area_mm2(self) -> float:
        """Its area."""
        return self._native.area_mm2()

    def save(self, path: StrPath) -> None:
        """Write an .stl, .ply or .obj file."""
        self._native.save(path)

    def __repr__(self) -> str:
        return f"<Mesh of {len(self.faces):,} triangles, {self.volume_ml:.4g} mL>"
