"""Finds what the pointer is on, by walking its ray through a layer's array."""

from typing import Any

import numpy as np
from napari.layers import Labels, Layer
from numpy.typing import NDArray

from .._changes import Box
from ._view import Floats, Ray, View, moved

_STEP_VOXELS = 0.5
# Darker than this, within the contrast limits, cannot be told from the background.
_LEAST_SHADE = 0.02
# A projection has no surface. What it shows is the first voxel with this share of the ray's
# brightest: the brightest alone would hop between depths with the noise.
_PROJECTED_SHARE = 0.9
_BLENDED_SHARE = 0.5


class Surface:
    """What a layer showed when a stroke began. Later states would let the brush dig ever deeper."""

    def __init__(self, layer: Layer, view: View) -> None:
        self._layer = layer
        self._view = view
        self._data = layer.data
        # These take memory only where they are written.
        self._kept = np.empty_like(self._data)
        self._is_kept = np.zeros(self._data.shape, bool, "F" if np.isfortran(self._kept) else "C")

    def keep(self, box: Box) -> None:
        """Remember a box that is about to be written."""
        np.copyto(self._kept[box.slices], self._data[box.slices], where=~self._is_kept[box.slices])
        self._is_kept[box.slices] = True

    def hit(self, ray: Ray) -> Floats | None:
        points = self._unclipped(_samples(ray, self._data.shape))
        if len(points) == 0:
            return None
        if self._layer.depiction == "plane":
            is_seen = self._is_on_plane(points)
        else:
            index = tuple(np.rint(points).astype(int).T)
            values = np.where(self._is_kept[index], self._kept[index], self._data[index])
            is_seen = self._is_seen(values)
        return points[is_seen.argmax()] if is_seen.any() else None

    def _unclipped(self, points: Floats) -> Floats:
        for plane in self._layer.experimental_clipping_planes:
            if plane.enabled:
                shown = moved(self._view.world_from_data, points)[:, self._view.shown_axes]
                points = points[(shown - plane.position) @ plane.normal >= 0]
        return points

    def _is_on_plane(self, points: Floats) -> NDArray[np.bool_]:
        plane = self._layer.plane
        distances = (points[:, self._view.shown_axes] - plane.position) @ plane.normal
        return np.asarray(np.abs(distances) <= _STEP_VOXELS)

    def _is_seen(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        layer = self._layer
        if isinstance(layer, Labels):
            is_shown = values == layer.selected_label if layer.show_selected_label else True
            return np.asarray((values != 0) & is_shown)
        if layer.rendering == "iso":
            return np.asarray(values >= layer.iso_threshold)
        low, high = layer.contrast_limits
        shades = np.clip((values.astype(float) - low) / (high - low), 0, 1)
        shades = np.nan_to_num(1 - shades if layer.rendering == "minip" else shades)
        share = _PROJECTED_SHARE if layer.rendering in ("mip", "minip") else _BLENDED_SHARE
        return np.asarray(shades >= max(share * shades.max(), _LEAST_SHADE))


def _samples(ray: Ray, shape: tuple[int, ...]) -> Floats:
    """Points along the part of the ray that is within the array, nearest first."""
    direction = ray.direction / np.linalg.norm(ray.direction)
    middle = (np.array(shape) - 1) / 2
    reach = np.linalg.norm(shape) / 2
    distances = (middle - ray.through) @ direction + np.arange(-reach, reach, _STEP_VOXELS)
    points = ray.through + np.outer(distances[distances >= ray.first], direction)
    is_within = (np.abs(points - middle) < np.array(shape) / 2).all(axis=1)
    return np.asarray(points[is_within])
