"""Times what the Python package adds to an edit: memory orders, Ctrl+C and arrays on the GPU.

usage: python_speed.py [orders] [interrupts] [gpu]

The volume is the int16 phantom of `voxcarve demo --size 512`, which must be on the PATH.
"""

import importlib
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import voxcarve
from voxcarve import Document, Edit, do, where

AFFINE = np.eye(4)
THRESHOLD = Edit(where.range(max=200), do.set(-1000))
BONE = where.range(min=200)


def recipe_of(*edits: Edit) -> dict[str, Any]:
    return {"version": 1, "edits": edits}


def phantom() -> NDArray[Any]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "phantom.nii")
        subprocess.run(["voxcarve", "demo", "--size", "512", "-o", path], check=True)
        return np.array(voxcarve.open(path).voxels, np.int16, order="F")


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def time_orders(voxels: NDArray[Any]) -> None:
    arrays = {order: np.array(voxels, order=order) for order in "FC"}
    times: dict[str, list[float]] = {"F": [], "C": []}
    for _ in range(9):
        for order, array in arrays.items():
            edit = partial(voxcarve.apply, array, AFFINE, recipe_of(THRESHOLD), backend="cpu")
            times[order].append(milliseconds(edit))
    fortran, c = (statistics.median(times[order]) for order in "FC")
    print(f"Threshold on the CPU: F {fortran:.0f} ms, C {c:.0f} ms, {c / fortran:.2f} times")


def time_interrupts(voxels: NDArray[Any]) -> None:
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    scan = Document.from_array(voxels, AFFINE, voxels > 200, backend="cpu")
    seeds = [(2, where.ball([256, 256, 300], 9)), (3, where.ball([256, 256, 20], 9))]
    for name, edit in {
        "smooth": Edit(where.all(), do.smooth(sigma_mm=8)),
        "median": Edit(where.all(), do.median()),
        "grow": Edit(where.grow(BONE, mm=20), do.set(0)),
        "largest": Edit(where.largest(BONE), do.set(0)),
        "ct_table": Edit(where.ct_table(), do.set(0)),
        "smooth_labels": Edit(where.all(), do.smooth_labels(sigma_mm=3)),
        "split_islands": Edit(where.all(), do.split_islands(label=1)),
        "grow_seeds": Edit(where.all(), do.grow_seeds(labels=[2, 3], seeds=seeds)),
    }.items():
        waits = []
        for delay in (0.02, 0.1, 0.3, 0.6, 1.2):
            started = time.perf_counter()
            try:
                signal.setitimer(signal.ITIMER_REAL, delay)
                scan.apply(edit)
                signal.setitimer(signal.ITIMER_REAL, 0)
                scan.undo()
            except KeyboardInterrupt:
                waits.append((time.perf_counter() - started - delay) * 1000)
        print(f"Ctrl+C in {name}: {', '.join(f'{wait:.0f}' for wait in waits)} ms")


def time_gpu_arrays(voxels: NDArray[Any]) -> None:
    cupy, torch = map(importlib.import_module, ["cupy", "torch"])
    uploads = {"CuPy": cupy.asarray, "PyTorch": lambda array: torch.from_numpy(array).cuda()}
    for library, upload in uploads.items():
        for dtype, order in [("int16", "F"), ("int16", "C"), ("float32", "C")]:
            array = upload(np.array(voxels, dtype, order=order))
            figures = time_gpu_array(array)
            print(f"{library}, {dtype}, {order}: {figures}")


def time_gpu_array(array: Any) -> str:
    def median(work: Callable[[], object]) -> float:
        return statistics.median(milliseconds(work) for _ in range(31))

    in_and_out = median(lambda: voxcarve.apply(array, AFFINE, recipe_of()))
    threshold = median(lambda: voxcarve.apply(array, AFFINE, recipe_of(THRESHOLD)))
    mask = array < 200
    masked = median(lambda: voxcarve.apply(array, AFFINE, recipe_of(Edit(mask, do.set(-1000)))))
    as_document = median(lambda: Document.from_array(array, AFFINE).voxels)
    return (
        f"in and out {in_and_out:.2f} ms, through a Document {as_document:.2f}, "
        f"with a threshold {threshold:.2f}, with a mask {masked:.2f}"
    )


if __name__ == "__main__":
    parts = {"orders": time_orders, "interrupts": time_interrupts, "gpu": time_gpu_arrays}
    volume = phantom()
    for part in sys.argv[1:] or ["orders", "interrupts"]:
        parts[part](volume)
