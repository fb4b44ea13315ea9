"""The plugin in a real napari window, driven by xdotool."""

import gc
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import dask.array
import napari
import nibabel
import numpy as np
import pytest
from napari_user import (
    AIR,
    BALL,
    CENTRE,
    INDICES,
    ISO,
    PLACED,
    RADIUS,
    SHAPE,
    User,
    add_ball,
    add_labels,
    ball,
    loop,
    stroke,
)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A folder with what pip would write for the entry point of pyproject.toml."""
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    ((name, target),) = project["entry-points"]["napari.manifest"].items()
    folder = tmp_path_factory.mktemp("site")
    info = folder / "voxcarve-0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: 0\n")
    (info / "entry_points.txt").write_text(f"[napari.manifest]\n{name} = {target}\n")
    return folder


@pytest.fixture(scope="module")
def window(installed, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(installed)
        patch.setenv("NAPARI_CONFIG", str(tmp_path_factory.mktemp("napari") / "settings.yaml"))
        # Qt aborts at an exception in a slot, unless there is a hook.
        raised = []
        patch.setattr(sys, "excepthook", lambda kind, error, trace: raised.append(error))
        viewer = napari.Viewer(ndisplay=3)
        # napari collects garbage whenever a layer is removed, which is slow with all this alive.
        gc.freeze()
        yield User(viewer), raised
        gc.unfreeze()
        viewer.close()


@pytest.fixture
def user(window):
    user, raised = window
    user.form.brush_size.setValue(8)
    user.form.side.setCurrentText("Inside")
    yield user
    user.release()
    user.viewer.layers.clear()
    user.viewer.dims.ndisplay = 3
    user.viewer.scene.camera.perspective = 0
    user.viewer.scene.camera.angles = (0, 0, 0)
    errors = raised.copy()
    raised.clear()
    assert errors == []


def test_discovery_is_quiet_and_imports_no_host(installed):
    script = """
