"""Borrows a layer's mouse, cursor and keys, and gives them back as they were."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from napari import Viewer
from napari.layers import Layer

from ._overlays import Ring, canvas_under_pointer

OnDrag = Callable[[Viewer, Any], Iterator[None]]


class Keys:
    """Keys of one layer. They come before napari's, which are bound to the layer's class."""

    def __init__(self, layer: Layer, actions: Mapping[str, Callable[[Layer], Any]]) -> None:
        self._layer = layer
        before = dict(layer.keymap)
        for key, action in actions.items():
            layer.bind_key(key, action, overwrite=True)
        taken = [key for key, action in layer.keymap.items() if action is not before.get(key)]
        self._replaced = {key: before.get(key) for key in taken}

    def release(self) -> None:
        for key, action in self._replaced.items():
            self._layer.bind_key(key, action, overwrite=True)


class Mouse:
    """Drags on a layer go to a tool and not to the camera, except while Space is held."""

    def __init__(
        self, viewer: Viewer, layer: Layer, on_drag: OnDrag, ring_pixels: Callable[[], float] | None
    ) -> None:
        # The viewer's callbacks see a drag to its end, even if the layer is removed in the middle.
        self._viewer = viewer
        self._layer = layer
        self._on_drag = on_drag
        self._ring_pixels = ring_pixels
        self._ring: Ring | None = None
        self._is_released = False
        self._keys = Keys(layer, {"Space": self._lend_to_camera})
        self._take()

    def release(self) -> None:
        self._is_released = True
        self._keys.release()
        self._give_back()

    def _take(self) -> None:
        if self._on_drag not in self._viewer.mouse_drag_callbacks:
            self._viewer.mouse_drag_callbacks.append(self._on_drag)
            self._viewer.mouse_move_callbacks.append(self._show_ring)
        self._layer.mouse_pan = False
        self._layer.cursor = "cross"

    def _give_back(self) -> None:
        if self._on_drag in self._viewer.mouse_drag_callbacks:
            self._viewer.mouse_drag_callbacks.remove(self._on_drag)
            self._viewer.mouse_move_callbacks.remove(self._show_ring)
        if self._ring is not None:
            self._ring.remove()
            self._ring = None
        # In any other mode, one of napari's own tools has just set these.
        if self._layer.mode == "pan_zoom":
            self._layer.mouse_pan = True
            self._layer.cursor = "standard"

    def _show_ring(self, viewer: Viewer, event: Any) -> None:
        if self._ring is None and self._ring_pixels and (canvas := canvas_under_pointer()):
            self._ring = Ring(canvas, self._ring_pixels)

    def _lend_to_camera(self, layer: Layer) -> Iterator[None]:
        self._give_back()
        yield
        if not self._is_released:
            self._take()
