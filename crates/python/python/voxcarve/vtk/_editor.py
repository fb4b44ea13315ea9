"""An editor that follows a mapper's texture."""

import warnings
import weakref

from numpy.typing import ArrayLike
from vtkmodules.vtkCommonCore import vtkCommand
from vtkmodules.vtkRenderingCore import vtkRenderWindow, vtkVolume
from vtkmodules.vtkRenderingVolume import vtkGPUVolumeRayCastMapper

from .. import _native
from .._changes import Box, Changes
from .._editor import Editor
from .._errors import Error
from .._inputs import Array, Backend
from ._boxes import joined
from ._link import Link
from ._placement import Placement
from ._squeezed import EXACT_TYPES, SQUEEZED_TYPES


class EditsLostWarning(UserWarning):
    """VTK uploaded its image again, over edits that had not been written back, or lost labels."""


def attach(
    mapper: vtkGPUVolumeRayCastMapper,
    window: vtkRenderWindow,
    *,
    volume: vtkVolume | None = None,
    affine: ArrayLike | None = None,
    allow_copy: bool = False,
    backend: Backend = "auto",
) -> "VolumeEditor":
    """Return an editor for the volume that `mapper` draws in `window`. This renders the window.

    With `volume`, the actor that has this mapper, positions are the world's. With `affine`, voxel
    (x, y, z) lies at `affine @ [x, y, z, 1]`. With neither, positions are the image's own.

    VTK's texture holds neither float64 nor integers of 32 or 64 bits exactly. `allow_copy` has those
    edited in a copy, from which each changed box is uploaded.
    """
    return VolumeEditor(
        mapper, window, volume=volume, affine=affine, allow_copy=allow_copy, backend=backend
    )


class VolumeEditor(Editor):
    """An `Editor` that follows a mapper's texture. Make one with `attach`.

    Each call makes the window's context current. If VTK has uploaded its image again or replaced
    the texture, the editor starts afresh on the new one, with nothing to undo and no volumes. It
    also starts afresh if the actor given as `volume` has moved, but then keeps its edits. Labels
    are kept, unless the image has another size.
    """

    def __init__(
        self,
        mapper: vtkGPUVolumeRayCastMapper,
        window: vtkRenderWindow,
        *,
        volume: vtkVolume | None = None,
        affine: ArrayLike | None = None,
        allow_copy: bool = False,
        backend: Backend,
    ) -> None:
        if not isinstance(mapper, vtkGPUVolumeRayCastMapper):
            raise TypeError(f"a vtkGPUVolumeRayCastMapper is needed, not {type(mapper).__name__}")
        if not isinstance(window, vtkRenderWindow):
            raise TypeError(f"a vtkRenderWindow is needed, not {type(window).__name__}")
        placement = Placement(mapper, window, volume, affine)
        types = EXACT_TYPES + SQUEEZED_TYPES if allow_copy else EXACT_TYPES
        self._link = Link(mapper, window, placement, types, backend)
        self._unwritten: Box | None = None
        self._has_unannounced_writes = False
        self._is_open = True
        this = weakref.ref(self)

        def before_render(*_: object) -> None:
            if editor := this():
                editor._link.before_render()

        observer = mapper.AddObserver(vtkCommand.VolumeMapperRenderStartEvent, before_render)
        self._stop_observing = weakref.finalize(self, mapper.RemoveObserver, observer)

    def write_back(self, *, notify: bool = False) -> Box | None:
        """Copy the edits into the `vtkImageData`'s scalars, and return the box that was copied.

        With `notify`, an image that has been written since the last such call is marked as
        modified, so that filters, other views and the scalar range follow. VTK then uploads all of
        it again, and the editor keeps its history, labels and volumes.
        """
        self._follow_image()
        box = self._unwritten
        if box:
            self._link.source.write(box, self.read(box))
            self._unwritten = None
            self._has_unannounced_writes = True
        if notify and self._has_unannounced_writes:
            self._has_unannounced_writes = False
            # Both must be marked: the scalars cache their range, and hosts observe the image.
            self._link.mark_modified(self._link.source.scalars)
            self._link.mark_modified(self._link.source.image)
        return box

    def add_labels(self, labels: Array | None = None) -> int:
        """Make the label layer, from an array whose axes are x, y, z, or else empty.

        Return the name of its `GL_R16UI` texture, which you may draw until the editor starts afresh
        or is closed. The labels of an image that is edited in a copy have none, and give 0.
        """
        texture = super().add_labels(labels)
        self._link.labels.note_own_texture(texture)
        return texture

    def attach_labels(self, texture: int) -> None:
        """Take a `GL_R16UI` or `GL_R16` texture of your own, of the scan's size, as the labels."""
        super().attach_labels(texture)
        self._link.labels.note_callers_texture(texture)

    def close(self) -> None:
        """Let go of the texture. It keeps its edits until VTK uploads the image again."""
        if self._is_open:
            self._is_open = False
            self._stop_observing()
            self._link.drop()

    def _ready(self) -> _native.Editor:
        self._follow_image(depth=1)
        self._link.resume()
        self._link.follow_actor()
        return self._link.editor

    def _follow_image(self, depth: int = 0) -> None:
        """`depth` counts the calls between a public method and this one."""
        if not self._is_open:
            raise Error("the editor is closed")
        if not self._link.is_outdated():
            return
        if self._unwritten:
            self._unwritten = None
            message = "VTK replaced its texture, with edits that were not written back"
            warnings.warn(message, EditsLostWarning, stacklevel=3 + depth)
        self._link.attach()
        if not self._link.labels.give_to(self._link.editor):
            message = (
                "the labels are lost, since the image has another size or the window was closed"
            )
            warnings.warn(message, EditsLostWarning, stacklevel=3 + depth)

    def _wrote(self, written: "_native.Written") -> Changes:
        changes = super()._wrote(written)
        self._unwritten = joined(self._unwritten, changes.box)
        return changes
