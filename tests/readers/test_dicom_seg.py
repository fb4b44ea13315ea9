"""highdicom and Voxcarve read each other's DICOM segmentations."""

import highdicom as hd
import nibabel as nib
import numpy as np
import pydicom
import pytest
from pydicom.sr.codedict import codes
from test_dicom import enhanced, frame_at, image, item, pixels

# 35 pixels, so that frames do not start on a byte.
SHAPE = (6, 5, 7)
TILTED = [1, 0, 0, 0, 0.96, -0.28]
STUDY = {
    "SpecificCharacterSet": "ISO_IR 100",
    "PatientName": "TEST^PATIÉNT",
    "PatientBirthDate": "",
    "PatientSex": "O",
    "StudyInstanceUID": "2.25.2",
    "StudyID": "1",
    "StudyTime": "1200",
    "AccessionNumber": "",
    "FrameOfReferenceUID": "2.25.3",
    "SliceThickness": 2,
}


def write_series(folder, images):
    (folder / "ct").mkdir()
    for index, data_set in enumerate(images):
        pydicom.dcmwrite(folder / "ct" / str(index), data_set, enforce_file_format=True)
    return [pydicom.dcmread(folder / "ct" / str(index)) for index in range(len(images))]


def classic(folder, heights=(0, 2, 4, 6, 8, 10), **elements):
    slices = zip(pixels(SHAPE[0], shape=SHAPE[1:]), heights, strict=True)
    return write_series(folder, [image(array, z, **STUDY, **elements) for array, z in slices])


def masks():
    """The second segment overlaps the first, and slices 0, 2 and 5 are empty."""
    array = np.zeros((*SHAPE, 3), np.uint8)
    array[[1, 3], 1:4, :3, 0] = 1
    array[3:5, 3:, 2:, 1] = 1
    array[4, 0, 4:, 2] = 1
    return array


def write_seg(folder, series, array, kind="BINARY", **options):
    def describe(number):
        return hd.seg.SegmentDescription(
            number,
            f"Part {number}",
            codes.SCT.Organ,
            codes.SCT.Liver,
            "MANUAL",
            display_color=hd.color.CIELabColor.from_rgb(200, 30 * number, 5),
        )

    segments = [describe(number + 1) for number in range(array.shape[-1])]
    identity = (hd.UID(), 2, hd.UID(), 1, "TEST", "TEST", "1", "1")
    seg = hd.seg.Segmentation(series, array.copy(), kind, segments, *identity, **options)
    seg.save_as(folder / "seg")
    return seg


def read_in_place(path, series):
    uids = [data_set.SOPInstanceUID for data_set in series]
    seg = hd.seg.segread(path)
    return seg, seg.get_pixels_by_source_instance(uids, assert_missing_frames_are_empty=True)


def labels_on(voxcarve, scan, *flags):
    """Return the first layer of `seg` as DICOM orders voxels, and the notes."""
    done = voxcarve.apply([], scan, "--labels", "seg", "--labels-out", "labels.nii", *flags)
    return np.asanyarray(
        nib.load(voxcarve.folder / "labels.nii", mmap=False).dataobj
    ).T, done.stderr


