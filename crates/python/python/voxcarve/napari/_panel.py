"""The dock widget. It follows the selected layer for as long as it is shown."""

from collections.abc import Callable
from typing import Any

from napari import Viewer
from napari.layers import Image, Labels, Layer
from qtpy.QtCore import Qt, QTimer
from qtpy.QtGui import QHideEvent, QShowEvent
from qtpy.QtWidgets import QHBoxLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from ._checks import Refusal, check_editable
from ._controller import Controller
from ._form import Form
from ._layer_editor import LayerEditor
from ._tools import IMAGE_TOOLS, LABEL_TOOLS, Tool, scans_under

_DRAG_KEYS = " Hold Space to move the camera. Esc cancels."
_HINTS = {
    Tool.MOVE: "Dragging moves the camera. Choose a tool to edit.",
    Tool.CARVE: "Drag over what you want to remove." + _DRAG_KEYS,
    Tool.SCISSORS: "Draw a loop to cut along the line of sight." + _DRAG_KEYS,
    Tool.THRESHOLD: "Move the slider to preview. Esc cancels.",
    Tool.PAINT: "Drag to paint the layer's selected label." + _DRAG_KEYS,
    Tool.ERASE: "Drag over labels to erase them." + _DRAG_KEYS,
    Tool.SEEDS: "Paint a label in each structure and another around them, then grow." + _DRAG_KEYS,
}


