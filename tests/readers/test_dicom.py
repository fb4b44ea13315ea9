"""Series that pydicom writes, converted to NIfTI and read back by nibabel."""

import shutil

import nibabel
import numpy
import pydicom
import pytest
from pydicom import uid
from pydicom.dataset import Dataset, FileMetaDataset

RAS_FROM_LPS = numpy.diag([-1, -1, 1, 1])
SERIES = "2.25.1"


def pixels(count, dtype="int16", least=-2000, most=2000, shape=(6, 8)):
    return numpy.random.default_rng(1).integers(least, most, (count, *shape)).astype(dtype)


def item(**elements):
    data_set = Dataset()
    data_set.update(elements)
    return data_set


def image(array, z=0.0, bits=None, colours="MONOCHROME2", **elements):
    data_set = item(
        SOPClassUID=uid.CTImageStorage,
        SeriesInstanceUID=SERIES,
        SeriesNumber=1,
        Modality="CT",
        PatientName="TEST^PATIENT",
        PatientID="TEST-ID",
        StudyDate="19990203",
        ImageType=["ORIGINAL", "PRIMARY"],
        ImagePositionPatient=[10, 20, z],
        ImageOrientationPatient=[1, 0, 0, 0, 1, 0],
        PixelSpacing=[0.5, 0.75],
    )
    data_set.file_meta = FileMetaDataset()
    data_set.set_pixel_data(array, colours, bits or 8 * array.itemsize)
    data_set.update(elements)
    return data_set


def stack(arrays, step=2.0, **elements):
    return [image(a, step * z, InstanceNumber=z + 1, **elements) for z, a in enumerate(arrays)]


def enhanced(arrays, frames, **elements):
    """`frames` has the functional groups of each frame."""
    data_set = image(arrays, SOPClassUID=uid.EnhancedMRImageStorage, Modality="MR", **elements)
    shared = item(
        PlaneOrientationSequence=[item(ImageOrientationPatient=data_set.ImageOrientationPatient)],
        PixelMeasuresSequence=[item(PixelSpacing=data_set.PixelSpacing)],
    )
    del data_set.ImagePositionPatient, data_set.ImageOrientationPatient, data_set.PixelSpacing
    data_set.SharedFunctionalGroupsSequence = [shared]
    data_set.PerFrameFunctionalGroupsSequence = frames
    return data_set


def frame_at(z, **groups):
    position = [item(ImagePositionPatient=[10, 20, z])]
    return item(PlanePositionSequence=position, **{k: [v] for k, v in groups.items()})


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


def write(folder, images, prefix=""):
    """Write the images so that their file names sort in reverse order."""
    for index, data_set in enumerate(reversed(images)):
        pydicom.dcmwrite(folder / f"{prefix}{index}", data_set, enforce_file_format=True)


def read(voxcarve, *flags):
    """Return the values as DICOM orders them, the affine to LPS+, and the notes."""
    notes = voxcarve("convert", "in", "-o", "out.nii", *flags).stderr
    scan = nibabel.load(voxcarve.folder / "out.nii", mmap=False)
    return numpy.asanyarray(scan.dataobj).T, RAS_FROM_LPS @ scan.affine, notes


def assert_reads(voxcarve, expected, *flags):
    values, affine, notes = read(voxcarve, *flags)
    numpy.testing.assert_array_equal(values, expected)
    return affine, notes


def test_a_usual_ct_is_int16_in_hounsfield_units_and_names_nobody(voxcarve, folder):
    stored = pixels(3, "uint16", 0, 4096)
    write(folder, stack(stored, bits=12, RescaleSlope=1, RescaleIntercept=-1024))
    values, affine, _ = read(voxcarve)
    assert values.dtype == numpy.int16
    numpy.testing.assert_array_equal(values, stored.astype(int) - 1024)
    expected = [[0.75, 0, 0, 10], [0, 0.5, 0, 20], [0, 0, 2, 0], [0, 0, 0, 1]]
    numpy.testing.assert_allclose(affine, expected)
    assert "TEST^PATIENT" in voxcarve("info", "in").stdout
    written = (voxcarve.folder / "out.nii").read_bytes()
    assert b"TEST" not in written and b"1999" not in written


