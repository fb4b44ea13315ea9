"""Time SciPy, cc3d and nibabel on the work of `voxcarve bench`; prints milliseconds as JSON.

Usage: cpu_peers.py CT.nii [ROW...]    (needs scipy, connected-components-3d and nibabel)

The slow rows take up to a minute at 512 voxels an edge, so each is the median of as many runs as
start within five seconds.
"""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cc3d
import nibabel
import numpy as np
from scipy import ndimage

BONE = 200
SECONDS_PER_ROW = 5


def median_ms(work: Callable[[], object]) -> float:
    times: list[float] = []
    while sum(times) < SECONDS_PER_ROW:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return round(1e3 * statistics.median(times), 1)


def main(path: str, rows: list[str], folder: Path) -> None:
    image = nibabel.Nifti1Image.from_filename(path, mmap=False)
    voxels = np.asarray(image.dataobj)
    # The transpose is C-ordered, which is the faster way for these libraries.
    scan = voxels.T
    compressed = folder / "scan.nii.gz"
    bone = scan >= BONE
    in_memory = nibabel.Nifti1Image(voxels, image.affine, image.header)
    operations: dict[str, Callable[[], object]] = {
        "gaussian_sigma_2": lambda: ndimage.gaussian_filter(scan, 2, mode="nearest"),
        "median_3": lambda: ndimage.median_filter(scan, 3, mode="nearest"),
        "grow_5": lambda: ndimage.distance_transform_edt(~bone) <= 5,
        "largest_island": lambda: cc3d.largest_k(bone, 1, connectivity=6),
        "save_gzip": lambda: in_memory.to_filename(compressed),
        "open_gzip": lambda: np.asarray(nibabel.Nifti1Image.from_filename(compressed).dataobj),
    }
    report = {name: median_ms(operations[name]) for name in rows or operations}
    if compressed.exists():
        report["gzip_bytes"] = compressed.stat().st_size
    print(json.dumps(report))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], sys.argv[2:], Path(scratch))
