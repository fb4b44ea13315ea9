"""Time cuCIM on the work that `voxcarve bench` times; prints medians in ms as JSON.

Usage: cucim_peer.py VOLUME.raw EDGE
"""

import json
import statistics
import sys
import timeit
from collections.abc import Callable

import cupy as cp
import numpy as np
from cucim.core.operations.morphology import distance_transform_edt
from cucim.skimage import filters, measure, morphology


def median_ms(work: Callable[[], object]) -> float:
    def work_and_wait() -> None:
        work()
        cp.cuda.Device().synchronize()

    # The first call compiles the kernels, so it is left out.
    work_and_wait()
    seconds = timeit.repeat(work_and_wait, number=1, repeat=9)
    return round(1e3 * statistics.median(seconds), 3)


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
