"""Edit the texture that VTK's GPU ray caster draws, with no upload.

with voxcarve.vtk.attach(mapper, window, volume=volume) as editor:
    editor.apply({"where": {"range": {"max": 200}}, "do": {"set": -1000}})
    window.Render()
    editor.write_back()
"""

from ._editor import EditsLostWarning, VolumeEditor, attach
from ._texture import drawn_texture as _drawn_texture  # noqa: F401 (tests of `Editor` need it)
from ._tools import Tools, add_tools

__all__ = ["EditsLostWarning", "Tools", "VolumeEditor", "add_tools", "attach"]
