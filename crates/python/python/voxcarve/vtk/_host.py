"""Finds the window, the renderer and the volume that the tools are for, and when they end."""

import sys
from collections.abc import Callable
from typing import Any

from vtkmodules.vtkCommonCore import vtkObject
from vtkmodules.vtkRenderingCore import (
    VTKIS_NONE,
    vtkAbstractVolumeMapper,
    vtkInteractorStyle,
    vtkRenderer,
    vtkRenderWindow,
    vtkVolume,
)

from .._errors import Error


class Host:
    """What `add_tools` was pointed at. A plotter is anything with a `render_window`."""

    def __init__(self, target: object, window: object, volume: vtkVolume | None) -> None:
        mapper = target if isinstance(target, vtkAbstractVolumeMapper) else None
        if mapper is None and window is not None:
            raise TypeError(f"a volume mapper must precede the window, not {type(target).__name__}")
        if not isinstance(volume, vtkVolume | None):
            raise TypeError(f"volume= must be a vtkVolume, not {type(volume).__name__}")
        view = target if mapper is None else window
        self._plotter: Any = None if isinstance(view, vtkRenderWindow) else view
        self.window = _window_of(view)
        self.interactor = self.window.GetInteractor()
        if self.interactor is None:
            raise ValueError("the window has no interactor, so it has no mouse or keys")
        self.renderer, self.volume = _only_volume(self.window, mapper, volume)

    def has_texture(self) -> bool:
        """VTK deletes a volume's texture when it leaves its renderer, or the window closes."""
        window: Any = self.window
        is_open = window.GetRenderFramebuffer().GetFBOIndex() != 0
        return is_open and self.volume in _volumes_of(self.renderer)

    def shows_volume(self) -> bool:
        return bool(self.volume.GetVisibility()) and self.volume in _volumes_of(self.renderer)

    def is_navigating(self) -> bool:
        style = self.interactor.GetInteractorStyle()
        if hasattr(style, "GetCurrentStyle"):
            style = style.GetCurrentStyle()
        return isinstance(style, vtkInteractorStyle) and style.GetState() != VTKIS_NONE

    def note_mapper(self, old: object) -> None:
        """A plotter's `update_scalar_bar_range` works on the mapper that it made last."""
        if getattr(self._plotter, "mapper", None) is old:
            self._plotter.mapper = self.volume.GetMapper()

    def before_plotter_closes(self, callback: Callable[[], None]) -> None:
        """PyVista deletes the texture with no event, and `show` resets its own callback."""
        if hasattr(self._plotter, "close"):
            close = self._plotter.close

            def close_after_callback(*arguments: object, **options: object) -> None:
                try:
                    # A Qt plotter closes itself as Python exits, when nothing can be imported.
                    if not sys.is_finalizing():
                        callback()
                finally:
                    close(*arguments, **options)

            self._plotter.close = close_after_callback


def _window_of(view: object) -> vtkRenderWindow:
    window = view if isinstance(view, vtkObject) else getattr(view, "render_window", view)
    if window is None and view is not None:
        raise Error("the plotter is closed; add the tools before show()")
    if not isinstance(window, vtkRenderWindow):
        raise TypeError(
            f"a PyVista plotter or a vtkRenderWindow is needed, not {type(view).__name__}"
        )
    return window


def _only_volume(
    window: vtkRenderWindow, mapper: vtkAbstractVolumeMapper | None, wanted: vtkVolume | None
) -> tuple[vtkRenderer, vtkVolume]:
    renderers: Any = window.GetRenderers()
    found = [
        (renderer, volume)
        for renderer in renderers
        for volume in _volumes_of(renderer)
        if mapper in (None, volume.GetMapper()) and wanted in (None, volume)
    ]
    count = len({id(volume) for _, volume in found})
    if count > 1:
        raise ValueError(f"the window has {count} volumes; say which to edit with volume=")
    if count == 0:
        which = "the volume that was given is not" if wanted else "there is no volume"
        raise ValueError(f"{which} in this window{' with this mapper' if mapper else ''}")
    return found[0]


def _volumes_of(renderer: Any) -> list[vtkVolume]:
    return list(renderer.GetVolumes())
