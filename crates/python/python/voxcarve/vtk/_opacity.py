"""What a volume's opacity function makes of its values."""

import numpy as np
from numpy.typing import ArrayLike
from vtkmodules.vtkRenderingVolume import vtkVolumeMapper

from ._drawn import DrawnVolume
from ._view import Floats

_TABLE_SIZE = 4096
# Some of PyVista's ramps end a few steps of 255 above zero.
_ALMOST_CLEAR = 0.02


class Opacity:
    """The opacity of a unit distance of each value, tabled over the scalar range as VTK does."""

    def __init__(self, drawn: DrawnVolume) -> None:
        low, high = drawn.value_range
        table = [0.0] * _TABLE_SIZE
        drawn.actor.GetProperty().GetScalarOpacity().GetTable(low, high, _TABLE_SIZE, table)
        self._values = np.linspace(low, high, _TABLE_SIZE)
        self._table = np.clip(table, 0, 1)

    def of(self, values: ArrayLike) -> Floats:
        opacity = np.interp(np.asarray(values, np.float64), self._values, self._table)
        return np.asarray(np.nan_to_num(opacity))


def invisible_value(drawn: DrawnVolume) -> float:
    """A value to carve with. It is in the scalar range, since VTK draws others as the range's end."""
    low, high = drawn.value_range
    if drawn.mapper.GetBlendMode() == vtkVolumeMapper.MINIMUM_INTENSITY_BLEND:
        return high
    if drawn.mapper.GetBlendMode() != vtkVolumeMapper.COMPOSITE_BLEND:
        return low
    # Only what the voxels' type can hold.
    values = np.unique(np.linspace(low, high, _TABLE_SIZE).astype(drawn.voxels.dtype))
    opacity = Opacity(drawn).of(values)
    if opacity.min() > _ALMOST_CLEAR:
        raise ValueError(
            f"the volume's opacity hides no value from {low:g} to {high:g}; make one transparent, "
            "or give the value to carve with as fill"
        )
    clearest = np.flatnonzero(opacity == opacity.min())
    if clearest[0] == 0:
        return low
    if clearest[-1] == len(values) - 1:
        return high
    # The edge of a clear stretch would take some opacity from its neighbour in VTK's table.
    stretches = np.split(clearest, np.flatnonzero(np.diff(clearest) > 1) + 1)
    longest = max(stretches, key=len)
    return float(values[longest[len(longest) // 2]])