@pytest.mark.parametrize(
    ("syntax", "dtype", "bits"),
    [
        (uid.ImplicitVRLittleEndian, "int16", 16),
        (uid.ExplicitVRBigEndian, "int16", 12),
        (uid.DeflatedExplicitVRLittleEndian, "uint16", 16),
        (uid.RLELossless, "int16", 16),
        (uid.RLELossless, "uint8", 8),
        (uid.JPEGLSLossless, "int16", 12),
        (uid.JPEGLSLossless, "uint8", 8),
    ],
)
def test_transfer_syntaxes(voxcarve, folder, syntax, dtype, bits):
    least = -(2 ** (bits - 1)) if dtype.startswith("int") else 0
    stored = pixels(3, dtype, least, least + 2**bits, shape=(32, 32))
    stored[:, :20] = least
    images = [*stack(stored[:1], bits=bits)]
    images += [enhanced(stored[1:], [frame_at(2), frame_at(4)], bits=bits)]
    for data_set in images:
        if syntax.is_compressed:
            data_set.compress(syntax)
        elif not syntax.is_little_endian:
            data_set.PixelData = data_set.pixel_array.byteswap().tobytes()
        data_set.file_meta.TransferSyntaxUID = syntax
    write(folder, images)
    assert_reads(voxcarve, stored)


@pytest.mark.parametrize("is_implicit", [True, False])
def test_files_with_no_preamble_and_no_meta_group(voxcarve, folder, is_implicit):
    stored = pixels(2)
    for index, data_set in enumerate(stack(stored)):
        del data_set.file_meta
        data_set.save_as(folder / f"{index}.img2", implicit_vr=is_implicit, little_endian=True)
    assert_reads(voxcarve, stored)


def test_bits_outside_those_stored_are_ignored(voxcarve, folder):
    values = pixels(2)
    images = stack((values << 2) ^ 0x4003, BitsStored=12, HighBit=13)
    write(folder, images)
    assert_reads(voxcarve, values)


def test_32_bit_and_float_pixels(voxcarve, folder):
    values = pixels(2, "int32", -(10**6), 10**6)
    images = stack(pixels(2), BitsAllocated=32, BitsStored=32, HighBit=31)
    for data_set, array in zip(images, values, strict=True):
        data_set.PixelData = array.tobytes()
    write(folder, images)
    assert_reads(voxcarve, values)
    for data_set, array in zip(images, values, strict=True):
        del data_set.PixelData
        data_set.FloatPixelData = (array / 8).astype("float32").tobytes()
    write(folder, images)
    assert_reads(voxcarve, values / 8)


def test_colours_interleaved_planar_and_compressed(voxcarve, folder):
    colours = pixels(3, "uint8", 0, 256, shape=(6, 8, 3))
    images = stack(colours, colours="RGB")
    images[1].PlanarConfiguration = 1
    images[1].PixelData = numpy.moveaxis(colours[1], -1, 0).tobytes()
    images[2].compress(uid.RLELossless)
    write(folder, images)
    values = read(voxcarve)[0]
    numpy.testing.assert_array_equal(numpy.stack([values[c] for c in "RGB"], -1), colours)


def test_monochrome1_keeps_its_values(voxcarve, folder):
    write(folder, stack(pixels(2), colours="MONOCHROME1"))
    assert "MONOCHROME1" in assert_reads(voxcarve, pixels(2))[1]


def test_a_rescale_that_does_not_fit_int16_stays_exact(voxcarve, folder):
    stored = pixels(2, "uint16", 0, 65536)
    write(folder, stack(stored, RescaleSlope=1, RescaleIntercept=-1024))
    assert_reads(voxcarve, stored.astype(int) - 1024)


def test_each_slice_has_its_own_rescale(voxcarve, folder):
    images = stack(pixels(3), Modality="PT", RescaleIntercept=1)
    for slope, data_set in zip([0.5, 2, 0.25], images, strict=True):
        data_set.RescaleSlope = slope
    write(folder, images)
    assert_reads(voxcarve, pixels(3) * numpy.reshape([0.5, 2, 0.25], (3, 1, 1)) + 1)


