"""Runs the workflow on this machine. `voxcarve` must be on the PATH."""

import json
import subprocess
import sys
from pathlib import Path

import nibabel
import numpy as np
import pytest

NAMES = ["sub-01/anat/T1w.nii.gz", "-sub 02's $(touch x); scan.nii", "sub-03.NII.GZ"]
VOXELS = np.arange(60, dtype=np.int16).reshape(3, 4, 5)


@pytest.fixture
def study(tmp_path):
    for index, name in enumerate(NAMES):
        (tmp_path / "raw" / name).parent.mkdir(parents=True, exist_ok=True)
        nibabel.save(nibabel.Nifti1Image(VOXELS + index, np.eye(4)), tmp_path / "raw" / name)
    (tmp_path / "raw/._sub-03.nii").write_text("macOS leaves these on shared drives")
    cap = {"name": "Cap", "where": "all", "do": {"lower": 30}}
    (tmp_path / "cap.json").write_text(json.dumps({"version": 1, "edits": [cap]}))
    return tmp_path


def snakemake(study, out):
    command = [sys.executable, "-m", "snakemake", "--cores=2", "--keep-going"]
    command += ["--snakefile", Path(__file__).with_name("Snakefile")]
    command += ["--config", "scans=raw", "recipe=cap.json", f"out={out}"]
    run = subprocess.run(command, cwd=study, capture_output=True, text=True, check=False)
    return run.returncode, run.stdout + run.stderr


def test_every_readable_scan_is_edited_once(study):
    (study / "raw/broken.nii").write_text("no scan")
    status, log = snakemake(study, "edited")
    assert status != 0 and "broken.nii" in log
    assert not (study / "edited/broken.nii").exists()
    for index, name in enumerate(NAMES):
        edited = nibabel.load(study / "edited" / name)
        np.testing.assert_array_equal(edited.dataobj, np.minimum(VOXELS + index, 30))
        report = json.loads((study / "edited" / f"{name}.report.json").read_text())
        assert report["edits"][0]["changed"] == 29 + index

    (study / "raw/broken.nii").unlink()
    status, log = snakemake(study, "edited")
    assert status == 0 and "Nothing to be done" in log


def test_the_scans_cannot_be_the_output(study):
    status, log = snakemake(study, "raw")
    assert status != 0 and "separate folders" in log
    assert all((study / "raw" / name).exists() for name in NAMES)
