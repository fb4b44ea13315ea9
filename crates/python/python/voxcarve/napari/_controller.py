"""Joins the chosen tool to the selected layer, and keeps to one open step at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from napari import Viewer
from napari.layers import Labels, Layer
from napari.utils.notifications import show_warning

from .._errors import Error
from .._inputs import Json
from ._bindings import Keys, Mouse
from ._gestures import Drag
from ._layer_editor import LayerEditor
from ._tools import BRUSHES, Settings, Tool, grow_seeds, start_drag
from ._view import finest_spacing

_LEFT_BUTTON = 1


class Controller:
    """Edits one layer for as long as it is selected. `editors` keeps the history beyond that."""

    def __init__(
        self,
        viewer: Viewer,
        layer: Layer,
        editors: dict[Layer, LayerEditor],
        settings: Callable[[], Settings],
        tell: Callable[[str], None],
    ) -> None:
        self.layer = layer
        self.tool = Tool.MOVE
        self._viewer = viewer
        self._editors = editors
        self._settings = settings
        self._tell = tell
        self._mouse: Mouse | None = None
        self._drag: Drag | None = None
        self._previewing: LayerEditor | None = None
        self._previewed_count = 0
        self._keys = Keys(
            layer,
            {
                "Escape": lambda _: self.cancel(),
                "Control-Z": self._on_undo_key,
                "Control-Shift-Z": self._on_redo_key,
            },
        )

    @property
    def can_undo(self) -> bool:
        return self.layer in self._editors and self._editors[self.layer].can_undo

    @property
    def can_redo(self) -> bool:
        return self.layer in self._editors and self._editors[self.layer].can_redo

    def close(self) -> None:
        self.choose(Tool.MOVE)
        self._keys.release()

    def choose(self, tool: Tool) -> None:
        self.cancel()
        if self._mouse:
            self._mouse.release()
        self._mouse = None
        self.tool = Tool.MOVE
        if tool is Tool.MOVE:
            return
        with self._reporting():
            # Copying the layer now keeps the first stroke from stalling.
            self._editor()
            self.layer.mode = "pan_zoom"
            if tool is not Tool.THRESHOLD:
                ring = self._brush_pixels if tool in BRUSHES else None
                self._mouse = Mouse(self._viewer, self.layer, self._on_drag, ring)
            self.tool = tool

    def preview(self, edit: Json) -> None:
        """Show an edit in place of the last one shown, until `keep_preview` or `cancel`."""
        with self._reporting():
            if self._previewing is None:
                editor = self._editor()
                editor.begin()
                self._previewing = editor
            self._previewed_count = self._previewing.update(edit)
            self._tell(f"Previewing a change of {self._previewed_count:,} voxels. Apply keeps it.")

    def keep_preview(self) -> None:
        with self._reporting():
            if self._previewing:
                self._previewing.commit()
                self._previewing = None
                self._tell_changed(self._previewed_count)

    def grow_seeds(self) -> None:
        self.cancel()
        with self._reporting():
            self._tell_changed(grow_seeds(self._settings(), self.layer, self._editor()))

    def cancel(self) -> None:
        step = self._drag or self._previewing
        self._drag = None
        self._previewing = None
        if step:
            step.cancel()
            self._tell("Cancelled.")

    def cancel_drag(self) -> None:
        if self._drag:
            self.cancel()

    def undo(self) -> None:
        if self._drag or self._previewing:
            self.cancel()
        elif self.layer in self._editors:
            with self._reporting():
                self._tell("Undone." if self._editors[self.layer].undo() else "Nothing to undo.")

    def redo(self) -> None:
        if self.layer in self._editors and not (self._drag or self._previewing):
            with self._reporting():
                self._tell("Redone." if self._editors[self.layer].redo() else "Nothing to redo.")

    def _on_undo_key(self, layer: Layer) -> None:
        if self._is_naparis_turn():
            layer.undo()
        else:
            self.undo()

    def _on_redo_key(self, layer: Layer) -> None:
        if self._is_naparis_turn():
            layer.redo()
        else:
            self.redo()

    def _is_naparis_turn(self) -> bool:
        """Whether the undo keys should mean what they do without the plugin."""
        is_ours = self.layer in self._editors and self.layer.mode == "pan_zoom"
        return isinstance(self.layer, Labels) and not is_ours

    def _on_drag(self, viewer: Viewer, event: Any) -> Iterator[None]:
        layer = self.layer
        if event.button != _LEFT_BUTTON:
            return
        self.cancel()
        with self._reporting():
            drag = start_drag(self.tool, self._settings(), viewer, layer, self._editor())
            self._drag = drag
            # A zoom would move the picture from under what has been drawn.
            could_zoom = layer.mouse_zoom
            layer.mouse_zoom = False
            try:
                while self._drag is drag:
                    drag.move(event)
                    if event.type == "mouse_release":
                        changed = drag.finish()
                        self._drag = None
                        self._tell_changed(changed)
                    else:
                        yield
            finally:
                layer.mouse_zoom = could_zoom
                if self._drag is drag:
                    self.cancel()

    def _brush_pixels(self) -> float:
        size = self._settings().brush_size * finest_spacing(self._viewer, self.layer)
        return float(size * self._viewer.scene.camera.zoom)

    def _editor(self) -> LayerEditor:
        if self.layer in self._editors:
            self._editors[self.layer].catch_up()
        else:
            self._editors[self.layer] = LayerEditor(self._viewer, self.layer)
        return self._editors[self.layer]

    def _tell_changed(self, count: int) -> None:
        self._tell(f"Changed {count:,} voxels." if count else "Nothing changed.")

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """Take back the open step and show the message, if the layer or the edit is refused."""
        try:
            yield
        except (Error, ValueError) as error:
            self.cancel()
            self._tell(str(error))
            show_warning(str(error))
