"""What mypy says of a user's recipes."""

import os
import re
import subprocess
import sys
from pathlib import Path

RIGHT = """\
import numpy as np
from numpy.typing import NDArray

import voxcarve
from voxcarve import do, where
from voxcarve import Edit, Region

ct: NDArray[np.int16] = np.zeros((4, 4, 4), np.int16)
mask: NDArray[np.bool_] = ct > 0
bone = where.range(min=200) & ~where.label(3)
joined: list[Region] = [mask & bone, bone & mask, mask | bone, ~where.mask(mask)]
edits = [
    Edit(bone, do.set(-1024), name="Clear", strength=0.5, frames="all"),
    Edit(mask, do.paint(np.uint8(3)), frames=0),
    Edit(where.ball(np.zeros(3), np.float32(2)), do.raise_(ct.max())),
    Edit(where.stroke([(0, 0, 0), None, [1.5, 2, 3]], 2), do.median()),
    Edit(where.lasso(clip_from_world=np.eye(4), outline=np.ones((3, 2))), do.restore()),
    Edit(where.largest(mask, connectivity=26), do.fill_between(1, slices="axial")),
    Edit(where.labels(np.unique(ct)), do.smooth_labels(sigma_mm=2, labels=range(1, 4))),
    Edit(where.all(), do.grow_seeds(labels=[3], seeds=[(3, bone), (0, mask)])),
]
voxcarve.apply(ct, np.eye(4), {"version": 1, "edits": edits})
""".splitlines()

WRONG = {
    "Edit(do.set(0), bone)": "arg-type",
    "Edit(bone)": "call-arg",
    "Edit(bone, do.median)": "arg-type",
    "Edit(bone, do.set(0), frames='every')": "arg-type",
    "where.rnage(min=200)": "attr-defined",
    "where.range(mni=200)": "call-arg",
    "where.range(min='200')": "arg-type",
    "where.grow(bone)": "call-arg",
    "where.ball(2, (0, 0, 0))": "arg-type",
    "where.stroke([0, 0, 0], 2)": "list-item",
    "where.largest(bone, connectivity=18)": "arg-type",
    "where.fill_holes(bone, per_slice='axail')": "arg-type",
    "bone & do.set(0)": "operator",
    "do.set('0')": "arg-type",
    "do.paint(1.5)": "arg-type",
    "do.grow_seeds(seeds=[(1, bone)])": "call-overload",
}


def test_mypy_passes_a_right_recipe_and_reports_each_wrong_one_on_its_line(tmp_path):
    lines = [*RIGHT, *WRONG]
    (tmp_path / "user.py").write_text("\n".join(lines))
    package = Path(__file__).resolve().parents[1] / "python"
    run = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "user.py"],
        cwd=tmp_path,
        env={**os.environ, "MYPYPATH": str(package)},
        capture_output=True,
        text=True,
        check=False,
    )
    errors = re.findall(r"^user\.py:(\d+): error: .*\[([\w-]+)\]$", run.stdout, re.MULTILINE)
    reported = {lines[int(number) - 1]: code for number, code in errors}
    assert reported == WRONG, run.stdout + run.stderr
