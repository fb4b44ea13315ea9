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
def study(tmp_path: Path) -> Path:
    for index, name in enumerate(NAMES):
        (tmp_path / "raw" / name).parent.mkdir(parents=True, exist_ok=True)
        nibabel.save(nibabel.Nifti1Image(VOXELS + index, np.eye(4)), tmp_path / "raw" / name)
    (tmp_path / "raw/._sub-03.nii").write_text("macOS leaves these on shared drives")
    cap = {"name": "Cap", "where": "all", "do": {"lower": 30}}
    (tmp_path / "cap.json").write_text(json.dumps({"version": 1, "edits": [cap]}))
    return tmp_path


def snakemake(study: Path, out: str) -> tuple[int, str]:
    command: list[str | Path] = [sys.executable, "-m", "snakemake", "--cores=2", "--keep-going"]
    command += ["--snakefile", Path(__file__).with_name("Snakefile")]
    command += ["--config", "scans=raw", "recipe=cap.json", f"out={out}"]
    run = subprocess.run(command, cwd=study, capture_output=True, text=True, check=False)
    return run.returncode, run.stdout + run.stderr


def test_every_readable_scan_is_edited_once(study: Path) -> None:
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


def test_the_scans_cannot_be_the_output(study: Path) -> None:
    status, log = snakemake(study, "raw")
    assert status != 0 and "separate folders" in log
    assert all((study / "raw" / name).exists() for name in NAMES)


def results(folder: Path) -> set[str]:
    reports = folder.rglob("*.report.json")
    return {str(path.relative_to(folder)).removesuffix(".report.json") for path in reports}


def test_linked_folders_are_followed_but_not_round_a_loop(study: Path) -> None:
    (study / "raw/sub-01").rename(study / "elsewhere")
    (study / "raw/sub-01").symlink_to("../elsewhere")
    (study / "elsewhere/back").symlink_to("../raw")
    (study / "raw/sub-04").symlink_to("../unmounted")
    status, log = snakemake(study, "edited")
    assert status == 0 and "sub-04: it links to nothing" in log
    assert results(study / "edited") == set(NAMES)


def test_annexed_scans_are_edited_and_absent_ones_are_named(study: Path) -> None:
    key = "MD5E-s1--0a.nii.gz"
    annexed = study / "raw/.git/annex/objects/Xy/Z1" / key / key
    annexed.parent.mkdir(parents=True)
    (study / "raw" / NAMES[0]).rename(annexed)
    annexed.chmod(0o444)
    annexed.parent.chmod(0o555)
    (study / "raw" / NAMES[0]).symlink_to(Path("../..") / annexed.relative_to(study / "raw"))
    (study / "raw/sub-05.nii.gz").symlink_to(".git/annex/objects/not/fetched.nii.gz")
    status, log = snakemake(study, "edited")
    assert status == 0 and "sub-05.nii.gz: it links to nothing" in log
    assert results(study / "edited") == set(NAMES)
    status, log = snakemake(study, "edited")
    assert status == 0 and "Nothing to be done" in log and "sub-05.nii.gz" in log


@pytest.mark.parametrize("out", ["007", "run #2"])
def test_a_path_is_taken_as_it_was_typed(study: Path, out: str) -> None:
    status, log = snakemake(study, out)
    assert status == 0, log
    assert results(study / out) == set(NAMES)


@pytest.mark.parametrize(("link", "target"), [("raw", "edited"), ("edited", "raw")])
def test_a_link_cannot_make_a_scan_its_own_output(study: Path, link: str, target: str) -> None:
    (study / "edited").mkdir()
    (study / "raw/sub-01").rename(study / target / "sub-01")
    (study / link / "sub-01").symlink_to(study / target / "sub-01")
    status, log = snakemake(study, "edited")
    assert status != 0 and "separate folders" in log
    assert (study / "raw" / NAMES[0]).exists()
