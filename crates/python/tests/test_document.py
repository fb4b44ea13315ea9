"""Documents of arrays. This needs nothing but NumPy."""

import json

import numpy as np
import pytest

import voxcarve
from voxcarve import Box, Document, Edit, do, where

AFFINE = np.array([[0, -2.0, 0, 30], [1.5, 0, 0.25, -7], [0, 0, 3, 1], [0, 0, 0, 1]])
SHAPE = (37, 18, 11)
CUT = {"name": "Cut", "where": {"range": {"min": 50}}, "do": {"set": 7}}


def noise(dtype="i2", shape=SHAPE):
    return np.random.default_rng(1).integers(0, 100, shape).astype(dtype)


def block(box):
    mask = np.zeros(SHAPE, bool)
    mask[box.slices] = True
    return mask


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["u1", "i1", ">i2", "u2", "i4", "i8", "f4", "f8", ">f8"])
def test_every_type_is_edited_read_and_undone(dtype, order, backend):
    array = np.array(noise(dtype), order=order)
    if array.dtype.kind == "f":
        array += 0.123456789012
    scan = Document.from_array(array, AFFINE, backend=backend)
    assert scan.shape == SHAPE
    np.testing.assert_array_equal(scan.affine, AFFINE)
    np.testing.assert_array_equal(scan.voxels, array)

    expected = np.where(array >= 50, 7, array).astype(dtype)
    assert scan.apply(CUT).changed == (array >= 50).sum()
    np.testing.assert_array_equal(scan.voxels, expected)
    box = Box((3, 2, 1), (35, 9, 10))
    np.testing.assert_array_equal(scan.read(box), expected[box.slices])
    scan.undo()
    np.testing.assert_array_equal(scan.voxels, array)


def test_the_report_and_undo_say_what_was_written(backend):
    scan = Document.from_array(noise(), AFFINE, backend=backend)
    cut, painted = Box((1, 2, 3), (34, 4, 5)), Box((0, 17, 0), (2, 18, 11))
    edits = [Edit(block(cut), do.set(-1), name="Cut"), Edit(block(painted), do.paint(3))]
    report = scan.apply(edits)
    assert (report.box, report.label_box, report.changed) == (cut, painted, 132 + 22)
    assert str(report) == "Cut: 132 voxels changed\nEdit 2: 22 voxels changed"
    assert scan.undo() == voxcarve.Changes(box=None, label_box=painted, changed=22)
    assert scan.undo() == voxcarve.Changes(box=cut, changed=132)
    assert (scan.can_undo, scan.can_redo) == (False, True)
    assert scan.undo() == voxcarve.Changes(box=None, changed=0)
    assert scan.redo().box == cut


def test_a_gesture_shows_as_it_goes_and_is_one_step(backend):
    array = noise("f8") + 0.1
    scan = Document.from_array(array, AFFINE, backend=backend)
    with scan.transaction():
        for level in (20, 80):
            scan.update(Edit(where.range(min=level), do.set(0.3)))
            np.testing.assert_array_equal(scan.voxels, np.where(array >= level, 0.3, array))
        with pytest.raises(voxcarve.RecipeError):
            scan.update(Edit(where.all(), do.smooth(sigma_mm=-1)))
        for refused in (scan.undo, scan.begin, lambda: scan.apply(CUT), lambda: scan.save("a.nii")):
            with pytest.raises(voxcarve.Error, match="transaction is open"):
                refused()
    np.testing.assert_array_equal(scan.voxels, np.where(array >= 80, 0.3, array))
    scan.undo()
    assert not scan.can_undo
    scan.begin()
    written = scan.update(CUT)
    assert scan.cancel().box == written.box
    np.testing.assert_array_equal(scan.voxels, array)
    with pytest.raises(voxcarve.Error, match="call begin"):
        scan.update(CUT)


