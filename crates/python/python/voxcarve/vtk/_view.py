"""A renderer's camera, as a map between the window's pixels and the world."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from vtkmodules.vtkCommonMath import vtkMatrix4x4
from vtkmodules.vtkRenderingCore import vtkRenderer

Floats: TypeAlias = NDArray[np.float64]
# From the window's lower left corner. The centre of a pixel is at whole numbers.
Pixel: TypeAlias = tuple[float, float]


class Ray(NamedTuple):
    """A line of sight, from the camera's near plane to its far one."""

    near: Floats
    far: Floats


class View:
    """What a renderer's camera sees at this moment, in perspective or parallel projection."""

    def __init__(self, renderer: vtkRenderer) -> None:
        aspect = renderer.GetTiledAspectRatio()
        matrix = renderer.GetActiveCamera().GetCompositeProjectionTransformMatrix(aspect, -1, 1)
        self.clip_from_world = array_of(matrix)
        self._world_from_clip = np.linalg.inv(self.clip_from_world)
        self._corner = np.array(renderer.GetOrigin())
        self._size = np.array(renderer.GetSize())

    def to_clip(self, pixels: ArrayLike) -> Floats:
        """Where pixels lie in the viewport, which runs from -1 to 1."""
        centres = np.asarray(pixels, np.float64) + 0.5
        return np.asarray(2 * (centres - self._corner) / self._size - 1)

    def ray(self, pixel: Pixel) -> Ray:
        x, y = self.to_clip(pixel)
        near, far = transformed(self._world_from_clip, [[x, y, -1], [x, y, 1]])
        return Ray(near, far)

    def pixels_per_mm(self, point: Floats) -> float:
        """How long a millimetre, or whatever the world's unit is, looks at the depth of `point`."""
        depth = self.clip_from_world[3] @ [*point, 1]
        zoom = np.linalg.norm(self.clip_from_world[1, :3])
        return float(zoom * self._size[1] / 2 / abs(depth))


def transformed(matrix: ArrayLike, points: ArrayLike) -> Floats:
    """A point, or rows of points, after a 4 x 4 matrix."""
    rows = np.asarray(matrix, np.float64)
    moved = np.asarray(points, np.float64) @ rows[:, :3].T + rows[:, 3]
    return np.asarray(moved[..., :3] / moved[..., 3:])


def array_of(matrix: vtkMatrix4x4) -> Floats:
    return np.array([[matrix.GetElement(row, column) for column in range(4)] for row in range(4)])
