"""Gives a volume the one mapper whose texture Python can reach."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from vtkmodules.vtkCommonDataModel import vtkPlaneCollection
from vtkmodules.vtkRenderingCore import vtkRenderWindow, vtkVolume
from vtkmodules.vtkRenderingVolume import vtkGPUVolumeRayCastMapper, vtkVolumeMapper
from vtkmodules.vtkRenderingVolumeOpenGL2 import vtkOpenGLGPUVolumeRayCastMapper

from .._errors import TextureError

# Which of these a mapper has depends on its class and on VTK's version.
_SETTINGS = (
    "AutoAdjustSampleDistances",
    "AverageIPScalarRange",
    "BlendMode",
    "ComputeNormalFromOpacity",
    "Cropping",
    "CroppingRegionFlags",
    "CroppingRegionPlanes",
    "FinalColorLevel",
    "FinalColorWindow",
    "GlobalIlluminationReach",
    "MaxMemoryFraction",
    "MaxMemoryInBytes",
    "SampleDistance",
    "ScalarMode",
    "Transfer2DYAxisArray",
    "UseJittering",
    "VolumetricScatteringBlending",
)


@contextmanager
def gpu_mapper(volume: vtkVolume, window: vtkRenderWindow) -> Iterator[vtkGPUVolumeRayCastMapper]:
    """The volume's mapper, replaced if need be. If the block raises, the old one is put back."""
    old = volume.GetMapper()
    if isinstance(old, vtkGPUVolumeRayCastMapper):
        yield old
        return
    if not isinstance(old, vtkVolumeMapper):
        raise TextureError(
            f"the volume's mapper must draw an image, but it is {type(old).__name__}"
        )
    new = _copy_of(old)
    volume.SetMapper(new)
    try:
        yield new
    except BaseException:
        volume.SetMapper(old)
        new.ReleaseGraphicsResources(window)
        raise
    old.ReleaseGraphicsResources(window)


def _copy_of(old: vtkVolumeMapper) -> vtkGPUVolumeRayCastMapper:
    if old.GetNumberOfInputConnections(0) == 0:
        raise TextureError("the mapper has no input")
    new = _empty_like(old)
    new.SetInputConnection(old.GetInputConnection(0, 0))
    for setting in _SETTINGS:
        if hasattr(old, f"Get{setting}"):
            getattr(new, f"Set{setting}")(getattr(old, f"Get{setting}")())
    new.SelectScalarArray(old.GetArrayName() if old.GetArrayAccessMode() else old.GetArrayId())
    # A smart mapper's own ray caster samples by the voxels' spacing, whatever distance was set.
    if old.IsA("vtkSmartVolumeMapper"):
        new.SetSampleDistance(1)
        new.LockSampleDistanceToInputSpacingOn()
    # Shared, so that a widget or a caller that holds the old mapper still clips.
    if old.GetClippingPlanes() is None:
        old.SetClippingPlanes(vtkPlaneCollection())
    new.SetClippingPlanes(old.GetClippingPlanes())
    return new


def _empty_like(old: Any) -> vtkGPUVolumeRayCastMapper:
    """PyVista's actors and scalar bars expect a mapper of PyVista's, with its lookup table."""
    if not type(old).__module__.startswith("pyvista."):
        return vtkOpenGLGPUVolumeRayCastMapper()
    new: Any = sys.modules["pyvista"].OpenGLGPUVolumeRayCastMapper()
    new.scalar_range = old.scalar_range
    new.lookup_table = old.lookup_table
    return new  # type: ignore[no-any-return]
