"""Real drags on a real PyVista window. The display needs no window manager."""

import subprocess
import sys
import time

import nibabel
import numpy as np
import pytest
import pyvista

import voxcarve
from voxcarve.vtk import add_tools

SHAPE = (40, 40, 40)
OFFSETS = np.moveaxis(np.indices(SHAPE), 0, -1) - 19.5
IN_BALL = np.linalg.norm(OFFSETS, axis=-1) <= 16
VALUES = {"uint8": (3, 250), "int16": (-1000, 3000), "int32": (-7, 100_001), "float64": (0.1, 0.7)}
SIZE = 150
# The camera of `look_down` shows 50 voxels across the window.
PIXELS_PER_VOXEL = SIZE / 50


def ball(dtype):
    air, solid = VALUES[dtype]
    return np.asfortranarray(np.where(IN_BALL, solid, air), dtype)


def grid_of(voxels):
    grid = pyvista.ImageData(dimensions=SHAPE, origin=(-19.5, -19.5, -19.5))
    grid["density"] = voxels.ravel(order="F")
    return grid


def xdotool(words):
    subprocess.run(["xdotool", *words.split()], check=True, timeout=60)


def wait_for(condition, plotter):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "the window did not respond"
        plotter.iren.process_events()
        time.sleep(0.005)


class Hand:
    """Works a plotter's window, which is at the screen's corner. Places are in voxels."""

    def __init__(self, plotter):
        self.plotter = plotter
        self.has_caught_up = False
        interactor = plotter.iren.interactor
        # A style that is turning the camera keeps events from all but passive observers.
        observer = interactor.AddObserver("KeyPressEvent", self.note_key)
        interactor.GetCommand(observer).PassiveObserverOn()

    def note_key(self, interactor, _event):
        self.has_caught_up = interactor.GetKeySym() == "F8"

    def do(self, words):
        """Events keep their order, so all have been handled once a last key has."""
        self.has_caught_up = False
        xdotool(f"{words} key F8")
        wait_for(lambda: self.has_caught_up, self.plotter)

    def move(self, x, y):
        across = round(SIZE / 2 + x * PIXELS_PER_VOXEL)
        down = round(SIZE / 2 - y * PIXELS_PER_VOXEL)
        self.do(f"mousemove {across} {down}")

    def hold(self, *places):
        self.move(*places[0])
        self.do("mousedown 1")
        for place in places[1:]:
            self.move(*place)

    def drag(self, *places):
        self.hold(*places)
        self.do("mouseup 1")

    def picture(self):
        """With the pointer off the volume, so that there is no ring."""
        self.move(-23, -23)
        return self.plotter.screenshot()


def look_down(plotter):
    plotter.camera_position = [(0, 0, 100), (0, 0, 0), (0, 1, 0)]
    plotter.camera.parallel_projection = True
    plotter.camera.parallel_scale = SIZE / PIXELS_PER_VOXEL / 2


@pytest.fixture
def plotter():
    plotter = pyvista.Plotter(off_screen=False, window_size=(SIZE, SIZE))
    yield plotter
    xdotool("mouseup 1")
    plotter.close()


def show(plotter):
    look_down(plotter)
    plotter.show(interactive_update=True)
    return Hand(plotter)


