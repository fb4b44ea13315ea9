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
    matrix = np.asarray(affine, dtype=np.float64)
    if matrix.shape != (4, 4):
        raise ValueError(f"the affine must be 4 x 4, not of shape {matrix.shape}")
    return [float(entry) for entry in matrix.flat]


def recipe_text(recipe: Json) -> str:
    if not isinstance(recipe, Mapping):
        raise TypeError(f"the recipe must be a dict, not a {type(recipe).__name__}")
    try:
        return json.dumps(recipe, default=_plain, allow_nan=False)
    except ValueError as error:
        raise RecipeError(f"a recipe holds only finite numbers: {error}") from None


def edit_text(edit: Json) -> str:
    """A recipe of one edit."""
    return recipe_text({"version": 1, "edits": [edit]})


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a recipe cannot hold a {type(value).__name__}")
