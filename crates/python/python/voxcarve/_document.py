"""An open scan: edit, measure, draw and save it, as the program does."""

import json
import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import HIGHEST_LABEL, finite_numbers, whole_number
from ._changes import Box, Changes, EditReport, Report, checked_box
from ._inputs import Array, Backend, Json, Scaling, StrPath, placed_volume, read_only
from ._json import Encoded, encoded
from ._mesh import Mesh, MeshRequest
from ._picture import Mode, Picture, PictureRequest, View
from ._progress import Progress, shown
from ._store import Store
from ._transactions import _Transactions, _TransactionState


class Document(_Transactions, _TransactionState):
    """An open scan with its labels and its history. `voxcarve.open` and `from_array` make one.

    Ctrl+C stops any long call. Those that take `progress` show a percentage if it is True, and call
    it with the fraction that is done if it is a function.
    """

    def __init__(self, store: Store) -> None:
        if not isinstance(store, Store):
            raise TypeError("voxcarve.open and Document.from_array make a Document")
        self._store = store
        self._native = store.native
        # The files saved so far, so that labels are never saved over a scan, or a scan over labels.
        self._scan_files: list[Path] = []
        self._label_files: list[Path] = []

    @classmethod
    def from_array(
        cls,
        array: Array,
        affine: ArrayLike,
        labels: Array | None = None,
        *,
        slope: float = 1.0,
        intercept: float = 0.0,
        backend: Backend = "auto",
    ) -> Self:
        """Edit a copy of an array, in which `array[i, j, k]` lies at `affine @ [i, j, k, 1]`.

        Further axes are frames, and edits speak of the values `slope * array + intercept`. If the
        array is CuPy's or PyTorch's on a GPU, so are `voxels` and `labels`.
        """
        return cls(Store.of_array(array, affine, labels, Scaling(slope, intercept), backend))

    def __repr__(self) -> str:
        has_labels, _ = _native.label_state(self._native)
        return f"<Document of {self._store.describe()} voxels{', with labels' * has_labels}>"

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of voxels along each axis. Axes after the third are frames."""
        return self._store.shape

    @property
    def affine(self) -> NDArray[np.float64]:
        """Puts `voxels[i, j, k]` at `affine @ [i, j, k, 1]` millimetres (RAS+), as in nibabel."""
        return self._store.affine.copy()

    @property
    def voxels(self) -> Any:
        """A read-only copy of the values, with any slope and intercept applied.

        A colour has its channels last.
        """
        return read_only(self._store.voxels())

    @property
    def labels(self) -> Any:
        """A read-only copy of the labels, or None if none were opened or painted."""
        return read_only(self._store.labels())

    @property
    def path(self) -> str:
        """Where edits run, in words that any release may change."""
        path, _ = _native.edit_path(self._native)
        return path

    @property
    def path_reason(self) -> str:
        """Why they run there."""
        _, reason = _native.edit_path(self._native)
        return reason

    def read(self, box: Box | None = None, *, frame: int = 0) -> NDArray[Any]:
        """Copy the values in a box of one frame, or all of it, to a NumPy array."""
        return self._store.read(checked_box(box, self._store.grid_shape), self._frame(frame))

    def read_labels(self, box: Box | None = None) -> NDArray[np.uint32]:
        """Copy the labels in a box, or all of them, to a NumPy array."""
        return self._store.read_labels(checked_box(box, self._store.grid_shape))

    def apply(
        self, edits: Json | Sequence[Json] | StrPath, *, progress: Progress = False
    ) -> Report:
        """Make an edit, a list of them, a recipe or the recipe in a file, with a step for each edit.

        If one of them fails or is interrupted, none is made.
        """
        self._require_no_transaction()
        with shown(progress, "Applying") as on_progress:
            if isinstance(edits, str | os.PathLike):
                counts, written = _native.apply_file(self._native, edits, on_progress)
            else:
                recipe = self._encoded(_as_recipe(edits))
                counts, written = _native.apply_json(self._native, *recipe, on_progress)
        reports = tuple(EditReport(name=name, changed=changed) for name, changed in counts)
        return replace(Report._of(written), edits=reports)

    def write_labels(self, labels: Array) -> Changes:
        """Replace all labels by those of an array, as one step."""
        self._require_no_transaction()
        return Changes._of(self._store.write_labels(labels, is_step=True))

    def set_volume(self, name: str, array: Array, affine: ArrayLike) -> None:
        """Copy in the volume that edits mean by this name, on any grid that overlaps the scan."""
        _native.set_volume(self._native, name, placed_volume(name, array, affine))

    def remove_volume(self, name: str) -> None:
        """Free the volume of this name, if there is one."""
        _native.set_volume(self._native, name, None)

    def begin(self) -> None:
        """Open a step for a gesture, such as a drag of a brush or a slider."""
        self._require_no_transaction()
        self._in_transaction = True

    def update(self, edit: Json) -> Changes:
        """Replace the open step's edit. For a brush, pass the whole stroke so far.

        An edit of all frames shows on one of them, until `commit` makes it on the others.
        """
        self._require_transaction()
        recipe = self._encoded({"version": 1, "edits": [edit]})
        return Changes._of(_native.update(self._native, *recipe))

    def commit(self) -> None:
        """Keep the open step."""
        self._require_transaction()
        # A commit that fails takes the step back.
        self._in_transaction = False
        _native.commit(self._native)

    def cancel(self) -> Changes:
        """Take the open step back, if there is one."""
        self._in_transaction = False
        return Changes._of(_native.cancel(self._native))

    @property
    def in_transaction(self) -> bool:
        """Whether a step is open."""
        return self._in_transaction

    @property
    def can_undo(self) -> bool:
        """Whether there is a step to take back."""
        undo_count, _ = _native.step_counts(self._native)
        return undo_count > 0

    @property
    def can_redo(self) -> bool:
        """Whether there is an undone step to make again."""
        _, redo_count = _native.step_counts(self._native)
        return redo_count > 0

    def undo(self) -> Changes:
        """Take the last step back, if there is one. An edit that changed nothing is no step."""
        self._require_no_transaction()
        return Changes._of(_native.undo(self._native))

    def redo(self) -> Changes:
        """Make the last undone step again, if there is one."""
        self._require_no_transaction()
        return Changes._of(_native.redo(self._native))

    @property
    def label_names(self) -> dict[int, str]:
        """The names that a file or `name_label` gave to labels."""
        return dict(sorted(_native.label_names(self._native)))

    def name_label(self, label: int, name: str) -> None:
        """Give a label a name, as one step. `save_labels` writes it."""
        self._require_no_transaction()
        _native.name_label(self._native, whole_number("label", label, 1, HIGHEST_LABEL), name)

    @property
    def layer(self) -> int:
        """The active label layer, from 0. A segmentation whose segments overlap has several.

        Undo and redo go to the layer that their step changed.
        """
        _, active = _native.label_layers(self._native)
        return active

    @layer.setter
    def layer(self, index: int) -> None:
        self._require_no_transaction()
        count, _ = _native.label_layers(self._native)
        if whole_number("layer", index, 0, max(count - 1, 0)) != self.layer:
            _native.activate_layer(self._native, index)

    def stats(self, *, frame: int = 0) -> list[dict[str, Any]]:
        """Each label's size and the values under it: the rows of `voxcarve stats --json`."""
        return list(json.loads(_native.stats(self._native, self._frame(frame))))

    def mesh(
        self,
        *,
        label: int | None = None,
        level: float | None = None,
        solid: bool = False,
        smooth: int = 0,
        triangles: int | None = None,
        frame: int = 0,
        progress: Progress = False,
    ) -> Mesh:
        """The surface around a `label`, or around the values from `level` up.

        `solid` keeps the largest piece and fills its cavities. `smooth` is a number of passes, of
        which 20 suit a label. `triangles` is the most that it may have.
        """
        request = MeshRequest(
            label=None if label is None else whole_number("label", label, 0, HIGHEST_LABEL),
            level=None if level is None else finite_numbers("level", level, 1)[0],
            frame=self._frame(frame),
            solid=bool(solid),
            smooth=whole_number("smooth", smooth, 0, 1000),
            triangles=None if triangles is None else whole_number("triangles", triangles, 4, 2**32),
        )
        with shown(progress, "Meshing") as on_progress:
            return Mesh(_native.Mesh(self._native, request, on_progress))

    def render(
        self,
        size: tuple[int, int] = (800, 600),
        view: View = "anterior",
        *,
        mode: Mode | None = None,
        preset: str | None = None,
        level: float | None = None,
        window: tuple[float, float] | None = None,
        at_mm: ArrayLike | None = None,
        labels: bool = True,
        annotate: bool = False,
        draft: bool = False,
        frame: int = 0,
        progress: Progress = False,
    ) -> Picture:
        """Draw a picture of `size` (width, height), with no display.

        `view` is a side to look from, a slice through `at_mm`, or "four" for three slices and the
        3D view. The other arguments are the flags of `voxcarve render`.
        """
        finite_numbers("size", size, 2)
        pixels = [whole_number("size", edge, 1, 16384) for edge in size]
        request = PictureRequest(
            size=pixels,
            view=str(view),
            mode=None if mode is None else str(mode),
            preset=None if preset is None else str(preset),
            level=None if level is None else finite_numbers("level", level, 1)[0],
            window=None if window is None else _rising_pair(window),
            at_mm=None if at_mm is None else finite_numbers("at_mm", at_mm, 3),
            labels=bool(labels),
            annotate=bool(annotate),
            draft=bool(draft),
            frame=self._frame(frame),
        )
        with shown(progress, "Drawing") as on_progress:
            return Picture(_native.Picture(self._native, request, on_progress), pixels)

    def save(
        self, path: StrPath, *, clear_header: bool = False, progress: Progress = False
    ) -> None:
        """Write the scan, in the format that the name's ending chooses.

        `clear_header` leaves the header's text out of this save and all later ones.
        """
        self._require_no_transaction()
        with shown(progress, "Saving") as on_progress:
            native = self._store.savable()
            notes = _native.save_scan(native, path, clear_header, self._label_files, on_progress)
        self._scan_files.append(Path(path).absolute())
        warn_of(notes)

    def save_labels(self, path: StrPath, *, progress: Progress = False) -> None:
        """Write the labels with their names, in the format that the name's ending chooses."""
        self._require_no_transaction()
        with shown(progress, "Saving") as on_progress:
            notes = _native.save_labels(self._store.savable(), path, self._scan_files, on_progress)
        self._label_files.append(Path(path).absolute())
        warn_of(notes)

    def _encoded(self, recipe: Json) -> Encoded:
        return encoded(recipe, "recipe", self.shape, self._store.shares_gpu)

    def _frame(self, frame: int) -> int:
        return whole_number("frame", frame, 0, self._store.frame_count - 1)


def _as_recipe(edits: Json | Sequence[Json]) -> Json:
    if isinstance(edits, Mapping):
        is_recipe = "edits" in edits or "version" in edits
        return edits if is_recipe else {"version": 1, "edits": [edits]}
    if not isinstance(edits, Sequence):
        kind = type(edits).__name__
        raise TypeError(f"give an edit, a list of them, a recipe or its path, not a {kind}")
    return {"version": 1, "edits": list(edits)}


def _rising_pair(window: tuple[float, float]) -> list[float]:
    least, greatest = finite_numbers("window", window, 2)
    if least >= greatest:
        raise ValueError(f"window must be a value and a greater one, not {window!r}")
    return [least, greatest]


def warn_of(notes: list[str]) -> None:
    for note in notes:
        # Notes name the command line's flag, which is an argument here.
        warnings.warn(note.replace("--voxel-size", "voxel_size"), stacklevel=3)
