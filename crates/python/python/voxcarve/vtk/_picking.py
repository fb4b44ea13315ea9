"""Finds the surface that is seen along a ray.

A volume has no surface, so the ray is composited as VTK's shader would, and the surface is where
half of the pixel's opacity has been gathered. That passes through haze to the bone behind it, and
still finds a faint structure that has nothing behind it.
"""

import itertools

import numpy as np
from vtkmodules.vtkCommonCore import VTK_NEAREST_INTERPOLATION
from vtkmodules.vtkRenderingVolume import vtkVolumeMapper

from ._drawn import DrawnVolume
from ._opacity import Opacity
from ._view import Floats, Ray, transformed

_STEP_VOXELS = 0.5
# A pixel that is less opaque than this shows nothing to pick.
_FAINTEST = 0.05


class Picker:
    """Picks in the image's voxels, by the volume's opacity, blend mode and clipping."""

    def __init__(self, drawn: DrawnVolume) -> None:
        self._drawn = drawn
        self._opacity = Opacity(drawn)
        self._voxel_from_world = np.linalg.inv(drawn.world_from_voxel)
        self._last_voxel = np.array(drawn.voxels.shape) - 1
        lower_faces = np.column_stack([np.eye(3), np.zeros(3)])
        upper_faces = np.column_stack([-np.eye(3), self._last_voxel])
        self._planes = np.vstack([drawn.planes, lower_faces, upper_faces])

    def pick(self, ray: Ray) -> Floats | None:
        """The world's point that is seen along the ray, if anything is."""
        near, far = transformed(self._voxel_from_world, ray)
        start, end = _shown_part(near, far, self._planes)
        if start >= end:
            return None
        count = 2 + int(np.linalg.norm(far - near) * (end - start) / _STEP_VOXELS)
        along, step = np.linspace(start, end, count, retstep=True)
        values = self._values_at(near + np.outer(along, far - near))
        length = np.linalg.norm((far - near) * self._drawn.spacing)
        seen = self._seen_sample(values, float(step * length))
        return None if seen is None else ray.near + along[seen] * (ray.far - ray.near)

    def _values_at(self, positions: Floats) -> Floats:
        voxels = self._drawn.voxels
        positions = np.clip(positions, 0, self._last_voxel)
        if self._drawn.actor.GetProperty().GetInterpolationType() == VTK_NEAREST_INTERPOLATION:
            return np.asarray(voxels[tuple(np.rint(positions).astype(int).T)], np.float64)
        below = positions.astype(int)
        fraction = positions - below
        values = np.zeros(len(positions))
        for corner in itertools.product((0, 1), repeat=3):
            weights = np.where(corner, fraction, 1 - fraction).prod(axis=1)
            indices = np.minimum(below + corner, self._last_voxel)
            # An infinite voxel may give NaN, which is clear.
            with np.errstate(invalid="ignore"):
                values += weights * voxels[tuple(indices.T)]
        return values

    def _seen_sample(self, values: Floats, step: float) -> int | None:
        look = self._drawn.actor.GetProperty()
        opacity = self._opacity.of(values)
        match self._drawn.mapper.GetBlendMode():
            case vtkVolumeMapper.MAXIMUM_INTENSITY_BLEND:
                seen = np.nan_to_num(values, nan=-np.inf).argmax()
                shown = opacity[seen]
            case vtkVolumeMapper.MINIMUM_INTENSITY_BLEND:
                seen = np.nan_to_num(values, nan=np.inf).argmin()
                shown = opacity[seen]
            case vtkVolumeMapper.ISOSURFACE_BLEND:
                contours = look.GetIsoSurfaceValues()
                levels = [contours.GetValue(at) for at in range(contours.GetNumberOfContours())]
                is_above = values[:, None] >= np.array(levels)
                crossed = (is_above[1:] != is_above[:-1]) * self._opacity.of(levels)
                seen, shown = _half_gathered(crossed.max(axis=1, initial=0))
            case _:
                passed = (1 - opacity) ** (step / look.GetScalarOpacityUnitDistance())
                seen, shown = _half_gathered(1 - passed)
        return int(seen) if shown >= _FAINTEST else None


def _half_gathered(opacity: Floats) -> tuple[np.intp, float]:
    """The sample at which a ray has half of its opacity, and the whole of that."""
    gathered = 1 - np.cumprod(1 - opacity)
    return np.argmax(gathered >= gathered[-1] / 2), gathered[-1]


def _shown_part(near: Floats, far: Floats, planes: Floats) -> tuple[float, float]:
    """The stretch of a segment, from 0 to 1, that is on the shown side of every plane."""
    start = 0.0
    end = 1.0
    for at_near, at_far in zip(planes @ [*near, 1], planes @ [*far, 1], strict=True):
        if at_near < 0 and at_far < 0:
            return 0.0, 0.0
        if at_near < 0:
            start = max(start, at_near / (at_near - at_far))
        elif at_far < 0:
            end = min(end, at_near / (at_near - at_far))
    return start, end