@pytest.mark.parametrize("orientation", [[1, 0, 0, 0, 1, 0], TILTED])
def test_overlapping_segments_survive_an_edit(voxcarve, tmp_path, orientation):
    series = classic(tmp_path, ImageOrientationPatient=orientation)
    opened = write_seg(tmp_path, series, masks())
    merge = [{"where": {"label": 3}, "do": {"paint": 1}}]
    voxcarve.apply(merge, "ct", "--labels", "seg", "--labels-out", "out.seg.dcm")
    saved, found = read_in_place(tmp_path / "out.seg.dcm", series)
    expected = masks()
    expected[..., 0] |= expected[..., 2]
    expected[..., 2] = 0
    np.testing.assert_array_equal(found, expected)
    for old, new in zip(opened.SegmentSequence, saved.SegmentSequence, strict=True):
        assert all(new[element.tag].value == element.value for element in old)
    assert all(saved[keyword].value == series[0][keyword].value for keyword in list(STUDY)[:-1])
    assert saved.SOPInstanceUID.startswith("2.25.") and saved.SOPInstanceUID.is_valid
    assert saved.SeriesInstanceUID not in (opened.SeriesInstanceUID, series[0].SeriesInstanceUID)
    positions = {data_set.SOPInstanceUID: data_set.ImagePositionPatient for data_set in series}
    for frame in saved.PerFrameFunctionalGroupsSequence:
        source = frame.DerivationImageSequence[0].SourceImageSequence[0].ReferencedSOPInstanceUID
        assert frame.PlanePositionSequence[0].ImagePositionPatient == positions[source]

    # Opened without its scan, the segmentation spans only slices 1 to 4.
    alone, scan = voxcarve.json("info", "seg"), voxcarve.json("info", "ct")
    assert alone["shape"] == [7, 5, 4, 2]
    from_slice_1 = nib.affines.from_matvec(np.eye(3), [0, 0, 1])
    np.testing.assert_allclose(alone["affine"], scan["affine"] @ from_slice_1, atol=1e-6)


