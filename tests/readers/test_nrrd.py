"""NRRD files and Slicer's segmentations, against SimpleITK and pynrrd."""

import nibabel
import nrrd
import numpy as np
import pytest
import SimpleITK as sitk

LPS = np.diag([-1.0, -1, 1, 1])
SHEARED = np.array([[0, -2, 0.25, 5], [1.5, 0, 0.5, -6], [0, 0, 3, 7], [0, 0, 0, 1]])
SET_NINE = [{"where": {"range": {"min": 10, "max": 20}}, "do": {"set": 9}}]


def counting(*shape, dtype=np.int16):
    return np.arange(np.prod(shape)).reshape(shape).astype(dtype)


def affine_in_itk(path):
    image = sitk.ReadImage(path)
    affine = np.eye(4)
    affine[:3, :3] = np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing()
    affine[:3, 3] = image.GetOrigin()
    return LPS @ affine


def write_nifti(path, voxels):
    nibabel.save(nibabel.Nifti1Image(voxels, SHEARED), path)


@pytest.mark.parametrize("space", ["RAS", "left-anterior-superior", "LPS", "scanner-xyz"])
def test_a_scan_and_its_crop_lie_where_itk_puts_them(voxcarve, tmp_path, space):
    header = {"space": space, "space directions": SHEARED[:3, :3].T, "space origin": [5, -6, 7]}
    nrrd.write(str(tmp_path / "a.nrrd"), counting(3, 4, 5), header)
    affine = affine_in_itk(tmp_path / "a.nrrd")
    assert np.allclose(voxcarve.json("info", "a.nrrd")["affine"], affine)
    voxcarve("convert", "a.nrrd", "-o", "b.nhdr", "--crop-level", 40)
    assert np.allclose(affine_in_itk(tmp_path / "b.nhdr")[:, 3], affine @ [2, 0, 0, 1])
    assert np.array_equal(nrrd.read(str(tmp_path / "b.nhdr"))[0], counting(3, 4, 5)[2:])


@pytest.mark.parametrize(
    ("name", "encoding", "dtype"),
    [("a.nrrd", "gzip", ">i2"), ("a.nhdr", "raw", "<u4"), ("a.nrrd", "ascii", "f4")],
)
def test_pynrrd_reads_an_edit_of_its_own_file(voxcarve, tmp_path, name, encoding, dtype):
    voxels = counting(2, 3, 4, 5, dtype=dtype)
    header = {"encoding": encoding, "kinds": ["list"] + ["domain"] * 3, "mine": "kept"}
    nrrd.write(str(tmp_path / name), voxels, header)
    out = name.replace("a.", "b.")
    voxcarve.apply(SET_NINE, name, "-o", out, "--frame", 0)
    voxels[0][(voxels[0] >= 10) & (voxels[0] <= 20)] = 9
    found, header = nrrd.read(str(tmp_path / out))
    assert np.array_equal(found, voxels)
    assert (header["mine"], header["encoding"]) == ("kept", encoding)


@pytest.mark.parametrize("shape", [(3, 4), (3, 4, 5), (2, 3, 4, 5)])
@pytest.mark.parametrize("is_vector", [False, True])
def test_itk_reads_a_resampled_copy_of_its_own_file(voxcarve, tmp_path, shape, is_vector):
    if is_vector and len(shape) == 2:
        shape = (3, 4, 2)
    image = sitk.GetImageFromArray(counting(*shape), isVector=is_vector)
    sitk.WriteImage(image, tmp_path / "a.nrrd", useCompression=True)
    voxcarve("convert", "a.nrrd", "-o", "b.nrrd", "--spacing", "0.5,1,1", "--nearest")
    copy = sitk.ReadImage(tmp_path / "b.nrrd")
    assert copy.GetOrigin()[0] == -0.25 and copy.GetSpacing()[0] == 0.5
    expected = np.repeat(counting(*shape), 2, axis=-2 if is_vector else -1)
    assert np.array_equal(sitk.GetArrayFromImage(copy), expected)


@pytest.mark.parametrize(("shape", "dtype"), [((3, 4, 5, 2), "i2"), ((3, 4, 5), "c8")])
def test_a_new_file_has_its_voxels_and_its_shear(voxcarve, tmp_path, shape, dtype):
    voxels = counting(*shape, dtype=dtype)
    write_nifti(tmp_path / "a.nii", voxels)
    voxcarve("convert", "a.nii", "-o", "b.nrrd")
    assert np.allclose(affine_in_itk(tmp_path / "b.nrrd"), SHEARED)
    found = sitk.GetArrayFromImage(sitk.ReadImage(tmp_path / "b.nrrd"))
    assert np.array_equal(found.swapaxes(0, 2), voxels)


def test_labels_become_segments(voxcarve, tmp_path):
    labels = np.zeros((3, 4, 5), np.uint16)
    labels[1, 1:3, 2] = 300
    write_nifti(tmp_path / "a.nii", labels)
    (tmp_path / "a.names.txt").write_text('300 255 0 51 1 1 1 "Left kidney"\n')
    voxcarve.apply([], "a.nii", "--labels", "a.nii", "--labels-out", "b.seg.nrrd")
    found, header = nrrd.read(str(tmp_path / "b.seg.nrrd"))
    assert np.array_equal(found, labels)
    assert np.allclose(affine_in_itk(tmp_path / "b.seg.nrrd"), SHEARED)
    keys = ["Name", "Color", "LabelValue", "Layer", "Extent"]
    expected = ["Left kidney", "1 0 0.2", "300", "0", "1 1 1 2 2 2"]
    assert [header[f"Segment0_{key}"] for key in keys] == expected
