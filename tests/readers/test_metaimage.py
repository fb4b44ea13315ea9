"""SimpleITK and Voxcarve read each other's MetaImage files."""

import nibabel as nib
import numpy as np
import pytest
import SimpleITK as sitk

ERASE = [{"where": {"range": {"min": 7, "max": 9}}, "do": {"set": 100}}]
TURNED = (0, -0.6, 0.8, 1, 0, 0, 0, 0.8, 0.6)


def ras_affine(image):
    rank = image.GetDimension()
    axes = min(rank, 3)
    steps = np.reshape(image.GetDirection(), (rank, rank)) * image.GetSpacing()
    lps = np.eye(4)
    lps[:axes, :axes] = steps[:axes, :axes]
    lps[:axes, 3] = image.GetOrigin()[:axes]
    return np.diag([-1, -1, 1, 1]) @ lps


def ramp(shape, dtype, is_vector=False):
    voxels = np.arange(np.prod(shape)).reshape(shape).astype(dtype)
    image = sitk.GetImageFromArray(voxels, isVector=is_vector)
    rank = image.GetDimension()
    image.SetSpacing((0.5, 2, 3, 4)[:rank])
    image.SetOrigin((10, -20, 30, 5)[:rank])
    if rank == 3:
        image.SetDirection(TURNED)
    return image


@pytest.mark.parametrize(
    ("shape", "dtype", "is_vector", "name", "is_compressed"),
    [
        ((4, 3, 2), "int8", False, "a.mha", False),
        ((4, 3, 2), "uint64", False, "a.mhd", True),
        ((4, 3), "float64", False, "a.mhd", False),
        ((2, 4, 3, 2), "uint16", False, "a.mha", True),
        ((4, 3, 2, 3), "float32", True, "a.mha", True),
    ],
)
def test_an_edited_file(voxcarve, tmp_path, shape, dtype, is_vector, name, is_compressed):
    image = ramp(shape, dtype, is_vector)
    sitk.WriteImage(image, tmp_path / name, is_compressed)
    info = voxcarve.json("info", name)
    assert (info["dtype"], info["notes"]) == (dtype, [])
    np.testing.assert_allclose(info["affine"], ras_affine(image), atol=1e-12)

    expected = sitk.GetArrayFromImage(image)
    expected[(expected >= 7) & (expected <= 9)] = 100
    for out in ("b.mha", "b.mhd"):
        voxcarve.apply(ERASE, name, "-o", out, "--frame", "all")
        saved = sitk.ReadImage(tmp_path / out)
        np.testing.assert_array_equal(sitk.GetArrayFromImage(saved), expected)
        np.testing.assert_array_equal(ras_affine(saved), ras_affine(image))


@pytest.mark.parametrize(
    "lines",
    [
        "ElementSize = 2 3 4\nPosition = 1 2 3\nOrientation = 0 1 0 -1 0 0 0 0 1",
        "ElementSpacing = -2 1 1\nElementSize = 5 5 5\nOrigin = 1 1 1\nOffset = 2 2 2",
        "TransformMatrix = 2 0 0 0 1 0 0 0.5 1\nRotation = 0 1 0 -1 0 0 0 0 1",
        "AnatomicalOrientation = LPI\nBinaryDataByteOrderMSB = True\nElementByteOrderMSB = False",
    ],
)
def test_synonyms_win_as_in_itk(voxcarve, tmp_path, lines):
    header = (
        f"NDims = 3\n{lines}\nDimSize = 2 3 4\nElementType = MET_LONG\nElementDataFile = LOCAL\n"
    )
    (tmp_path / "a.mha").write_bytes(header.encode() + bytes(range(96)))
    image = sitk.ReadImage(tmp_path / "a.mha")
    info = voxcarve.json("info", "a.mha")
    np.testing.assert_allclose(info["affine"], ras_affine(image))
    assert info["max"] == sitk.GetArrayFromImage(image).max()


@pytest.mark.parametrize("shape", [(2, 3), (2, 3, 4), (2, 3, 4, 2)])
def test_a_new_file_keeps_its_place(voxcarve, tmp_path, shape):
    voxels = np.arange(np.prod(shape), dtype=">i2").reshape(shape)
    sheared = np.array([[-1.5, 0.25, 0, 30], [0, 0.5, 2, -12.5], [0.5, -1, 0, 7], [0, 0, 0, 1]])
    nib.save(nib.Nifti1Image(voxels, sheared), tmp_path / "a.nii")
    for out in ("b.mha", "b.mhd"):
        voxcarve("convert", "a.nii", "-o", out)
        saved = sitk.ReadImage(tmp_path / out)
        np.testing.assert_array_equal(sitk.GetArrayFromImage(saved).squeeze().T, voxels)
        np.testing.assert_allclose(ras_affine(saved), sheared, atol=1e-12)


def test_a_coloured_slice_can_become_a_volume(voxcarve, tmp_path):
    image = ramp((4, 5, 3), "uint8", is_vector=True)
    sitk.WriteImage(image, tmp_path / "a.mha")
    assert voxcarve.json("info", "a.mha")["dtype"] == "rgb"
    voxcarve("convert", "a.mha", "-o", "b.mha", "--shape", "5,4,3")
    saved = sitk.ReadImage(tmp_path / "b.mha")
    np.testing.assert_array_equal(sitk.GetArrayFromImage(saved)[1], sitk.GetArrayFromImage(image))
    assert (saved.GetOrigin(), saved.GetSpacing()) == ((10, -20, -1), (0.5, 2, 1))
