"""Shows a changed box of a layer's array.

napari's public way, `refresh`, converts and uploads the whole volume. Uploading one box takes
private names, and the plugin uses them nowhere else.
"""

import logging

import numpy as np
from napari import Viewer
from napari.layers import Labels, Layer

from .._changes import Box

_log = logging.getLogger(__name__)


def show_box(viewer: Viewer, layer: Layer, box: Box) -> None:
    # A slice is small, and a hidden layer is uploaded whole when it is shown.
    if viewer.dims.ndisplay == 3 and layer.visible and layer.loaded:
        try:
            if _upload_box(viewer, layer, box):
                return
        except (AttributeError, ImportError, LookupError, TypeError, ValueError):
            # Whatever has moved in napari, the array is right and a refresh will show it.
            _log.debug("could not upload a box of %r", layer.name, exc_info=True)
    layer.refresh(thumbnail=False, extent=False)


def show_thumbnail(layer: Layer) -> None:
    # The thumbnail of a large Labels layer takes a second, and napari's own brush skips it too.
    if not isinstance(layer, Labels):
        layer.refresh(data_displayed=False, extent=False)


def _upload_box(viewer: Viewer, layer: Layer, box: Box) -> bool:
    """Return False if the texture is not the array voxel for voxel, as when napari shrank it."""
    from napari._vispy.utils.gl import fix_data_dtype

    node = viewer.window._qt_viewer.canvas.layer_to_visual[layer].node
    shown = layer._slice.image
    if node._texture.shape[:3] != shown.raw.shape or not np.may_share_memory(shown.raw, layer.data):
        return False
    slices = tuple(box.slices[axis] for axis in layer._slice_input.displayed)
    block = layer._raw_to_displayed(shown.raw[slices])
    # Wide labels are drawn from a second array, of colour indices.
    if not np.may_share_memory(shown.view, shown.raw):
        shown.view[slices] = block
    texels = np.ascontiguousarray(fix_data_dtype(block))
    node._texture.scale_and_set_data(texels, offset=tuple(part.start for part in slices))
    node.update()
    return True