def test_tilt_is_shear(voxcarve, folder):
    write(folder, stack(pixels(3), ImageOrientationPatient=[1, 0, 0, 0, 0.8, -0.6]))
    affine, notes = assert_reads(voxcarve, pixels(3))
    numpy.testing.assert_allclose(affine[:3, 1:3].T, [[0, 0.4, -0.3], [0, 0, 2]], atol=1e-6)
    assert "tilted by 36.9°" in notes


def test_rounded_positions_are_even(voxcarve, folder):
    write(folder, [image(a, round(0.625 * z, 1)) for z, a in enumerate(pixels(9))])
    affine, notes = assert_reads(voxcarve, pixels(9))
    assert affine[2, 2] == 0.625 and "evenly spaced" in notes


def test_a_missing_slice_is_named_and_can_be_filled_in(voxcarve, folder):
    stored = 2 * pixels(5)
    images = stack(stored)
    write(folder, images[:2] + images[3:])
    refusal = voxcarve.refuses("convert", "in", "-o", "out.nii")
    assert "1 slice is missing" in refusal and "gap of 4 mm after slice 2" in refusal
    stored[2] = (stored[1] + stored[3]) // 2
    assert "interpolated" in assert_reads(voxcarve, stored, "--resample-slices")[1]


def test_uneven_slices_are_named_and_resampled_linearly(voxcarve, folder):
    depths = [0, 2, 4, 7, 10]
    write(folder, [image(numpy.full((6, 8), 10 * z, "int16"), z) for z in depths])
    assert "steps of 2, 3 mm" in voxcarve.refuses("convert", "in", "-o", "out.nii")
    values, affine, _ = read(voxcarve, "--resample-slices")
    assert list(values[:, 0, 0]) == [0, 20, 40, 60, 80, 100] and affine[2, 2] == 2


@pytest.mark.parametrize(
    "key", ["TemporalPositionIdentifier", "EchoNumbers", "AcquisitionNumber", "InstanceNumber"]
)
def test_repeated_positions_are_frames(voxcarve, folder, key):
    stored = pixels(6).reshape(3, 2, 6, 8)
    images = [
        image(stored[t, z], z, **{"InstanceNumber": 9 - t, key: t + 1})
        for t in (1, 2, 0)
        for z in (0, 1)
    ]
    write(folder, images)
    assert_reads(voxcarve, stored)


@pytest.mark.parametrize(
    ("tag", "vr", "values"),
    [
        ("DiffusionBValue", "FD", [1000, 0, 500]),
        ("DiffusionGradientOrientation", "FD", [[0, 1, 0], [1, 0, 0], [0, 0, 1]]),
        ("KVP", "DS", [140, 80, 100]),
        ("ImageIndex", "US", [1, 2, 3]),
        (0x20051413, "IS", [3, 1, 2]),
        (0x20051596, "IS", [1, 2, 3]),
    ],
)
def test_jumbled_instance_numbers_do_not_mix_volumes(voxcarve, folder, tag, vr, values):
    stored = pixels(6).reshape(3, 2, 6, 8)
    images = []
    for number, (t, z) in enumerate([(0, 0), (2, 1), (0, 1), (1, 0), (1, 1), (2, 0)]):
        images.append(image(stored[t, z], z, InstanceNumber=number, Manufacturer="Philips"))
        images[-1].add_new(tag, vr, values[t])
    write(folder, images)
    assert assert_reads(voxcarve, stored)[1] == ""


def test_frames_that_nothing_orders_get_a_note(voxcarve, folder):
    write(folder, stack(pixels(2)), "a")
    write(folder, stack(-pixels(2)), "b")
    assert "files' names" in assert_reads(voxcarve, [pixels(2), -pixels(2)])[1]


def test_echoes_that_share_one_uid_are_no_copies(voxcarve, folder):
    stored = pixels(4).reshape(2, 2, 6, 8)
    echoes = [stack(stored[n], EchoNumbers=n + 1, SOPInstanceUID="2.25.9") for n in (0, 1)]
    write(folder, echoes[0] + echoes[1])
    assert_reads(voxcarve, stored)


