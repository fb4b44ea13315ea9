"""What the tools draw over the view: the brush's ring, and a hint."""

import numpy as np
import vtkmodules.vtkRenderingFreeType  # noqa: F401 (VTK draws no text without it)
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData
from vtkmodules.vtkRenderingCore import (
    vtkActor2D,
    vtkCoordinate,
    vtkPolyDataMapper2D,
    vtkRenderer,
    vtkTextActor,
)

from ._view import Floats, Pixel

CURSOR_COLOUR = (1, 0.25, 0.75)

_ANGLES = np.linspace(0, 2 * np.pi, 48, endpoint=False)
_UNIT_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def ring(centre: Pixel, radius_pixels: float) -> Floats:
    return np.asarray(centre + radius_pixels * _UNIT_CIRCLE)


class Cursor:
    """A closed line in pixels. It is flat, so the volume neither hides it nor stops at it."""

    def __init__(self, renderer: vtkRenderer) -> None:
        self._renderer = renderer
        self._line = vtkPolyData()
        in_pixels = vtkCoordinate()
        in_pixels.SetCoordinateSystemToDisplay()
        mapper = vtkPolyDataMapper2D()
        mapper.SetInputData(self._line)
        mapper.SetTransformCoordinate(in_pixels)
        mapper.TransformCoordinateUseDoubleOn()
        self._actor = vtkActor2D()
        self._actor.SetMapper(mapper)
        self._actor.GetProperty().SetColor(*CURSOR_COLOUR)
        self._actor.GetProperty().SetLineWidth(2)
        self._actor.PickableOff()
        self._actor.VisibilityOff()
        renderer.AddViewProp(self._actor)

    @property
    def is_shown(self) -> bool:
        return bool(self._actor.GetVisibility())

    def show(self, pixels: Floats) -> None:
        points = vtkPoints()
        points.SetData(numpy_to_vtk(np.pad(pixels + 0.5, ((0, 0), (0, 1))), deep=True))
        lines = vtkCellArray()
        lines.InsertNextCell(len(pixels) + 1, [*range(len(pixels)), 0])
        self._line.SetPoints(points)
        self._line.SetLines(lines)
        self._actor.VisibilityOn()

    def hide(self) -> None:
        self._actor.VisibilityOff()

    def remove(self) -> None:
        self._renderer.RemoveViewProp(self._actor)


class Hint:
    """A few lines in the viewport's upper left corner, legible on any background."""

    def __init__(self, renderer: vtkRenderer) -> None:
        self._renderer = renderer
        self._actor = vtkTextActor()
        corner = self._actor.GetPositionCoordinate()
        corner.SetCoordinateSystemToNormalizedViewport()
        corner.SetValue(0.01, 0.99)
        font = self._actor.GetTextProperty()
        font.SetFontSize(13)
        font.SetLineSpacing(1.2)
        font.SetVerticalJustificationToTop()
        font.SetBackgroundColor(0, 0, 0)
        font.SetBackgroundOpacity(0.6)
        self._actor.PickableOff()
        renderer.AddViewProp(self._actor)

    def show(self, lines: list[str]) -> None:
        # Where Matplotlib is loaded, VTK would read a bar as a table's and dollars as a formula's.
        self._actor.SetInput("\n".join(lines).replace("|", "/").replace("$", ""))
        self._actor.SetVisibility(bool(lines))

    def remove(self) -> None:
        self._renderer.RemoveViewProp(self._actor)
