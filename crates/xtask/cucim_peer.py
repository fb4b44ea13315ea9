"""Time cuCIM on the work that `voxcarve bench` times; prints medians in ms as JSON.

Usage: cucim_peer.py VOLUME.raw EDGE
"""

import json
import statistics
import sys
import time
from collections.abc import Callable

import cupy as cp
import numpy as np
from cucim.core.operations.morphology import distance_transform_edt
from cucim.skimage import filters, measure, morphology


def median_ms(work: Callable[[], object]) -> float:
    work()
    times = []
    for _ in range(9):
        cp.cuda.Device().synchronize()
        start = time.perf_counter()
        work()
        cp.cuda.Device().synchronize()
        times.append(1e3 * (time.perf_counter() - start))
    return round(statistics.median(times), 3)


def main(path: str, edge: int) -> None:
    voxels = cp.asarray(np.fromfile(path, "<i2").reshape(edge, edge, edge))
    bone = voxels > 200
    cube = cp.ones((3, 3, 3), bool)
    operations: dict[str, Callable[[], object]] = {
        "gaussian_sigma_2": lambda: filters.gaussian(voxels, 2, preserve_range=True),
        "median_3": lambda: filters.median(voxels, cube),
        "islands_bone": lambda: measure.label(bone, connectivity=1),
        "distance": lambda: distance_transform_edt(~bone),
        "grow_5": lambda: morphology.isotropic_dilation(bone, 5),
    }
    print(json.dumps({name: median_ms(work) for name, work in operations.items()}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
