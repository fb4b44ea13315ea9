"""The brush and the scissors, each of which turns a drag into an edit.

On X, VTK reports a move with the place of the pointer when the event is handled. After a slow
frame, that can be where the hand went once it had let go. So a release, whose place is true,
takes the place of the last move.
"""

import math
from typing import Any

import numpy as np

from ._cursor import ring
from ._drawn import DrawnVolume
from ._picking import Picker
from ._view import Floats, Pixel, View

Region = dict[str, Any]


class Sight:
    """A volume as the camera sees it at one moment. It turns pixels into points and regions."""

    def __init__(self, drawn: DrawnVolume, view: View) -> None:
        self._view = view
        self._picker = Picker(drawn)
        self._planes = drawn.planes @ np.linalg.inv(drawn.world_from_voxel)

    def pick(self, pixel: Pixel) -> Floats | None:
        return self._picker.pick(self._view.ray(pixel))

    def pixels_per_mm(self, point_mm: Floats) -> float:
        return self._view.pixels_per_mm(point_mm)

    def lasso(self, outline: list[Pixel]) -> Region:
        matrix = self._view.clip_from_world.tolist()
        points = self._view.to_clip(outline).tolist()
        return {"lasso": {"clip_from_world": matrix, "outline": points}}

    def shown_part(self, region: Region) -> Region:
        """Spare the voxels that clipping hides, since nobody would see them change."""
        sides = []
        for plane in self._planes:
            normal = plane[:3]
            point = -plane[3] * normal / (normal @ normal)
            sides.append({"half_space": {"point_mm": point.tolist(), "normal": normal.tolist()}})
        return {"and": [region, *sides]} if sides else region


class Brush:
    """Follows the surface as it was at the press, so a stroke never digs into its own hole."""

    name = "Brush"

    def __init__(self, sight: Sight, radius_mm: float, pixel: Pixel, point_mm: Floats) -> None:
        self._sight = sight
        self._radius_mm = radius_mm
        self._pixel = pixel
        self._radius_pixels = radius_mm * sight.pixels_per_mm(point_mm)
        # None lifts the pen.
        self._points: list[Floats | None] = [point_mm]
        # With these, a release can take the last move back.
        self._pixel_before_move = pixel
        self._count_before_move = 1

    def move(self, pixel: Pixel) -> None:
        self._pixel_before_move = self._pixel
        self._count_before_move = len(self._points)
        # A quick drag reports few pixels, and a chord between them would leave the surface.
        spacing = max(self._radius_pixels / 2, 1)
        count = math.ceil(math.dist(self._pixel, pixel) / spacing)
        for x, y in np.linspace(self._pixel, pixel, count + 1)[1:]:
            self._add(self._sight.pick((x, y)))
        self._pixel = pixel

    def cursor(self) -> Floats:
        return ring(self._pixel, self._radius_pixels)

    def region_while_dragging(self) -> Region | None:
        points = [None if point is None else point.tolist() for point in self._points]
        stroke = {"stroke": {"points_mm": points, "radius_mm": self._radius_mm}}
        return self._sight.shown_part(stroke)

    def release(self, pixel: Pixel) -> Region | None:
        if pixel != self._pixel:
            self._pixel = self._pixel_before_move
            del self._points[self._count_before_move :]
            self.move(pixel)
        return self.region_while_dragging()

    def _add(self, point: Floats | None) -> None:
        last = self._points[-1]
        # The pen lifts where the surface jumps in depth, or the stroke would bore a tunnel there.
        if last is not None and (point is None or math.dist(point, last) > 2 * self._radius_mm):
            self._points.append(None)
        if point is not None:
            self._points.append(point)
            self._radius_pixels = self._radius_mm * self._sight.pixels_per_mm(point)


class Scissors:
    """Cuts at the release, through the whole depth of the volume."""

    name = "Scissors"

    def __init__(self, sight: Sight, pixel: Pixel) -> None:
        self._sight = sight
        self._outline = [pixel]

    def move(self, pixel: Pixel) -> None:
        if pixel != self._outline[-1]:
            self._outline.append(pixel)

    def cursor(self) -> Floats:
        return np.array(self._outline, np.float64)

    def region_while_dragging(self) -> Region | None:
        return None

    def release(self, pixel: Pixel) -> Region | None:
        self._outline[-1] = pixel
        if len(self._outline) < 3:
            return None
        return self._sight.shown_part(self._sight.lasso(self._outline))