def test_boolean_arrays_are_regions_wherever_one_can_stand(backend):
    array = noise()
    first, second = array % 2 == 0, np.asfortranarray(array % 3 == 0)
    edit = {"where": {"and": [first, {"not": second}, where.range(min=30)]}, "do": do.set(-1)}
    expected = np.where(first & ~second & (array >= 30), -1, array)
    recipe = {"version": 1, "edits": [edit]}
    np.testing.assert_array_equal(voxcarve.apply(array, AFFINE, recipe, backend=backend), expected)
    scan = Document.from_array(array, AFFINE, backend=backend)
    scan.apply(edit)
    np.testing.assert_array_equal(scan.voxels, expected)
    # Each update's array has the same name inside, and must not be taken for the last.
    with scan.transaction():
        for mask in (first, second):
            scan.update({"where": mask, "do": {"paint": 2}})
            np.testing.assert_array_equal(scan.labels, mask * 2)


def test_a_recipe_that_fails_half_way_changes_nothing(backend):
    scan = Document.from_array(noise(), AFFINE, backend=backend)
    with pytest.raises(voxcarve.RecipeError, match="edit 2"):
        scan.apply([CUT, Edit(where.all(), do.grow_seeds())])
    np.testing.assert_array_equal(scan.voxels, noise())
    assert (scan.can_undo, scan.can_redo) == (False, False)


def test_labels_of_any_size_are_given_replaced_named_and_measured(backend):
    array = noise()
    labels = np.where(array < 10, 2**32 - 1, 0)
    scan = Document.from_array(array, AFFINE, labels, backend=backend)
    assert not scan.can_undo
    np.testing.assert_array_equal(scan.labels, labels)
    replaced = np.where(array > 90, 70_000, labels)
    assert scan.write_labels(replaced).changed == (array > 90).sum()
    np.testing.assert_array_equal(scan.read_labels(), replaced)
    scan.name_label(70_000, "bright")
    assert scan.label_names == {70_000: "bright"}
    bright, dark = scan.stats()
    assert (bright["label"], bright["name"], dark["name"]) == (70_000, "bright", None)
    assert bright["ml"] == pytest.approx((array > 90).sum() * 9 / 1000)
    assert bright["mean"] == pytest.approx(array[array > 90].mean())
    scan.undo()
    scan.undo()
    np.testing.assert_array_equal(scan.labels, labels)


def test_frames_and_single_slices_keep_their_shape(backend):
    series = noise(shape=(*SHAPE, 2, 3))
    scan = Document.from_array(series, AFFINE, slope=2, intercept=-1, backend=backend)
    for frame in (3, 0):
        scan.apply(Edit(where.all(), do.set(9), frames=frame))
    expected = series * 2.0 - 1
    expected[..., 1, 1] = expected[..., 0, 0] = 9
    np.testing.assert_array_equal(scan.voxels, expected)
    np.testing.assert_array_equal(scan.read(frame=4), expected[..., 0, 2])
    plane = noise(shape=(9, 8))
    flat = Document.from_array(plane, AFFINE, backend=backend)
    flat.apply([Edit(plane > 50, do.set(0)), Edit(plane < 9, do.paint(1))])
    np.testing.assert_array_equal(flat.voxels, np.where(plane > 50, 0, plane))
    np.testing.assert_array_equal(flat.labels, plane < 9)


def test_another_volume_masks_edits_until_it_is_replaced_or_removed(backend):
    scan = Document.from_array(noise(), AFFINE, backend=backend)
    for label in (1, 2):
        scan.set_volume("atlas", noise() == label, AFFINE)
        scan.apply(Edit(where.volume("atlas", min=1), do.paint(label)))
    np.testing.assert_array_equal(scan.labels, np.where(noise() < 3, noise(), 0))
    scan.remove_volume("atlas")
    with pytest.raises(voxcarve.RecipeError, match="set_volume"):
        scan.apply(Edit(where.volume("atlas", min=1), do.paint(1)))


def test_a_recipe_is_read_from_its_file_as_windows_saves_it(tmp_path):
    path = tmp_path / "cut.json"
    path.write_text(
        json.dumps({"version": 1, "edits": [CUT]}, indent=1), "utf-8-sig", newline="\r\n"
    )
    assert Document.from_array(noise(), AFFINE).apply(path).changed == (noise() >= 50).sum()
    path.write_text('{"version": 1,\n"edits": [{}]}')
    with pytest.raises(voxcarve.RecipeError, match=r"cut\.json.*line 2"):
        Document.from_array(noise(), AFFINE).apply(str(path))