@pytest.mark.parametrize("dtype", VALUES)
def test_brush_scissors_and_undo(dtype, backend, plotter, caplog):
    original = ball(dtype)
    grid = grid_of(original.copy(order="F"))
    plotter.add_volume(grid, shade=True, show_scalar_bar=False)
    tools = add_tools(plotter, radius_mm=4, hint=False, backend=backend)
    hand = show(plotter)
    whole = hand.picture()

    hand.drag((-8, 0), (0, 0), (8, 0))
    brushed = tools.voxels
    x, y, z = OFFSETS[brushed != original].T
    assert (x.min(), x.max()) == pytest.approx((-11.5, 11.5), abs=1)
    assert (y.min(), y.max()) == (-3.5, 3.5)
    assert z.min() > 8
    assert (hand.picture() != whole).any(axis=-1).sum() > 500

    hand.do("key k")
    hand.drag((-5, 5), (5, 5), (5, 12), (-5, 12))
    in_outline = (abs(OFFSETS[..., 0]) < 5) & (abs(OFFSETS[..., 1] - 8.5) < 3.5)
    expected = np.where(in_outline, original.min(), brushed)
    np.testing.assert_array_equal(tools.voxels, expected)
    picture = hand.picture()
    assert (picture[43:57, 65:85] == picture[0, 0]).all()

    hand.do("key ctrl+z key ctrl+z")
    np.testing.assert_array_equal(tools.voxels, original)
    np.testing.assert_array_equal(hand.picture(), whole)
    hand.do("key ctrl+y key ctrl+y")
    plotter.close()
    np.testing.assert_array_equal(tools.voxels, expected, strict=True)
    np.testing.assert_array_equal(grid["density"], expected.ravel(order="F"))
    assert caplog.text == ""


def test_the_ring_escape_and_the_camera(backend, plotter):
    plotter.add_volume(grid_of(ball("uint8")), cmap="Greens", show_scalar_bar=False)
    hand = show(plotter)
    tools = add_tools(plotter, radius_mm=4, backend=backend)
    hand.move(0, 0)
    hand.do("key bracketright")
    red, green, _ = plotter.screenshot().astype(int).T
    radii = np.linalg.norm(np.argwhere(red > green + 100) - SIZE / 2, axis=1)
    assert radii.mean() == pytest.approx(5 * PIXELS_PER_VOXEL, abs=1)

    hand.hold((0, 0), (5, 0))
    assert (tools.editor.read() != ball("uint8")).any()
    hand.do("key Escape")
    hand.move(5, 5)
    hand.do("mouseup 1")
    assert plotter.camera.position == (0, 0, 100)

    hand.drag((-22, -22), (0, 0))
    assert plotter.camera.position != (0, 0, 100)
    look_down(plotter)
    hand.do("keydown alt")
    hand.drag((0, 0), (5, 5))
    hand.do("keyup alt")
    assert plotter.camera.position != (0, 0, 100)
    np.testing.assert_array_equal(tools.editor.read(), ball("uint8"))


def test_a_hand_that_is_quicker_than_the_window_carves_only_where_it_pressed(backend, plotter):
    plotter.add_volume(grid_of(ball("uint8")), show_scalar_bar=False)
    tools = add_tools(plotter, radius_mm=3, backend=backend)
    hand = show(plotter)
    hand.move(-10, 0)
    hand.do("mousedown 1 mousemove 60 75 mouseup 1 mousemove 110 75")
    x = OFFSETS[tools.voxels != ball("uint8")][:, 0]
    assert x.max() == pytest.approx(-2.5, abs=1)


def test_pyvista_goes_on_working_with_the_new_mapper(backend, plotter):
    actor = plotter.add_volume(grid_of(ball("int16")), shade=True, clim=(-1000, 2000))
    hand = show(plotter)
    before = hand.picture()
    tools = add_tools(plotter, hint=False, backend=backend)
    np.testing.assert_array_equal(hand.picture(), before)
    assert plotter.mapper is actor.mapper
    assert actor.mapper.scalar_range == (-1000, 2000)
    assert actor.mapper.dataset.dimensions == SHAPE

    plotter.add_volume_clip_plane(actor, normal="-z", origin=(0, 0, 0), assign_to_axis=None)
    plotter.clear_plane_widgets()
    look_down(plotter)
    hand.drag((0, 0))
    z = OFFSETS[tools.voxels != ball("int16")][:, 2]
    assert z.max() == -0.5


def test_a_slider_keeps_its_drags(backend, plotter):
    plotter.add_volume(grid_of(ball("uint8")), show_scalar_bar=False)
    values = []
    plotter.add_slider_widget(values.append, (0, 10), value=5, pointa=(0.1, 0.5), pointb=(0.9, 0.5))
    tools = add_tools(plotter, backend=backend)
    show(plotter).drag((0, 0), (10, 0))
    assert values[-1] == pytest.approx(7.5, abs=0.5)
    np.testing.assert_array_equal(tools.voxels, ball("uint8"))


