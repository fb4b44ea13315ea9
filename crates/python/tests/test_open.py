"""Files, through `voxcarve.open`. `voxcarve` must be on the PATH."""

import json
import subprocess

import nibabel
import numpy as np
import pytest

import voxcarve

AFFINE = np.array([[0, -2.0, 0, 30], [1.5, 0, 0, -7], [0, 0, 3, 1], [0, 0, 0, 1]])
STORED = np.arange(5 * 6 * 7, dtype=">i2").reshape(5, 6, 7)
CUT = {"where": {"range": {"min": 100}}, "do": {"set": -3}}


def write(path, voxels, slope=1, intercept=0):
    image = nibabel.Nifti1Image(voxels, AFFINE, nibabel.Nifti1Header(endianness=">"))
    image.set_data_dtype(voxels.dtype)
    image.header.set_slope_inter(slope, intercept)
    image.to_filename(path)
    return path


@pytest.mark.parametrize("ending", ["nii.gz", "nrrd", "nhdr", "mha", "mhd", "mgz"])
def test_every_format_opens_and_is_saved_as_the_command_saves_it(ending, backend, tmp_path):
    path = tmp_path / f"scan.{ending}"
    voxcarve.open(write(tmp_path / "in.nii", STORED)).save(path)
    scan = voxcarve.open(path, backend=backend)
    np.testing.assert_array_equal(scan.voxels, STORED)
    np.testing.assert_allclose(scan.affine, AFFINE, atol=1e-5)

    assert scan.apply(CUT) == [110]
    np.testing.assert_array_equal(scan.voxels, np.where(STORED >= 100, -3, STORED))
    (tmp_path / "cut.json").write_text(json.dumps({"version": 1, "edits": [CUT]}))
    for folder in ["python", "command"]:
        (tmp_path / folder).mkdir()
    scan.save(tmp_path / "python" / path.name)
    command = ["voxcarve", "apply", "cut.json", path, "--out-dir", "command"]
    subprocess.run(command, cwd=tmp_path, check=True)
    python, command = (
        {file.name: file.read_bytes() for file in (tmp_path / folder).iterdir()}
        for folder in ["python", "command"]
    )
    assert python == command


def test_values_are_scaled_and_edits_are_undone(backend, tmp_path):
    scan = voxcarve.open(write(tmp_path / "in.nii", STORED, 0.5, -10), backend=backend)
    assert scan.labels is None
    scan.apply([{"where": "all", "do": {"set": 2.5}}])
    assert (scan.voxels == 2.5).all()
    scan.undo()
    np.testing.assert_array_equal(scan.voxels, STORED * 0.5 - 10)
    scan.redo()
    with pytest.raises(ValueError, match="read-only"):
        scan.voxels[0, 0, 0] = 1
    with pytest.warns(UserWarning, match="no slope and intercept"):
        scan.save(tmp_path / "out.nrrd")
    assert (voxcarve.open(tmp_path / "out.nrrd").voxels == 2.5).all()


def test_labels_over_65535_are_edited_and_saved_as_themselves(backend, tmp_path):
    labels = np.where(STORED < 50, 614454277, 7).astype("u4")
    scan_path = write(tmp_path / "in.nii", STORED)
    scan = voxcarve.open(scan_path, write(tmp_path / "atlas.nii", labels), backend=backend)
    np.testing.assert_array_equal(scan.labels, labels)
    scan.apply({"version": 1, "edits": [{"where": {"label": 7}, "do": {"paint": 2**32 - 1}}]})
    labels[labels == 7] = 2**32 - 1
    for name in ["out.nii", "out.seg.nrrd"]:
        scan.save_labels(tmp_path / name)
        np.testing.assert_array_equal(voxcarve.open(scan_path, tmp_path / name).labels, labels)
    with pytest.raises(ValueError, match="holds the scan"):
        scan.save_labels(scan_path)


def test_a_stack_with_no_spacing_warns_until_it_is_given(tmp_path):
    tifffile = pytest.importorskip("tifffile")
    tifffile.imwrite(tmp_path / "stack.tif", STORED.T.astype("i2"))
    with pytest.warns(UserWarning, match="no voxel size.*; voxel_size gives"):
        np.testing.assert_array_equal(voxcarve.open(tmp_path / "stack.tif").voxels, STORED)
    scan = voxcarve.open(tmp_path / "stack.tif", voxel_size=(0.5, 0.5, 2))
    np.testing.assert_allclose(np.abs(np.diag(scan.affine)), [0.5, 0.5, 2, 1])


def test_bad_arguments_and_files_are_named(tmp_path):
    with pytest.raises(voxcarve.Error, match=r"absent\.nii"):
        voxcarve.open(tmp_path / "absent.nii")
    with pytest.raises(ValueError, match="voxel_size"):
        voxcarve.open(tmp_path, voxel_size=(1, 0, 1))
    with pytest.raises(ValueError, match="from 1"):
        voxcarve.open(tmp_path, series=0)
