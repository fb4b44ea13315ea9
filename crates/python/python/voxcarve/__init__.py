"""Carve, threshold and label volumes, with CUDA or on the CPU and the same voxels on both.

`open` and `Document` edit a scan with undo, `apply` an array, `Editor` an OpenGL 3D texture, and
`voxcarve.vtk` a live VTK volume. `where` and `do` build edits, and `recipes` has some ready.
"""

from . import do, recipes, where
from ._array import apply, apply_with_labels
from ._changes import Box, Changes, EditReport, Report
from ._document import Document
from ._editor import Editor
from ._edits import Action, Edit, Region
from ._errors import BackendError, ContextError, Error, RecipeError, TextureError
from ._inputs import Backend
from ._mesh import Mesh
from ._native import __version__, free_gpu_memory
from ._opening import open as open
from ._picture import Picture

# `open` is left out, so that `from voxcarve import *` does not hide the built-in one.
__all__ = [
    "Action",
    "Backend",
    "BackendError",
    "Box",
    "Changes",
    "ContextError",
    "Document",
    "Edit",
    "EditReport",
    "Editor",
    "Error",
    "Mesh",
    "Picture",
    "RecipeError",
    "Region",
    "Report",
    "TextureError",
    "__version__",
    "apply",
    "apply_with_labels",
    "do",
    "free_gpu_memory",
    "recipes",
    "where",
]
