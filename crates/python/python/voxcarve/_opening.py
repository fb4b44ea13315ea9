"""Opening files."""

import os
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from . import _native
from ._arguments import whole_number
from ._document import Document, warn_of
from ._inputs import Backend, StrPath
from ._progress import Progress, shown
from ._store import Store


class FileRequest(NamedTuple):
    scan: StrPath
    labels: StrPath | None
    series: int | None
    resample_slices: bool
    voxel_size_mm: list[float] | None
    label_fit: str


def open(
    path: StrPath,
    labels: StrPath | None = None,
    *,
    series: int | None = None,
    resample_slices: bool = False,
    voxel_size: float | Sequence[float] | None = None,
    label_fit: Literal["as_they_lie", "resample", "by_index"] = "as_they_lie",
    backend: Backend = "auto",
    progress: Progress = False,
) -> Document:
    """Open a scan in any format that Voxcarve reads, or a folder of DICOM or TIFF slices.

    `series` chooses among a DICOM folder's series, from 1. `resample_slices` interpolates uneven
    slices to an even spacing. `voxel_size` is in millimetres, for a file that states none.
    `label_fit` says what to do with labels on another grid. Whatever had to be assumed in reading
    is given as a warning.
    """
    if not isinstance(path, str | os.PathLike) or not isinstance(labels, str | os.PathLike | None):
        raise TypeError("open takes the paths of files; Document.from_array takes arrays")
    if series is not None:
        series = whole_number("series", series, 1, 2**32)
    size_mm = None if voxel_size is None else _three_lengths(voxel_size)
    request = FileRequest(path, labels, series, bool(resample_slices), size_mm, str(label_fit))
    with shown(progress, "Opening") as on_progress:
        native = _native.open(request, backend, on_progress)
    notes = _native.take_notes(native)
    layer_count, _ = _native.label_layers(native)
    if layer_count > 1:
        notes.append(
            f"the labels have {layer_count} layers; `layer` chooses the one that is edited"
        )
    warn_of(notes)
    return Document(Store(native))


def _three_lengths(given: float | Sequence[float]) -> list[float]:
    lengths = np.asarray(given, np.float64)
    if lengths.shape not in [(), (3,)] or not (np.isfinite(lengths) & (lengths > 0)).all():
        raise ValueError(f"voxel_size must be one or three lengths above 0, not {given!r}")
    return [float(length) for length in np.broadcast_to(lengths, 3)]
