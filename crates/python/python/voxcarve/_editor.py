"""Undoable edits on an OpenGL 3D texture."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._inputs import Backend, Json, affine_rows, json_text, placed_volume


@dataclass(frozen=True)
class Box:
    """The voxels from `min` up to but not including `end`, each as (x, y, z)."""

    min: tuple[int, int, int]
    end: tuple[int, int, int]

    @property
    def slices(self) -> tuple[slice, ...]:
        """The box as an index into an array whose axes are x, y, z."""
        return tuple(map(slice, self.min, self.end))


@dataclass(frozen=True, kw_only=True)
class Changes:
    """What a call wrote: a box around it, or None, and how many voxels the step has changed."""

    box: Box | None
    changed: int


class Editor:
    """Edits a `GL_TEXTURE_3D` that the caller owns and draws.

    The texture's context must be current for every call, `close` included. Size and format are
    read from GL. Voxel (x, y, z) lies at `affine @ [x, y, z, 1]` millimetres, and its value is
    `slope * stored + intercept`. An edit is one entry of a recipe's "edits".
    """

    def __init__(
        self,
        texture: int,
        affine: ArrayLike,
        *,
        slope: float = 1.0,
        intercept: float = 0.0,
        backend: Backend = "auto",
    ) -> None:
        self._attached = _native.Editor(texture, affine_rows(affine), slope, intercept, backend)

    @property
    def path(self) -> str:
        """Where edits run, in words that any release may change."""
        return self._ready().path()

    @property
    def path_reason(self) -> str:
        """Why they run there."""
        return self._ready().path_reason()

    @property
    def shape(self) -> tuple[int, int, int]:
        """The number of voxels along x, y and z."""
        return self._ready().shape()

    def apply(self, edit: Json) -> Changes:
        """Make one edit, as one step."""
        return self._wrote(self._ready().apply(json_text(edit, "edit")))

    def apply_recipe(self, recipe: Json) -> list[Changes]:
        """Check a whole recipe, and then make each of its edits as a step."""
        self._ready().check_recipe(json_text(recipe, "recipe"))
        return [self.apply(edit) for edit in recipe["edits"]]

    def set_volume(self, name: str, array: ArrayLike, affine: ArrayLike) -> None:
        """Copy in the volume that edits mean by this name, on any grid that overlaps the scan."""
        self._ready().set_volume(name, placed_volume(name, array, affine))

    def remove_volume(self, name: str) -> None:
        """Free the volume of this name, if there is one."""
        self._ready().remove_volume(name)

    @contextmanager
    def transaction(self) -> Iterator[Self]:
        """`begin`, and then `commit`, or `cancel` if the block or the commit raises."""
        self.begin()
        try:
            yield self
            self.commit()
        except BaseException:
            self.cancel()
            raise

    def begin(self) -> None:
        """Open a step for a gesture, such as a drag of a brush or a slider."""
        self._ready().begin()

    def update(self, edit: Json) -> Changes:
        """Replace the open step's edit. For a brush, pass the whole stroke so far."""
        return self._wrote(self._ready().update(json_text(edit, "edit")))

    def commit(self) -> None:
        """Keep the open step."""
        self._ready().commit()

    def cancel(self) -> Changes:
        """Take the open step back."""
        return self._wrote(self._ready().cancel())

    def undo(self) -> Changes:
        """Take the last step back, if there is one."""
        return self._wrote(self._ready().undo())

    def redo(self) -> Changes:
        """Make the last undone step again, if there is one."""
        return self._wrote(self._ready().redo())

    def reload(self) -> None:
        """Tell the editor that you have written the texture yourself. This clears the history."""
        self._ready().reload()

    def value_range(self) -> tuple[float, float] | None:
        """The least and the greatest finite value, if any is finite."""
        return self._ready().value_range()

    def histogram(self, bins: int, range: tuple[float, float]) -> NDArray[np.uint64]:
        """Count the values within `range` in equal bins, of which there may be up to 4096."""
        return np.array(self._ready().histogram(bins, range), np.uint64)

    def read(self, box: Box | None = None) -> NDArray[Any]:
        """Copy the stored values of a box, or of all, into an array whose axes are x, y, z."""
        attached = self._ready()
        if box is None:
            box = Box((0, 0, 0), attached.shape())
        elif not isinstance(box, Box):
            raise TypeError(f"the box must be a voxcarve.Box, not a {type(box).__name__}")
        elif min(*box.min, *box.end) < 0:
            raise ValueError(f"the box must have no negative index, but it is {box}")
        texels = np.frombuffer(attached.read_box(box.min, box.end), attached.dtype())
        return texels.reshape(np.subtract(box.end, box.min), order="F")

    def close(self) -> None:
        """Let go of the texture, which keeps its edits. Do so before it is resized or deleted."""
        self._attached.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ready(self) -> _native.Editor:
        return self._attached

    def _wrote(self, written: "_native.Written") -> Changes:
        corners, changed = written
        return Changes(box=Box(*corners) if corners else None, changed=changed)
