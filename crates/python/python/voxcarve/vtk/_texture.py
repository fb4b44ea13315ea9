"""Finds the texture that a mapper draws."""

from vtkmodules.vtkCommonCore import VTK_OBJECT, vtkCommand
from vtkmodules.vtkRenderingCore import vtkRenderWindow
from vtkmodules.vtkRenderingOpenGL2 import vtkShaderProgram
from vtkmodules.vtkRenderingVolume import vtkGPUVolumeRayCastMapper

from .. import _native
from .._errors import Error, TextureError


def drawn_texture(mapper: vtkGPUVolumeRayCastMapper, window: vtkRenderWindow) -> int:
    """Python has no accessor for the texture, so look at what the mapper's shader has sampled."""
    programs: list[int] = []
    found: list[int | Exception] = []

    def note_program(_mapper: object, _event: str, program: vtkShaderProgram) -> None:
        programs.append(program.GetHandle())

    def note_texture(_mapper: object, _event: str) -> None:
        # VTK would print and swallow an exception from an observer.
        try:
            found.extend(
                _native.sampled_texture(handle, "in_volume[0]") for handle in programs[-1:]
            )
        except Error as error:
            found.append(error)

    note_program.CallDataType = VTK_OBJECT  # type: ignore[attr-defined]
    observers = [
        mapper.AddObserver(vtkCommand.UpdateShaderEvent, note_program),
        mapper.AddObserver(vtkCommand.VolumeMapperRenderEndEvent, note_texture),
    ]
    # A frame that builds the shader does not announce it.
    for _ in range(3):
        if not found:
            window.Render()
    for observer in observers:
        mapper.RemoveObserver(observer)
    if not found:
        raise TextureError("the window does not draw this mapper; is its volume visible there?")
    if isinstance(found[0], Exception):
        raise found[0]
    return found[0]
