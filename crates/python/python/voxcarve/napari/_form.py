"""The settings of the tools, of which only the chosen tool's are shown."""

import math
from typing import Any

import numpy as np
from napari.layers import Image
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QComboBox, QDoubleSpinBox, QFormLayout, QPushButton, QSpinBox, QWidget
from superqt import QDoubleRangeSlider, QLabeledSlider

from .._inputs import Json
from ._tools import BRUSHES, Settings, Tool, threshold, value_range


class Form(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.brush_size = QLabeledSlider(Qt.Orientation.Horizontal)
        self.brush_size.setRange(1, 200)
        self.brush_size.setValue(20)
        self.side = QComboBox()
        self.side.addItems(["Inside", "Outside"])
        self.low = QDoubleSpinBox(keyboardTracking=False)
        self.high = QDoubleSpinBox(keyboardTracking=False)
        self.kept = QDoubleRangeSlider(Qt.Orientation.Horizontal)
        self.fill = QDoubleSpinBox(keyboardTracking=False)
        self.scan = QComboBox(placeholderText="None on this grid")
        self.background = QSpinBox(maximum=2**31 - 1, specialValueText="None")
        self.reach = QSpinBox(maximum=10_000, value=20)
        self.apply = QPushButton("Apply")
        self.grow = QPushButton("Grow from seeds")
        self._scans: list[Image] = []
        self._has_fill = False
        self._rows: list[tuple[QWidget, tuple[Tool, ...]]] = []
        self._layout = QFormLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._add_rows()
        self.kept.valueChanged.connect(self._copy_slider_to_boxes)
        self.low.valueChanged.connect(self._copy_boxes_to_slider)
        self.high.valueChanged.connect(self._copy_boxes_to_slider)

    def settings(self) -> Settings:
        return Settings(
            brush_size=self.brush_size.value(),
            fill=self.fill.value(),
            removes_outside=self.side.currentText() == "Outside",
            scan=self._chosen_scan(),
            background=self.background.value(),
            reach=self.reach.value(),
        )

    def threshold(self) -> Json:
        # A bound at the end of the slider means no limit, since the box may have rounded it.
        low = self.low.value() if self.low.value() > self.low.minimum() else None
        high = self.high.value() if self.high.value() < self.high.maximum() else None
        return threshold(low, high, self.fill.value())

    def show_rows_of(self, tool: Tool) -> None:
        for field, tools in self._rows:
            field.setVisible(tool in tools)
            if label := self._layout.labelForField(field):
                label.setVisible(tool in tools)

    def forget_layers(self) -> None:
        self._has_fill = False
        self.list_scans([])

    def list_scans(self, scans: list[Image]) -> None:
        chosen = self._chosen_scan()
        self._scans = scans
        self.scan.clear()
        self.scan.addItems([scan.name for scan in scans])
        self.scan.setCurrentIndex(scans.index(chosen) if chosen in scans else 0)

    def fit_to(self, layer: Image) -> None:
        """Fill with the layer's least value, and keep what is above its lower contrast limit."""
        least, greatest = value_range(layer)
        span = greatest - least or 1
        is_whole = layer.data.dtype.kind in "iu"
        decimals = 0 if is_whole else max(0, 4 - math.floor(math.log10(span)))
        limits: Any = np.iinfo(layer.data.dtype) if is_whole else np.finfo(np.float32)
        for box in (self.low, self.high, self.fill):
            box.setDecimals(decimals)
            box.setSingleStep(max(span / 100, 1) if is_whole else span / 100)
        self.low.setRange(least, least + span)
        self.high.setRange(least, least + span)
        self.fill.setRange(min(float(limits.min), least), max(float(limits.max), greatest))
        if not self._has_fill:
            self.fill.setValue(least)
            self._has_fill = True
        self.kept.setRange(self.low.minimum(), self.low.maximum())
        self.kept.setSingleStep(span / 100)
        self.high.setValue(self.high.maximum())
        self.low.setValue(layer.contrast_limits[0])
        self._copy_boxes_to_slider()

    def _add_rows(self) -> None:
        removers = (Tool.CARVE, Tool.SCISSORS, Tool.THRESHOLD)
        add = self._add_row
        add("brush size:", self.brush_size, BRUSHES, "The diameter, in voxels")
        add("remove:", self.side, (Tool.SCISSORS,), "The side of the loop that is removed")
        add("keep:", self.kept, (Tool.THRESHOLD,), "The values that stay")
        add("from:", self.low, (Tool.THRESHOLD,), "The least value that stays")
        add("to:", self.high, (Tool.THRESHOLD,), "The greatest value that stays")
        add("fill with:", self.fill, removers, "The value of removed voxels")
        add("image:", self.scan, (Tool.PAINT, Tool.SEEDS), "The image that is being labelled")
        add("background:", self.background, (Tool.SEEDS,), "A label that is erased after growing")
        add("reach:", self.reach, (Tool.SEEDS,), "How many voxels labels may grow beyond the seeds")
        add("", self.apply, (Tool.THRESHOLD,), "Keep the preview, as one step")
        add("", self.grow, (Tool.SEEDS,), "Grow every label through the image, as one step")

    def _add_row(self, label: str, field: QWidget, tools: tuple[Tool, ...], tip: str) -> None:
        field.setToolTip(tip)
        # Otherwise a box asks for the width of its longest possible number, and the dock grows.
        field.setMinimumWidth(100)
        self._layout.addRow(label, field)
        self._rows.append((field, tools))

    def _chosen_scan(self) -> Image | None:
        return self._scans[self.scan.currentIndex()] if self._scans else None

    def _copy_slider_to_boxes(self, ends: tuple[float, float]) -> None:
        self.low.setValue(ends[0])
        self.high.setValue(ends[1])

    def _copy_boxes_to_slider(self) -> None:
        was_blocked = self.kept.blockSignals(True)
        self.kept.setValue(tuple(sorted((self.low.value(), self.high.value()))))
        self.kept.blockSignals(was_blocked)
