"""Wide types, write-backs that tell the host, and labels."""

import warnings

import numpy as np
import pytest
import test_vtk
from test_vtk import IN_BITE, SHAPE, Volume, frame, release, swap_image, upload_again
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkImagingCore import vtkImageShiftScale

import voxcarve
import voxcarve.vtk

show = test_vtk.show

WIDE = ["int32", "uint32", "int64", "uint64", "float64"]
# One that CUDA shares, one that it stages, and those that are edited in a copy.
KINDS = ["uint16", "int16", "float32", "int32", "float64"]


def volume_of(dtype):
    if dtype not in WIDE:
        return Volume(dtype)
    volume = Volume("uint16" if dtype.startswith("u") else "int16")
    voxels = volume.voxels.astype(dtype)
    if dtype == "float64":
        # No float32 holds any of these.
        voxels += np.random.default_rng(1).random(SHAPE) / 1000
        volume.air += 0.1
    set_voxels(volume, voxels)
    return volume


def set_voxels(volume, voxels):
    volume.voxels = np.asfortranarray(voxels)
    volume.scalars = numpy_to_vtk(volume.voxels.reshape(-1, order="F"))
    volume.image.GetPointData().SetScalars(volume.scalars)


def attach(volume, window, backend):
    return voxcarve.vtk.attach(volume.mapper, window, allow_copy=True, backend=backend)


def picture_of(dtype, voxels, show):
    """What VTK draws when it is given these voxels."""
    volume = volume_of(dtype)
    set_voxels(volume, voxels)
    return frame(show(volume))


@pytest.mark.parametrize("dtype", WIDE)
def test_a_wide_type_is_drawn_as_the_same_edit_in_numpy(dtype, backend, show):
    volume = volume_of(dtype)
    window, original, expected = show(volume), volume.voxels.copy(), volume.bitten()
    with attach(volume, window, backend) as editor:
        before = frame(window)
        assert editor.apply(volume.bite()).changed == (expected != original).sum()
        ours = frame(window)
        assert (ours != before).any(axis=-1).sum() > 100
        np.testing.assert_array_equal(volume.voxels, original)
        editor.undo()
        np.testing.assert_array_equal(frame(window), before)
    np.testing.assert_array_equal(ours, picture_of(dtype, expected, show))


@pytest.mark.parametrize("dtype", WIDE)
def test_a_wide_type_is_written_back_to_the_last_bit(dtype, backend, show):
    volume = volume_of(dtype)
    # One in the bite's box but not the bite, and one in the bite. VTK's texture holds neither.
    odd = np.pi if dtype == "float64" else 2**24 - 3
    volume.voxels[14, 10, 17] = volume.voxels[21, 15, 21] = odd
    original, expected = volume.voxels.copy(), volume.bitten()
    with attach(volume, show(volume), backend) as editor:
        editor.apply(volume.bite())
        assert editor.read().dtype == dtype
        assert editor.write_back().min <= (14, 10, 17)
        assert volume.voxels.tobytes() == expected.tobytes()
        editor.undo()
        editor.write_back()
        assert volume.voxels.tobytes() == original.tobytes()


@pytest.mark.parametrize("dtype", ["int32", "float64"])
def test_a_wide_type_is_selected_and_measured_by_its_own_values(dtype, backend, show):
    volume = volume_of(dtype)
    voxels, level = volume.voxels, volume.voxels[18, 15, 17].item()

    def cut(level):
        return {"where": {"range": {"min": level}}, "do": {"set": 7}}

    with attach(volume, show(volume), backend) as editor:
        with editor.transaction():
            editor.update(cut(0))
            editor.update(cut(level))
        with pytest.raises(KeyError), editor.transaction():
            editor.update(cut(0))
            raise KeyError
        expected = np.where(voxels >= level, 7, voxels)
        np.testing.assert_array_equal(editor.read(), expected)
        assert editor.value_range() == (expected.min(), expected.max())
        counts, _ = np.histogram(expected, 4, (-1000.5, 2999.5))
        np.testing.assert_array_equal(editor.histogram(4, (-1000.5, 2999.5)), counts)
        with pytest.raises(ValueError, match="bins"):
            editor.histogram(5000, (0, 1))
        for region, cause in [("nowhere", "edit 2: .*nowhere"), ({"label": 1}, "label")]:
            edits = [cut(0), {"where": region, "do": "median"}]
            with pytest.raises(voxcarve.RecipeError, match=cause):
                editor.apply_recipe({"version": 1, "edits": edits})
        with pytest.raises(ValueError, match="box"):
            editor.read(voxcarve.Box((0, 0, 0), (99, 1, 1)))
        np.testing.assert_array_equal(editor.read(), expected)
    with pytest.raises(voxcarve.Error, match="closed"):
        editor.undo()


