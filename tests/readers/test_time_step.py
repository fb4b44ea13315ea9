"""The time between frames goes with a scan from one format to another."""

import nibabel
import nrrd
import numpy
import pytest
import SimpleITK
import tifffile

SECONDS = 2.5
STEP_IN = {
    "a.nrrd": lambda path: nrrd.read_header(path)["spacings"][3],
    "a.mha": lambda path: SimpleITK.ReadImage(path).GetSpacing()[3],
    "a.mgz": lambda path: nibabel.load(path).header["tr"] / 1000,
    "a.tif": lambda path: tifffile.TiffFile(path).imagej_metadata["finterval"],
    "a.ome.tif": lambda path: ome_pixels(path)["TimeIncrement"],
}


def ome_pixels(path):
    return tifffile.xml2dict(tifffile.tiffcomment(path))["OME"]["Image"]["Pixels"]


def write_series(folder, step, unit):
    scan = nibabel.Nifti1Image(numpy.arange(120, dtype="uint8").reshape(5, 4, 3, 2), numpy.eye(4))
    scan.header.set_zooms([1, 1, 1, step])
    scan.header.set_xyzt_units("mm", unit)
    nibabel.save(scan, folder / "in.nii")


def step_after(voxcarve, name):
    """Return the step and its unit, after a save as `name` and then as NIfTI."""
    voxcarve("convert", "in.nii", "-o", name)
    voxcarve("convert", name, "-o", "back.nii")
    header = nibabel.load(voxcarve.folder / "back.nii").header
    return header.get_zooms()[3], header.get_xyzt_units()[1]


@pytest.mark.parametrize("name", STEP_IN)
def test_a_repetition_time_goes_there_and_back(voxcarve, name):
    write_series(voxcarve.folder, 1000 * SECONDS, "msec")
    assert step_after(voxcarve, name) == (SECONDS, "sec")
    assert STEP_IN[name](str(voxcarve.folder / name)) == SECONDS


@pytest.mark.parametrize("name", STEP_IN)
def test_frames_that_are_not_in_time_gain_no_step(voxcarve, name):
    write_series(voxcarve.folder, SECONDS, "hz")
    assert step_after(voxcarve, name) == (1, "unknown")


def test_itk_opens_a_nrrd_with_a_time_step(voxcarve):
    write_series(voxcarve.folder, SECONDS, "sec")
    voxcarve("convert", "in.nii", "-o", "a.nrrd")
    image = SimpleITK.ReadImage(voxcarve.folder / "a.nrrd")
    assert (image.GetSize(), image.GetNumberOfComponentsPerPixel()) == ((5, 4, 3), 2)
