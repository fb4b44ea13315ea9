"""The examples of the manual, on the demo phantom. `voxcarve` must be on the PATH."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import voxcarve

MANUAL = (Path(__file__).parents[3] / "docs/python.md").read_text()
EXAMPLES = dict(
    re.findall(
        r"^## ([^\n]+)\n(?:(?!^#).)*?^```python\n(.*?)^```", MANUAL, re.DOTALL | re.MULTILINE
    )
)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    subprocess.run(["voxcarve", "demo", "--size", "40", "-o", "ct.nii.gz"], check=True)

    def names_after(heading):
        names = {}
        exec(EXAMPLES[heading], names)  # noqa: S102 (the manual is under test)
        return names

    return names_after


def test_every_example_has_a_test():
    assert list(EXAMPLES) == ["Documents", "Masks", "Typed edits", "Arrays", "CuPy and PyTorch"]
    assert MANUAL.count("```python") == len(EXAMPLES)


def test_documents(run):
    run("Documents")
    saved = voxcarve.open("clean.nii.gz", "bone.seg.nrrd")
    np.testing.assert_array_equal(saved.labels, saved.voxels >= 200)
    assert Path("bone.stl").stat().st_size > 10_000


def test_masks(run):
    names = run("Masks")
    painted = names["scan"].labels == 3
    assert 0 < painted.sum() == (painted & names["predicted"]).sum()


def test_typed_edits(run):
    scan = run("Typed edits")["scan"]
    changed = scan.voxels != voxcarve.open("ct.nii.gz").voxels
    assert changed.any() and scan.labels.any()
    assert not scan.labels[changed].any()


def test_arrays(run):
    names = run("Arrays")
    assert names["smoother"][5, 5, 5] == np.median(names["noise"][4:7, 4:7, 4:7])


@pytest.mark.gpu
def test_cupy_and_pytorch(run):
    names = run("CuPy and PyTorch")
    assert names["labels"].is_cuda
    assert names["volume"][names["labels"] == 1].min() > 0.4