@pytest.mark.parametrize("where", ["in the image", "in the edit"])
def test_an_integer_that_edits_cannot_hold_is_refused(where, backend, show):
    volume, too_wide = volume_of("int32"), 2**24 + 1
    if where == "in the image":
        volume.voxels[0, 0, 0] = too_wide
    original = volume.voxels.copy()
    with attach(volume, show(volume), backend) as editor:
        with pytest.raises(ValueError, match=str(too_wide)):
            editor.apply(
                {"where": IN_BITE, "do": {"set": 5 if original[0, 0, 0] > 0 else too_wide}}
            )
        assert editor.write_back() is None
        np.testing.assert_array_equal(editor.read(), original)


def test_a_copy_takes_recipes_masks_and_soft_strokes_as_an_array_does(backend, show):
    volume = volume_of("int32")
    soft = {"stroke": {"points_mm": [test_vtk.BITE_CENTRE], "radius_mm": 12, "hardness": 0.2}}
    edits = [{"where": IN_BITE, "do": {"raise": 500}}, {"where": soft, "do": {"set": -77}}]
    recipe = {"version": 1, "edits": edits}
    with attach(volume, show(volume), backend) as editor:
        expected = voxcarve.apply(volume.voxels, editor.affine, recipe)
        assert editor.apply_recipe({"version": 1, "edits": []}) == []
        first, _ = editor.apply_recipe(recipe)
        assert first.changed == (volume.voxels[IN_BITE] < 500).sum()
        np.testing.assert_array_equal(editor.read(), expected)
        editor.undo()
        editor.undo()
        assert (editor.can_undo, editor.can_redo) == (False, True)
        np.testing.assert_array_equal(editor.read(), volume.voxels)


def test_a_failed_update_leaves_the_copy_the_picture_and_the_image_alike(backend, show):
    volume = volume_of("int32")
    window, original = show(volume), volume.voxels.copy()
    with attach(volume, window, backend) as editor:
        before = frame(window)
        editor.add_labels()
        with pytest.raises(voxcarve.RecipeError, match="65535"), editor.transaction():
            editor.update(volume.bite())
            editor.write_back()
            editor.update({"where": IN_BITE, "do": {"paint": 70_000}})
        np.testing.assert_array_equal(frame(window), before)
        editor.write_back()
        np.testing.assert_array_equal(volume.voxels, original)
        assert not editor.read_labels().any()


def test_the_copy_keeps_up_with_the_native_editor():
    native = {name for name in dir(voxcarve._native.Editor) if not name.startswith("_")}
    # A `VolumeEditor` closes by `abandon`.
    assert native - set(dir(voxcarve.vtk._copy.CopyEditor)) == {"close"}


def test_a_file_that_is_mapped_read_only_is_not_written(show, tmp_path):
    volume = Volume("uint8")
    np.save(tmp_path / "voxels.npy", volume.voxels)
    set_voxels(volume, np.load(tmp_path / "voxels.npy", mmap_mode="r"))
    with voxcarve.vtk.attach(volume.mapper, show(volume)) as editor:
        editor.apply(volume.bite())
        with pytest.raises(voxcarve.Error, match="read-only"):
            editor.write_back()
        np.testing.assert_array_equal(editor.read(), volume.bitten())


def test_a_wide_type_needs_leave_to_be_copied(show):
    volume = volume_of("int32")
    with pytest.raises(voxcarve.TextureError, match=r"int32.*allow_copy=True"):
        voxcarve.vtk.attach(volume.mapper, show(volume))