CLEAR_FRONT = {
    "where": {"box": {"min_mm": [0, 0, 30], "max_mm": [50, 50, 50]}},
    "do": {"set": 3},
}


def test_what_pyvista_copied_is_edited_and_the_original_is_not(backend, plotter):
    cells = pyvista.ImageData(dimensions=np.add(SHAPE, 1))
    cells.cell_data["density"] = ball("uint8").ravel(order="F")
    c_order = np.ascontiguousarray(ball("uint8"))
    actors = [plotter.add_volume(data) for data in (cells, c_order)]
    with pytest.raises(ValueError, match="2 volumes"):
        add_tools(plotter)
    for actor in actors:
        tools = add_tools(plotter, volume=actor, backend=backend)
        expected = tools.voxels
        expected[..., 30:] = 3
        assert tools.editor.apply(CLEAR_FRONT).changed > 0
    plotter.close()
    np.testing.assert_array_equal(tools.voxels, expected)
    np.testing.assert_array_equal(c_order, ball("uint8"))
    np.testing.assert_array_equal(cells["density"], ball("uint8").ravel(order="F"))
    with pytest.raises(voxcarve.Error, match="closed"):
        add_tools(plotter)


@pytest.mark.parametrize("host_observes_exit", [False, True])
def test_subplots_have_their_own_tools_and_quitting_loses_nothing(host_observes_exit, backend):
    plotter = pyvista.Plotter(off_screen=False, window_size=(SIZE, SIZE), shape=(1, 2))
    arrays, tools = [ball("uint8"), ball("uint8")], []
    for column, array in enumerate(arrays):
        plotter.subplot(0, column)
        actor = plotter.add_volume(array, show_scalar_bar=False)
        tools.append(add_tools(plotter, volume=actor, backend=backend))
    interactor = plotter.iren.interactor
    if host_observes_exit:
        interactor.AddObserver("ExitEvent", lambda *_: interactor.TerminateApp())
    plotter.show(interactive_update=True)
    Hand(plotter).do("mousemove 112 75 click 1 mousemove 37 75 key k")
    assert [each.tool for each in tools] == ["scissors", "brush"]
    assert [(array != ball("uint8")).any() for array in arrays] == [False, True]

    tools[0].editor.apply(CLEAR_FRONT)
    xdotool("key q")
    wait_for(interactor.GetDone, plotter)
    assert (arrays[0][..., 30:] == 3).all()
    plotter.close()


def test_a_read_only_array_is_not_written(backend, plotter, tmp_path):
    np.save(tmp_path / "ball.npy", ball("uint8"))
    mapped = np.load(tmp_path / "ball.npy", mmap_mode="r")
    plotter.add_volume(mapped)
    tools = add_tools(plotter, backend=backend)
    tools.editor.apply(CLEAR_FRONT)
    assert (tools.voxels[..., 30:] == 3).all()
    np.testing.assert_array_equal(mapped, ball("uint8"))


def test_the_manuals_example_saves_what_was_carved(documented, tmp_path):
    affine = np.diag([-1.0, 1.5, 2.0, 1.0])
    nibabel.save(nibabel.Nifti1Image(ball("int16"), affine), tmp_path / "ct.nii.gz")
    script = f"import pyvista\npyvista.global_theme.window_size = [{SIZE}, {SIZE}]\n"
    # The title comes once `show` has drawn the window.
    script += documented("PyVista").replace("plotter.show()", "plotter.show(title='Carving')")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, **pipes) as example:
        try:
            xdotool("search --sync --name ^Carving$")
            xdotool("mousemove 70 75 mousedown 1 mousemove 80 75 mouseup 1 key q")
            _, errors = example.communicate(timeout=60)
        finally:
            example.kill()
    assert (example.returncode, errors) == (0, b"")
    carved = nibabel.load(tmp_path / "carved.nii.gz").get_fdata()
    is_changed = carved != ball("int16")
    assert 20 < is_changed.sum() < 500
    assert (carved[is_changed] == -1000).all()
