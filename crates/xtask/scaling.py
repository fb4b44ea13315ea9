"""Runs commands at a usual size and at ten times it, and prints their CPU time and peak memory.

Usage: scaling.py VOXCARVE [WORD], where WORD picks the cases that have it in their name.
It needs NumPy, nibabel and GNU time.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import nibabel
import numpy as np
from numpy.typing import ArrayLike

PROGRAM = str(Path(sys.argv[1]).resolve())
BONE = {"range": {"min": 200}}


def nifti(name: str, voxels: ArrayLike) -> str:
    nibabel.Nifti1Image(np.asarray(voxels), np.eye(4)).to_filename(name)  # type: ignore[no-untyped-call]
    return name


@cache
def heads(count: int, edge: int = 256) -> str:
    """Writes `count` copies of the phantom, stacked along z."""
    subprocess.run([PROGRAM, "demo", "--size", str(edge), "-o", "head.nii"], check=True)
    head = nibabel.Nifti1Image.from_filename("head.nii", mmap=False).dataobj
    return nifti(f"heads-{count}-{edge}.nii", np.tile(head, (1, 1, count)))


def stripes(count: int, edge: int = 256, labels: int = 100) -> str:
    """Rods of labels, drawn on every fifth slice."""
    x, y = np.ogrid[:edge, :edge]
    across = int(labels**0.5)
    rods = (1 + x * across // edge + across * (y * across // edge)).astype(np.uint16)
    return nifti("labels.nii", rods[..., None] * (np.arange(edge * count) % 5 == 0))


def speckle(count: int) -> str:
    """Single voxels of one label, on two slices."""
    labels = np.random.default_rng(0).random((256, 256 * count, 6)) < 0.02
    labels[..., 1:5] = False
    return nifti("speckle.nii", labels.astype(np.uint8))


def series(frames: int) -> str:
    return nifti("series.nii", np.ones((64, 64, 36, frames), np.int16))


def cohort(files: int) -> str:
    return " ".join(nifti(f"{at}.nii", np.ones((32,) * 3, np.int16)) for at in range(files))


def table(lines: int) -> str:
    Path("table.txt").write_text("".join(f'{at} 9 9 9 1 1 1 "L{at}"\n' for at in range(lines)))
    return "table.txt"


def circle(points: int, radius: float) -> list[list[float]]:
    angles = np.linspace(0, 2 * np.pi, points)
    return [[radius * np.cos(angle), radius * np.sin(angle)] for angle in angles]


def stroke(points: int) -> object:
    line = [[128 + x, 128 + y, 128] for x, y in circle(points, 60)]
    return {"stroke": {"points_mm": line, "radius_mm": 8}}


def balls(count: int, radius_mm: float = 5) -> list[object]:
    centres = np.random.default_rng(0).uniform(0, 128, (count, 1, 3)).tolist()
    return [{"stroke": {"points_mm": centre, "radius_mm": radius_mm}} for centre in centres]


def lasso(points: int) -> object:
    camera = [[1, 0, 0, -128], [0, 1, 0, -128], [0, 0, 0, 0], [0, 0, 0, 1]]
    return {"lasso": {"clip_from_world": camera, "outline": circle(points, 90)}}


def edit(where: object = "all", do: object = None) -> object:
    return {"where": where, "do": do or {"set": 0}}


def apply(files: str, *edits: object) -> str:
    Path("recipe.json").write_text(json.dumps({"version": 1, "edits": edits}))
    return f"apply recipe.json {files} --backend cpu --frame all --out-dir out"


# Each case writes the inputs for `n` times the usual size, and returns the command's arguments.
CASES: dict[str, Callable[[int], str]] = {
    "voxels: info": lambda n: f"info {heads(n)}",
    "voxels: threshold": lambda n: apply(heads(n), edit(BONE)),
    "voxels: Gaussian": lambda n: apply(heads(n), edit(do={"smooth": {"sigma_mm": 2}})),
    "voxels: median": lambda n: apply(heads(n), edit(do="median")),
    "voxels: grow": lambda n: apply(heads(n), edit({"grow": {"of": BONE, "mm": 5}})),
    "voxels: islands": lambda n: apply(heads(n), edit({"largest": {"of": BONE}})),
    "voxels: stats": lambda n: f"stats {heads(n)} --labels {stripes(n)}",
    "voxels: mesh": lambda n: f"mesh {heads(n)} --level 300 --smooth -o mesh.ply",
    "voxels: fill between": lambda n: apply(
        f"{heads(n, 128)} --labels {stripes(n, 128)}", edit(do={"fill_between": {}})
    ),
    "voxels: grow seeds": lambda n: apply(
        f"{heads(n, 128)} --labels {stripes(n, 128, 4)}", edit(do={"grow_seeds": {}})
    ),
    "frames": lambda n: apply(series(100 * n), edit(), edit(do={"paint": 1})),
    "files": lambda n: apply(cohort(200 * n), edit()),
    "edits": lambda n: apply(heads(1, 128), *map(edit, balls(5000 * n))),
    "edits with restore": lambda n: apply(
        heads(1, 128), *(edit(ball, do) for ball in balls(2500 * n) for do in [None, "restore"])
    ),
    "regions in or": lambda n: apply(heads(1, 128), edit({"or": balls(900 * n)})),
    "regions in and": lambda n: apply(heads(1, 32), edit({"and": balls(900 * n, 300)})),
    "points in a stroke": lambda n: apply(heads(1), edit(stroke(5000 * n))),
    "points in a lasso": lambda n: apply(heads(1), edit(lasso(50_000 * n))),
    "labels: fill between": lambda n: apply(
        f"{heads(1, 128)} --labels {stripes(1, 128, 100 * n)}", edit(do={"fill_between": {}})
    ),
    "labels: grow seeds": lambda n: apply(
        f"{heads(1, 128)} --labels {stripes(1, 128, 10 * n)}", edit(do={"grow_seeds": {}})
    ),
    "islands: fill between": lambda n: apply(
        f"{speckle(n)} --labels speckle.nii", edit(do={"fill_between": {"slices": "axial"}})
    ),
    "lines of a label table": lambda n: (
        f"stats {heads(1, 32)} --labels {stripes(1, 32)} --label-table {table(6000 * n)}"
    ),
    "pixels": lambda n: (
        f"render {heads(1, 64)} --draft --size {round(400 * n**0.5)}x{round(300 * n**0.5)} -o a.png"
    ),
}


class Usage(NamedTuple):
    cpu_seconds: float
    peak_mib: float


def measure(arguments: str) -> Usage:
    timed = ["time", "-o", "usage", "-f", "%U %S %M", PROGRAM, *arguments.split()]
    subprocess.run(timed, check=True, stdout=subprocess.DEVNULL)
    user, system, kib = map(float, Path("usage").read_text().split())
    return Usage(cpu_seconds=user + system, peak_mib=kib / 1024)


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    for name, case in CASES.items():
        if "".join(sys.argv[2:]) in name:
            usual = measure(case(1))
            large = measure(case(10))
            print(
                f"{name:24}{usual.cpu_seconds:6.2f} ->{large.cpu_seconds:7.2f} s"
                f"{usual.peak_mib:6.0f} ->{large.peak_mib:5.0f} MiB"
            )