@pytest.mark.parametrize("replace", [upload_again, release, swap_image])
def test_a_new_texture_of_a_wide_type_is_noticed(replace, backend, show):
    volume = volume_of("int32")
    window = show(volume)
    with attach(volume, window, backend) as editor:
        editor.apply(volume.bite())
        bitten = frame(window)
        replace(volume, window)
        window.Render()
        with pytest.warns(voxcarve.vtk.EditsLostWarning):
            assert editor.apply(volume.bite()).changed > 0
        np.testing.assert_array_equal(frame(window), bitten)


@pytest.mark.parametrize("renders_first", [False, True])
@pytest.mark.parametrize("dtype", KINDS)
def test_telling_the_host_keeps_undo_labels_and_volumes(dtype, renders_first, backend, show):
    volume = volume_of(dtype)
    window, original, expected = show(volume), volume.voxels.copy(), volume.bitten()
    with attach(volume, window, backend) as editor, warnings.catch_warnings(action="error"):
        before = frame(window)
        editor.set_volume("bite", IN_BITE, editor.affine)
        bite = {"volume": {"name": "bite", "min": 1}}
        editor.add_labels()
        editor.apply({"where": bite, "do": {"paint": 3}})
        editor.apply(volume.bite())
        bitten = frame(window)
        editor.write_back(notify=True)
        np.testing.assert_array_equal(volume.voxels, expected)
        if renders_first:
            np.testing.assert_array_equal(frame(window), bitten)

        editor.undo()
        np.testing.assert_array_equal(frame(window), before)
        editor.write_back(notify=True)
        assert volume.voxels.tobytes() == original.tobytes()
        np.testing.assert_array_equal(editor.read_labels(), IN_BITE * 3)
        editor.apply({"where": {"and": [bite, {"label": 3}]}, "do": {"set": volume.air}})
        np.testing.assert_array_equal(frame(window), bitten)
        editor.apply({"where": "all", "do": "restore"})
        np.testing.assert_array_equal(editor.read(), original)


@pytest.mark.parametrize("dtype", KINDS)
def test_edits_are_drawn_rightly_after_the_scalar_range_has_changed(dtype, backend, show):
    volume = volume_of(dtype)
    window, original = show(volume), volume.voxels.copy()
    least, greatest = volume.scalars.GetRange()
    level = (least + greatest) // 2
    with attach(volume, window, backend) as editor:
        before = frame(window)
        editor.apply({"where": "all", "do": {"lower": level}})
        editor.write_back(notify=True)
        assert volume.scalars.GetRange() == (least, level)
        editor.apply(volume.bite())
        np.testing.assert_array_equal(frame(window), picture_of(dtype, volume.bitten(), show))
        editor.undo()
        editor.undo()
        editor.write_back(notify=True)
        assert volume.voxels.tobytes() == original.tobytes()
        np.testing.assert_array_equal(frame(window), before)


def test_filters_and_observers_hear_of_every_write_once(backend, show):
    volume, copy, heard = Volume("uint16"), vtkImageShiftScale(), []
    window, expected = show(volume), volume.bitten()
    copy.SetInputData(volume.image)
    copy.Update()
    with attach(volume, window, backend) as editor:

        def look(*_):
            # A host may draw at once, and call the editor.
            window.Render()
            heard.append(editor.can_undo)

        volume.image.AddObserver("ModifiedEvent", look)
        assert editor.write_back(notify=True) is None
        editor.apply(volume.bite())
        editor.write_back()
        assert heard == []
        assert editor.write_back(notify=True) is None
        editor.write_back(notify=True)
        assert heard == [True]
        assert editor.undo().changed > 0
    copy.Update()
    copied = test_vtk.vtk_to_numpy(copy.GetOutput().GetPointData().GetScalars())
    np.testing.assert_array_equal(copied, expected.ravel("F"))


@pytest.mark.parametrize("dtype", ["uint16", "int32"])
def test_the_host_can_be_told_within_a_gesture_and_while_hidden(dtype, backend, show):
    volume = volume_of(dtype)
    window, original = show(volume), volume.voxels.copy()
    with attach(volume, window, backend) as editor:
        before = frame(window)
        editor.begin()
        editor.update(volume.bite())
        volume.actor.VisibilityOff()
        editor.write_back(notify=True)
        assert editor.write_back(notify=True) is None
        with pytest.raises(voxcarve.TextureError, match="visible"):
            editor.cancel()
        volume.actor.VisibilityOn()
        editor.cancel()
        np.testing.assert_array_equal(frame(window), before)
        editor.write_back()
        np.testing.assert_array_equal(volume.voxels, original)


