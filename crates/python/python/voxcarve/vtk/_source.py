"""The image that a mapper fills its texture from."""

import mmap
from typing import Any, NamedTuple

from numpy.typing import NDArray
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import reference, vtkDataArray
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkRenderingVolume import vtkGPUVolumeRayCastMapper

from .._changes import Box
from .._errors import Error, TextureError


class Source(NamedTuple):
    """What VTK fills its texture from. When any of it changes, VTK uploads again."""

    image: vtkImageData
    scalars: vtkDataArray
    modified: int

    def is_same_as(self, other: "Source") -> bool:
        # VTK's arrays compare element by element.
        is_same_data = self.image is other.image and self.scalars is other.scalars
        return is_same_data and self.modified == other.modified

    def voxels(self) -> NDArray[Any]:
        """The image's own memory, with axes x, y, z."""
        values: NDArray[Any] = vtk_to_numpy(self.scalars)
        return values.reshape(self.image.GetDimensions(), order="F")

    def write(self, box: Box, values: NDArray[Any]) -> None:
        if _is_read_only_file(self.scalars):
            raise Error("the image's memory is a file that was mapped read-only; give VTK a copy")
        self.voxels()[box.slices] = values


def source_of(mapper: vtkGPUVolumeRayCastMapper) -> Source:
    if mapper.GetNumberOfInputConnections(0) == 0:
        raise TextureError("the mapper has no input")
    mapper.GetInputAlgorithm().Update()
    image = mapper.GetInputDataObject(0, 0)
    if not isinstance(image, vtkImageData):
        raise TextureError(f"the mapper's input must be a vtkImageData, not {type(image).__name__}")
    on_cells: Any = reference(0)
    mode = mapper.GetScalarMode()
    access = mapper.GetArrayAccessMode()
    scalars = mapper.GetScalars(
        image, mode, access, mapper.GetArrayId(), mapper.GetArrayName(), on_cells
    )
    if scalars is None or on_cells != 0 or scalars.GetNumberOfComponents() != 1:
        raise TextureError("the image must have point scalars with one component")
    return Source(image, scalars, image.GetMTime())


def shared_array(scalars: object) -> NDArray[Any] | None:
    """The NumPy array whose memory the scalars use, if there is one."""
    # VTK keeps the array on its buffer, or in older versions on the scalars.
    holder = getattr(scalars, "GetBuffer", lambda: scalars)()
    return getattr(holder, "_numpy_reference", None)


def _is_read_only_file(scalars: vtkDataArray) -> bool:
    """Whether the scalars lie in a file that is mapped read-only, where a write would crash."""
    owner: Any = shared_array(scalars)
    while hasattr(owner, "base"):
        owner = owner.base
    return isinstance(owner, mmap.mmap) and memoryview(owner).readonly
