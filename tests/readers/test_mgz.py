"""nibabel and Voxcarve read each other's MGZ files."""

import gzip

import nibabel as nib
import numpy as np
import pytest

SHEARED = np.array([[-1.5, 0.2, 0, 30], [0, 0.1, 2, -12.5], [0.3, -1, 0, 7], [0, 0, 0, 1]])


def ramp(shape, dtype):
    return np.arange(np.prod(shape)).reshape(shape).astype(dtype)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "uint16", "int32", "float32"])
def test_an_edit_changes_only_its_voxels(voxcarve, tmp_path, dtype):
    voxels = ramp((3, 4, 5, 2), dtype)
    nib.save(nib.MGHImage(voxels, SHEARED), tmp_path / "in.mgz")
    info = voxcarve.json("info", "in.mgz")
    assert (info["shape"], info["dtype"]) == ([3, 4, 5, 2], dtype)
    np.testing.assert_allclose(info["affine"], SHEARED, atol=1e-5)

    edit = {"where": {"range": {"min": 7, "max": 9}}, "do": {"set": 200}}
    voxcarve.apply([edit], "in.mgz", "-o", "out.mgh", "--frame", "all")
    voxels[(voxels >= 7) & (voxels <= 9)] = 200
    np.testing.assert_array_equal(nib.load(tmp_path / "out.mgh").dataobj, voxels)
    opened = gzip.decompress((tmp_path / "in.mgz").read_bytes())
    assert (tmp_path / "out.mgh").read_bytes()[:284] == opened[:284]


def test_a_new_file_keeps_its_values_and_its_shear(voxcarve, tmp_path):
    voxels = ramp((3, 4, 5), "uint16") * 1000
    nib.save(nib.Nifti1Image(voxels, SHEARED), tmp_path / "in.nii")
    voxcarve("convert", "in.nii", "-o", "out.mgz")
    saved = nib.load(tmp_path / "out.mgz")
    np.testing.assert_array_equal(saved.dataobj, voxels)
    np.testing.assert_allclose(saved.affine, SHEARED, atol=1e-5)


def test_a_file_with_no_position_lies_where_nibabel_puts_it(voxcarve, tmp_path):
    contents = bytearray(nib.MGHImage(ramp((3, 4, 5), "uint8"), SHEARED).to_bytes())
    contents[28:30] = b"\0\0"
    (tmp_path / "in.mgh").write_bytes(contents)
    info = voxcarve.json("info", "in.mgh")
    np.testing.assert_allclose(info["affine"], nib.load(tmp_path / "in.mgh").affine)
    assert "goodRASFlag" in info["notes"][0]
