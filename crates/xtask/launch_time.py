"""Time the viewer from its launch until the 3D view shows the scan; prints seconds as JSON.

Usage: launch_time.py SCREEN CT.nii

SCREEN is the frame buffer file (`-fbdir`) of the Xvfb on DISPLAY, and `voxcarve` is on the PATH.
The first launch has empty shader and CUDA caches, and the others reuse what it filled.
"""

import json
import mmap
import os
import struct
import subprocess
import sys
import tempfile
import time

WARM_LAUNCHES = 3
SECONDS_TO_FILL_CACHES = 3
# A line of pixels across the 3D view of the default window, which opens at the screen's corner.
ROW = 250
COLUMNS = range(820, 1080, 4)


def shows_tissue(screen: mmap.mmap) -> bool:
    """The interface and the backdrop are grey or blue, and the CT presets are warm."""
    header_bytes, row_bytes, colours = struct.unpack_from(">I44xI24xI", screen)
    row = header_bytes + 12 * colours + ROW * row_bytes
    pixels = (screen[row + 4 * x : row + 4 * x + 3] for x in COLUMNS)
    return sum(red > blue + 15 for blue, _, red in pixels) > 5


def launch_seconds(screen: mmap.mmap, scan: str, home: str, linger_seconds: float) -> float:
    folders = ("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME")
    while shows_tissue(screen):
        time.sleep(0.01)
    start = time.perf_counter()
    viewer = subprocess.Popen(["voxcarve", scan], env=os.environ | dict.fromkeys(folders, home))
    try:
        while not shows_tissue(screen):
            if viewer.poll() is not None or time.perf_counter() - start > 30:
                sys.exit("the viewer showed no scan")
            time.sleep(0.002)
        seconds = time.perf_counter() - start
        time.sleep(linger_seconds)
        return round(seconds, 2)
    finally:
        viewer.terminate()
        viewer.wait()


def main(screen_path: str, scan: str) -> None:
    with open(screen_path, "rb") as file, tempfile.TemporaryDirectory() as home:
        screen = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        cold = launch_seconds(screen, scan, home, SECONDS_TO_FILL_CACHES)
        warm = [launch_seconds(screen, scan, home, 0.5) for _ in range(WARM_LAUNCHES)]
    print(json.dumps({"cold": cold, "warm": warm}))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
