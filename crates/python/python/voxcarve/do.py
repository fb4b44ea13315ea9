"""Actions, named after their keys in a recipe. Values are in the scan's units."""

from collections.abc import Iterable
from typing import overload

from ._edits import (
    Action,
    Connectivity,
    Integer,
    Mask,
    Number,
    Region,
    Slices,
    as_region,
    fields,
    plain,
)

__all__ = [
    "fill_between",
    "grow_seeds",
    "lower",
    "median",
    "paint",
    "raise_",
    "restore",
    "set",
    "smooth",
    "smooth_labels",
    "split_islands",
]

_Seed = tuple[Integer, Region | Mask]


def set(value: Number, /) -> Action:
    """Give voxels this value."""
    return Action({"set": plain(value)})


def lower(value: Number, /) -> Action:
    """Carve: bring voxels above this value down to it."""
    return Action({"lower": plain(value)})


def raise_(value: Number, /) -> Action:
    """Add: bring voxels below this value up to it."""
    return Action({"raise": plain(value)})


def smooth(*, sigma_mm: Number) -> Action:
    """Give each voxel the Gaussian mean of its neighbours."""
    return Action({"smooth": fields(sigma_mm=sigma_mm)})


def median() -> Action:
    """Give each voxel the median of its 3 x 3 x 3 neighbourhood."""
    return Action("median")


def restore() -> Action:
    """Give each voxel the value that it had when the scan was opened."""
    return Action("restore")


def paint(label: Integer, /) -> Action:
    """Give voxels this label; 0 erases."""
    return Action({"paint": plain(label)})


def smooth_labels(*, sigma_mm: Number, labels: Iterable[Integer] | None = None) -> Action:
    """Smooth these labels, or all, so that neighbours stay in touch."""
    return Action({"smooth_labels": fields(sigma_mm=sigma_mm, labels=labels)})


def split_islands(
    label: Integer,
    *,
    first_label: Integer | None = None,
    connectivity: Connectivity | None = None,
    min_ml: Number | None = None,
) -> Action:
    """Give a label's islands of at least `min_ml` new numbers, all but the largest."""
    keys = fields(label=label, first_label=first_label, connectivity=connectivity, min_ml=min_ml)
    return Action({"split_islands": keys})


def fill_between(label: Integer | None = None, *, slices: Slices | None = None) -> Action:
    """Fill the gaps between the slices on which this label, or each label, is drawn."""
    return Action({"fill_between": fields(label=label, slices=slices)})


# The two forms tell a type checker that `seeds` and `from_voxels` need `labels`.
@overload
def grow_seeds(
    *,
    labels: Iterable[Integer] | None = None,
    background: Integer | None = None,
    margin_mm: Number | None = None,
) -> Action: ...


@overload
def grow_seeds(
    *,
    labels: Iterable[Integer],
    background: Integer | None = None,
    margin_mm: Number | None = None,
    seeds: Iterable[_Seed] | None = None,
    from_voxels: bool | None = None,
) -> Action: ...


def grow_seeds(
    *,
    labels: Iterable[Integer] | None = None,
    background: Integer | None = None,
    margin_mm: Number | None = None,
    seeds: Iterable[_Seed] | None = None,
    from_voxels: bool | None = None,
) -> Action:
    """Grow these labels, or all, from their voxels and from `seeds`: pairs of label and region."""
    keys = fields(
        labels=labels,
        background=background,
        margin_mm=margin_mm,
        seeds=None if seeds is None else map(_seed_fields, seeds),
        from_voxels=from_voxels,
    )
    return Action({"grow_seeds": keys})


def _seed_fields(seed: _Seed) -> dict[str, object]:
    if not isinstance(seed, tuple | list) or len(seed) != 2:
        raise TypeError("each of the seeds must be a pair of a label and a region")
    label, region = seed
    return {"label": label, "where": as_region(region)}