def test_a_damaged_image_is_no_copy_of_another_series(voxcarve, folder):
    write(folder, stack(pixels(3), SOPInstanceUID="2.25.9"), "a")
    write(folder, stack(pixels(3), SOPInstanceUID="2.25.9", SeriesNumber=2), "b")
    (folder / "b0").write_bytes((folder / "b0").read_bytes()[:-9])
    assert "b0" in voxcarve.refuses("convert", "in", "--series", 2, "-o", "out.nii")


@pytest.mark.parametrize(
    ("series_uid", "place", "elements"),
    [
        (SERIES, "", {"StudyDate": "20000101"}),
        ("", "", {"SeriesDescription": "T2"}),
        ("", "later", {}),
    ],
)
def test_anonymised_series_stay_apart(voxcarve, folder, series_uid, place, elements):
    (folder / place).mkdir(exist_ok=True)
    write(folder, stack(pixels(3), SeriesInstanceUID=series_uid), "a")
    write(folder / place, stack(-pixels(3), SeriesInstanceUID=series_uid, **elements), "b")
    assert_reads(voxcarve, -pixels(3), "--series", 2)
    assert voxcarve.json("info", "in/a1")["shape"] == [8, 6, 3]


def test_the_gates_of_a_spect_are_frames_and_its_views_are_no_slices(voxcarve, folder):
    write(folder, [image(pixels(6), SliceVector=[1, 2, 3] * 2, SpacingBetweenSlices=-4)])
    affine, _ = assert_reads(voxcarve, pixels(6).reshape(2, 3, 6, 8)[:, ::-1])
    assert list(affine[2, 2:]) == [4, -8]
    write(folder, [image(pixels(2), DetectorVector=[1, 2], SliceThickness=4)])
    assert_reads(voxcarve, pixels(2)[:, None])


def test_a_dose_has_its_own_offsets_and_scaling(voxcarve, folder):
    elements = {"GridFrameOffsetVector": [0, -3, -6], "DoseGridScaling": 0.5, "RescaleSlope": 1}
    write(folder, [image(pixels(3), **elements)])
    affine, _ = assert_reads(voxcarve, pixels(3)[::-1] / 2)
    assert list(affine[2, 2:]) == [3, -6]


def test_one_slice_without_a_thickness_gets_a_note(voxcarve, folder):
    write(folder, stack(pixels(1)))
    assert "no thickness" in assert_reads(voxcarve, pixels(1))[1]


def test_a_time_point_that_lacks_a_slice_is_refused(voxcarve, folder):
    passes = [stack(pixels(3), Modality="MR", AcquisitionNumber=n) for n in (1, 2)]
    write(folder, passes[0] + passes[1][:2])
    assert "slices are missing" in voxcarve.refuses("convert", "in", "-o", "out.nii")


def test_enhanced_frames_are_sorted_by_place_and_time(voxcarve, folder):
    stored = pixels(6).reshape(2, 3, 6, 8)
    order = [(1, 2), (0, 0), (1, 0), (0, 2), (0, 1), (1, 1)]
    frames = [
        frame_at(
            z,
            FrameContentSequence=item(TemporalPositionIndex=t + 1),
            PixelValueTransformationSequence=item(RescaleSlope=t + 1, RescaleIntercept=0),
        )
        for t, z in order
    ]
    write(folder, [enhanced(numpy.stack([stored[at] for at in order]), frames)])
    assert_reads(voxcarve, stored * numpy.reshape([1, 2], (2, 1, 1, 1)))


@pytest.mark.parametrize(
    ("elements", "name"),
    [
        ({"ImageType": ["ORIGINAL", "PRIMARY", "PHASE"]}, "PHASE"),
        ({"ImageOrientationPatient": [1, 0, 0, 0, 0.8, -0.6]}, "orientation"),
        ({"PixelSpacing": [1, 1]}, "1.000 mm"),
        ({"AcquisitionNumber": 2}, "acquisition 2"),
    ],
)
def test_one_uid_can_hold_several_series(voxcarve, folder, elements, name):
    first = stack(pixels(3), AcquisitionNumber=1)
    second = stack(-pixels(2), **{"AcquisitionNumber": 1, **elements})
    for data_set in second:
        data_set.InstanceNumber += 10
    write(folder, first + second)
    assert name in voxcarve.refuses("convert", "in", "-o", "out.nii")
    assert_reads(voxcarve, -pixels(2), "--series", 2)


