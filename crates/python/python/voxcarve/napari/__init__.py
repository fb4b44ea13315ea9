"""The napari plugin: carve Image layers and label Labels layers, in the 3D view or on slices.

napari lists it under Plugins. From a script:

    viewer.window.add_plugin_dock_widget("voxcarve")
"""

from ._panel import Panel

__all__ = ["Panel"]
