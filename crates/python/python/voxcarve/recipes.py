"""The recipes that come with Voxcarve, for CT in Hounsfield units. Each call gives a new dict."""

import json
from typing import Any

from . import _native

__all__ = ["extract_bone", "remove_table"]


def remove_table() -> dict[str, Any]:
    """Turn the scanner's table, and the air that is joined to it, into air."""
    return _shipped("remove-table")


def extract_bone() -> dict[str, Any]:
    """Keep the bones, and turn all else into air."""
    return _shipped("extract-bone")


def _shipped(name: str) -> dict[str, Any]:
    return dict(json.loads(_native.shipped_recipe(name)))