def test_what_is_no_slice_is_passed_over(voxcarve, folder):
    images = stack(pixels(3))
    icon = image(pixels(1, "uint8", 0, 9)[0])
    images[0].IconImageSequence = [item(Rows=6, Columns=8, BitsAllocated=8)]
    images[0].IconImageSequence[0].PixelData = icon.PixelData
    (folder / "a" / "b").mkdir(parents=True)
    write(folder / "a" / "b", images)
    shutil.copy(folder / "a" / "b" / "1", folder / "copy.dcm")
    (folder / "README.txt").write_text("Not DICOM")
    (folder / "._copy.dcm").write_bytes(b"\0\5\26\7")
    report = image(pixels(1)[0], SOPClassUID=uid.BasicTextSRStorage, Modality="SR")
    del report.PixelData, report.BitsAllocated
    write(folder, [report, image(pixels(1)[0], 9, SOPClassUID=uid.SegmentationStorage)], "other")
    assert "second copies of 1" in assert_reads(voxcarve, pixels(3))[1]
    assert "holds no image" in voxcarve.refuses("info", "in/other1")


def test_a_series_with_no_geometry_takes_a_voxel_size(voxcarve, folder):
    images = stack(pixels(3))
    for data_set in images:
        del data_set.ImagePositionPatient, data_set.ImageOrientationPatient, data_set.PixelSpacing
    write(folder, images)
    notes = assert_reads(voxcarve, pixels(3))[1]
    assert "no position" in notes and "1 mm" in notes
    affine, _ = assert_reads(voxcarve, pixels(3), "--voxel-size", "2,3,4")
    assert list(affine.diagonal()) == [2, 3, 4, 1]


def csa_header(**fields):
    header = b"SV10\4\3\2\1" + numpy.uint32([len(fields), 77]).tobytes()
    for name, values in fields.items():
        header += name.encode().ljust(64, b"\0")
        header += numpy.uint32([len(values), 0, 0, len(values), 77]).tobytes()
        for value in values:
            header += numpy.uint32([8, 8, 77, 8]).tobytes() + str(value).encode().ljust(8, b"\0")
    return header


def test_a_mosaic_is_unpacked_or_refused(voxcarve, folder):
    tiles = pixels(4)
    mosaic = numpy.block([[tiles[0], tiles[1]], [tiles[2], tiles[3]]])
    data_set = image(mosaic, ImageType=["ORIGINAL", "M", "MOSAIC"], SpacingBetweenSlices=3)
    write(folder, [data_set])
    assert "dcm2niix" in voxcarve.refuses("convert", "in", "-o", "out.nii")
    header = csa_header(NumberOfImagesInMosaic=[3], SliceNormalVector=[0, 0, -1])
    data_set.private_block(0x29, "SIEMENS CSA HEADER", create=True).add_new(0x10, "OB", header)
    write(folder, [data_set])
    affine, _ = assert_reads(voxcarve, tiles[2::-1])
    assert list(affine[:3, 3]) == [10 + 4 * 0.75, 20 + 3 * 0.5, -6] and affine[2, 2] == 3


@pytest.mark.parametrize(
    ("sequence", "echoes_ms", "expected"),
    [
        (["GR", "EP"], [30, 30], (2.5, "sec")),
        (["GR", "EP"], [15, 30], (1, "unknown")),
        ("GR", [30, 30], (1, "unknown")),
    ],
)
def test_only_an_echo_planar_series_with_one_echo_has_a_time_step(
    voxcarve, folder, sequence, echoes_ms, expected
):
    timing = {"Modality": "MR", "ScanningSequence": sequence, "RepetitionTime": 2500}
    for time, echo_ms in enumerate(echoes_ms):
        images = stack(pixels(3), AcquisitionNumber=time, EchoTime=echo_ms, **timing)
        write(folder, images, prefix=f"{time}_")
    read(voxcarve)
    header = nibabel.load(voxcarve.folder / "out.nii").header
    assert (header.get_zooms()[3], header.get_xyzt_units()[1]) == expected
