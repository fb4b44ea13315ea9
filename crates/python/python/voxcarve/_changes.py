"""What a call has written."""

from dataclasses import dataclass
from typing import Self

from . import _native

Triple = tuple[int, int, int]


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
    """What a call wrote, and how many voxels the step has changed.

    `box` lies around what it wrote in the scan and `label_box` in the labels. Each is None where it
    wrote nothing.
    """

    box: Box | None
    changed: int
    label_box: Box | None = None

    @classmethod
    def _of(cls, written: "_native.Written") -> Self:
        box, changed, label_box = written
        return cls(
            box=Box(*box) if box else None,
            changed=changed,
            label_box=Box(*label_box) if label_box else None,
        )


@dataclass(frozen=True, kw_only=True)
class EditReport:
    """How many voxels one edit changed. `name` is the edit's own, and may be empty."""

    name: str
    changed: int


@dataclass(frozen=True, kw_only=True)
class Report(Changes):
    """What `Document.apply` wrote. `changed` is the sum over its `edits`."""

    edits: tuple[EditReport, ...] = ()

    def __str__(self) -> str:
        lines = (
            f"{edit.name or f'Edit {number}'}: {edit.changed:,} voxels changed"
            for number, edit in enumerate(self.edits, 1)
        )
        return "\n".join(lines)


def checked_box(box: Box | None, shape: Triple) -> Box:
    """The box that a caller gave, or for None all voxels."""
    if box is None:
        return Box((0, 0, 0), shape)
    if not isinstance(box, Box):
        raise TypeError(f"the box must be a voxcarve.Box, not a {type(box).__name__}")
    if min(*box.min, *box.end) < 0:
        raise ValueError(f"the box must have no negative index, but it is {box}")
    return box


def size_of(box: Box) -> list[int]:
    return [end - start for start, end in zip(box.min, box.end, strict=True)]
