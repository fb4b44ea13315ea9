"""The scissors' outline, drawn over a still of the window.

The volume does not change while an outline is drawn. Rendering it at each move can take seconds
without a GPU, and on X the moves that come meanwhile are lost, and the outline's corners with them.
"""

import numpy as np
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkUnsignedCharArray
from vtkmodules.vtkRenderingCore import vtkRenderWindow

from ._cursor import CURSOR_COLOUR
from ._view import Floats

_FRONT_BUFFER = 1
_BACK_BUFFER = 0


class Still:
    """What a window showed when this was made."""

    def __init__(self, window: vtkRenderWindow) -> None:
        self._window = window
        self._size = window.GetSize()
        width, height = self._size
        self._corners = (0, 0, width - 1, height - 1)
        pixels = vtkUnsignedCharArray()
        window.GetRGBACharPixelData(*self._corners, _FRONT_BUFFER, pixels, 0)
        self._pixels = vtk_to_numpy(pixels).reshape(height, width, 4).copy()

    def show_with(self, outline: Floats) -> None:
        """Show it again, with a closed line through these pixels."""
        if self._window.GetSize() != self._size:
            return
        pixels = self._pixels.copy()
        on_line = _pixels_along(np.vstack([outline, outline[:1]]))
        for offset in [(0, 0), (1, 0), (0, 1)]:
            wider = on_line + offset
            x, y = wider[((wider >= 0) & (wider < self._size)).all(axis=1)].T
            pixels[y, x] = np.multiply([*CURSOR_COLOUR, 1], 255)
        data = numpy_to_vtk(pixels.reshape(-1, 4))
        self._window.SetRGBACharPixelData(*self._corners, data, _BACK_BUFFER, 0, 0)
        self._window.Frame()


def _pixels_along(points: Floats) -> NDArray[np.intp]:
    steps = abs(np.diff(points, axis=0)).max(axis=1)
    reached = np.concatenate([[0], np.cumsum(steps)])
    every_step = np.arange(reached[-1] + 1)
    along = [np.interp(every_step, reached, coordinates) for coordinates in points.T]
    return np.asarray(np.rint(np.column_stack(along)), np.intp)
