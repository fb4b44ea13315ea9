"""Times SciPy, cc3d, nibabel and VTK on Voxcarve's work without a GPU, and prints JSON.

Usage: cpu_peers.py CT.nii [ROW...]                      the rows of `voxcarve bench`
       cpu_peers.py CT.nii --beside VOXCARVE [ROW...]    gaussian, mesh and stats, with the program

Both need scipy and nibabel. `largest_island` needs connected-components-3d, and `mesh` needs vtk.

The slow rows of the first take up to a minute at 512 voxels an edge, so each is the median of as
many runs as start within five seconds, in milliseconds. The second gives the best of five runs, in
seconds, but runs SciPy's slow measurements of labels once. A peer's whole command runs in a new
process, and is timed without Python's imports.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import nibabel
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

BONE = 200
SECONDS_PER_ROW = 5
RUNS = 5
WHOLE_BODY = (900, 512, 512)
BLOBS = (6, 5, 4)


def load(path: Path) -> NDArray[Any]:
    """The transpose is C-ordered, which is the faster way for these libraries."""
    return np.asarray(nibabel.Nifti1Image.from_filename(path).dataobj).T


def save(path: Path, voxels: NDArray[Any]) -> None:
    nibabel.Nifti1Image(voxels.T, np.eye(4)).to_filename(path)  # type: ignore[no-untyped-call]


def median_ms(work: Callable[[], object]) -> float:
    times: list[float] = []
    while sum(times) < SECONDS_PER_ROW:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return round(1e3 * statistics.median(times), 1)


def largest_island(mask: NDArray[np.bool_]) -> object:
    import cc3d

    return cc3d.largest_k(mask, 1, connectivity=6)


def bench_rows(ct: Path, rows: list[str], folder: Path) -> dict[str, float]:
    image = nibabel.Nifti1Image.from_filename(ct, mmap=False)
    voxels = np.asarray(image.dataobj)
    scan = voxels.T
    compressed = folder / "scan.nii.gz"
    bone = scan >= BONE
    in_memory = nibabel.Nifti1Image(voxels, image.affine, image.header)  # type: ignore[no-untyped-call]
    operations: dict[str, Callable[[], object]] = {
        "gaussian_sigma_2": lambda: ndimage.gaussian_filter(scan, 2, mode="nearest"),
        "median_3": lambda: ndimage.median_filter(scan, 3, mode="nearest"),
        "grow_5": lambda: ndimage.distance_transform_edt(~bone) <= 5,
        "largest_island": lambda: largest_island(bone),
        "save_gzip": lambda: in_memory.to_filename(compressed),
        "open_gzip": lambda: load(compressed),
    }
    report = {name: median_ms(operations[name]) for name in rows or operations}
    if compressed.exists():
        report["gzip_bytes"] = compressed.stat().st_size
    return report


class Run(NamedTuple):
    wall_s: float
    cpu_s: float
    result: Any
    peak_bytes: int = 0


def timed(work: Callable[..., object], *arguments: object) -> Run:
    wall_start = time.perf_counter()
    cpu_start = time.process_time()
    result = work(*arguments)
    return Run(time.perf_counter() - wall_start, time.process_time() - cpu_start, result)


def run_peer(work: Callable[..., object], *arguments: object) -> Run:
    """This process stays small, since a child's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(timed, work, *arguments).result()


def run_program(*words: str | Path, **variables: str) -> Run:
    """The result is all that it printed."""
    start = time.perf_counter()
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=os.environ | variables
    ) as process:
        assert process.stdout
        printed = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(printed)
    cpu_s = usage.ru_utime + usage.ru_stime
    return Run(time.perf_counter() - start, cpu_s, printed, 1024 * usage.ru_maxrss)


def best(own_s: list[float], peer_s: list[float]) -> dict[str, float]:
    figures = {"voxcarve": min(own_s), "peer": min(peer_s), "speed": min(peer_s) / min(own_s)}
    return {name: round(figure, 3) for name, figure in figures.items()}


def compared(own: list[Run], peer: list[Run]) -> dict[str, object]:
    return {
        "wall": best([run.wall_s for run in own], [run.wall_s for run in peer]),
        "cpu": best([run.cpu_s for run in own], [run.cpu_s for run in peer]),
    }


def scipy_gaussian(ct: Path, out: Path) -> None:
    save(out, ndimage.gaussian_filter(load(ct), 2, mode="nearest"))


def gaussian(program: Path, ct: Path, folder: Path) -> object:
    """The CT's voxels must be cubes of 1 mm."""
    recipe = folder / "smooth.json"
    edit = {"where": "all", "do": {"smooth": {"sigma_mm": 2}}}
    recipe.write_text(json.dumps({"version": 1, "edits": [edit]}))
    words = program, "apply", recipe, ct, "-o", folder / "own.nii", "--backend", "cpu"
    own = [run_program(*words) for _ in range(RUNS)]
    return compared(own, [run_peer(scipy_gaussian, ct, folder / "peer.nii") for _ in range(RUNS)])


