"""A volume as VTK draws it: its voxels, their place, and the planes that hide some."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkRenderingCore import vtkRenderWindow, vtkVolume
from vtkmodules.vtkRenderingVolume import vtkGPUVolumeRayCastMapper

from ._placement import Placement
from ._source import source_of
from ._view import Floats

# Of the 27 regions that cropping planes make, the box between them.
_MIDDLE_REGION = 1 << 13


class DrawnVolume(NamedTuple):
    """A volume at one moment. `voxels` is the image's own memory, with axes x, y, z."""

    actor: vtkVolume
    mapper: vtkGPUVolumeRayCastMapper
    voxels: NDArray[Any]
    value_range: tuple[float, float]
    # The image's own, by which VTK measures opacity whatever the actor's scale.
    spacing: tuple[float, float, float]
    world_from_voxel: Floats
    # Rows of four. A voxel is shown if `plane @ [x, y, z, 1] >= 0` for each.
    planes: Floats


def drawn_volume(
    actor: vtkVolume, mapper: vtkGPUVolumeRayCastMapper, window: vtkRenderWindow
) -> DrawnVolume:
    source = source_of(mapper)
    world_from_voxel = Placement(mapper, window, actor, None).affine_of(source.image)
    planes = [plane @ world_from_voxel for plane in _clipping_planes(mapper)]
    if mapper.GetCropping() and mapper.GetCroppingRegionFlags() == _MIDDLE_REGION:
        planes += _cropping_planes(mapper, source.image)
    return DrawnVolume(
        actor=actor,
        mapper=mapper,
        voxels=source.voxels(),
        value_range=source.scalars.GetFiniteRange(),
        spacing=source.image.GetSpacing(),
        world_from_voxel=world_from_voxel,
        planes=np.reshape(planes, (-1, 4)),
    )


def _clipping_planes(mapper: vtkGPUVolumeRayCastMapper) -> list[Floats]:
    planes = []
    for plane in mapper.GetClippingPlanes() or ():
        normal = np.array(plane.GetNormal())
        planes.append(np.append(normal, -normal @ plane.GetOrigin()))
    return planes


def _cropping_planes(mapper: vtkGPUVolumeRayCastMapper, image: vtkImageData) -> list[Floats]:
    """VTK measures these along the image's own axes, as if it had no direction matrix."""
    planes = []
    for axis, ends in enumerate(np.reshape(mapper.GetCroppingRegionPlanes(), (3, 2))):
        indices = (ends - image.GetOrigin()[axis]) / image.GetSpacing()[axis]
        low, high = np.sort(indices) - image.GetExtent()[2 * axis]
        along = np.eye(3)[axis]
        planes += [np.append(along, -low), np.append(-along, high)]
    return planes
