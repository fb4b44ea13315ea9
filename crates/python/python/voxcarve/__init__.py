"""Carve, threshold and label volumes, with CUDA or on the CPU and the same voxels on both.

`apply` edits a NumPy array, `Editor` an OpenGL 3D texture, and `voxcarve.vtk` a live VTK volume.
"""

from ._array import apply, apply_with_labels
from ._editor import Box, Changes, Editor
from ._errors import BackendError, ContextError, Error, RecipeError, TextureError
from ._inputs import Backend
from ._native import __version__

__all__ = [
    "Backend",
    "BackendError",
    "Box",
    "Changes",
    "ContextError",
    "Editor",
    "Error",
    "RecipeError",
    "TextureError",
    "__version__",
    "apply",
    "apply_with_labels",
]