@pytest.mark.parametrize("dtype", ["uint16", "int32"])
def test_the_hosts_own_change_after_being_told_is_not_undone(dtype, backend, show):
    volume = volume_of(dtype)
    with attach(volume, show(volume), backend) as editor:
        editor.apply(volume.bite())
        editor.write_back(notify=True)
        volume.voxels[21, 15, 21] = 77
        volume.scalars.Modified()
        assert editor.undo().box is None
        np.testing.assert_array_equal(editor.read(), volume.voxels)


@pytest.mark.parametrize("dtype", ["uint16", "int16", "float64"])
def test_labels_are_painted_measured_and_undone(dtype, backend, show):
    volume = volume_of(dtype)
    with attach(volume, show(volume), backend) as editor:
        assert not editor.has_labels
        editor.add_labels()
        changes = editor.apply({"where": volume.bite()["where"], "do": {"paint": 5}})
        assert (changes.box, changes.changed) == (None, IN_BITE.sum())
        assert IN_BITE[changes.label_box.slices].sum() == IN_BITE.sum()
        assert editor.write_back() is None
        np.testing.assert_array_equal(editor.read_labels(), IN_BITE * 5)
        (row,) = editor.label_stats()
        assert (row["label"], row["voxels"]) == (5, IN_BITE.sum())
        assert row["mean"] == pytest.approx(volume.voxels[IN_BITE].mean())
        editor.apply({"where": {"label": 5}, "do": {"set": volume.air}})
        np.testing.assert_array_equal(editor.read(), volume.bitten())
        editor.undo()
        editor.undo()
        assert not editor.read_labels().any()


@pytest.mark.parametrize("renders_first", [False, True])
@pytest.mark.parametrize("replace", [upload_again, release, swap_image])
@pytest.mark.parametrize("dtype", ["uint16", "int32"])
def test_labels_outlast_an_upload(dtype, replace, renders_first, backend, show):
    volume = volume_of(dtype)
    window = show(volume)
    with attach(volume, window, backend) as editor, warnings.catch_warnings(action="error"):
        editor.add_labels()
        editor.apply({"where": volume.bite()["where"], "do": {"paint": 5}})
        replace(volume, window)
        if renders_first:
            window.Render()
        np.testing.assert_array_equal(editor.read_labels(), IN_BITE * 5)
        assert not editor.can_undo


def test_labels_go_with_a_warning_when_the_image_has_another_size(backend, show):
    volume = Volume("uint16")
    window = show(volume)
    with attach(volume, window, backend) as editor:
        editor.add_labels(IN_BITE.astype(np.uint8))
        volume.image.SetDimensions(2, 3, 4)
        set_voxels(volume, np.ones((2, 3, 4), np.float32))
        window.Render()
        with pytest.warns(voxcarve.vtk.EditsLostWarning, match="labels"):
            assert not editor.has_labels


def test_labels_go_with_a_warning_when_the_window_was_closed(backend, show):
    volume = Volume("uint16")
    window = show(volume)
    with attach(volume, window, backend) as editor:
        editor.add_labels(IN_BITE.astype(np.uint8))
        window.Finalize()
        window.Initialize()
        window.Render()
        before = frame(window)
        with pytest.warns(voxcarve.vtk.EditsLostWarning, match="labels"):
            assert not editor.has_labels
        np.testing.assert_array_equal(frame(window), before)


def test_the_callers_label_texture_stays_attached_after_an_upload(backend, show):
    volume, labels = Volume("uint8"), Volume("uint16")
    labels.voxels[...] = 0
    window = show(volume, labels)
    with attach(volume, window, backend) as editor:
        texture = voxcarve.vtk._drawn_texture(labels.mapper, window)
        editor.attach_labels(texture)
        volume.scalars.Modified()
        editor.apply({"where": IN_BITE, "do": {"paint": 9}})
    with voxcarve.Editor(texture, np.eye(4), backend="cpu") as reader:
        np.testing.assert_array_equal(reader.read(), IN_BITE * 9)
