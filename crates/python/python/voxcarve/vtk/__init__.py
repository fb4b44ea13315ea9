"""Edit the texture that VTK's GPU ray caster draws, with no upload.

    with voxcarve.vtk.attach(mapper, window) as editor:
        editor.apply({"where": {"range": {"max": 200}}, "do": {"set": -1000}})
        window.Render()
        editor.write_back()

Positions are the image's own (origin, spacing and direction), before any transform of the
`vtkVolume`.
"""

import warnings
import weakref
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import VTK_OBJECT, reference, vtkCommand, vtkDataArray
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkRenderingCore import vtkRenderWindow
from vtkmodules.vtkRenderingOpenGL2 import vtkShaderProgram
from vtkmodules.vtkRenderingVolume import vtkGPUVolumeRayCastMapper

from .. import _native
from .._editor import Box, Changes, Editor
from .._errors import Error, TextureError
from .._inputs import Backend

__all__ = ["EditsLostWarning", "VolumeEditor", "attach"]

# VTK squeezes wider types into floats from 0 to 1, which could not be written back exactly.
_EXACT_TYPES = ("uint8", "int8", "uint16", "int16", "float32")


class EditsLostWarning(UserWarning):
    """VTK uploaded its image again, over edits that had not been written back."""


def attach(
    mapper: vtkGPUVolumeRayCastMapper, window: vtkRenderWindow, *, backend: Backend = "auto"
) -> "VolumeEditor":
    """Return an editor for the volume that `mapper` draws in `window`. This renders the window."""
    return VolumeEditor(mapper, window, backend=backend)


class _Source(NamedTuple):
    """What VTK fills its texture from. When any of it changes, VTK uploads again."""

    image: vtkImageData
    scalars: vtkDataArray
    modified: int

    def is_same_as(self, other: "_Source") -> bool:
        # VTK's arrays compare element by element.
        is_same_data = self.image is other.image and self.scalars is other.scalars
        return is_same_data and self.modified == other.modified


class VolumeEditor(Editor):
    """An `Editor` that follows a mapper's texture. Make one with `attach`.

    Each call makes the window's context current. If VTK has uploaded its image again or replaced
    the texture, the editor starts afresh on the new one, with nothing to undo and no volumes.
    """

    def __init__(
        self, mapper: vtkGPUVolumeRayCastMapper, window: vtkRenderWindow, *, backend: Backend
    ) -> None:
        if not isinstance(mapper, vtkGPUVolumeRayCastMapper):
            raise TypeError(f"a vtkGPUVolumeRayCastMapper is needed, not {type(mapper).__name__}")
        if not isinstance(window, vtkRenderWindow):
            raise TypeError(f"a vtkRenderWindow is needed, not {type(window).__name__}")
        self._mapper, self._window, self._backend = mapper, window, backend
        self._unwritten: Box | None = None
        self._is_open = True
        self._attach()
        this = weakref.ref(self)

        def before_render(*_: object) -> None:
            if editor := this():
                editor._let_go_before_upload()

        observer = mapper.AddObserver(vtkCommand.VolumeMapperRenderStartEvent, before_render)
        self._stop_observing = weakref.finalize(self, mapper.RemoveObserver, observer)

    def write_back(self) -> Box | None:
        """Copy the edits into the `vtkImageData`'s scalars, and return the box that was copied.

        The image is not marked as modified, since VTK would upload all of it again. Call its
        scalars' `Modified` when filters or the scalar range are to see the edits.
        """
        self._ready()
        box = self._unwritten
        if box:
            voxels = vtk_to_numpy(self._source.scalars).reshape(self.shape, order="F")
            voxels[box.slices] = self.read(box)
            self._unwritten = None
        return box

    def close(self) -> None:
        """Let go of the texture. It keeps its edits until VTK uploads the image again."""
        if self._is_open:
            self._is_open = False
            self._stop_observing()
            self._window.MakeCurrent()
            self._attached.abandon()

    def _attach(self) -> None:
        source = _source_of(self._mapper)
        texture = _drawn_texture(self._mapper, self._window)
        self._window.MakeCurrent()
        super().__init__(texture, _affine_of(source.image), backend=self._backend)
        if self._attached.shape() != source.image.GetDimensions():
            self._attached.abandon()
            raise TextureError("VTK's texture holds only a part of the image; use no partitions")
        self._attached.mark_texture()
        self._source = _source_of(self._mapper)

    def _let_go_before_upload(self) -> None:
        """NVIDIA's GL does not re-specify a texture while CUDA has it registered."""
        with suppress(TextureError):
            if self._source.is_same_as(_source_of(self._mapper)):
                return
        self._attached.abandon()

    def _ready(self) -> _native.Editor:
        if not self._is_open:
            raise Error("the editor is closed")
        is_same_source = self._source.is_same_as(_source_of(self._mapper))
        self._window.MakeCurrent()
        if not (is_same_source and self._attached.is_texture_marked()):
            self._attached.abandon()
            if self._unwritten:
                self._unwritten = None
                message = "VTK replaced its texture, with edits that were not written back"
                warnings.warn(message, EditsLostWarning, stacklevel=3)
            self._attach()
        return self._attached

    def _wrote(self, written: "_native.Written") -> Changes:
        changes = super()._wrote(written)
        if new := changes.box:
            old = self._unwritten or new
            self._unwritten = Box(
                tuple(np.minimum(old.min, new.min).tolist()),
                tuple(np.maximum(old.end, new.end).tolist()),
            )
        return changes


def _source_of(mapper: vtkGPUVolumeRayCastMapper) -> _Source:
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
    return _Source(image, scalars, image.GetMTime())


def _affine_of(image: vtkImageData) -> NDArray[np.float64]:
    matrix = image.GetIndexToPhysicalMatrix()
    affine = np.array([[matrix.GetElement(row, column) for column in range(4)] for row in range(4)])
    affine[:, 3] = affine @ [*image.GetExtent()[::2], 1]
    return affine


def _drawn_texture(mapper: vtkGPUVolumeRayCastMapper, window: vtkRenderWindow) -> int:
    """Python has no accessor for the texture, so look at what the mapper's shader has sampled."""
    programs: list[int] = []
    found: list[int | Exception] = []

    def note_program(_mapper: object, _event: str, program: vtkShaderProgram) -> None:
        programs.append(program.GetHandle())

    def note_texture(_mapper: object, _event: str) -> None:
        # VTK would print and swallow an exception from an observer.
        try:
            found.extend(
                _native.sampled_texture(handle, "in_volume[0]") for handle in programs[-1:]
            )
        except Error as error:
            found.append(error)

    note_program.CallDataType = VTK_OBJECT  # type: ignore[attr-defined]
    observers = [
        mapper.AddObserver(vtkCommand.UpdateShaderEvent, note_program),
        mapper.AddObserver(vtkCommand.VolumeMapperRenderEndEvent, note_texture),
    ]
    # A frame that builds the shader does not announce it.
    for _ in range(3):
        if not found:
            window.Render()
    for observer in observers:
        mapper.RemoveObserver(observer)
    if not found:
        raise TextureError("the window does not draw this mapper; is its volume visible there?")
    if isinstance(found[0], Exception):
        raise found[0]
    return found[0]
