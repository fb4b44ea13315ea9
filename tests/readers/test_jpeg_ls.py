"""Our JPEG-LS decoder against CharLS, on runs, noise and edges at every depth."""

import nibabel
import numpy
import pytest
from pydicom import dcmread, uid
from test_dicom import stack


def frames(bits):
    random = numpy.random.default_rng(bits)
    greatest = 2**bits - 1
    shape = (40, 301)
    noise = random.integers(0, greatest, shape, endpoint=True)
    ramp = numpy.add.outer(numpy.arange(shape[0]), numpy.arange(shape[1])) * greatest // 340
    specks = numpy.where(random.random(shape) < 0.02, noise, greatest // 2)
    extremes = numpy.where(random.random(shape) < 0.1, 0, greatest)
    calm = numpy.clip(ramp + random.integers(-2, 3, shape), 0, greatest)
    half_blank = numpy.where(ramp < greatest // 2, 0, noise)
    return numpy.array([half_blank, ramp, specks, extremes, calm, numpy.zeros(shape)])


@pytest.mark.parametrize(
    ("bits", "error"), [(2, 0), (5, 1), (8, 0), (8, 3), (12, 0), (12, 7), (16, 0), (16, 2)]
)
def test_pixels_are_those_that_charls_decodes(voxcarve, tmp_path, bits, error):
    syntax = uid.JPEGLSNearLossless if error else uid.JPEGLSLossless
    (tmp_path / "series").mkdir()
    expected = []
    stored = frames(bits).astype("uint8" if bits <= 8 else "uint16")
    for index, data_set in enumerate(stack(stored, bits=bits)):
        data_set.compress(syntax, jls_error=error)
        data_set.save_as(tmp_path / "series" / str(index), enforce_file_format=True)
        expected.append(dcmread(tmp_path / "series" / str(index)).pixel_array)
    voxcarve("convert", "series", "-o", "out.nii")
    numpy.testing.assert_array_equal(nibabel.load(tmp_path / "out.nii").get_fdata().T, expected)