def test_new_labels_on_an_enhanced_series(voxcarve, tmp_path):
    frames = [frame_at(2 * z) for z in reversed(range(SHAPE[0]))]
    source = enhanced(pixels(SHAPE[0], shape=SHAPE[1:]), frames, **STUDY)
    del source.FrameOfReferenceUID
    write_series(tmp_path, [source])
    name = "Lésion \\ 肝 " + "x" * 70
    labels = np.uint32(masks() @ [5, 0, 70_000])
    affine = np.array(voxcarve.json("info", "ct")["affine"])
    # In another order of axes than the series has.
    turned = nib.Nifti1Image(labels.T, affine).as_reoriented([[2, -1], [0, 1], [1, -1]])
    nib.save(turned, tmp_path / "new.nii")
    (tmp_path / "new.names.txt").write_text(f'5 10 200 30 1 1 1 "{name}"\n', encoding="utf-8")
    done = voxcarve.apply([], "ct", "--labels", "new.nii", "--labels-out", "out.seg.dcm")
    assert "5 as 1, 70000 as 2" in done.stderr

    seg = hd.seg.segread(tmp_path / "out.seg.dcm")
    found = seg.get_pixels_by_source_frame(
        source.SOPInstanceUID, range(6, 0, -1), assert_missing_frames_are_empty=True
    )
    np.testing.assert_array_equal(found, masks()[..., [0, 2]])
    np.testing.assert_allclose(seg.get_volume().spacing, [2, 0.5, 0.75])
    first = seg.get_segment_description(1)
    assert (first.segment_label, seg.PatientName) == (name.replace("\\", "/")[:61], "TEST^PATIÉNT")
    colour = hd.color.CIELabColor.from_dicom_value(first.RecommendedDisplayCIELabValue)
    assert colour.to_rgb() == (10, 200, 30)

    (tmp_path / "out.seg.dcm").rename(tmp_path / "seg")
    np.testing.assert_array_equal(labels_on(voxcarve, "ct")[0], labels)
    assert name in (tmp_path / "labels.names.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("kind", ["BINARY", "FRACTIONAL", "LABELMAP"])
def test_each_kind_lies_on_a_turned_copy_of_its_series(voxcarve, tmp_path, kind):
    array = masks()[..., [0, 2]]
    syntax = pydicom.uid.ExplicitVRLittleEndian if kind == "BINARY" else pydicom.uid.RLELossless
    write_seg(tmp_path, classic(tmp_path), array, kind, transfer_syntax_uid=syntax)
    voxcarve("convert", "ct", "-o", "ct.nii")
    turn = [[1, -1], [2, -1], [0, 1]]
    nib.save(nib.load(tmp_path / "ct.nii").as_reoriented(turn), tmp_path / "turned.nii")
    found, _ = labels_on(voxcarve, "turned.nii")
    np.testing.assert_array_equal(found.T, nib.apply_orientation((array @ [1, 2]).T, turn))
    arguments = ("recipe.json", "ct.nii", "--labels", "seg", "--labels-out", "b.seg.dcm")
    assert "save the labels as .seg.nrrd" in voxcarve.refuses("apply", *arguments)


def test_fractions_are_refused(voxcarve, tmp_path):
    write_seg(tmp_path, classic(tmp_path), masks()[..., :1] * 0.5, "FRACTIONAL")
    assert "fractional" in voxcarve.refuses("stats", "ct", "--labels", "seg")


def test_references_place_frames_whose_positions_are_off(voxcarve, tmp_path):
    seg = write_seg(tmp_path, classic(tmp_path), masks()[..., :1])
    for frame in seg.PerFrameFunctionalGroupsSequence:
        frame.PlanePositionSequence = [item(ImagePositionPatient=[10.3, 20, 1])]
    seg.FrameOfReferenceUID = "2.25.4"
    seg.save_as(tmp_path / "seg")
    found, notes = labels_on(voxcarve, "ct")
    np.testing.assert_array_equal(found, masks()[..., 0])
    assert "the slice that it refers to" in notes and "another frame of reference" in notes


def test_slices_that_share_one_uid_cannot_be_referred_to(voxcarve, tmp_path):
    series = classic(tmp_path)
    seg = write_seg(tmp_path, series, masks()[..., :1])
    for index, data_set in enumerate(series):
        data_set.SOPInstanceUID = "2.25.9"
        data_set.save_as(tmp_path / "ct" / str(index))
    np.testing.assert_array_equal(labels_on(voxcarve, "ct")[0], masks()[..., 0])
    arguments = ("recipe.json", "ct", "--labels", "seg", "--labels-out", "b.seg.dcm")
    assert "no UIDs of their own" in voxcarve.refuses("apply", *arguments)
    for frame in seg.PerFrameFunctionalGroupsSequence:
        source = frame.DerivationImageSequence[0].SourceImageSequence[0]
        source.ReferencedSOPInstanceUID = "2.25.9"
        del frame.PlanePositionSequence
    seg.save_as(tmp_path / "seg")
    assert "ImagePositionPatient" in voxcarve.refuses("stats", "ct", "--labels", "seg")


def test_segments_of_thicker_slices_leave_no_stripes(voxcarve, tmp_path):
    write_seg(tmp_path, classic(tmp_path), masks()[..., 1:2])
    affine = voxcarve.json("info", "ct")["affine"] @ np.diag([1, 1, 1 / 3, 1])
    nib.save(nib.Nifti1Image(np.zeros((7, 5, 18), np.int16), affine), tmp_path / "thin.nii")
    assert "--resample-labels" in voxcarve.refuses("stats", "thin.nii", "--labels", "seg")
    found, _ = labels_on(voxcarve, "thin.nii", "--resample-labels")
    np.testing.assert_array_equal(found[:-1], masks()[..., 1].repeat(3, axis=0)[1:])


def test_frames_padded_to_whole_bytes_are_refused(voxcarve, tmp_path):
    seg = write_seg(tmp_path, classic(tmp_path), masks(), omit_empty_frames=False)
    frames = seg.pixel_array[:10].reshape(10, -1)
    seg.NumberOfFrames = 10
    del seg.PerFrameFunctionalGroupsSequence[10:]
    seg.PixelData = np.packbits(frames, axis=1, bitorder="little").tobytes()
    seg.save_as(tmp_path / "seg")
    assert "padded" in voxcarve.refuses("stats", "ct", "--labels", "seg")


def test_a_resampled_series_takes_the_nearest_frames(voxcarve, tmp_path):
    heights = np.array([0, 2, 4, 6, 12, 14])
    write_seg(tmp_path, classic(tmp_path, heights.tolist()), masks()[..., 1:2])
    found, notes = labels_on(voxcarve, "ct", "--resample-slices")
    nearest = [np.abs(heights - z).argmin() for z in np.linspace(0, 14, len(found))]
    np.testing.assert_array_equal(found, masks()[nearest, ..., 1])
    assert "nearest" in notes
