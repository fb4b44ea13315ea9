"""Regions, actions and edits as typed values, each of which holds its form in a recipe.

Only the kinds of arguments are checked here. Numbers are checked when the edit is applied, by the
same rules as in any recipe.
"""

import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, NoReturn, Protocol

import numpy as np
from numpy.typing import NDArray

Integer = int | np.integer[Any]
Number = float | np.integer[Any] | np.floating[Any]
Numbers = NDArray[np.integer[Any] | np.floating[Any]]
Point = Sequence[Number] | Numbers
Connectivity = Literal[6, 26]
Slices = Literal["axial", "coronal", "sagittal"]


class Mask(Protocol):
    """A boolean array of NumPy, CuPy, PyTorch or any other library that has DLPack."""

    # NumPy's stubs deny boolean arrays the other half of DLPack, `__dlpack__`.
    def __dlpack_device__(self) -> Any: ...


class _Part:
    """The "where" or the "do" of an edit."""

    __slots__ = ("_json",)

    def __init__(self, json: Any) -> None:
        self._json = json

    @property
    def json(self) -> Any:
        """A copy of its form in a recipe. Boolean arrays stand in it as they were given."""
        return _copied(self._json)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({_Brief().repr(self._json)})"


class Action(_Part):
    """What an edit makes of its voxels. The functions of `voxcarve.do` make one."""

    __slots__ = ()


class Region(_Part):
    """A set of voxels. The functions of `voxcarve.where` make one; `&`, `|` and `~` make more."""

    __slots__ = ()

    # Without this, NumPy would work out `array & region` for each voxel of the array.
    __array_ufunc__ = None

    def __and__(self, other: "Region | Mask") -> "Region":
        return _joined("and", self, other) if _is_region(other) else NotImplemented

    def __rand__(self, other: Mask) -> "Region":
        return _joined("and", other, self) if _is_region(other) else NotImplemented

    def __or__(self, other: "Region | Mask") -> "Region":
        return _joined("or", self, other) if _is_region(other) else NotImplemented

    def __ror__(self, other: Mask) -> "Region":
        return _joined("or", other, self) if _is_region(other) else NotImplemented

    def __invert__(self) -> "Region":
        return Region({"not": self._json})

    def __bool__(self) -> NoReturn:
        raise TypeError("a region is neither true nor false; use &, | and ~ for and, or and not")


class Edit(Mapping[str, Any]):
    """A region and an action. It is a read-only mapping, and goes wherever an edit's dict does.

    `name` is what history and reports call it. `strength` is how far a voxel moves toward its
    target, from 0 to 1. `frames` chooses among those of a 4D scan, counted from 0.
    """

    __slots__ = ("_json",)

    def __init__(
        self,
        where: Region | Mask,
        do: Action,
        *,
        name: str | None = None,
        strength: Number | None = None,
        frames: Integer | Literal["all"] | None = None,
    ) -> None:
        region = as_region(where)
        if not isinstance(do, Action):
            raise TypeError(f"an action must come from voxcarve.do, not be {_described(do)}")
        self._json = fields(where=region, do=do, name=name, strength=strength, frames=frames)

    def __getitem__(self, key: str) -> Any:
        return _copied(self._json[key])

    def __iter__(self) -> Iterator[str]:
        return iter(self._json)

    def __len__(self) -> int:
        return len(self._json)

    def __repr__(self) -> str:
        arguments = (f"{key}={_Brief().repr(value)}" for key, value in self._json.items())
        return f"Edit({', '.join(arguments)})"


def as_region(given: Region | Mask) -> Region:
    if isinstance(given, Region):
        return given
    if not _is_array(given):
        raise TypeError(
            f"a region must come from voxcarve.where or be a boolean array, not {_described(given)}"
        )
    # Libraries share no type for this, but all call it "bool". DLPack does not require a `dtype`.
    dtype = str(getattr(given, "dtype", "bool"))
    if "bool" not in dtype:
        raise TypeError(f"an array must be boolean to be a region, not {dtype}; try `array > 0`")
    return Region(given)


def fields(**given: object) -> dict[str, Any]:
    """An object of a recipe. None is left out, so that the recipe's own default holds."""
    return {key: plain(value) for key, value in given.items() if value is not None}


def plain(value: object) -> Any:
    """An argument as JSON that the caller cannot change. Only a `Region` keeps its arrays."""
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, _Part):
        return value._json
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, Iterable):
        return [plain(item) for item in value]
    return value


def _joined(key: Literal["and", "or"], *sides: Region | Mask) -> Region:
    # `a & b & c` becomes one flat list. Nested lists would soon reach the limit of 32 levels, and a
    # soft stroke within them would get a hard edge.
    parts: list[Any] = []
    for side in sides:
        json = as_region(side)._json
        is_chain = isinstance(json, dict) and key in json
        parts += json[key] if is_chain else [json]
    return Region({key: parts})


def _copied(json: Any) -> Any:
    if isinstance(json, dict):
        return {key: _copied(item) for key, item in json.items()}
    if isinstance(json, list):
        return [_copied(item) for item in json]
    return json


def _is_array(value: object) -> bool:
    return hasattr(value, "__dlpack__")


def _is_region(value: object) -> bool:
    return isinstance(value, Region) or _is_array(value)


def _described(value: object) -> str:
    if callable(value) and hasattr(value, "__name__"):
        return f"the function `{value.__name__}` itself; call it"
    return _Brief().repr(value)


class _Brief(reprlib.Repr):
    """Shortens long lists, and shows an array without reading its voxels."""

    def __init__(self) -> None:
        super().__init__()
        self.maxlevel = 16
        self.maxdict = 8
        self.maxstring = 80
        self.maxother = 200

    def repr1(self, x: Any, level: int) -> str:
        if _is_array(x):
            return f"<array of shape {tuple(x.shape)}>" if hasattr(x, "shape") else "<array>"
        return super().repr1(x, level)