def flying_edges_s(ct: Path) -> list[float]:
    from vtkmodules.util.numpy_support import numpy_to_vtk
    from vtkmodules.vtkCommonCore import vtkSMPTools
    from vtkmodules.vtkCommonDataModel import vtkImageData
    from vtkmodules.vtkFiltersCore import vtkFlyingEdges3D

    vtkSMPTools.SetBackend("Sequential")
    scan = load(ct)
    image = vtkImageData()
    image.SetDimensions(*scan.shape[::-1])
    image.GetPointData().SetScalars(numpy_to_vtk(scan.ravel(), deep=True))  # type: ignore[no-untyped-call]
    times = []
    for _ in range(RUNS):
        surface = vtkFlyingEdges3D()
        surface.SetInputData(image)
        surface.SetValue(0, BONE)
        surface.ComputeNormalsOff()
        surface.ComputeScalarsOff()
        times.append(timed(surface.Update).cpu_s)
    return times


def mesh(program: Path, ct: Path, folder: Path) -> object:
    """Both extract on one thread, so the time in the program's log is at least its CPU time."""
    words = program, "mesh", ct, f"--level={BONE}", "-o", folder / "bone.stl"
    logs = [run_program(*words, "--verbose", RAYON_NUM_THREADS="1").result for _ in range(RUNS)]
    own_s = [float(re.findall(r"made the mesh in (\S+) ms", log)[0]) / 1e3 for log in logs]
    return {
        "extraction": best(own_s, run_peer(flying_edges_s, ct).result),
        "command_cpu": round(min(run_program(*words).cpu_s for _ in range(RUNS)), 3),
    }


def write_whole_body(ct: Path, scan: Path, labels: Path, label_type: str) -> None:
    """Stretches the CT, and gives it 120 ellipsoids that fill a third of it."""
    voxels = load(ct)
    for axis, length in enumerate(WHOLE_BODY):
        voxels = voxels.take(np.arange(length) * voxels.shape[axis] // length, axis)
    save(scan, voxels)
    z, y, x = (np.arange(n) * count / n for n, count in zip(WHOLE_BODY, BLOBS, strict=True))
    in_slice = (y[:, None] % 1 - 0.5) ** 2 + (x % 1 - 0.5) ** 2
    numbers = 1 + np.arange(np.prod(BLOBS), dtype=label_type).reshape(BLOBS)
    numbers = numbers[:, y.astype(int)][:, :, x.astype(int)]
    save(labels, np.stack([numbers[int(at)] * (in_slice + (at % 1 - 0.5) ** 2 < 0.18) for at in z]))


def load_labels(path: Path) -> NDArray[Any]:
    numbers = load(path)
    return numbers.astype(np.uint16) if numbers.dtype.kind == "f" else numbers


def ndimage_stats(scan: Path, labels: Path) -> NDArray[Any]:
    """SciPy's own measurements, spared the background."""
    numbers = load_labels(labels)
    is_labelled = numbers != 0
    numbers = numbers[is_labelled]
    values = load(scan)[is_labelled]
    counts = np.bincount(numbers)[1:]
    measures = ndimage.mean, ndimage.standard_deviation, ndimage.minimum, ndimage.maximum
    index = np.arange(len(counts)) + 1
    # SciPy divides by the count of label 0 too.
    with np.errstate(invalid="ignore"):
        return np.transpose([counts, *(measure(values, numbers, index) for measure in measures)])


def stats_in_boxes(scan: Path, labels: Path) -> list[list[float]]:
    """NumPy within each label's box, which is far quicker, above all when no boxes overlap."""
    voxels = load(scan)
    numbers = load_labels(labels)
    rows = []
    for label, box in enumerate(ndimage.find_objects(numbers), 1):
        values = voxels[box][numbers[box] == label]
        rows.append([values.size, values.mean(), values.std(), values.min(), values.max()])
    return rows


def stats(program: Path, ct: Path, folder: Path) -> object:
    scan = folder / "body.nii"
    labels = folder / "labels.nii"
    words = program, "stats", scan, "--labels", labels, "--json"
    report = {}
    for label_type in ("uint8", "int16", "float32"):
        run_peer(write_whole_body, ct, scan, labels, label_type)
        own = [run_program(*words) for _ in range(RUNS)]
        by_ndimage = [run_peer(ndimage_stats, scan, labels)]
        in_boxes = [run_peer(stats_in_boxes, scan, labels) for _ in range(RUNS)]
        keys = "voxels", "mean", "std", "min", "max"
        rows = [[row[key] for key in keys] for row in json.loads(own[0].result)]
        for peer in by_ndimage, in_boxes:
            np.testing.assert_allclose(rows, peer[0].result, atol=1e-6)
        memory = own[0].peak_bytes / (scan.stat().st_size + labels.stat().st_size)
        report[label_type] = {
            "ndimage": compared(own, by_ndimage),
            "in_boxes": compared(own, in_boxes),
            "memory_over_files": round(memory, 2),
        }
    return report


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("ct", type=Path)
    parser.add_argument("rows", nargs="*")
    parser.add_argument("--beside", type=Path)
    given = parser.parse_intermixed_args()
    if given.beside is None:
        print(json.dumps(bench_rows(given.ct, given.rows, folder)))
        return
    commands = {"gaussian": gaussian, "mesh": mesh, "stats": stats}
    for name in given.rows or commands:
        print(json.dumps({name: commands[name](given.beside, given.ct, folder)}), flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
