"""Turns what callers pass into what the native module takes."""

import json
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ._errors import RecipeError

Backend = Literal["auto", "cuda", "cpu"]
Json = Mapping[str, Any]


def affine_rows(affine: ArrayLike) -> list[float]:
    matrix = np.asarray(affine)
    if matrix.dtype.kind not in "iuf":
        raise TypeError(f"the affine must hold real numbers, not {matrix.dtype.name}")
    if matrix.shape != (4, 4):
        raise ValueError(f"the affine must be 4 x 4, not of shape {matrix.shape}")
    return [float(entry) for entry in matrix.flat]


def json_text(value: Json, what: str) -> str:
    if not isinstance(value, Mapping):
        raise TypeError(f"the {what} must be a dict, not a {type(value).__name__}")
    try:
        return json.dumps(value, default=_plain, allow_nan=False)
    except (ValueError, RecursionError) as error:
        raise RecipeError(f"the {what} is not finite JSON: {error}") from None


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a recipe cannot hold a {type(value).__name__}")