def test_a_mesh_encloses_its_label_in_world_millimetres(backend, tmp_path):
    box = Box((5, 4, 3), (25, 14, 8))
    scan = Document.from_array(noise(), AFFINE, backend=backend)
    scan.apply(Edit(block(box), do.paint(100_000)))
    mesh = scan.mesh(label=100_000)
    assert mesh.volume_ml == pytest.approx(1000 * 9 / 1000, rel=0.03)
    in_voxels = (mesh.vertices - AFFINE[:3, 3]) @ np.linalg.inv(AFFINE[:3, :3]).T
    np.testing.assert_allclose(in_voxels.min(0), np.subtract(box.min, 0.5), atol=1e-4)
    np.testing.assert_allclose(in_voxels.max(0), np.subtract(box.end, 0.5), atol=1e-4)
    assert len(mesh.vertices) - len(mesh.faces) / 2 == 2
    assert len(scan.mesh(label=100_000, smooth=5, triangles=200).faces) <= 200
    mesh.save(tmp_path / "block.stl")
    assert (tmp_path / "block.stl").stat().st_size == 84 + 50 * len(mesh.faces)


def test_a_picture_shows_the_edits_and_is_an_array_and_a_png(backend, tmp_path):
    distance = np.linalg.norm(np.indices((32, 32, 32)) - 15.5, axis=0)
    scan = Document.from_array(
        (400 - 25 * distance).clip(0).astype("i2"), np.eye(4), backend=backend
    )
    look = {"size": (60, 40), "view": "anterior", "mode": "mip", "draft": True}
    before = np.asarray(scan.render(**look)).astype(int)
    scan.apply(Edit(where.half_space(point_mm=[0, 0, 16], normal=[0, 0, 1]), do.set(0)))
    picture = scan.render(**look)
    after = np.asarray(picture)
    assert (after.shape, after.dtype) == ((40, 60, 4), np.uint8)
    assert (before - after)[15, 30, 0] > 50
    np.testing.assert_array_equal(before[25:], after[25:])
    picture.save(tmp_path / "ball.png")
    assert (tmp_path / "ball.png").read_bytes() == picture._repr_png_()


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda it: it.apply({"where": noise(), "do": "median"}), ValueError, "boolean.*int16"),
        (lambda it: it.apply(Edit(noise()[1:] > 0, do.median())), ValueError, r"shape \(37, 18"),
        (lambda it: it.apply([CUT, {"do": "median"}]), ValueError, "^edit 2: .*`where`$"),
        (lambda it: it.apply({"where": "all", "do": {"paint": 2**32}}), ValueError, "4294967295$"),
        (
            lambda it: it.apply([Edit(where.all(), do.paint(70_000)), CUT | {"strength": 2}]),
            ValueError,
            '^edit 2: [^"]*strength[^"]*$',
        ),
        (lambda it: it.apply({"version": 2, "edits": []}), ValueError, "version 1, not 2$"),
        (lambda it: it.apply({"version": 1, "edit": []}), ValueError, "`edit`.*`edits`$"),
        (lambda it: it.apply(CUT | {"where": [[True]]}), ValueError, "^edit 1: .*sequence"),
        (lambda it: it.apply(CUT | {"do": {"paint": -1}}), ValueError, "-1.*a label's number$"),
        (lambda it: it.apply(Edit(where.range(min=-np.inf), do.set(0))), ValueError, "bound out"),
        (lambda _: voxcarve.open("ct.nii", noise()), TypeError, "from_array"),
        (lambda _: voxcarve.open("ct", series=1.5), TypeError, "series"),
        (lambda it: it.apply(where.all()), TypeError, "not a Region"),
        (lambda it: it.apply("absent.json"), voxcarve.Error, "absent.json"),
        (lambda it: it.apply(CUT, progress="yes"), TypeError, "progress"),
        (lambda it: it.apply(Edit(where.label(1), do.set(0))), ValueError, "labels="),
        (lambda it: it.read(Box((0, 0, 0), (99, 1, 1))), ValueError, "99"),
        (lambda it: it.read(frame=1), ValueError, "frame must be from 0 to 0"),
        (lambda it: it.read_labels(), voxcarve.Error, "no labels"),
        (lambda it: it.write_labels(noise() - 1), ValueError, "-1"),
        (lambda it: it.stats(), voxcarve.Error, "no labels"),
        (lambda it: it.mesh(), ValueError, "label or a finite level"),
        (lambda it: it.mesh(level=500), voxcarve.Error, "500 or more"),
        (lambda it: it.mesh(level=5, smooth=True), TypeError, "smooth"),
        (lambda it: it.mesh(level=5).save("a.txt"), ValueError, r"\.stl"),
        (lambda it: it.render(size=(0, 5)), ValueError, "size"),
        (lambda it: it.render(view="top"), ValueError, "superior.*axial"),
        (lambda it: it.render(preset="plaid"), ValueError, "ct-bone"),
        (lambda it: it.render(window=(5, 1)), ValueError, "window"),
        (lambda it: it.render(view="axial", at_mm=[1e4, 0, 0]), ValueError, "at_mm"),
        (lambda it: setattr(it, "layer", 1), ValueError, "layer"),
        (lambda _: Document.from_array(noise("f2"), AFFINE), TypeError, "float16"),
        (lambda _: Document.from_array(noise(), AFFINE, slope=0), ValueError, "slope"),
        (lambda _: Document.from_array(noise(), AFFINE, noise()[1:]), ValueError, "labels must"),
        (lambda _: Document("ct.nii"), TypeError, "voxcarve.open"),
    ],
)
def test_bad_arguments_are_named_and_change_nothing(call, error, cause):
    scan = Document.from_array(noise(), AFFINE, backend="cpu")
    with pytest.raises(error, match=cause):
        call(scan)
    np.testing.assert_array_equal(scan.voxels, noise())


