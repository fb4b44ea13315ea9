"""What each tool does with the selected layer."""

from dataclasses import dataclass
from enum import Enum

import numpy as np
from napari import Viewer
from napari.layers import Image, Labels, Layer

from .._inputs import Json
from ._checks import Refusal, check_label_fits, check_readable
from ._gestures import Drag, Lasso, Stroke
from ._layer_editor import LayerEditor, share_grid
from ._surface import Surface
from ._view import View


class Tool(Enum):
    MOVE = "Move"
    CARVE = "Carve"
    SCISSORS = "Scissors"
    THRESHOLD = "Threshold"
    PAINT = "Paint"
    ERASE = "Erase"
    SEEDS = "Seeds"


IMAGE_TOOLS = (Tool.MOVE, Tool.CARVE, Tool.SCISSORS, Tool.THRESHOLD)
LABEL_TOOLS = (Tool.MOVE, Tool.PAINT, Tool.ERASE, Tool.SEEDS)
BRUSHES = (Tool.CARVE, Tool.PAINT, Tool.ERASE, Tool.SEEDS)


@dataclass(frozen=True)
class Settings:
    """The panel's values. Lengths are in voxels of the layer's finest spacing."""

    brush_size: float
    fill: float
    removes_outside: bool
    scan: Image | None
    background: int
    reach: float


def start_drag(
    tool: Tool, settings: Settings, viewer: Viewer, layer: Layer, editor: LayerEditor
) -> Drag:
    if not layer.visible:
        raise Refusal(f"{layer.name!r} is hidden. Show it to edit it.")
    view = View(viewer, layer)
    radius = settings.brush_size / 2
    if tool is Tool.SCISSORS:
        return Lasso(editor, view, {"set": settings.fill}, outside=settings.removes_outside)
    if tool is Tool.CARVE:
        return Stroke(editor, view, Surface(layer, view), radius, {"lower": settings.fill})
    selected = int(layer.selected_label)
    check_label_fits(layer, selected)
    label = 0 if tool is Tool.ERASE else selected
    # As with napari's brush, preserving labels paints only the empty and erases only the selected.
    limits = [{"label": 0 if label else selected}] if layer.preserve_labels else []
    scan = settings.scan
    is_on_scan = (
        label != 0 and scan is not None and scan.visible and scan in scans_under(viewer, layer)
    )
    surface = Surface(scan if is_on_scan else layer, view)
    return Stroke(editor, view, surface, radius, {"paint": label}, limits)


def threshold(low: float | None, high: float | None, fill: float) -> Json:
    """The edit that fills what is outside a range. NaN is neither inside nor outside, and stays."""
    ends = {name: end for name, end in [("min", low), ("max", high)] if end is not None}
    return {"where": {"and": [{"range": {}}, {"not": {"range": ends}}]}, "do": {"set": fill}}


def grow_seeds(settings: Settings, layer: Labels, editor: LayerEditor) -> int:
    if settings.scan is None:
        raise Refusal(f"Seeds grow through an Image layer on the same grid as {layer.name!r}.")
    background = {"background": settings.background} if settings.background else {}
    return editor.grow_seeds(settings.scan, {"margin_mm": settings.reach, **background})


def scans_under(viewer: Viewer, labels: Labels) -> list[Image]:
    """The Image layers that these labels can be drawn on and grown through, topmost first."""
    scans = []
    for layer in reversed(viewer.layers):
        try:
            check_readable(layer)
        except Refusal:
            continue
        if isinstance(layer, Image) and share_grid(viewer, layer, labels):
            scans.append(layer)
    return scans


def value_range(layer: Image) -> tuple[float, float]:
    """The least and the greatest finite value, or the contrast limits if there are none."""
    low = layer.data.min()
    high = layer.data.max()
    if not np.isfinite([low, high]).all():
        finite = layer.data[np.isfinite(layer.data)]
        low, high = (finite.min(), finite.max()) if finite.size else layer.contrast_limits
    return float(low), float(high)
