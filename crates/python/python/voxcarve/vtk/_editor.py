"""An editor that follows a mapper's texture."""

import warnings
import weakref
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkCommand
from vtkmodules.vtkRenderingCore import vtkRenderWindow, vtkVolume
from vtkmodules.vtkRenderingVolume import vtkGPUVolumeRayCastMapper

from .. import _native
from .._editor import Box, Changes, Editor
from .._errors import Error, TextureError
from .._inputs import Backend
from ._placement import Placement
from ._source import source_of
from ._texture import drawn_texture


class EditsLostWarning(UserWarning):
    """VTK uploaded its image again, over edits that had not been written back."""


def attach(
    mapper: vtkGPUVolumeRayCastMapper,
    window: vtkRenderWindow,
    *,
    volume: vtkVolume | None = None,
    affine: ArrayLike | None = None,
    backend: Backend = "auto",
) -> "VolumeEditor":
    """Return an editor for the volume that `mapper` draws in `window`. This renders the window.

    With `volume`, the actor that has this mapper, positions are the world's. With `affine`, voxel
    (x, y, z) lies at `affine @ [x, y, z, 1]`. With neither, positions are the image's own.
    """
    return VolumeEditor(mapper, window, volume=volume, affine=affine, backend=backend)


class VolumeEditor(Editor):
    """An `Editor` that follows a mapper's texture. Make one with `attach`.

    Each call makes the window's context current. If VTK has uploaded its image again or replaced
    the texture, the editor starts afresh on the new one, with nothing to undo and no volumes.
    """

    def __init__(
        self,
        mapper: vtkGPUVolumeRayCastMapper,
        window: vtkRenderWindow,
        *,
        volume: vtkVolume | None = None,
        affine: ArrayLike | None = None,
        backend: Backend,
    ) -> None:
        if not isinstance(mapper, vtkGPUVolumeRayCastMapper):
            raise TypeError(f"a vtkGPUVolumeRayCastMapper is needed, not {type(mapper).__name__}")
        if not isinstance(window, vtkRenderWindow):
            raise TypeError(f"a vtkRenderWindow is needed, not {type(window).__name__}")
        self._mapper, self._window, self._backend = mapper, window, backend
        self._placement = Placement(mapper, window, volume, affine)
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
        source = source_of(self._mapper)
        texture = drawn_texture(self._mapper, self._window)
        self._window.MakeCurrent()
        super().__init__(texture, self._placement.affine_of(source.image), backend=self._backend)
        if self._attached.shape() != source.image.GetDimensions():
            self._attached.abandon()
            raise TextureError("VTK's texture holds only a part of the image; use no partitions")
        self._attached.mark_texture()
        self._source = source_of(self._mapper)

    def _let_go_before_upload(self) -> None:
        """NVIDIA's GL does not re-specify a texture while CUDA has it registered."""
        with suppress(TextureError):
            if self._source.is_same_as(source_of(self._mapper)):
                return
        self._attached.abandon()

    def _ready(self) -> _native.Editor:
        if not self._is_open:
            raise Error("the editor is closed")
        is_same_source = self._source.is_same_as(source_of(self._mapper))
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
