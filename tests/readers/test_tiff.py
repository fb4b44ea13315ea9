"""TIFF stacks that tifffile and SimpleITK write, and ours as they read them."""

import nibabel as nib
import numpy as np
import pytest
import SimpleITK as sitk
import tifffile


def noise(shape, dtype="uint16"):
    return np.random.default_rng(0).integers(-99, 999, shape).astype(dtype)


def as_nifti(voxcarve, name):
    """Return what Voxcarve reads: the array, with x last, and its voxel size."""
    voxcarve("convert", name, "-o", "read.nii")
    image = nib.load(voxcarve.folder / "read.nii", mmap=False)
    return np.asarray(image.dataobj).T, image.header.get_zooms()[:3]


@pytest.mark.parametrize(
    ("dtype", "options"),
    [
        ("uint8", {"rowsperstrip": 3}),
        ("bool", {}),
        ("int16", {"byteorder": ">", "compression": "zlib", "predictor": True}),
        ("uint32", {"tile": (16, 16), "compression": "zlib", "predictor": True}),
        ("int64", {"bigtiff": True, "byteorder": ">"}),
        ("float16", {"tile": (16, 32)}),
        ("float64", {"compression": "zlib", "byteorder": ">"}),
        ("complex64", {"compression": "zlib"}),
        ("uint8", {"colormap": noise((3, 256)), "compression": "zlib"}),
        ("uint16", {"truncate": True}),
    ],
)
def test_every_way_of_storing_is_read_and_saved(voxcarve, dtype, options):
    array = noise((5, 19, 37), dtype) if dtype != "bool" else noise((5, 19, 37)) > 400
    tifffile.imwrite(voxcarve.folder / "a.tif", array, **options)
    assert np.array_equal(as_nifti(voxcarve, "a.tif")[0], array)
    voxcarve("convert", "a.tif", "-o", "b.tif")
    assert np.array_equal(tifffile.imread(voxcarve.folder / "b.tif"), array)


@pytest.mark.parametrize("compressor", ["LZW", "PackBits"])
def test_a_stack_from_itk_lies_where_itk_has_it(voxcarve, compressor):
    image = sitk.GetImageFromArray(noise((5, 19, 37)))
    image.SetSpacing((0.5, 0.25, 1))
    sitk.WriteImage(image, voxcarve.folder / "a.tif", useCompression=True, compressor=compressor)
    voxcarve("convert", "a.tif", "-o", "b.nii")
    ours = sitk.ReadImage(voxcarve.folder / "b.nii")
    assert np.array_equal(sitk.GetArrayFromImage(ours), sitk.GetArrayFromImage(image))
    assert ours.TransformIndexToPhysicalPoint((1, 1, 0)) == pytest.approx((0.5, 0.25, 0))
    assert ours.GetDirection() == image.GetDirection()


@pytest.mark.parametrize("planarconfig", ["contig", "separate"])
@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
def test_colours_survive(voxcarve, planarconfig, dtype):
    array = noise((2, 3, 19, 37), dtype)
    stored = array if planarconfig == "separate" else np.moveaxis(array, 1, -1)
    options = {"photometric": "rgb", "planarconfig": planarconfig, "compression": "zlib"}
    tifffile.imwrite(voxcarve.folder / "a.tif", stored, **options)
    voxcarve("convert", "a.tif", "-o", "b.tif")
    # Only bytes are a colour. Wider samples become channels.
    wanted = np.moveaxis(array, 1, -1) if dtype == "uint8" else array
    assert np.array_equal(tifffile.imread(voxcarve.folder / "b.tif"), wanted)


IMAGEJ = {"axes": "TZCYX", "spacing": 3, "unit": "um", "finterval": 7, "Info": "TEST^PATIENT"}
OME = {"PhysicalSizeX": 0.5, "PhysicalSizeY": 2, "PhysicalSizeZ": 3, "TimeIncrement": 7}


@pytest.mark.parametrize(
    "options",
    [
        {"imagej": True, "resolution": (2, 0.5), "metadata": IMAGEJ},
        {"ome": True, "metadata": {"axes": "TZCYX", "Name": "TEST^PATIENT", **OME}},
        {"ome": True, "metadata": {"axes": "ZCTYX", "Name": "TEST^PATIENT", **OME}},
    ],
)
def test_a_hyperstack_keeps_its_axes_and_metadata(voxcarve, options):
    array = noise((2, 5, 3, 6, 7))
    axes = options["metadata"]["axes"]
    tifffile.imwrite(voxcarve.folder / "a.tif", array, compression="zlib", **options)
    read, sizes = as_nifti(voxcarve, "a.tif")
    assert np.array_equal(read, array.transpose([axes.index(axis) for axis in "CTZYX"]))
    assert sizes == pytest.approx((0.0005, 0.002, 0.003))
    voxcarve("convert", "a.tif", "-o", "b.tif")
    with (
        tifffile.TiffFile(voxcarve.folder / "a.tif") as old,
        tifffile.TiffFile(voxcarve.folder / "b.tif") as new,
    ):
        assert new.series[0].axes == axes and np.array_equal(new.asarray(), array)
        assert new.imagej_metadata == old.imagej_metadata
        if old.is_ome:
            images = [tifffile.xml2dict(file.ome_metadata)["OME"]["Image"] for file in (old, new)]
            assert images[1] == images[0] | {"Pixels": images[0]["Pixels"] | {"BigEndian": False}}


def test_a_pyramid_is_passed_over(voxcarve):
    array = noise((5, 32, 32))
    with tifffile.TiffWriter(voxcarve.folder / "a.ome.tif") as file:
        file.write(array, subifds=1, metadata={"axes": "ZYX"})
        file.write(array[:, ::2, ::2], subfiletype=1)
        file.write(array[0, ::4, ::4], metadata={"Name": "thumbnail"})
    assert np.array_equal(as_nifti(voxcarve, "a.ome.tif")[0], array)


@pytest.mark.parametrize("name", ["b.tif", "b.ome.tif"])
def test_a_new_stack_has_its_spacing_and_frames(voxcarve, name):
    array = noise((2, 5, 6, 7), "int16")
    nib.save(nib.Nifti1Image(array.T, np.diag([0.7, 0.3, 2.5, 1])), voxcarve.folder / "a.nii")
    assert "no position" in voxcarve("convert", "a.nii", "-o", name).stderr
    with tifffile.TiffFile(voxcarve.folder / name) as file:
        assert file.series[0].axes == "TZYX" and np.array_equal(file.asarray(), array)
        if file.is_ome:
            pixels = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]["Pixels"]
            assert (pixels["PhysicalSizeZ"], pixels["PhysicalSizeZUnit"]) == (2500, "µm")
        else:
            assert (file.imagej_metadata["spacing"], file.imagej_metadata["unit"]) == (0.25, "cm")
    image = sitk.ReadImage(voxcarve.folder / name)
    assert image.GetSpacing()[:2] == pytest.approx((0.7, 0.3))
    assert np.array_equal(sitk.GetArrayFromImage(image).ravel(), array.ravel())
