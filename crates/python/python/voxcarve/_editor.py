"""Undoable edits on an OpenGL 3D texture."""

import json
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._changes import Box, Changes, checked_box, size_of
from ._editor_state import state_of
from ._inputs import Array, Backend, Json, affine_rows, bytes_of, placed_volume, rounded_labels
from ._json import encoded
from ._transactions import _Transactions


class Editor(_Transactions):
    """Edits a `GL_TEXTURE_3D` that the caller owns and draws.

    The texture's context must be current for every call, `close` included. Size and format are
    read from GL. Voxel (x, y, z) lies at `affine @ [x, y, z, 1]` millimetres, and its value is
    `slope * stored + intercept`. An edit is one entry of a recipe's "edits".
    """

    def __init__(
        self,
        texture: int,
        affine: ArrayLike,
        *,
        slope: float = 1.0,
        intercept: float = 0.0,
        backend: Backend = "auto",
    ) -> None:
        self._attached = _native.Editor(texture, affine_rows(affine), slope, intercept, backend)

    @property
    def path(self) -> str:
        """Where edits run, in words that any release may change."""
        return self._ready().path()

    @property
    def path_reason(self) -> str:
        """Why they run there."""
        return self._ready().path_reason()

    @property
    def shape(self) -> tuple[int, int, int]:
        """The number of voxels along x, y and z."""
        return self._ready().shape()

    @property
    def affine(self) -> NDArray[np.float64]:
        """Puts voxel (x, y, z) at `affine @ [x, y, z, 1]` millimetres."""
        return np.array(self._ready().affine())

    def apply(self, edit: Json) -> Changes:
        """Make one edit, as one step."""
        attached = self._ready()
        return self._wrote(attached.apply(_handed_over(attached, edit, "edit")))

    def apply_recipe(self, recipe: Json) -> list[Changes]:
        """Check a whole recipe, and then make each of its edits as a step."""
        attached = self._ready()
        attached.check_recipe(_handed_over(attached, recipe, "recipe"))
        return [self.apply(edit) for edit in recipe["edits"]]

    def set_volume(self, name: str, array: Array, affine: ArrayLike) -> None:
        """Copy in the volume that edits mean by this name, on any grid that overlaps the scan."""
        self._ready().set_volume(name, placed_volume(name, array, affine))

    def remove_volume(self, name: str) -> None:
        """Free the volume of this name, if there is one."""
        self._ready().remove_volume(name)

    @property
    def has_labels(self) -> bool:
        """Whether there is a label layer, which edits of labels need."""
        return state_of(self._ready()).has_labels

    def add_labels(self, labels: Array | None = None) -> int:
        """Make the label layer, from an array whose axes are x, y, z, or else empty.

        Return the name of its `GL_R16UI` texture, which you may draw until the editor is closed.
        """
        shape = self.shape
        given = np.zeros(shape, np.uint16, order="F") if labels is None else labels
        return self._ready().add_labels(bytes_of(rounded_labels(given, shape)))

    def attach_labels(self, texture: int) -> None:
        """Take a `GL_R16UI` or `GL_R16` texture of your own, of the scan's size, as the labels."""
        self._ready().attach_labels(texture)

    def read_labels(self, box: Box | None = None) -> NDArray[np.uint16]:
        """Copy the labels of a box, or all of them, into an array whose axes are x, y, z."""
        box = checked_box(box, self.shape)
        labels = np.frombuffer(self._ready().read_box(box.min, box.end, is_labels=True), np.uint16)
        return labels.reshape(size_of(box), order="F")

    def label_stats(self) -> list[dict[str, Any]]:
        """Each label's size and the values under it: the rows of `voxcarve stats --json`."""
        return list(json.loads(self._ready().label_stats()))

    @property
    def in_transaction(self) -> bool:
        """Whether a step is open."""
        return state_of(self._ready()).in_transaction

    @property
    def can_undo(self) -> bool:
        """Whether there is a step to take back."""
        return state_of(self._ready()).undo_count > 0

    @property
    def can_redo(self) -> bool:
        """Whether there is an undone step to make again."""
        return state_of(self._ready()).redo_count > 0

    def begin(self) -> None:
        """Open a step for a gesture, such as a drag of a brush or a slider."""
        self._ready().begin()

    def update(self, edit: Json) -> Changes:
        """Replace the open step's edit. For a brush, pass the whole stroke so far."""
        attached = self._ready()
        return self._wrote(attached.update(_handed_over(attached, edit, "edit")))

    def commit(self) -> None:
        """Keep the open step."""
        self._ready().commit()

    def cancel(self) -> Changes:
        """Take the open step back."""
        return self._wrote(self._ready().cancel())

    def undo(self) -> Changes:
        """Take the last step back, if there is one."""
        return self._wrote(self._ready().undo())

    def redo(self) -> Changes:
        """Make the last undone step again, if there is one."""
        return self._wrote(self._ready().redo())

    def reload(self) -> None:
        """Tell the editor that you have written the texture yourself. This clears the history."""
        self._ready().reload()

    def value_range(self) -> tuple[float, float] | None:
        """The least and the greatest finite value, if any is finite."""
        return self._ready().value_range()

    def histogram(self, bins: int, range: tuple[float, float]) -> NDArray[np.uint64]:
        """Count the values within `range` in equal bins, of which there may be up to 4096."""
        return np.array(self._ready().histogram(bins, range), np.uint64)

    def read(self, box: Box | None = None) -> NDArray[Any]:
        """Copy the stored values of a box, or of all, into an array whose axes are x, y, z."""
        attached = self._ready()
        box = checked_box(box, attached.shape())
        texels = np.frombuffer(
            attached.read_box(box.min, box.end, is_labels=False), attached.dtype()
        )
        return texels.reshape(size_of(box), order="F")

    def close(self) -> None:
        """Let go of the texture, which keeps its edits. Do so before it is resized or deleted."""
        self._attached.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ready(self) -> _native.Editor:
        """The native editor, for any call. A subclass may bring it up to date first."""
        return self._attached

    def _wrote(self, written: "_native.Written") -> Changes:
        """Every write is reported through this, so that a subclass can keep track of them."""
        return Changes._of(written)


def _handed_over(attached: _native.Editor, value: Json, what: str) -> str:
    """Give the editor the masks of an edit or a recipe, and return its text."""
    text, masks = encoded(value, what, attached.shape(), attached.shares_gpu)
    attached.set_masks(masks)
    return text
