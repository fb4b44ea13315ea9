"""Where a mapper's voxels lie: in the image, in the world, or where the caller says."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from vtkmodules.vtkCommonCore import vtkCollection
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkRenderingCore import vtkAssembly, vtkProp3D, vtkRenderWindow, vtkVolume
from vtkmodules.vtkRenderingVolume import vtkGPUVolumeRayCastMapper, vtkMultiVolume

from .._errors import TextureError
from .._inputs import affine_rows
from ._view import array_of

Matrix = NDArray[np.float64]
# An actor, after the assemblies that hold it, outermost first.
Chain = tuple[vtkProp3D, ...]

_MULTI_VOLUME = (
    "this mapper draws a vtkMultiVolume, which cannot be edited; give the image a vtkVolume and a "
    'mapper of its own (in 3D Slicer, choose "VTK GPU Ray Casting" as the rendering method)'
)
_IGNORED_MATRIX = (
    "the mapper's vtkVolume has a matrix, which is ignored: positions are the image's own; pass "
    "volume= for the world's positions, or affine= to state them"
)


class Placement:
    """The meaning of positions that `attach` was asked for."""

    def __init__(
        self,
        mapper: vtkGPUVolumeRayCastMapper,
        window: vtkRenderWindow,
        volume: vtkVolume | None,
        affine: ArrayLike | None,
    ) -> None:
        if volume is not None and affine is not None:
            raise ValueError("give volume= or affine=, not both")
        if not isinstance(volume, vtkVolume | None):
            raise TypeError(f"volume= must be a vtkVolume, not {type(volume).__name__}")
        chains = [chain for chain in _chains_in(window) if _has_mapper(chain[-1], mapper)]
        actors = [volume, *(chain[-1] for chain in chains)]
        if any(isinstance(actor, vtkMultiVolume) for actor in actors):
            raise TextureError(_MULTI_VOLUME)
        self._stated = None if affine is None else np.reshape(affine_rows(affine), (4, 4))
        self._chain: Chain = ()
        if volume is not None:
            self._chain = next((chain for chain in chains if chain[-1] is volume), ())
            if not self._chain:
                raise ValueError("volume= must be a vtkVolume in this window that has this mapper")
        elif affine is None and any(_is_moved(chain) for chain in chains):
            warnings.warn(_IGNORED_MATRIX, stacklevel=4)

    def affine_of(self, image: vtkImageData) -> Matrix:
        """From the index of a voxel, counted from the start of the extent, to its position now."""
        if self._stated is not None:
            return self._stated
        image_from_voxel = array_of(image.GetIndexToPhysicalMatrix())
        image_from_voxel[:, 3] = image_from_voxel @ [*image.GetExtent()[::2], 1]
        return _world_from_image(self._chain) @ image_from_voxel


def _chains_in(window: vtkRenderWindow) -> Iterator[Chain]:
    for renderer in _items(window.GetRenderers()):
        for prop in _items(renderer.GetViewProps()):
            yield from _chains_from(prop)


def _chains_from(prop: object) -> Iterator[Chain]:
    if isinstance(prop, vtkVolume):
        yield (prop,)
    elif isinstance(prop, vtkAssembly):
        for part in _items(prop.GetParts()):
            yield from ((prop, *chain) for chain in _chains_from(part))


def _items(collection: vtkCollection) -> list[Any]:
    return [collection.GetItemAsObject(index) for index in range(collection.GetNumberOfItems())]


def _has_mapper(actor: vtkProp3D, mapper: vtkGPUVolumeRayCastMapper) -> bool:
    return isinstance(actor, vtkVolume) and actor.GetMapper() is mapper


def _is_moved(chain: Chain) -> bool:
    return not np.array_equal(_world_from_image(chain), np.eye(4))


def _world_from_image(chain: Chain) -> Matrix:
    matrix = np.eye(4)
    for prop in chain:
        matrix = matrix @ array_of(prop.GetMatrix())
    return matrix
