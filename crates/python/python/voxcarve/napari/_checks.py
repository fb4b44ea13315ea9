"""Which layers can be edited, and in plain words why the others cannot."""

import numpy as np
from napari.layers import Image, Labels, Layer

from .._errors import Error


class Refusal(Error):
    """The panel cannot do what was asked. The message is for the person at the mouse."""


def check_readable(layer: Layer) -> None:
    """Refuse a layer that is not one volume of numbers in a NumPy array."""
    name = repr(layer.name)
    if not isinstance(layer, Image | Labels):
        raise Refusal(f"{name} is not an Image or a Labels layer.")
    if layer.multiscale:
        raise Refusal(f"{name} is multiscale. Add one of its levels as a layer of its own.")
    if isinstance(layer, Image) and layer.rgb:
        raise Refusal(f"{name} is RGB. Split it into channels, and edit one of those.")
    if layer.ndim != 3:
        advice = " Add one frame as a layer of its own." if layer.ndim > 3 else ""
        raise Refusal(f"{name} has {layer.ndim} axes, and a volume has 3.{advice}")
    data = layer.data
    if not isinstance(data, np.ndarray) or np.ma.isMaskedArray(data):
        kind = "masked" if np.ma.isMaskedArray(data) else type(data).__module__.partition(".")[0]
        raise Refusal(f"{name} holds a {kind} array. Use layer.data = numpy.array(layer.data).")
    if data.dtype.kind not in "iuf" or data.dtype.name in ("float16", "float128"):
        raise Refusal(f"{name} holds {data.dtype.name} voxels. Convert it to another data type.")


def check_editable(layer: Layer) -> None:
    """Refuse a layer whose array cannot be written in place."""
    check_readable(layer)
    if not layer.data.flags.writeable:
        raise Refusal(f"{layer.name!r} is read-only. Use layer.data = layer.data.copy().")
    if not layer.editable:
        raise Refusal(f"{layer.name!r} is marked as not editable.")


def check_label_fits(layer: Labels, label: int) -> None:
    """Refuse a label that would wrap around in the layer's array."""
    greatest = min(np.iinfo(layer.data.dtype).max, np.iinfo(np.uint32).max)
    if not 0 <= label <= greatest:
        raise Refusal(f"Labels of {layer.name!r} go from 0 to {greatest}, so {label} is not one.")
