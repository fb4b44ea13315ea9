"""A brush, scissors and undo for a PyVista or VTK window."""

import math
from collections.abc import Callable
from numbers import Real
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import NDArray
from vtkmodules.vtkRenderingCore import vtkRenderer, vtkRenderWindow, vtkVolume

from .._errors import Error
from .._inputs import Backend
from ._carving import Carving, copy_if_read_only
from ._controls import Controls, Settings, Tool
from ._editor import VolumeEditor, attach
from ._exit import ExitListener, listen, stop_listening
from ._host import Host
from ._mappers import gpu_mapper
from ._opacity import invisible_value

# This keeps tools alive when the caller does not.
_open_tools: dict[vtkRenderer, "Tools"] = {}


def add_tools(
    target: object,
    window: vtkRenderWindow | None = None,
    /,
    *,
    volume: vtkVolume | None = None,
    tool: Tool | None = "brush",
    radius_mm: float | None = None,
    fill: float | None = None,
    hint: bool = True,
    notify: bool = False,
    backend: Backend = "auto",
) -> "Tools":
    """Give a window a brush, scissors and undo for its volume. This renders the window.

        tools = add_tools(plotter)                        # or a vtkRenderWindow
        tools = add_tools(mapper, window, volume=volume)

    `volume` is needed only if there are several. If its mapper is not a GPU ray caster, it gets
    one with the same input and settings. Tools that its renderer already has are closed.

    D chooses the brush, K the scissors and N no tool. [ and ] size the brush, Ctrl+Z and Ctrl+Y
    undo and redo, and Esc cancels a drag. `hint` shows these keys in the window. Other buttons,
    drags with Alt, Ctrl or Shift, and brush drags that start off the volume move the camera.

    Each finished step is copied into the mapper's image, and so into any array that shares its
    memory. With `notify` the image is marked as modified each time, so that the host's other views
    follow, at the cost of an upload. Otherwise it is marked when the tools close.
    """
    host = Host(target, window, volume)
    settings = Settings(_checked_tool(tool), 1.0, _checked_fill(fill), hint)
    if radius_mm is not None:
        settings.radius_mm = _checked_radius(radius_mm)
    if earlier := _open_tools.get(host.renderer):
        earlier.close()
    old_mapper = host.volume.GetMapper()
    with gpu_mapper(host.volume, host.window) as mapper:
        copy_if_read_only(mapper)
        editor = attach(mapper, host.window, volume=host.volume, allow_copy=True, backend=backend)
        try:
            carving = Carving(host, editor, notify=notify)
            if fill is None:
                # Refuse now, and not at the first drag, an opacity that hides nothing.
                invisible_value(carving.drawn())
        except BaseException:
            editor.close()
            raise
    host.note_mapper(old_mapper)
    if radius_mm is None:
        settings.radius_mm = _radius_to_suit(editor)
    return Tools(host, editor, carving, settings)


class Tools:
    """The tools of a window, which close with it. Make them with `add_tools`."""

    def __init__(
        self, host: Host, editor: VolumeEditor, carving: Carving, settings: Settings
    ) -> None:
        self._host = host
        self._editor = editor
        self._carving = carving
        self._settings = settings
        self._controls = Controls(host, carving, settings)
        self._is_open = True
        _open_tools[host.renderer] = self
        self._exit_listener = ExitListener(host.interactor, carving.write_back, self.close)
        listen(self._exit_listener)
        host.before_plotter_closes(self.close)

    @property
    def editor(self) -> VolumeEditor:
        """For other edits, at the world's positions. They share the tools' undo."""
        return self._editor

    @property
    def voxels(self) -> NDArray[Any]:
        """A copy of the edited voxels, with axes x, y, z. It can be had after closing, too."""
        return self._carving.voxels().copy(order="F")

    @property
    def tool(self) -> Tool | None:
        """What a left drag does: "brush", "scissors", or with None, what it does in the host."""
        return self._settings.tool

    @tool.setter
    def tool(self, tool: Tool | None) -> None:
        self._settings.tool = _checked_tool(tool)
        self._run(self._carving.cancel)

    @property
    def radius_mm(self) -> float:
        """The brush's radius, in the world's units."""
        return self._settings.radius_mm

    @radius_mm.setter
    def radius_mm(self, radius_mm: float) -> None:
        self._settings.radius_mm = _checked_radius(radius_mm)
        self._run(self._carving.cancel)

    @property
    def fill(self) -> float:
        """What carved voxels become. Until it is set, or if set to None, a value that is hidden."""
        if self._settings.fill is None:
            return invisible_value(self._carving.drawn())
        return self._settings.fill

    @fill.setter
    def fill(self, fill: float | None) -> None:
        self._settings.fill = _checked_fill(fill)

    def undo(self) -> None:
        """Take the last step back, if there is one, and render."""
        self._run(self._carving.undo)

    def redo(self) -> None:
        """Make the last undone step again, if there is one, and render."""
        self._run(self._carving.redo)

    def close(self) -> None:
        """Remove the tools and close the editor. The image keeps every finished step."""
        if self._is_open:
            self._is_open = False
            del _open_tools[self._host.renderer]
            stop_listening(self._exit_listener)
            self._controls.remove()
            self._carving.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, action: Callable[[], None]) -> None:
        if not self._is_open:
            raise Error("the tools are closed")
        action()
        self._controls.refresh()


def _radius_to_suit(editor: VolumeEditor) -> float:
    spacing = np.linalg.norm(editor.affine[:3, :3], axis=0)
    radius = max(np.linalg.norm(spacing * editor.shape) / 30, 2 * spacing.min())
    return float(f"{radius:.2g}")


def _checked_tool(tool: Tool | None) -> Tool | None:
    if tool is not None and tool not in get_args(Tool):
        raise ValueError(f'the tool must be "brush", "scissors" or None, not {tool!r}')
    return tool


def _checked_radius(radius_mm: object) -> float:
    radius = _finite("radius_mm", radius_mm)
    if radius <= 0:
        raise ValueError(f"radius_mm must be above 0, not {radius:g}")
    return radius


def _checked_fill(fill: object) -> float | None:
    return None if fill is None else _finite("fill", fill)


def _finite(name: str, number: object) -> float:
    if not isinstance(number, Real):
        raise TypeError(f"{name} must be a number, not {type(number).__name__}")
    if not math.isfinite(number):
        raise ValueError(f"{name} must be finite, not {number}")
    return float(number)
