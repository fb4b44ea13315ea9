"""The union of boxes, which keeps track of where voxels have been written."""

from .._changes import Box


def joined(first: Box | None, second: Box | None) -> Box | None:
    """The least box around both."""
    if first is None or second is None:
        return first or second
    x, y, z = map(min, first.min, second.min)
    end_x, end_y, end_z = map(max, first.end, second.end)
    return Box((x, y, z), (end_x, end_y, end_z))
