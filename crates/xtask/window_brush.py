"""Time a long carving stroke in the real window; prints milliseconds as JSON.

Usage: window_brush.py CT.nii

Each time runs from the pointer's event until the GPU has finished the frame, just before the swap.
The window has its panels, four views, lighting, a mask by value and the journal. DISPLAY is an X
server of 1920x1080 with no window manager, and `voxcarve` and `xdotool` are on the PATH.
"""

import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

MOVES = 2000
LAST_MOVES = 500
PIXELS_PER_MOVE = 4
# Places in the window, which opens at the screen's corner.
VIEW_CENTRE = (1283, 300)
MASKING_HEADER = (52, 528)
RANGE_BUTTON = (214, 556)
LOG = "voxcarve_viewer::window::latency=trace,voxcarve_raycast::programs=debug"


def spiral() -> Iterator[tuple[int, int]]:
    angle = 0.0
    for move in range(MOVES):
        radius = 20 + 120 * math.sqrt(move / MOVES)
        angle += PIXELS_PER_MOVE / radius
        x = VIEW_CENTRE[0] + radius * math.cos(angle)
        y = VIEW_CENTRE[1] + radius * math.sin(angle)
        yield round(x), round(y)


class Window:
    def __init__(self, scan: str, home: Path) -> None:
        settings = home / "voxcarve" / "settings.json"
        settings.parent.mkdir()
        settings.write_text(json.dumps({"version": 1, "window_size": [1920, 1080]}))
        folders = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"), str(home))
        environment = os.environ | folders | {"VOXCARVE_LOG": LOG}
        self._viewer = subprocess.Popen(
            ["voxcarve", scan], env=environment, stderr=subprocess.PIPE, text=True
        )
        # One process makes all moves, since starting one takes longer than a frame does.
        self._mouse = subprocess.Popen(["xdotool", "-"], stdin=subprocess.PIPE, text=True)

    def wait_for(self, pattern: str) -> re.Match[str]:
        for line in self._viewer.stderr or ():
            if found := re.search(pattern, line):
                return found
        sys.exit("the viewer has ended")

    def move(self, x: int, y: int) -> float:
        print("mousemove", x, y, file=self._mouse.stdin, flush=True)
        return float(self.wait_for(r"a move took (\S+) ms")[1])

    def click(self, x: int, y: int) -> None:
        self.move(x, y)
        xdotool("click", 1)
        time.sleep(0.5)

    def close(self) -> None:
        self._mouse.communicate()
        self._viewer.terminate()
        self._viewer.wait()


def xdotool(*words: str | int) -> None:
    subprocess.run(["xdotool", *map(str, words)], stdout=subprocess.DEVNULL, check=True)


def stroke(window: Window) -> list[float]:
    window.wait_for("edit path")
    xdotool("search", "--name", "Voxcarve", "windowfocus")
    xdotool("key", 2)
    time.sleep(0.5)
    window.click(*MASKING_HEADER)
    window.click(*RANGE_BUTTON)
    first, *rest = spiral()
    window.move(*first)
    xdotool("mousedown", 1)
    window.wait_for('"SMOOTH", "WALLS"')
    time.sleep(0.5)
    times = [window.move(*point) for point in rest]
    xdotool("mouseup", 1)
    # The title gets its star only if the stroke has changed voxels.
    xdotool("search", "--sync", "--name", r"^\*.*Voxcarve")
    return times


def summary(times: list[float]) -> dict[str, float]:
    return {
        "median_ms": round(statistics.median(times), 3),
        "p99_ms": round(statistics.quantiles(times, n=100)[-1], 3),
    }


def main(scan: str) -> None:
    with tempfile.TemporaryDirectory() as home:
        window = Window(scan, Path(home))
        try:
            times = stroke(window)
        finally:
            window.close()
    print(json.dumps({"stroke": summary(times), "end": summary(times[-LAST_MOVES:])}))


if __name__ == "__main__":
    main(sys.argv[1])
