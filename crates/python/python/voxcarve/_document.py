"""Scans in files: open, edit and save them, as the program does."""

import os
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._inputs import Backend, Json, json_text

StrPath = str | os.PathLike[str]

_CHANNELS = {"rgb": 3, "rgba": 4}


class Document:
    """An open scan with its labels and its history. `voxcarve.open` makes one."""

    def __init__(self, native: _native.Document) -> None:
        self._native = native

    @property
    def affine(self) -> NDArray[np.float64]:
        """Puts `voxels[i, j, k]` at `affine @ [i, j, k, 1]` millimetres (RAS+), as in nibabel."""
        return np.array(self._native.layout()[3])

    @property
    def voxels(self) -> NDArray[Any]:
        """A read-only copy of the values, with any slope and intercept applied.

        Axes after the third are frames. A colour has its channels last.
        """
        shape, dtype, is_big_endian, _, slope, intercept = self._native.layout()
        stored = self._native.stored_voxels()
        values: NDArray[Any]
        if dtype in _CHANNELS:
            values = np.frombuffer(stored, np.uint8).reshape(_CHANNELS[dtype], *shape, order="F")
            return _read_only(np.moveaxis(values, 0, -1))
        stored_type = np.dtype(dtype).newbyteorder(">" if is_big_endian else "<")
        values = np.frombuffer(stored, stored_type).astype(dtype, copy=False)
        if (slope, intercept) != (1, 0):
            values = values * np.float64(slope) + intercept
        return _read_only(values.reshape(shape, order="F"))

    @property
    def labels(self) -> NDArray[np.uint32] | None:
        """A read-only copy of the labels, or None if none were opened or painted.

        Of a segmentation with overlapping segments, this is the first layer.
        """
        numbers = self._native.labels()
        if numbers is None:
            return None
        shape = self._native.layout()[0][:3]
        return _read_only(np.frombuffer(numbers, np.uint32).reshape(shape, order="F"))

    def apply(self, edits: Json | Sequence[Json]) -> list[int]:
        """Make an edit, a list of them or a recipe. Return how many voxels each changed."""
        if not isinstance(edits, Mapping):
            recipe: Json = {"version": 1, "edits": edits}
        elif "edits" in edits:
            recipe = edits
        else:
            recipe = {"version": 1, "edits": [edits]}
        return self._native.apply(json_text(recipe, "recipe"))

    def undo(self) -> None:
        """Take back the last edit that changed something, if there is one."""
        self._native.undo()

    def redo(self) -> None:
        """Make the last undone edit again, if there is one."""
        self._native.redo()

    def save(self, path: StrPath, *, clear_header: bool = False) -> None:
        """Write the scan, in the format that the name's ending chooses.

        `clear_header` leaves the header's text out of this save and all later ones.
        """
        _warn_of(self._native.save(path, clear_header))

    def save_labels(self, path: StrPath) -> None:
        """Write the labels with their names, in the format that the name's ending chooses."""
        _warn_of(self._native.save_labels(path))


def open(
    path: StrPath,
    labels: StrPath | None = None,
    *,
    series: int | None = None,
    resample_slices: bool = False,
    voxel_size: float | Sequence[float] | None = None,
    backend: Backend = "auto",
) -> Document:
    """Open a scan in any format that Voxcarve reads, or a folder of DICOM or TIFF slices.

    `series` chooses among a DICOM folder's series, from 1. `resample_slices` interpolates uneven
    slices to an even spacing. `voxel_size` is in millimetres, for a file that states none. Whatever
    had to be assumed in reading is given as a warning.
    """
    if series is not None and series < 1:
        raise ValueError(f"series are counted from 1, so there is no series {series}")
    size_mm = None if voxel_size is None else _three_lengths(voxel_size)
    native = _native.Document(path, labels, series, resample_slices, size_mm, backend)
    _warn_of(native.take_notes())
    return Document(native)


def _three_lengths(given: float | Sequence[float]) -> list[float]:
    lengths = np.asarray(given, np.float64)
    if lengths.shape not in [(), (3,)] or not (np.isfinite(lengths) & (lengths > 0)).all():
        raise ValueError(f"voxel_size must be one or three lengths above 0, not {given!r}")
    return [float(length) for length in np.broadcast_to(lengths, 3)]


def _read_only(values: NDArray[Any]) -> NDArray[Any]:
    # Writing to a copy would look like an edit, and be none.
    values.flags.writeable = False
    return values


def _warn_of(notes: list[str]) -> None:
    for note in notes:
        # Notes name the command line's flag, which is an argument here.
        warnings.warn(note.replace("--voxel-size", "voxel_size"), stacklevel=3)
