"""Packs as much of VTK as the tests need, for a GPU machine that lacks it.

usage: pack_vtk.py OUT.tar.xz
"""

import importlib
import sys

sys.dont_write_bytecode = True
sys.path.insert(0, "../shared/peers")
trim_vtk = importlib.import_module("trim_vtk")
# The benchmark has no interactor and draws no text, but the tools do.
trim_vtk.ROOT_MODULES += ("vtkInteractionStyle", "vtkRenderingFreeType", "vtkRenderingUI")
trim_vtk.SIZE_LIMIT = 32 << 20
trim_vtk.main()
