"""Regions, named after their keys in a recipe. Combine them with `&`, `|` and `~`.

Positions are world millimetres (RAS+), values are in the scan's units, and bounds are inclusive.
A boolean array of the scan's shape may stand for any region.
"""

from collections.abc import Iterable

from ._edits import (
    Connectivity,
    Integer,
    Mask,
    Number,
    Numbers,
    Point,
    Region,
    Slices,
    as_region,
    fields,
    plain,
)

__all__ = [
    "all",
    "ball",
    "box",
    "connected",
    "ct_table",
    "fill_holes",
    "grow",
    "half_space",
    "islands",
    "label",
    "labels",
    "largest",
    "lasso",
    "mask",
    "range",
    "smoothed",
    "stroke",
    "volume",
]


def all() -> Region:
    """Every voxel."""
    return Region("all")


def range(*, min: Number | None = None, max: Number | None = None) -> Region:
    """Voxels with a value from `min` to `max`. NaN is in no range."""
    return Region({"range": fields(min=min, max=max)})


def ball(centre_mm: Point, radius_mm: Number, *, hardness: Number | None = None) -> Region:
    """Voxels within the radius of a point: a `stroke` of that one point."""
    return stroke([centre_mm], radius_mm, hardness=hardness)


def stroke(
    points_mm: Iterable[Point | None] | Numbers,
    radius_mm: Number,
    *,
    hardness: Number | None = None,
) -> Region:
    """Voxels within the radius of a polyline. None lifts the pen; a hardness below 1 is soft."""
    return Region({"stroke": fields(points_mm=points_mm, radius_mm=radius_mm, hardness=hardness)})


def box(*, min_mm: Point, max_mm: Point) -> Region:
    """Voxels in a box along the world's axes."""
    return Region({"box": fields(min_mm=min_mm, max_mm=max_mm)})


def half_space(*, point_mm: Point, normal: Point) -> Region:
    """Voxels on the side of a plane that its normal points to."""
    return Region({"half_space": fields(point_mm=point_mm, normal=normal)})


def lasso(
    *, clip_from_world: Iterable[Point] | Numbers, outline: Iterable[Point] | Numbers
) -> Region:
    """Voxels that a camera's 4 x 4 matrix projects inside an outline of `[x / w, y / w]`."""
    return Region({"lasso": fields(clip_from_world=clip_from_world, outline=outline)})


def label(number: Integer, /) -> Region:
    """Voxels with this label; 0 is unlabelled."""
    return Region({"label": plain(number)})


def labels(numbers: Iterable[Integer], /) -> Region:
    """Voxels with any of these labels."""
    return Region({"labels": plain(numbers)})


def volume(name: str, *, min: Number | None = None, max: Number | None = None) -> Region:
    """Voxels whose nearest voxel of the named volume has a value from `min` to `max`."""
    return Region({"volume": fields(name=name, min=min, max=max)})


def mask(array: Mask, /) -> Region:
    """Voxels where a boolean array is true. It is not copied, but read when the edit is applied."""
    return as_region(array)


def ct_table() -> Region:
    """The table of a CT in Hounsfield units, and the air that is joined to it."""
    return Region("ct_table")


def grow(of: Region | Mask, *, mm: Number) -> Region:
    """Voxels within a distance of a region. A negative distance shrinks it."""
    return Region({"grow": fields(of=as_region(of), mm=mm)})


def smoothed(of: Region | Mask, *, sigma_mm: Number) -> Region:
    """Voxels where the Gaussian mean of a region, as 0 and 1, is at least 0.5."""
    return Region({"smoothed": fields(of=as_region(of), sigma_mm=sigma_mm)})


def largest(of: Region | Mask, *, connectivity: Connectivity | None = None) -> Region:
    """A region's largest island. Voxels join by their 6 faces unless `connectivity` is 26."""
    return Region({"largest": fields(of=as_region(of), connectivity=connectivity)})


def connected(
    of: Region | Mask, *, at_mm: Point, connectivity: Connectivity | None = None
) -> Region:
    """The island of a region that holds the voxel nearest a point, if there is one."""
    return Region({"connected": fields(of=as_region(of), at_mm=at_mm, connectivity=connectivity)})


def islands(
    of: Region | Mask, *, min_ml: Number, connectivity: Connectivity | None = None
) -> Region:
    """A region's islands of at least `min_ml` millilitres."""
    return Region({"islands": fields(of=as_region(of), min_ml=min_ml, connectivity=connectivity)})


def fill_holes(of: Region | Mask, *, per_slice: Slices | None = None) -> Region:
    """A region and what it encloses, in 3D or on each of these slices."""
    return Region({"fill_holes": fields(of=as_region(of), per_slice=per_slice)})
