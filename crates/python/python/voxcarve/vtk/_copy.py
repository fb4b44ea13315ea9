"""Edits an image of a wide type in an exact copy, and shows each change in VTK's texture.

VTK squeezes 32- and 64-bit integers and float64 into floats from 0 to 1. Editing those with a slope
would put a voxel of 200 outside a range that starts at 200, and could not be written back exactly.
So a document holds the values, and the texture only draws them.
"""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray
from vtkmodules.vtkCommonCore import vtkDataArray

from .. import _native
from .._changes import Box, Changes, Triple
from .._editor_state import EditorState
from .._errors import Error, RecipeError
from .._inputs import Backend, PlacedArray, Scaling, bytes_of
from .._store import Store
from .._transactions import _TransactionState
from ._boxes import joined
from ._squeezed import SqueezedTexture

_HIGHEST_LABEL = 65535
_MOST_BINS = 4096


class CopyEditor(_TransactionState):
    """Has the methods of the native editor, whose place it takes."""

    def __init__(
        self,
        texture: int,
        scalars: vtkDataArray,
        voxels: NDArray[Any],
        affine: NDArray[np.float64],
        backend: Backend,
    ) -> None:
        self._scalars = scalars
        self._dtype: str = voxels.dtype.name
        self._texture = SqueezedTexture(texture, scalars)
        self._store = Store.of_array(voxels, affine, None, Scaling(), backend)
        self._masks: _native.Masks = []
        # The box that the open step has written.
        self._drafted: Box | None = None
        # A box that a failed call may have changed, which the next call must report.
        self._unreported: Box | None = None

    def path(self) -> str:
        path, _ = _native.edit_path(self._store.native)
        return f"{path}, in a copy"

    def path_reason(self) -> str:
        _, reason = _native.edit_path(self._store.native)
        return reason

    def shape(self) -> Triple:
        return self._texture.shape()

    def affine(self) -> NDArray[np.float64]:
        return self._store.affine

    def dtype(self) -> str:
        return self._dtype

    def state(self) -> EditorState:
        has_labels, _ = _native.label_state(self._store.native)
        undo_count, redo_count = _native.step_counts(self._store.native)
        return EditorState(has_labels, self._in_transaction, undo_count, redo_count)

    def shares_gpu(self, array: _native.BorrowedArray) -> bool:
        return self._store.shares_gpu(array)

    def set_masks(self, masks: "_native.Masks") -> None:
        self._masks = masks

    def set_volume(self, name: str, array: PlacedArray) -> None:
        _native.set_volume(self._store.native, name, array)

    def remove_volume(self, name: str) -> None:
        _native.set_volume(self._store.native, name, None)

    def check_recipe(self, recipe: str) -> None:
        """A document checks a whole recipe before it drafts the first edit."""
        self._require_no_transaction()
        if json.loads(recipe).get("edits") != []:
            try:
                _native.update(self._store.native, recipe, self._masks)
            finally:
                _native.cancel(self._store.native)

    def apply(self, edit: str) -> "_native.Written":
        self.begin()
        try:
            written = self.update(edit)
            self.commit()
        except BaseException:
            self.cancel()
            raise
        return written

    def begin(self) -> None:
        self._require_no_transaction()
        self._in_transaction = True
        self._drafted = None

    def update(self, edit: str) -> "_native.Written":
        self._require_transaction()
        recipe = f'{{"version": 1, "edits": [{edit}]}}'
        try:
            written = _native.update(self._store.native, recipe, self._masks)
            changes = Changes._of(written)
            self._refuse_wide_labels(changes.label_box)
            self._drafted = joined(self._drafted, changes.box)
            return self._shown(written)
        except BaseException:
            self._show_draft_again()
            raise

    def commit(self) -> None:
        self._require_transaction()
        self._in_transaction = False
        try:
            _native.commit(self._store.native)
        except BaseException:
            self._show_draft_again()
            raise

    def cancel(self) -> "_native.Written":
        self._in_transaction = False
        return self._shown(_native.cancel(self._store.native))

    def undo(self) -> "_native.Written":
        self._require_no_transaction()
        return self._shown(_native.undo(self._store.native))

    def redo(self) -> "_native.Written":
        self._require_no_transaction()
        return self._shown(_native.redo(self._store.native))

    def reload(self) -> None:
        raise Error(f"{self._dtype} is edited in a copy; change the image, and not the texture")

    def read_box(self, min: Triple, end: Triple, is_labels: bool) -> NDArray[np.uint8]:
        if not is_labels:
            return bytes_of(self._store.read(Box(min, end), 0))
        self._require_labels()
        return bytes_of(self._store.read_labels(Box(min, end)).astype(np.uint16))

    def value_range(self) -> tuple[float, float] | None:
        voxels = self._store.stored()
        finite = voxels[np.isfinite(voxels)]
        return (float(finite.min()), float(finite.max())) if finite.size else None

    def histogram(self, bins: int, range: tuple[float, float]) -> NDArray[np.intp]:
        if not 1 <= bins <= _MOST_BINS:
            raise ValueError(f"a histogram has from 1 to {_MOST_BINS} bins, not {bins}")
        return np.histogram(self._store.stored(), bins, range)[0]

    def add_labels(self, labels: NDArray[np.uint8]) -> int:
        """The labels have no texture, so this gives GL's name for none."""
        self._require_no_transaction()
        if self.state().has_labels:
            raise Error("the editor has labels already")
        _native.write_labels(self._store.native, labels, "uint16", is_step=False)
        return 0

    def attach_labels(self, _texture: int) -> None:
        raise Error(f"{self._dtype} is edited in a copy, whose labels have no texture; add_labels")

    def label_stats(self) -> str:
        self._require_labels()
        return _native.stats(self._store.native, 0)

    def suspend(self) -> None:
        """Nothing holds the texture between uploads."""

    def resume(self, texture: int) -> None:
        self._texture = SqueezedTexture(texture, self._scalars)

    def mark_texture(self) -> None:
        self._texture.mark()

    def is_texture_marked(self) -> bool:
        return self._texture.is_marked()

    def abandon(self) -> None:
        """Nothing here needs the context."""

    def _shown(self, written: "_native.Written") -> "_native.Written":
        """Upload what was written, and report it with whatever a failure has taken back."""
        _, changed, label_corners = written
        box = joined(self._unreported, Changes._of(written).box)
        self._unreported = box
        if box is None:
            return written
        self._texture.write(box, self._store.read(box, 0))
        self._unreported = None
        return (box.min, box.end), changed, label_corners

    def _show_draft_again(self) -> None:
        """A call that fails may have taken the draft back, and does not say where."""
        if self._drafted:
            self._unreported = joined(self._unreported, self._drafted)
            self._texture.write(self._drafted, self._store.read(self._drafted, 0))

    def _refuse_wide_labels(self, box: Box | None) -> None:
        if box and self._store.read_labels(box).max() > _HIGHEST_LABEL:
            _native.cancel(self._store.native)
            raise RecipeError(f"an editor's labels go up to {_HIGHEST_LABEL}")

    def _require_labels(self) -> None:
        if not self.state().has_labels:
            raise Error("there is no label layer; call add_labels first")
