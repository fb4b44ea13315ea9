"""Carve, threshold and label volumes, with CUDA or on the CPU and the same voxels on both.

`open` edits a scan's files, `apply` a NumPy array, `Editor` an OpenGL 3D texture, and
`voxcarve.vtk` a live VTK volume.
"""

from ._array import apply, apply_with_labels
from ._document import Document
from ._document import open as open
from ._editor import Box, Changes, Editor
from ._errors import BackendError, ContextError, Error, RecipeError, TextureError
from ._inputs import Backend
from ._native import __version__

# `open` is left out, so that `from voxcarve import *` does not hide the built-in one.
__all__ = [
    "Backend",
    "BackendError",
    "Box",
    "Changes",
    "ContextError",
    "Document",
    "Editor",
    "Error",
    "RecipeError",
    "TextureError",
    "__version__",
    "apply",
    "apply_with_labels",
]
