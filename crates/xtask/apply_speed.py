"""Time whole `voxcarve apply` commands on each back end, and compare `auto` with the quicker one.

Usage: apply_speed.py PROGRAM CT.nii

Each time is in seconds, and is the best of two runs. Where cpu or cuda takes over 1.5 times as long
as the other, it runs only once, and a batch is stopped there. Outputs go to the folder that TMPDIR
names, so that disk's speed is part of every time. The exit status is 1 if any outputs differ.
"""

import json
import math
import shutil
import subprocess
import sys
import tempfile
import time
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

BATCH_SIZE = 8
RUNS = 2
HOPELESS_RATIO = 1.5
BONE = {"range": {"min": 200}}
EDITS = {
    "threshold": {"where": {"not": BONE}, "do": {"set": -1024}},
    "gaussian": {"where": "all", "do": {"smooth": {"sigma_mm": 2}}},
    "median": {"where": "all", "do": "median"},
    "margin": {"where": {"grow": {"of": BONE, "mm": 5}}, "do": {"set": -1024}},
}


@dataclass
class Timing:
    """What one back end has done with one row."""

    seconds: float = math.inf
    stopped_after_seconds: float = 0.0
    files_by_backend: Counter[str] = field(default_factory=Counter)
    checksums: set[int] = field(default_factory=set)

    def __str__(self) -> str:
        if self.seconds < math.inf:
            return f"{self.seconds:.2f}"
        return f">{self.stopped_after_seconds:.2f}" if self.stopped_after_seconds else "-"


def checksum(file: Path) -> int:
    crc = 0
    with file.open("rb") as stream:
        while chunk := stream.read(1 << 20):
            crc = zlib.crc32(chunk, crc)
    return crc


def write_recipe(path: Path, edits: list[object]) -> Path:
    path.write_text(json.dumps({"version": 1, "edits": edits}))
    return path


def run_once(command: list[str], out: Path, timing: Timing, limit_seconds: float) -> None:
    start = time.perf_counter()
    try:
        finished = subprocess.run(
            [*command, "--out-dir" if out.suffix == "" else "-o", str(out), "--json"],
            stdout=subprocess.PIPE,
            check=True,
            timeout=min(limit_seconds, 3600),
        )
    except subprocess.TimeoutExpired:
        timing.stopped_after_seconds = limit_seconds
        return
    timing.seconds = min(timing.seconds, time.perf_counter() - start)
    printed = json.loads(finished.stdout)
    reports = printed if isinstance(printed, list) else [printed]
    timing.files_by_backend = Counter(report["backend"] for report in reports)
    if timing.checksums:
        return
    with ThreadPoolExecutor() as pool:
        timing.checksums.update(pool.map(checksum, out.iterdir() if out.is_dir() else [out]))


def time_row(command: list[str], out: Path, backends: list[str]) -> dict[str, Timing]:
    timings = {backend: Timing() for backend in ("cpu", "cuda", "auto")}
    is_batch = out.suffix == ""
    for run in range(RUNS):
        for backend in backends:
            timing = timings[backend]
            limit_seconds = HOPELESS_RATIO * min(timings[it].seconds for it in ("cpu", "cuda"))
            if run > 0 and backend != "auto" and timing.seconds > limit_seconds:
                continue
            # One file always runs to its end, so that every back end has an output to compare.
            if backend == "auto" or not is_batch:
                limit_seconds = math.inf
            out.parent.mkdir()
            run_once([*command, "--backend", backend], out, timing, limit_seconds)
            shutil.rmtree(out.parent)
    return timings


def main(program: str, ct: Path, folder: Path) -> None:
    scans = [folder / f"ct{index}.nii" for index in range(BATCH_SIZE)]
    for scan in scans:
        scan.symlink_to(ct.resolve())
    # This also fills the driver's cache with the kernels of every row.
    every_edit = write_recipe(folder / "all.json", list(EDITS.values()))
    probe = [program, "apply", str(every_edit), str(ct), "--backend", "cuda"]
    has_gpu = subprocess.run(probe, capture_output=True, check=False).returncode == 0
    backends = ["cuda", "auto", "cpu"] if has_gpu else ["auto", "cpu"]
    if not has_gpu:
        print("CUDA does not work here, so only cpu and auto are timed.")

    print(f"{'edit':10} files {'cpu':>6} {'cuda':>6} {'auto':>6}  ratio  auto ran on")
    differing = []
    for name, edit in EDITS.items():
        recipe = write_recipe(folder / f"{name}.json", [edit])
        checksums: set[int] = set()
        for files, out in ((scans[:1], "ct.nii"), (scans, "batch")):
            command = [program, "apply", str(recipe), *map(str, files)]
            timings = time_row(command, folder / "out" / out, backends)
            cpu, cuda, auto = timings.values()
            checksums |= cpu.checksums | cuda.checksums | auto.checksums
            ratio = auto.seconds / min(cpu.seconds, cuda.seconds)
            ran_on = ", ".join(f"{it} {count}" for it, count in auto.files_by_backend.items())
            times = f"{cpu!s:>6} {cuda!s:>6} {auto!s:>6}"
            print(f"{name:10} {len(files):5} {times} {ratio:6.2f}  {ran_on}", flush=True)
        if len(checksums) != 1:
            differing.append(name)
    if differing:
        sys.exit(f"the outputs differ for: {', '.join(differing)}")
    print("All outputs of each edit are identical.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(sys.argv[2]), Path(scratch))
