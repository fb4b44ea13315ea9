"""What the mouse and the keys do, and what the window shows of it."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal, TypeAlias

from .._errors import Error
from ._carving import Carving
from ._cursor import Cursor, Hint, ring
from ._events import Events
from ._gestures import Brush, Scissors
from ._host import Host
from ._outline import Still
from ._view import Pixel

Tool: TypeAlias = Literal["brush", "scissors"]

# VTK and PyVista have a use for 3, a, b, c, e, f, i, j, m, p to x, the arrows, + and -.
_TOOL_KEYS: dict[str, Tool | None] = {"d": "brush", "k": "scissors", "n": None}
_RADIUS_KEYS = {"bracketleft": 0.8, "bracketright": 1.25}
# VTK's font draws square brackets as round ones.
_KEY_HINTS = [
    "D brush   K scissors   N no tool   Square brackets size",
    "Ctrl+Z undo   Ctrl+Y redo   Esc cancel   Alt+drag turn",
]
# These would move the camera under a gesture.
_CAMERA_EVENTS = (
    "MiddleButtonPressEvent",
    "RightButtonPressEvent",
    "MouseWheelForwardEvent",
    "MouseWheelBackwardEvent",
)

_log = logging.getLogger("voxcarve.vtk")


@dataclass
class Settings:
    tool: Tool | None
    radius_mm: float
    fill: float | None
    shows_hint: bool


class Controls:
    """Drives a `Carving` from an interactor. Each handler says whether it has used its event."""

    def __init__(self, host: Host, carving: Carving, settings: Settings) -> None:
        self._host = host
        self._carving = carving
        self._settings = settings
        self._cursor = Cursor(host.renderer)
        self._hint = Hint(host.renderer)
        # True from a press that a tool took until its release, even if the gesture is cancelled.
        self._has_button = False
        self._last_pixel: Pixel | None = None
        self._last_failure = ""
        # What the scissors' outline is drawn over, during their drag.
        self._still: Still | None = None
        self._events = Events(host.interactor)
        handlers = {
            "LeftButtonPressEvent": self._press,
            "LeftButtonDoubleClickEvent": self._press,
            "MouseMoveEvent": self._move,
            "LeftButtonReleaseEvent": self._release,
            "LeaveEvent": self._leave,
            "KeyPressEvent": self._key,
        }
        for event, handler in handlers.items():
            self._events.on(event, partial(self._guarded, handler))
        for event in _CAMERA_EVENTS:
            self._events.on(event, self._yield_to_camera)
        self.refresh()

    def refresh(self) -> None:
        """Show a change of the settings or the voxels."""
        self._cursor.hide()
        self._show_hint()
        self._host.window.Render()

    def remove(self) -> None:
        self._events.stop()
        self._cursor.remove()
        self._hint.remove()

    def _guarded(self, handler: Callable[[], bool]) -> bool:
        """VTK would print an exception and go on, with the gesture still open."""
        try:
            return handler()
        except BaseException as error:
            is_expected = isinstance(error, Error | ValueError | MemoryError)
            message = f"The tools failed: {str(error) or type(error).__name__}"
            # A failure that recurs at each move of the pointer is logged only once.
            if message != self._last_failure:
                _log.error(message, exc_info=not is_expected)
            self._last_failure = message
            self._carving.cancel()
            self._cursor.hide()
            self._show_hint(message)
            self._host.window.Render()
            if not isinstance(error, Exception):
                raise
            return self._has_button

    def _press(self) -> bool:
        # The release of an earlier drag can go to another window.
        self._carving.cancel()
        self._has_button = False
        self._still = None
        if not self._is_aiming():
            return self._yield_to_camera()
        pixel = self._pixel()
        sight = self._carving.sight()
        gesture: Brush | Scissors
        if self._settings.tool == "scissors":
            gesture = Scissors(sight, pixel)
            self._still = Still(self._host.window)
        elif (point := sight.pick(pixel)) is not None:
            gesture = Brush(sight, self._settings.radius_mm, pixel, point)
        else:
            return self._yield_to_camera()
        self._has_button = True
        self._last_pixel = pixel
        self._last_failure = ""
        self._carving.begin(gesture, self._settings.fill)
        self._show_hint()
        self._drag(pixel)
        return True

    def _move(self) -> bool:
        pixel = self._pixel()
        if pixel != self._last_pixel:
            self._last_pixel = pixel
            if self._carving.is_dragging:
                self._drag(pixel)
            elif not self._has_button:
                was_shown = self._cursor.is_shown
                self._place_ring()
                if was_shown or self._cursor.is_shown:
                    self._host.window.Render()
        return self._has_button

    def _drag(self, pixel: Pixel) -> None:
        line = self._carving.drag(pixel)
        if self._still:
            self._still.show_with(line)
        else:
            self._cursor.show(line)
            self._host.window.Render()

    def _release(self) -> bool:
        had_button = self._has_button
        self._has_button = False
        self._still = None
        if self._carving.is_dragging:
            self._carving.finish(self._pixel())
            self._place_ring()
            self._host.window.Render()
        return had_button

    def _leave(self) -> bool:
        if self._cursor.is_shown and not self._has_button:
            self._cursor.hide()
            self._host.window.Render()
        return False

    def _yield_to_camera(self) -> bool:
        if not self._carving.is_dragging:
            self._cursor.hide()
        return self._carving.is_dragging

    def _key(self) -> bool:
        """Keys go on to the host too, whose user may have bound them."""
        interactor = self._host.interactor
        key = (interactor.GetKeySym() or "").lower()
        has_control = interactor.GetControlKey()
        if key == "escape" and self._carving.is_dragging:
            self._carving.cancel()
        elif self._carving.is_dragging or not self._has_keyboard():
            return False
        elif has_control and key == "z" and not interactor.GetShiftKey():
            self._carving.undo()
        elif has_control and key in ("y", "z"):
            self._carving.redo()
        elif not has_control and key in _TOOL_KEYS:
            self._settings.tool = _TOOL_KEYS[key]
        elif key in _RADIUS_KEYS:
            self._settings.radius_mm *= _RADIUS_KEYS[key]
        else:
            return False
        self._place_ring()
        self._show_hint()
        self._host.window.Render()
        return False

    def _pixel(self) -> Pixel:
        return self._host.interactor.GetEventPosition()

    def _has_keyboard(self) -> bool:
        """Of several viewports, the one under the pointer has it."""
        x, y = self._host.interactor.GetEventPosition()
        width, height = self._host.window.GetSize()
        is_in_window = 0 <= x < width and 0 <= y < height
        is_elsewhere = is_in_window and not self._host.renderer.IsInViewport(x, y)
        return self._host.shows_volume() and not is_elsewhere

    def _is_aiming(self) -> bool:
        """Whether a press here and now is for a tool."""
        interactor = self._host.interactor
        if interactor.GetAltKey() or interactor.GetControlKey() or interactor.GetShiftKey():
            return False
        is_over_view = self._host.renderer.IsInViewport(*interactor.GetEventPosition())
        return bool(self._settings.tool and is_over_view and self._host.shows_volume())

    def _place_ring(self) -> None:
        self._cursor.hide()
        if self._settings.tool == "brush" and self._is_aiming() and not self._host.is_navigating():
            sight = self._carving.sight()
            point = sight.pick(self._pixel())
            if point is not None:
                radius_pixels = self._settings.radius_mm * sight.pixels_per_mm(point)
                self._cursor.show(ring(self._pixel(), radius_pixels))

    def _show_hint(self, *messages: str) -> None:
        titles = {
            "brush": f"Brush, radius {self._settings.radius_mm:.3g}: drag on the volume",
            "scissors": "Scissors: drag around what is to go",
            None: "No tool: drag to turn",
        }
        lines = [titles[self._settings.tool], *_KEY_HINTS] if self._settings.shows_hint else []
        self._hint.show([*lines, *messages])