import sys, npe2, voxcarve
manager = npe2.PluginManager.instance()
manager.discover()
assert [w.display_name for w in manager["voxcarve"].contributions.widgets] == ["Volume editor"]
assert not {"voxcarve.napari", "napari.layers", "qtpy"} & set(sys.modules)
"""
    alone = "import sys, voxcarve; assert 'napari' not in sys.modules"
    path = os.pathsep.join([str(installed), *sys.path])
    for code in (script, alone):
        done = subprocess.run(
            [sys.executable, "-c", code],
            env={**os.environ, "PYTHONPATH": path},
            capture_output=True,
            text=True,
            check=False,
        )
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_the_manual_example_carves_a_scan(user, documented, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nibabel.save(nibabel.Nifti1Image(ball(), np.diag([-1, 1, 2, 1])), "ct.nii.gz")
    # The example gets the window that is open, and the test stands in for the event loop.
    monkeypatch.setattr(napari, "Viewer", lambda ndisplay: user.viewer)
    monkeypatch.setattr(napari, "run", lambda: None)
    names = {}
    exec(documented("napari"), names)  # noqa: S102
    user.click("Carve")
    user.drag(*stroke(user, names["layer"]))
    assert (names["layer"].data < ball()).any()


def test_a_stroke_is_one_step_in_the_layers_own_array(user):
    data = ball()
    layer = add_ball(user, data, **ISO)
    user.click("Carve")
    before, angles = user.picture(), user.viewer.scene.camera.angles
    uploads = []
    layer.events.set_data.connect(lambda: uploads.append(1))
    user.press(*stroke(user, layer))
    assert (data != ball()).any()
    user.release()
    carved = data.copy()
    assert f"Changed {(carved != ball()).sum():,} voxels" in user.reads()
    assert user.viewer.scene.camera.angles == angles
    user.key("ctrl+z")
    assert np.array_equal(data, ball())
    assert not user.button("Undo").isEnabled()
    user.key("ctrl+shift+z")
    assert np.array_equal(data, carved)
    user.click("Undo")
    assert np.array_equal(user.picture(), before)
    user.click("Redo")
    assert not np.array_equal(user.picture(), before)
    assert layer.data is data
    assert uploads == []
    user.assert_shows_the_array(layer)


@pytest.mark.parametrize(
    ("order", "perspective", "data"),
    [
        ((0, 1, 2), 0, ball(np.uint8, 0)),
        ((2, 0, 1), 0, np.asfortranarray(ball(np.float64))),
        ((1, 0, 2), 60, ball(">i4")[::-1]),
    ],
)
@pytest.mark.filterwarnings("ignore:Non-orthogonal slicing")
def test_tools_land_under_the_pointer_however_the_layer_lies(user, order, perspective, data):
    layer = add_ball(user, data, **ISO, **PLACED)
    original = data.copy()
    user.viewer.dims.order = order
    user.viewer.scene.camera.angles = (20, -35, 50)
    user.viewer.scene.camera.perspective = perspective
    drawn = user.on_screen(layer, INDICES)
    aim = user.pixel(layer) + np.array([22, -14])
    under = (np.linalg.norm(drawn[..., :2] - aim, axis=-1) < 3) & (original == 200)
    nearest = INDICES[under][drawn[under][:, 2].argmin()]

    user.click("Carve")
    user.drag(aim)
    reach = np.array([layer.data_to_world(voxel) for voxel in INDICES[data != original]])
    reach = np.linalg.norm(reach - layer.data_to_world(nearest), axis=1)
    assert reach.min() < 1.5
    assert 2.5 < reach.max() < 5.5
    user.assert_shows_the_array(layer)
    user.key("ctrl+z")

    user.click("Scissors")
    user.drag(*loop(aim, 25))
    distance = np.abs(drawn[..., :2] - aim).max(axis=-1)
    assert (data[distance < 23.5] == original.min()).all()
    assert np.array_equal(data[distance > 26.5], original[distance > 26.5])
    assert (data != original).any()
    user.assert_shows_the_array(layer)


def test_layers_in_other_units_and_in_a_viewer_with_more_axes(user):
    user.viewer.add_image(np.zeros((2, 2, 2, 2)), units="um", visible=False)
    layer = add_ball(user, **ISO, units="mm", scale=(0.002,) * 3, translate=(0, 0.01, 0.02))
    user.viewer.reset_view()
    user.click("Carve")
    user.drag(user.pixel(layer))
    assert np.allclose(INDICES[layer.data != ball()].mean(axis=0)[1:], CENTRE[1:], atol=0.6)
    user.assert_shows_the_array(layer)


def test_the_brush_does_not_dig_while_it_lingers_or_bridge_a_gap(user):
    data = np.full(SHAPE, AIR, np.int16)
    data[:8] = 200
    data[30:, :, :28] = 200
    original = data.copy()
    layer = add_ball(user, data)
    user.click("Carve")
    left, right = user.pixel(layer, (20, 24, 20)), user.pixel(layer, (20, 24, 36))
    data[15:23] = 0
    user.drag(left, right, left, right)
    depths = set(INDICES[data < original][:, 0])
    assert {7, 39} <= depths <= {3, 4, 5, 6, 7, 35, 36, 37, 38, 39}
    assert (data[15:23] == 0).all()


@pytest.mark.parametrize(
    ("options", "depth"),
    [
        ({"rendering": "mip", "contrast_limits": (0, 1000)}, 10),
        ({"rendering": "mip", "contrast_limits": (0, 200)}, 30),
        ({"rendering": "translucent", "contrast_limits": (300, 1000)}, 10),
        (ISO, 30),
        (
            {
                **ISO,
                "experimental_clipping_planes": [{"position": (20, 0, 0), "normal": (-1, 0, 0)}],
            },
            10,
        ),
        ({**ISO, "depiction": "plane", "plane": {"position": (10, 0, 0), "normal": (1, 0, 0)}}, 10),
    ],
)
def test_the_brush_takes_what_is_seen(user, options, depth):
    data = np.zeros(SHAPE, np.int16)
    data[10] = 1000
    data[30] = 200
    original = data.copy()
    layer = add_ball(user, data, **options)
    user.click("Carve")
    user.drag(user.pixel(layer))
    assert set(INDICES[data != original][:, 0]) == {depth}


@pytest.mark.parametrize("tool", ["Carve", "Scissors"])
def test_escape_cancels_a_drag(user, tool):
    layer = add_ball(user)
    user.click(tool)
    user.press(*loop(user.pixel(layer), 25))
    user.key("Escape")
    user.move(user.pixel(layer))
    user.release()
    assert np.array_equal(layer.data, ball())
    assert "Cancelled" in user.reads()
    assert not user.button("Undo").isEnabled()
    assert layer.mouse_zoom


def test_scissors_remove_the_outside_of_a_loop_but_not_of_a_line(user):
    layer = add_ball(user)
    middle = user.pixel(layer)
    user.click("Scissors")
    user.form.side.setCurrentText("Outside")
    user.drag(middle, middle + 20, middle + 40)
    assert np.array_equal(layer.data, ball())
    user.drag(*loop(middle, 25))
    distance = np.abs(user.on_screen(layer, INDICES)[..., :2] - middle).max(axis=-1)
    assert (layer.data[distance > 26.5] == AIR).all()
    assert np.array_equal(layer.data[distance < 23.5], ball()[distance < 23.5])


def test_space_lends_the_mouse_to_the_camera(user):
    layer = add_ball(user)
    user.click("Carve")
    user.drag((5, 5))
    user.xdotool("keydown", "space")
    user.drag(*stroke(user, layer))
    user.xdotool("keyup", "space")
    assert not np.allclose(user.viewer.scene.camera.angles, 0)
    assert np.array_equal(layer.data, ball())
    user.drag(*stroke(user, layer))
    assert (layer.data != ball()).any()


def test_a_threshold_previews_until_it_is_applied(user):
    original = INDICES.sum(axis=-1).astype(np.float32)
    original[0, 0, 0] = np.nan
    layer = user.viewer.add_image(original.copy())
    user.click("Threshold")
    assert np.array_equal(layer.data, original, equal_nan=True)
    slider = user.form.kept
    user.drag((6, slider.height() / 2), (slider.width() / 2, slider.height() / 2), widget=slider)
    low = user.form.low.value()
    assert 50 < low < 90
    assert np.array_equal(layer.data, np.where(original < low, 1, original), equal_nan=True)
    user.key("Escape")
    assert np.array_equal(layer.data, original, equal_nan=True)

    for low in (100, 30):
        user.form.low.setValue(low)
        user.settle()
    user.form.high.setValue(120)
    user.click("Apply")
    expected = np.where((original < 30) | (original > 120), 1, original)
    user.form.low.setValue(60)
    user.click("Move")
    assert np.array_equal(layer.data, expected, equal_nan=True)
    user.click("Undo")
    assert np.array_equal(layer.data, original, equal_nan=True)


@pytest.mark.parametrize(("dtype", "label"), [(np.uint8, 3), (np.int64, 70_000)])
def test_paint_lies_on_the_image_and_erases(user, dtype, label):
    image = add_ball(user)
    labels = add_labels(user, np.zeros(SHAPE, dtype))
    labels.selected_label = label
    user.click("Paint")
    before = user.picture()
    uploads = []
    labels.events.set_data.connect(lambda: uploads.append(1))
    user.drag(*stroke(user, image))
    assert set(np.unique(labels.data)) == {0, label}
    painted = INDICES[labels.data != 0]
    assert (np.abs(np.linalg.norm(painted - CENTRE, axis=1) - RADIUS) < 5).all()
    assert (painted[:, 0] > CENTRE[0]).all()
    user.click("Erase")
    user.drag(user.pixel(image))
    assert 0 < np.count_nonzero(labels.data) < len(painted)
    user.click("Move")
    assert uploads == []
    assert not np.array_equal(user.picture(), before)
    user.assert_shows_the_array(labels)
    assert np.array_equal(image.data, ball())


def test_paint_preserves_labels_and_refuses_one_that_does_not_fit(user):
    original = (BALL & (INDICES[..., 2] < CENTRE[2])).astype(np.uint8)
    add_ball(user)
    labels = add_labels(user, original.copy().view(np.int8))
    labels.preserve_labels = True
    user.click("Paint")
    labels._selected_label = 200
    user.drag(*stroke(user, labels))
    assert "go from 0 to 127" in user.reads()
    assert np.array_equal(labels.data, original)
    labels.selected_label = 2
    user.drag(*stroke(user, labels))
    assert np.array_equal(labels.data == 1, original)
    assert (labels.data == 2).any()


def test_naparis_new_labels_lie_on_the_image_and_negative_ones_are_refused(user):
    image = add_ball(user, scale=(1.5, 1, 1), translate=(3, 4, 5))
    user.viewer._new_labels()
    labels = user.viewer.layers[-1]
    user.click("Paint")
    user.drag(user.pixel(image))
    assert labels.data[35, 24, 28] == 1
    labels.data = np.full(SHAPE, -1, np.int8)
    user.click("Paint")
    assert "-1" in user.reads()
    assert user.button("Move").isChecked()


def test_seeds_drawn_on_a_slice_grow_into_the_ball(user):
    noise = np.random.default_rng(1).integers(-20, 20, SHAPE, np.int16)
    image = add_ball(user, ball() + noise, scale=(1.2, 1, 1))
    labels = add_labels(user, np.zeros(SHAPE, np.int32), scale=(1.2, 1, 1))
    user.viewer.dims.ndisplay = 2
    user.viewer.dims.order = (1, 0, 2)
    user.viewer.dims.set_point(1, 22)
    user.viewer.reset_view()
    user.click("Seeds")
    user.click("Grow from seeds")
    assert "seeds" in user.panel._status.text()
    user.drag(user.pixel(image, (20, 22, 22)), user.pixel(image, (20, 22, 34)))
    assert np.allclose(INDICES[labels.data == 1].mean(axis=0), (20, 22, 28), atol=0.3)
    labels.selected_label = 2
    user.drag(user.pixel(image, (4, 22, 4)), user.pixel(image, (36, 22, 4)))
    seeds = labels.data.copy()
    assert set(INDICES[seeds != 0][:, 1]) == {22}
    user.form.background.setValue(2)
    user.click("Grow from seeds")
    assert np.count_nonzero(labels.data != BALL) < 0.01 * BALL.sum()
    user.assert_shows_the_array(labels)
    user.click("Undo")
    assert np.array_equal(labels.data, seeds)


@pytest.mark.filterwarnings("ignore:Non-orthogonal slicing")
def test_scissors_cut_only_the_shown_slice_of_an_oblique_layer(user):
    layer = add_ball(user, rotate=(10, 5, 30), translate=(3, 4, 5))
    user.viewer.dims.ndisplay = 2
    user.viewer.dims.set_point(0, 21)
    user.viewer.reset_view()
    shown = round(layer._data_slice.point[0])
    user.click("Scissors")
    user.drag(*loop(user.pixel(layer), 25))
    cut = INDICES[layer.data != ball()]
    assert set(cut[:, 0]) == {shown}
    assert np.allclose(cut.mean(axis=0)[1:], CENTRE[1:], atol=0.5)


def test_naparis_own_paint_survives_and_undoes_in_order(user):
    add_ball(user)
    labels = add_labels(user, np.zeros(SHAPE, np.uint16))
    user.click("Paint")
    user.drag(*stroke(user, labels))
    ours = labels.data.copy()
    labels.mode = "paint"
    assert user.button("Move").isChecked()
    labels.paint((35, 24, 28), 7)
    user.key("ctrl+z")
    assert np.array_equal(labels.data, ours)
    user.key("ctrl+shift+z")
    both = labels.data.copy()
    user.click("Paint")
    user.drag(user.pixel(labels, (20, 34, 28)))
    assert (labels.data != both).any()
    assert (labels.data == 7).any()
    for expected in (both, ours, 0):
        user.key("ctrl+z")
        assert (labels.data == expected).all()
    # After its own brush cursor, napari 0.10 crashes if it removes a layer in another GL context.
    user.canvas.native.makeCurrent()
    user.viewer.layers.clear()


@pytest.mark.parametrize("way", ["in place", "replaced", "stretched"])
def test_other_changes_to_an_image_are_kept(user, way):
    layer = add_ball(user)
    user.click("Carve")
    user.drag(*stroke(user, layer))
    if way == "in place":
        layer.data[layer.data == 200] = 300
    elif way == "replaced":
        layer.data = ball(np.float32)[:, :40]
        user.click("Carve")
    else:
        layer.scale = (1, 1, 1.3)
    theirs = layer.data.copy()
    user.drag(user.pixel(layer, (20, 30, 28)))
    assert (layer.data != theirs).any()
    assert (layer.data[layer.data != theirs] == AIR).all()
    user.key("ctrl+z")
    user.key("ctrl+z")
    assert np.array_equal(layer.data, theirs)
    assert (
        "no longer be undone" in napari.utils.notifications.notification_manager.records[-1].message
    )


def test_moving_a_layer_keeps_its_history(user):
    layer = add_ball(user)
    user.click("Carve")
    user.drag(user.pixel(layer))
    layer.translate = (0, 5, 5)
    layer.rotate = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
    user.viewer.reset_view()
    user.drag(user.pixel(layer, (20, 24, 36)))
    assert layer.data[32, 24, 36] == AIR
    user.key("ctrl+z")
    user.key("ctrl+z")
    assert np.array_equal(layer.data, ball())


def test_a_write_during_a_preview_outlasts_it(user):
    layer = add_ball(user)
    user.click("Threshold")
    user.form.high.setValue(0)
    user.settle()
    assert (layer.data == AIR).all()
    layer.data[20, 24, 28] = 5
    user.click("Move")
    expected = ball()
    expected[20, 24, 28] = 5
    assert np.array_equal(layer.data, expected)


@pytest.mark.parametrize("interruption", ["removed", "replaced", "2D", "closed"])
def test_an_interrupted_stroke_is_taken_back(user, interruption):
    data = ball()
    layer = add_ball(user, data)
    callbacks = list(user.viewer.mouse_drag_callbacks)
    pixels = stroke(user, layer)
    user.click("Carve")
    user.press(*pixels[:2])
    assert (data != ball()).any()
    if interruption == "removed":
        user.viewer.layers.remove(layer)
        assert user.panel._editors == {}
    elif interruption == "replaced":
        layer.data = ball()
    elif interruption == "2D":
        user.viewer.dims.ndisplay = 2
    else:
        user.dock.hide()
        assert (layer.keymap, user.viewer.mouse_drag_callbacks) == ({}, callbacks)
        assert (layer.mouse_pan, layer.cursor) == (True, "standard")
        user.dock.show()
    user.move(pixels[2])
    user.release()
    assert np.array_equal(data, ball())
    assert np.array_equal(layer.data, ball())
    assert layer.mouse_zoom


def test_a_refresh_stands_in_when_private_names_move(user, monkeypatch):
    layer = add_ball(user, **ISO)
    pixels = stroke(user, layer)
    user.click("Carve")
    before = user.picture()
    refreshes = []
    layer.events.set_data.connect(lambda: refreshes.append(1))
    with monkeypatch.context() as patch:
        patch.delattr("napari._vispy.utils.gl.fix_data_dtype")
        user.drag(*pixels)
    user.click("Move")
    assert refreshes
    assert not np.array_equal(user.picture(), before)
    user.assert_shows_the_array(layer)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([ball(), ball()[::2, ::2, ::2]], "is multiscale"),
        (dask.array.from_array(ball()), "holds a dask array"),
        (np.broadcast_to(ball(), SHAPE), "is read-only"),
        (np.zeros((*SHAPE, 3), np.uint8), "is RGB"),
        (np.zeros((2, *SHAPE), np.uint8), "has 4 axes"),
        (BALL, "holds bool voxels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_edited_is_refused_with_its_cause(user, data, cause):
    layer = user.viewer.add_image(data)
    assert cause in user.reads()
    user.click("Carve")
    assert user.button("Move").isChecked()
    assert layer.mouse_pan