class Panel(QWidget):
    """Voxcarve's tools for the Image or Labels layer that is selected in a viewer."""

    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__()
        # napari hands plugins a proxy that wraps every layer anew, and is slow to go through.
        self._viewer = getattr(napari_viewer, "__wrapped__", napari_viewer)
        self._editors: dict[Layer, LayerEditor] = {}
        self._controller: Controller | None = None
        self._is_following = False
        self._buttons = {tool: QPushButton(tool.value, checkable=True) for tool in Tool}
        self._form = Form()
        self._undo = QPushButton("Undo", toolTip="Ctrl+Z")
        self._redo = QPushButton("Redo", toolTip="Ctrl+Shift+Z")
        self._hint = QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self._status = QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        # However many values a slider passes during one preview, only the last is shown next.
        self._preview_timer = QTimer(self, singleShot=True, interval=0)
        self._lay_out()
        self._connect()
        self._show_state()

    def showEvent(self, event: QShowEvent) -> None:
        if not self._is_following:
            self._is_following = True
            for emitter, callback in self._viewer_events():
                emitter.connect(callback)
            self._on_layers_changed()
            self._on_selected()

    def hideEvent(self, event: QHideEvent) -> None:
        # A spontaneous event is the whole window being minimised.
        if self._is_following and not event.spontaneous():
            self._is_following = False
            for emitter, callback in self._viewer_events():
                emitter.disconnect(callback)
            self._let_go()

    def _lay_out(self) -> None:
        tools = QHBoxLayout()
        for button in self._buttons.values():
            tools.addWidget(button)
        history = QHBoxLayout()
        history.addWidget(self._undo)
        history.addWidget(self._redo)
        column = QVBoxLayout(self)
        column.addLayout(tools)
        column.addLayout(history)
        column.addWidget(self._hint)
        column.addWidget(self._form)
        column.addWidget(self._status)
        column.addStretch()
        self.setMinimumWidth(300)
        # A button with the focus would take Space for itself.
        for button in self.findChildren(QPushButton):
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def _connect(self) -> None:
        form = self._form
        for tool, button in self._buttons.items():
            button.clicked.connect(lambda _=False, tool=tool: self._choose(tool))
        self._undo.clicked.connect(lambda: self._call(Controller.undo))
        self._redo.clicked.connect(lambda: self._call(Controller.redo))
        form.grow.clicked.connect(lambda: self._call(Controller.grow_seeds))
        form.apply.clicked.connect(self._apply_threshold)
        for box in (form.low, form.high, form.fill):
            box.valueChanged.connect(lambda: self._preview_timer.start())
        self._preview_timer.timeout.connect(self._preview_threshold)

    def _call(self, action: Callable[[Controller], None]) -> None:
        if self._controller:
            action(self._controller)

    def _viewer_events(self) -> list[tuple[Any, Any]]:
        layers = self._viewer.layers
        dims = self._viewer.dims
        return [
            (layers.selection.events.active, self._on_selected),
            (layers.events.inserted, self._on_layers_changed),
            (layers.events.removed, self._on_layers_changed),
            (dims.events.ndisplay, self._on_view_changed),
            (dims.events.order, self._on_view_changed),
            (dims.events.point, self._on_view_changed),
        ]

    def _on_selected(self) -> None:
        self._let_go()
        layer = self._viewer.layers.selection.active
        if isinstance(layer, Image | Labels):
            self._controller = Controller(
                self._viewer, layer, self._editors, self._form.settings, self._tell
            )
            layer.events.mode.connect(self._on_mode_changed)
            layer.events.data.connect(self._on_data_replaced)
        self._tell("")

    def _let_go(self) -> None:
        if self._controller:
            self._controller.layer.events.mode.disconnect(self._on_mode_changed)
            self._controller.layer.events.data.disconnect(self._on_data_replaced)
            self._controller.close()
        self._controller = None
        self._form.forget_layers()

    def _on_layers_changed(self) -> None:
        for layer in [layer for layer in self._editors if layer not in self._viewer.layers]:
            del self._editors[layer]
        self._list_scans()

    def _on_view_changed(self) -> None:
        self._call(Controller.cancel_drag)

    def _on_mode_changed(self, event: Any) -> None:
        if event.mode != "pan_zoom":
            self._choose(Tool.MOVE)

    def _on_data_replaced(self) -> None:
        self._form.forget_layers()
        self._choose(Tool.MOVE)

    def _choose(self, tool: Tool) -> None:
        if self._controller is None:
            return
        self._status.clear()
        self._controller.choose(tool)
        layer = self._controller.layer
        if isinstance(layer, Image) and self._controller.tool is not Tool.MOVE:
            self._form.fit_to(layer)
            self._preview_timer.stop()
        self._list_scans()
        self._show_state()

    def _list_scans(self) -> None:
        controller = self._controller
        if controller and controller.tool in (Tool.PAINT, Tool.SEEDS):
            self._form.list_scans(scans_under(self._viewer, controller.layer))

    def _preview_threshold(self) -> None:
        if self._controller and self._controller.tool is Tool.THRESHOLD:
            self._controller.preview(self._form.threshold())

    def _apply_threshold(self) -> None:
        # A number that is still being typed counts.
        for box in (self._form.low, self._form.high, self._form.fill):
            box.interpretText()
        self._preview_timer.stop()
        self._preview_threshold()
        self._call(Controller.keep_preview)

    def _tell(self, message: str) -> None:
        self._status.setText(message)
        self._show_state()

    def _show_state(self) -> None:
        controller = self._controller
        layer = controller.layer if controller else None
        chosen = controller.tool if controller else Tool.MOVE
        for tool, button in self._buttons.items():
            button.setVisible(tool in (LABEL_TOOLS if isinstance(layer, Labels) else IMAGE_TOOLS))
            button.setEnabled(controller is not None)
            button.setChecked(tool is chosen)
        self._undo.setEnabled(controller is not None and controller.can_undo)
        self._redo.setEnabled(controller is not None and controller.can_redo)
        self._form.show_rows_of(chosen)
        self._hint.setText(_hint(layer, chosen))


def _hint(layer: Layer | None, tool: Tool) -> str:
    if layer is None:
        return "Select an Image or a Labels layer."
    try:
        check_editable(layer)
    except Refusal as refusal:
        return str(refusal)
    return _HINTS[tool]
