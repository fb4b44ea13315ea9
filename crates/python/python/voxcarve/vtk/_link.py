"""Keeps a native editor on whichever texture a mapper draws."""

from contextlib import suppress
from enum import Enum, auto
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from vtkmodules.vtkCommonCore import vtkCommand, vtkObject
from vtkmodules.vtkRenderingCore import vtkRenderWindow
from vtkmodules.vtkRenderingVolume import vtkGPUVolumeRayCastMapper

from .. import _native
from .._changes import Triple
from .._editor_state import state_of
from .._errors import ContextError, TextureError
from .._inputs import Backend, affine_rows
from ._copy import CopyEditor
from ._labels import LabelCarrier
from ._placement import Matrix, Placement
from ._source import Source, source_of
from ._squeezed import EXACT_TYPES, SQUEEZED_TYPES
from ._texture import drawn_texture

_BEFORE_OTHER_OBSERVERS = 1e9


class _State(Enum):
    # The editor is working in the texture.
    ATTACHED = auto()
    # VTK is about to upload the editor's own voxels, so the editor can resume afterwards.
    SUSPENDED = auto()
    # VTK is about to upload other voxels, so the editor must start afresh.
    OUTDATED = auto()
    # The editor is gone, and there is no new one yet.
    DROPPED = auto()


class Link:
    """A mapper's image and texture, and the editor that is on them."""

    source: Source
    editor: _native.Editor
    _shape: Triple

    def __init__(
        self,
        mapper: vtkGPUVolumeRayCastMapper,
        window: vtkRenderWindow,
        placement: Placement,
        types: tuple[str, ...],
        backend: Backend,
    ) -> None:
        self._mapper = mapper
        self._window = window
        self._placement = placement
        self._types = types
        self._backend: Backend = backend
        self._state = _State.DROPPED
        self.labels = LabelCarrier()
        self.attach()

    def is_outdated(self) -> bool:
        """Whether VTK has put, or will put, other voxels in place of the editor's."""
        is_same_source = self.source.is_same_as(source_of(self._mapper))
        self._window.MakeCurrent()
        if self._state is _State.ATTACHED:
            return not (is_same_source and self.editor.is_texture_marked())
        return not (is_same_source and self._state is _State.SUSPENDED)

    def attach(self) -> None:
        """Start afresh from the image. The labels wait in `labels`, if there are any."""
        if self._state is not _State.DROPPED:
            self.labels.take_from(self.editor, self._shape)
            self.drop()
        _check_type(source_of(self._mapper).voxels().dtype.name, self._types)
        self._find_texture()
        self.source = source_of(self._mapper)
        self._affine = self._placement.affine_of(self.source.image)
        self.editor = self._new_editor(self.source.voxels(), self._affine)
        self._shape = self.editor.shape()
        if self._shape != self.source.image.GetDimensions():
            self.editor.abandon()
            raise TextureError("VTK's texture holds only a part of the image; use no partitions")
        self._mark_attached()

    def resume(self) -> None:
        """Attach the editor to the texture again, if it was suspended for an upload."""
        if self._state is _State.SUSPENDED:
            self._find_texture()
            self.editor.resume(self._texture)
            self._mark_attached()

    def follow_actor(self) -> None:
        """An editor's affine is fixed, so a volume that has moved needs a new editor."""
        affine = self._placement.affine_of(self.source.image)
        if np.array_equal(affine, self._affine) or state_of(self.editor).in_transaction:
            return
        dtype = self.editor.dtype()
        texels = self.editor.read_box((0, 0, 0), self._shape, is_labels=False)
        voxels = np.frombuffer(texels, dtype)
        self.editor.suspend()
        try:
            moved = self._new_editor(voxels.reshape(self._shape, order="F"), affine)
        except BaseException:
            self.editor.resume(self._texture)
            raise
        self.labels.take_from(self.editor, self._shape)
        self.editor.abandon()
        self.editor = moved
        self._affine = affine
        self.labels.give_to(moved)

    def mark_modified(self, data: vtkObject) -> None:
        """Tell VTK of a change to the image or its scalars, which now hold the editor's voxels."""
        self._suspend(_State.OUTDATED if self.is_outdated() else _State.SUSPENDED)

        # The host's observers may render, call the editor, or change the image once more.
        def note_time(*_: object) -> None:
            data.RemoveObserver(observer)
            self.source = self.source._replace(modified=self.source.image.GetMTime())

        observer = data.AddObserver(vtkCommand.ModifiedEvent, note_time, _BEFORE_OTHER_OBSERVERS)
        data.Modified()

    def before_render(self) -> None:
        with suppress(TextureError):
            if self.source.is_same_as(source_of(self._mapper)):
                return
        self._suspend(_State.OUTDATED)

    def drop(self) -> None:
        if self._state is not _State.DROPPED:
            self._state = _State.DROPPED
            self._window.MakeCurrent()
            self.editor.abandon()
            del self.editor

    def _suspend(self, state: _State) -> None:
        """NVIDIA's GL does not re-specify a texture while CUDA has it registered."""
        if self._state is not _State.DROPPED:
            self._state = state
            # In another window's context, it is another texture that VTK fills.
            with suppress(ContextError):
                self.editor.suspend()

    def _mark_attached(self) -> None:
        self.editor.mark_texture()
        self._state = _State.ATTACHED

    def _find_texture(self) -> None:
        self._texture = drawn_texture(self._mapper, self._window)
        self._window.MakeCurrent()

    def _new_editor(self, voxels: NDArray[Any], affine: Matrix) -> _native.Editor:
        if voxels.dtype.name in EXACT_TYPES:
            return _native.Editor(self._texture, affine_rows(affine), 1, 0, self._backend)
        copy = CopyEditor(self._texture, self.source.scalars, voxels, affine, self._backend)
        return cast(_native.Editor, copy)


def _check_type(dtype: str, types: tuple[str, ...]) -> None:
    if dtype not in types:
        other_way = ", or pass allow_copy=True" if dtype in SQUEEZED_TYPES else ""
        raise TextureError(f"VTK does not keep {dtype} exactly; use {', '.join(types)}{other_way}")
