"""Drags of the mouse, as edits. Each is one step: `finish` keeps it, and `cancel` takes it back."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from .._inputs import Json
from ._layer_editor import LayerEditor
from ._overlays import Outline
from ._surface import Surface
from ._view import Floats, View, moved

# A loop narrower than this is a slip of the hand, and "remove outside" would empty the layer.
_LEAST_LOOP_PIXELS = 2.0


class Drag(Protocol):
    def move(self, event: Any) -> None: ...
    def finish(self) -> int: ...
    def cancel(self) -> None: ...


class Stroke:
    """A brush that follows a surface in 3D, and stays on the slice in 2D."""

    def __init__(
        self,
        editor: LayerEditor,
        view: View,
        surface: Surface,
        radius: float,
        action: Json,
        limits: Sequence[Json] = (),
    ) -> None:
        self._editor = editor
        self._view = view
        self._surface = surface
        self._radius = radius
        self._action = action
        self._limits = [*limits, *_shown_slice(view, editor.affine)]
        self._pointer: Floats | None = None
        self._points: list[list[float] | None] = []
        self._changed = 0
        editor.begin()

    def move(self, event: Any) -> None:
        known = len(self._points)
        pointer = self._view.point(event.position)
        if self._view.slice:
            self._points.append(moved(self._editor.affine, pointer).tolist())
        else:
            for point in self._steps_to(pointer):
                self._add(self._surface.hit(self._view.ray(point)))
        self._pointer = pointer
        if len(self._points) > known:
            stroke = {"stroke": {"points_mm": self._points, "radius_mm": self._radius}}
            where = {"and": [stroke, *self._limits]} if self._limits else stroke
            edit = {"where": where, "do": self._action}
            self._changed = self._editor.update(edit, self._surface.keep)

    def finish(self) -> int:
        self._editor.commit()
        return self._changed

    def cancel(self) -> None:
        self._editor.cancel()

    def _steps_to(self, pointer: Floats) -> Floats:
        # A quick hand gives few events, and straight lines between them would leave the surface.
        if self._pointer is None:
            return pointer[np.newaxis]
        length = np.linalg.norm(self._editor.affine[:3, :3] @ (pointer - self._pointer))
        count = int(np.ceil(length / max(self._radius / 2, 1)))
        return np.linspace(self._pointer, pointer, count + 1)[1:]

    def _add(self, hit: Floats | None) -> None:
        if hit is None:
            return
        point = moved(self._editor.affine, hit)
        last = self._points[-1] if self._points else None
        # The pen lifts where the surface jumps in depth, or the stroke would bore a tunnel there.
        if last is not None and np.linalg.norm(point - last) > max(2 * self._radius, 3):
            self._points.append(None)
        self._points.append(point.tolist())


class Lasso:
    """Scissors, which cut through the whole volume in 3D, and the slice in 2D."""

    def __init__(self, editor: LayerEditor, view: View, action: Json, *, outside: bool) -> None:
        self._editor = editor
        self._view = view
        self._action = action
        self._takes_outside = outside
        self._outline = Outline()
        self._pixels: list[Floats] = []
        self._points: list[Floats] = []

    def move(self, event: Any) -> None:
        self._pixels.append(np.array(event.pos, float))
        self._points.append(self._view.point(event.position))
        self._outline.add(*self._pixels[-1])

    def finish(self) -> int:
        self._outline.remove()
        if len(self._pixels) < 3 or _width(np.array(self._pixels)) < _LEAST_LOOP_PIXELS:
            return 0
        lasso = self._lasso()
        side = {"not": lasso} if self._takes_outside else lasso
        where = {"and": [side, *_shown_slice(self._view, self._editor.affine)]}
        return self._editor.apply({"where": where, "do": self._action})

    def cancel(self) -> None:
        self._outline.remove()

    def _lasso(self) -> Json:
        # The points lie in one plane. Two of its directions and the line of sight make a camera.
        points = np.array(self._points)
        middle = points.mean(axis=0)
        across = np.linalg.svd(points - middle, full_matrices=False)[2][:2]
        ray = self._view.ray(middle)
        data_from_camera = np.eye(4)
        data_from_camera[:3] = np.column_stack([*across, ray.direction, ray.through])
        camera_from_data = np.linalg.inv(data_from_camera)
        depth_row = 3 if self._view.eye is None else 2
        clip_from_data = camera_from_data[[0, 1, 2, depth_row]]
        return {
            "lasso": {
                "clip_from_world": clip_from_data @ np.linalg.inv(self._editor.affine),
                "outline": (points - middle) @ across.T,
            }
        }


def _width(points: Floats) -> float:
    """The extent of 2D points across their longest direction."""
    centred = points - points.mean(axis=0)
    return float(np.ptp(centred @ np.linalg.svd(centred, full_matrices=False)[2][1]))


def _shown_slice(view: View, affine: Floats) -> list[Json]:
    """Regions whose intersection is the slice of a 2D view. A 3D view needs none."""
    if view.slice is None:
        return []
    axis, number = view.slice
    normal = np.linalg.inv(affine)[axis, :3]
    step = affine[:3, axis]
    return [
        {"half_space": {"point_mm": (number - 0.5) * step, "normal": normal}},
        {"half_space": {"point_mm": (number + 0.5) * step, "normal": -normal}},
    ]
