"""Carves a volume with gestures, and keeps its image up to date.

Each step is copied into the image when it ends, and not before. Picking can therefore read the image
without waiting for the GPU, and sees every finished edit but not the stroke that is being drawn.
Nothing is lost if the window closes without notice.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from vtkmodules.vtkRenderingVolume import vtkGPUVolumeRayCastMapper

from ._drawn import DrawnVolume, drawn_volume
from ._editor import VolumeEditor
from ._gestures import Brush, Region, Scissors, Sight
from ._host import Host
from ._opacity import invisible_value
from ._source import shared_array, source_of
from ._view import Floats, Pixel, View


def copy_if_read_only(mapper: vtkGPUVolumeRayCastMapper) -> None:
    """Give the image its own scalars if it shares a read-only NumPy array, as VTK allows."""
    source = source_of(mapper)
    arrays = source.image.GetPointData()
    # PyVista may draw a second name for the same memory, which no longer knows its flags.
    shared = [shared_array(arrays.GetArray(at)) for at in range(arrays.GetNumberOfArrays())]
    read_only = [array for array in shared if array is not None and not array.flags.writeable]
    if any(np.may_share_memory(array, source.voxels()) for array in read_only):
        copy = source.scalars.NewInstance()
        copy.DeepCopy(source.scalars)
        if arrays.GetScalars() is source.scalars:
            arrays.SetScalars(copy)
        else:
            arrays.AddArray(copy)


class Carving:
    """An editor and the gesture, if any, that is open on it."""

    def __init__(self, host: Host, editor: VolumeEditor, *, notify: bool) -> None:
        self._host = host
        self._mapper: Any = host.volume.GetMapper()
        self._editor = editor
        self._notify = notify
        self._gesture: Brush | Scissors | None = None
        self._fill = 0.0
        self._has_unannounced_edits = False
        self._is_open = True

    @property
    def is_dragging(self) -> bool:
        return self._gesture is not None

    def voxels(self) -> NDArray[Any]:
        self.write_back()
        return source_of(self._mapper).voxels()

    def drawn(self) -> DrawnVolume:
        self.write_back()
        return drawn_volume(self._host.volume, self._mapper, self._host.window)

    def sight(self) -> Sight:
        return Sight(self.drawn(), View(self._host.renderer))

    def begin(self, gesture: Brush | Scissors, fill: float | None) -> None:
        self._fill = invisible_value(self.drawn()) if fill is None else fill
        self._editor.begin()
        self._gesture = gesture

    def drag(self, pixel: Pixel) -> Floats:
        """Go on to a pixel, and return the line to show as the cursor."""
        assert self._gesture
        self._gesture.move(pixel)
        self._carve(self._gesture.name, self._gesture.region_while_dragging())
        return self._gesture.cursor()

    def finish(self, pixel: Pixel) -> None:
        assert self._gesture
        self._carve(self._gesture.name, self._gesture.release(pixel))
        self._editor.commit()
        self._gesture = None
        self.write_back()

    def cancel(self) -> None:
        if self._gesture:
            self._gesture = None
            # A texture that VTK has replaced or deleted took the gesture with it.
            if self._host.has_texture() and self._editor.in_transaction:
                self._editor.cancel()

    def undo(self) -> None:
        self.cancel()
        self._editor.undo()
        self.write_back()

    def redo(self) -> None:
        self.cancel()
        self._editor.redo()
        self.write_back()

    def write_back(self) -> None:
        """Copy finished edits into the image, including any made directly on the editor."""
        # With no texture, the editor would render to get one, and so open a closed window again.
        if self.is_dragging or not self._is_open or not self._host.has_texture():
            return
        if self._notify:
            self._editor.write_back(notify=True)
        elif self._editor.write_back():
            self._has_unannounced_edits = True

    def close(self) -> None:
        try:
            self.cancel()
            self.write_back()
        finally:
            self._is_open = False
            self._editor.close()
        if self._has_unannounced_edits:
            source = source_of(self._mapper)
            source.scalars.Modified()
            source.image.Modified()

    def _carve(self, name: str, region: Region | None) -> None:
        if region is not None:
            self._editor.update({"name": name, "where": region, "do": {"set": self._fill}})
