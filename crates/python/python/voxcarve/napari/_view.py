"""Turns the pointer's place in napari's world into a layer's voxel indices."""

from typing import Any, NamedTuple

import numpy as np
from napari import Viewer
from napari.layers import Layer
from numpy.typing import NDArray

from ._checks import Refusal

Floats = NDArray[np.float64]


def world_from_data(viewer: Viewer, layer: Layer) -> Floats:
    """The layer's scale, rotation, shear, translation, affine and units as one 4 x 4 matrix."""
    matrix = np.eye(4)
    matrix[:3, 3] = layer.data_to_world(np.zeros(3))
    for axis, step in enumerate(np.eye(3)):
        matrix[:3, axis] = layer.data_to_world(step) - matrix[:3, 3]
    # When the layers' units do not agree, napari ignores them and gives None here.
    if viewer.layers.units is not None:
        for axis, unit in enumerate(viewer.layers.units[-3:]):
            matrix[axis] *= (1 * layer.units[axis]).to(unit).magnitude
    return matrix


def finest_spacing(viewer: Viewer, layer: Layer) -> float:
    return float(np.linalg.norm(world_from_data(viewer, layer)[:3, :3], axis=0).min())


def moved(matrix: NDArray[Any], points: NDArray[Any]) -> Floats:
    """Apply a 4 x 4 affine to one point, or to rows of them."""
    return np.asarray(points @ matrix[:3, :3].T + matrix[:3, 3], np.float64)


class Ray(NamedTuple):
    """The points `through + t * direction`, for every t from `first`."""

    through: Floats
    direction: Floats
    first: float


class Slice(NamedTuple):
    axis: int
    number: int


class View:
    """How the viewer shows a layer at this moment. Results are in the layer's voxel indices."""

    def __init__(self, viewer: Viewer, layer: Layer) -> None:
        # A layer takes the last of the viewer's axes.
        self.shown_axes = [axis - (viewer.dims.ndim - 3) for axis in viewer.dims.displayed]
        if min(self.shown_axes) < 0:
            raise Refusal(f"The view shows an axis that {layer.name!r} does not have.")
        self.world_from_data = world_from_data(viewer, layer)
        self.slice: Slice | None = None
        self.eye: Floats | None = None
        if len(self.shown_axes) == 2:
            self._look_at_slice(viewer, layer)
        else:
            self._look_through_camera(viewer)

    def point(self, position: NDArray[Any]) -> Floats:
        """Where a mouse event's position is: on the slice, or at the depth of the view's centre."""
        return moved(self._data_from_world, np.asarray(position)[-3:])

    def ray(self, point: Floats) -> Ray:
        """The line of sight through a point."""
        if self.eye is None:
            return Ray(point, self.direction, -np.inf)
        return Ray(self.eye, point - self.eye, 0.0)

    def _look_at_slice(self, viewer: Viewer, layer: Layer) -> None:
        # napari draws an oblique layer's own slices, dropping the terms that leave the plane.
        (axis,) = {0, 1, 2} - set(self.shown_axes)
        row = np.linalg.inv(self.world_from_data)[axis]
        self.slice = Slice(axis, round(row[axis] * viewer.dims.point[axis - 3] + row[3]))
        self.direction = np.eye(3)[axis]
        flat = self.world_from_data.copy()
        flat[axis] = 0
        flat[:, axis] = np.eye(4)[axis]
        if np.linalg.matrix_rank(flat[:3, :3]) < 3:
            raise Refusal(f"The slices of {layer.name!r} are edge-on in this view. Edit it in 3D.")
        self._data_from_world = np.linalg.inv(flat)
        self._data_from_world[axis] = [0, 0, 0, self.slice.number]

    def _look_through_camera(self, viewer: Viewer) -> None:
        camera = viewer.scene.camera
        self._data_from_world = np.linalg.inv(self.world_from_data)
        layer_order = np.argsort(self.shown_axes)
        forward = np.asarray(camera.view_direction)[layer_order]
        self.direction = self._data_from_world[:3, :3] @ forward
        if camera.perspective > 0:
            height = viewer.canvas.viewbox_size(viewer.layers)[0] / camera.zoom
            distance = height / 2 / np.tan(np.radians(camera.perspective) / 2)
            self.eye = self.point(np.asarray(camera.center)[layer_order] - distance * forward)
