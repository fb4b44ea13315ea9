"""Undoable edits on a layer. A `Document` computes them, and the layer's array holds the truth."""

from collections.abc import Callable

import numpy as np
from napari import Viewer
from napari.layers import Image, Labels, Layer
from napari.utils.notifications import show_warning

from .._changes import Box, Changes
from .._document import Document
from .._errors import Error
from .._inputs import Json
from ._checks import Refusal, check_editable, check_readable
from ._mirror import Mirror
from ._upload import show_box, show_thumbnail
from ._view import Floats, finest_spacing, world_from_data


def grid_from_data(viewer: Viewer, layer: Layer) -> Floats:
    """The affine that edits are measured by: the layer's shape, with its finest spacing as 1.

    A layer's world may be in metres or nanometres. This way a brush's size means what it does in
    napari's own tools, and moving or turning the layer changes no distance.
    """
    affine = np.eye(4)
    affine[:3, :3] = world_from_data(viewer, layer)[:3, :3] / finest_spacing(viewer, layer)
    return affine


class LayerEditor:
    """Call `catch_up` before each step, since the layer may have changed by other means."""

    def __init__(self, viewer: Viewer, layer: Layer) -> None:
        check_editable(layer)
        self._viewer = viewer
        self._layer = layer
        self._has_labels = isinstance(layer, Labels)
        self._open()

    @property
    def affine(self) -> Floats:
        """From voxel indices to the positions that edits are given in."""
        return self._affine

    @property
    def can_undo(self) -> bool:
        return self._document.can_undo

    @property
    def can_redo(self) -> bool:
        return self._document.can_redo

    def catch_up(self) -> None:
        self._catch_up_with_voxels()
        now = grid_from_data(self._viewer, self._layer)
        then = self._affine
        # These products stay the same when a layer is only turned.
        if not np.allclose(now.T @ now, then.T @ then, atol=1e-6):
            self._start_again("was stretched")

    def apply(self, edit: Json) -> int:
        """Make one edit as a step, and return how many voxels it changed."""
        report = self._document.apply(edit)
        self._finish(report)
        return report.changed

    def begin(self) -> None:
        self._document.begin()

    def update(self, edit: Json, before_writing: Callable[[Box], None] | None = None) -> int:
        """Replace the open step's edit, and return how many voxels the step changes."""
        changes = self._document.update(edit)
        box = self._box_of(changes)
        if box and before_writing:
            before_writing(box)
        self._write(box)
        return changes.changed

    def commit(self) -> None:
        try:
            self._document.commit()
        except Error:
            # The document has dropped the step, which the layer already holds.
            self._start_again("has an edit that could not be recorded")
            raise
        show_thumbnail(self._layer)

    def cancel(self) -> None:
        self._write(self._box_of(self._document.cancel()))

    def undo(self) -> bool:
        """Take the last step back, and return whether there was one."""
        self._catch_up_with_voxels()
        has_step = self.can_undo
        self._finish(self._document.undo())
        return has_step

    def redo(self) -> bool:
        self._catch_up_with_voxels()
        has_step = self.can_redo
        self._finish(self._document.redo())
        return has_step

    def grow_seeds(self, scan: Image, settings: Json) -> int:
        """Grow the labels through the values of `scan`, and return how many voxels changed."""
        check_readable(scan)
        if not share_grid(self._viewer, scan, self._layer):
            raise Refusal(f"{scan.name!r} and {self._layer.name!r} are not on the same grid.")
        # A document of its own lets the scan be edited or swapped without costing this history.
        grown = Document.from_array(scan.data, self._affine, self._layer.data)
        grown.apply({"where": "all", "do": {"grow_seeds": settings}})
        changes = self._document.write_labels(grown.read_labels().transpose(self._axes))
        self._finish(changes)
        return changes.changed

    def _open(self) -> None:
        data = self._layer.data
        affine = grid_from_data(self._viewer, self._layer)
        # A document's first axis is its fastest. Given the axes that way, it never transposes.
        axes = (0, 1, 2) if data.flags.f_contiguous else (2, 1, 0)
        voxels = data.transpose(axes)
        placed = affine[:, [*axes, 3]]
        if self._has_labels:
            self._document = Document.from_array(np.zeros_like(voxels, np.uint8), placed, voxels)
        else:
            self._document = Document.from_array(voxels, placed)
        self._axes = axes
        self._affine = affine
        self._mirror = Mirror(data)

    def _start_again(self, reason: str) -> None:
        had_history = self.can_undo or self.can_redo
        self._open()
        if had_history:
            show_warning(
                f"{self._layer.name!r} {reason}, so earlier edits can no longer be undone."
            )

    def _catch_up_with_voxels(self) -> None:
        check_editable(self._layer)
        data = self._layer.data
        known = self._mirror.array
        is_alike = (data.shape, data.dtype) == (known.shape, known.dtype)
        if self._mirror.matches(data):
            self._mirror.array = data
        elif self._has_labels and is_alike:
            # What napari's own tools did becomes a step, so that undo goes back in order.
            self._document.write_labels(data.transpose(self._axes))
            self._mirror = Mirror(data)
        else:
            self._start_again("was changed by other means")

    def _box_of(self, changes: Changes) -> Box | None:
        return self._swapped(changes.label_box if self._has_labels else changes.box)

    def _swapped(self, box: Box | None) -> Box | None:
        """A box of the document in the layer's axes, or the other way round."""
        if box is None or self._axes == (0, 1, 2):
            return box
        return Box(box.min[::-1], box.end[::-1])

    def _finish(self, changes: Changes) -> None:
        self._write(self._box_of(changes))
        show_thumbnail(self._layer)

    def _write(self, box: Box | None) -> None:
        if box is None:
            return
        read = self._document.read_labels if self._has_labels else self._document.read
        self._mirror.write(box, read(self._swapped(box)).transpose(self._axes))
        # The layer may have been given another array, or removed, in the middle of a gesture.
        if self._layer in self._viewer.layers:
            if self._layer.data is self._mirror.array:
                show_box(self._viewer, self._layer, box)
            else:
                self._layer.refresh()


def share_grid(viewer: Viewer, first: Layer, second: Layer) -> bool:
    """Whether each voxel of one layer lies on the same voxel of the other."""
    if first.data.shape != second.data.shape:
        return False
    first_from_world = np.linalg.inv(world_from_data(viewer, first))
    return np.allclose(first_from_world @ world_from_data(viewer, second), np.eye(4), atol=1e-3)
