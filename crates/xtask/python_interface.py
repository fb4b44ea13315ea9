"""Prints a line for each public name and parameter of the `voxcarve` package on PYTHONPATH.

The native module is replaced by a stand-in, so that the sources of any release can be listed.
"""

import importlib
import inspect
import sys
from collections.abc import Callable
from unittest.mock import MagicMock


def print_parameters(path: str, function: Callable[..., object]) -> None:
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        print(f"{path} takes {parameter.name}")
        if parameter.kind != parameter.KEYWORD_ONLY:
            print(f"{path} takes {parameter.name} at position {position}")
        if parameter.default is not parameter.empty:
            print(f"{path} has the default {parameter.name}={parameter.default!r}")


def print_item(path: str, item: object) -> None:
    print(path)
    if inspect.isfunction(item):
        print_parameters(path, item)
    elif inspect.ismodule(item):
        for name in item.__all__:
            print_item(f"{path}.{name}", getattr(item, name))
    elif inspect.isclass(item):
        for base in item.__mro__[1:]:
            if not base.__name__.startswith("_"):
                print(f"{path} is a {base.__name__}")
        for name in [*dir(item), *inspect.get_annotations(item)]:
            if not name.startswith("_") or name in ("__init__", "__enter__"):
                print_item(f"{path}.{name}", getattr(item, name, None))


sys.modules["voxcarve._native"] = MagicMock(__version__="0")
for module_name in ("voxcarve", "voxcarve.vtk"):
    module = importlib.import_module(module_name)
    for public_name in module.__all__:
        print_item(f"{module_name}.{public_name}", getattr(module, public_name))
