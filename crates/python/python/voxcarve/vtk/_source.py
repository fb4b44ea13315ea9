"""The image that a mapper fills its texture from."""

from typing import Any, NamedTuple

from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import reference, vtkDataArray
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkRenderingVolume import vtkGPUVolumeRayCastMapper

from .._errors import TextureError

# VTK squeezes wider types into floats from 0 to 1, which could not be written back exactly.
_EXACT_TYPES = ("uint8", "int8", "uint16", "int16", "float32")


class Source(NamedTuple):
    """What VTK fills its texture from. When any of it changes, VTK uploads again."""

    image: vtkImageData
    scalars: vtkDataArray
    modified: int

    def is_same_as(self, other: "Source") -> bool:
        # VTK's arrays compare element by element.
        is_same_data = self.image is other.image and self.scalars is other.scalars
        return is_same_data and self.modified == other.modified


def source_of(mapper: vtkGPUVolumeRayCastMapper) -> Source:
    if mapper.GetNumberOfInputConnections(0) == 0:
        raise TextureError("the mapper has no input")
    mapper.GetInputAlgorithm().Update()
    image = mapper.GetInputDataObject(0, 0)
    if not isinstance(image, vtkImageData):
        raise TextureError(f"the mapper's input must be a vtkImageData, not {type(image).__name__}")
    on_cells: Any = reference(0)
    mode, access = mapper.GetScalarMode(), mapper.GetArrayAccessMode()
    scalars = mapper.GetScalars(
        image, mode, access, mapper.GetArrayId(), mapper.GetArrayName(), on_cells
    )
    if scalars is None or on_cells != 0 or scalars.GetNumberOfComponents() != 1:
        raise TextureError("the image must have point scalars with one component")
    dtype = vtk_to_numpy(scalars).dtype.name
    if dtype not in _EXACT_TYPES:
        raise TextureError(f"VTK does not keep {dtype} exactly; use {', '.join(_EXACT_TYPES)}")
    return Source(image, scalars, image.GetMTime())