def test_an_array_of_another_library_goes_in_by_dlpack():
    class Foreign:
        def __init__(self, array):
            self.__dlpack__ = array.__dlpack__
            self.__dlpack_device__ = array.__dlpack_device__

    scan = Document.from_array(Foreign(noise()), AFFINE)
    scan.apply({"where": Foreign(noise() > 50), "do": {"set": 0}})
    np.testing.assert_array_equal(scan.voxels, np.where(noise() > 50, 0, noise()))


def test_the_scan_and_its_labels_are_never_saved_over_each_other(tmp_path):
    scan = Document.from_array(noise(), AFFINE, noise() > 50)
    for _ in range(2):
        scan.save(tmp_path / "scan.nii")
        scan.save_labels(tmp_path / "labels.nii")
    with pytest.raises(ValueError, match="holds the scan"):
        scan.save_labels(tmp_path / "scan.nii")
    with pytest.raises(ValueError, match="holds the labels"):
        scan.save(tmp_path / "labels.nii")
    np.testing.assert_array_equal(voxcarve.open(tmp_path / "scan.nii").voxels, noise())


def test_a_scan_of_one_frame_takes_masks_and_labels_of_its_own_shape():
    scan = Document.from_array(noise(shape=(*SHAPE, 1)), AFFINE)
    scan.write_labels(scan.voxels > 90)
    scan.apply(Edit(scan.voxels < 10, do.paint(1)))
    np.testing.assert_array_equal(scan.labels, (noise() > 90) | (noise() < 10))


def test_negative_zero_and_nan_are_read_back_with_their_bits(backend):
    array = noise("f4")
    array[0, 0, :2] = np.array([0x80000000, 0x7FC01234], "u4").view("f4")
    scan = Document.from_array(array, AFFINE, backend=backend)
    scan.apply(CUT)
    assert scan.voxels[0, 0, :2].tobytes() == array[0, 0, :2].tobytes()
