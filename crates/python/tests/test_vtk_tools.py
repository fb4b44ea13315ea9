import gc

import numpy as np
import pytest
from vtk_scene import (
    CORNER,
    IN_BALL,
    MIDDLE,
    POSITIONS,
    SQUARE,
    VALUES,
    Scene,
    make_volume,
    set_opacity,
)
from vtkmodules.vtkCommonDataModel import vtkPlane
from vtkmodules.vtkCommonTransforms import vtkTransform
from vtkmodules.vtkRenderingCore import (
    vtkVolume,
)
from vtkmodules.vtkRenderingOpenGL2 import vtkEGLRenderWindow
from vtkmodules.vtkRenderingVolume import vtkGPUVolumeRayCastMapper
from vtkmodules.vtkRenderingVolumeOpenGL2 import vtkSmartVolumeMapper

import voxcarve
from voxcarve.vtk import add_tools


@pytest.fixture
def make_scene(backend):
    scenes = []

    def make_scene(*arguments, **options):
        scenes.append(Scene(backend, *arguments, **options))
        return scenes[-1]

    yield make_scene
    for scene in scenes:
        if scene.tools:
            scene.tools.close()
        scene.window.Finalize()


@pytest.fixture
def scene(make_scene):
    return make_scene()


@pytest.mark.parametrize("dtype", VALUES)
def test_a_click_bites_the_surface_and_keys_undo_and_redo_it(dtype, make_scene):
    scene = make_scene(dtype)
    tools = scene.add_tools()
    assert tools.fill == scene.air
    before = scene.shown()
    scene.drag(MIDDLE)
    scene.assert_bitten_at((0, 0, 18))
    assert (scene.voxels[scene.carved()] == scene.air).all()
    scene.send("MouseMoveEvent", CORNER)
    bitten, after = tools.voxels, scene.shown()
    assert (after != before).any(axis=-1).sum() > 100

    scene.key("z", control=True)
    np.testing.assert_array_equal(scene.voxels, scene.original)
    np.testing.assert_array_equal(scene.shown(), before)
    scene.key("y", control=True)
    np.testing.assert_array_equal(scene.voxels, bitten)
    tools.undo()
    scene.key("Z", control=True, shift=True)
    np.testing.assert_array_equal(scene.shown(), after)


def test_a_drag_stays_on_the_old_surface_and_the_next_goes_deeper(scene):
    tools = scene.add_tools()
    scene.drag(*[MIDDLE, (81, 60)] * 10)
    scene.assert_bitten_at((0, 0, 18))
    scene.original = tools.voxels
    scene.drag(MIDDLE)
    scene.assert_bitten_at((0, 0, 12.5), within=scene.original == scene.solid)


def test_edits_made_on_the_editor_are_picked_and_kept(scene):
    tools = scene.add_tools()
    front = {"half_space": {"point_mm": [0, 0, 4], "normal": [0, 0, 1]}}
    tools.editor.apply({"where": front, "do": {"set": scene.air}})
    scene.original[POSITIONS[..., 2] >= 4] = scene.air
    scene.drag(MIDDLE)
    scene.assert_bitten_at((0, 0, 4), within=scene.original == scene.solid)
    tools.editor.apply({"where": "all", "do": {"set": 7}})
    tools.close()
    assert (scene.voxels == 7).all()


def test_a_quick_stroke_follows_the_curve_and_is_one_step(scene):
    tools = scene.add_tools(radius_mm=3)
    scene.drag((50, 60), (110, 60))
    depths = 18 - np.linalg.norm(POSITIONS[scene.carved()], axis=-1)
    assert depths.max() < 4
    assert scene.carved()[np.linalg.norm(POSITIONS - (0, 0, 17), axis=-1) < 1].all()
    tools.undo()
    assert not scene.carved().any()


@pytest.mark.parametrize("tool", ["brush", "scissors"])
def test_a_move_that_is_reported_late_carves_nothing(tool, scene):
    tools = scene.add_tools(tool=tool)
    scene.drag(*SQUARE)
    expected = tools.voxels
    tools.undo()
    scene.hold(*SQUARE[:-1], (20, 40))
    scene.send("LeftButtonReleaseEvent", SQUARE[-1])
    np.testing.assert_array_equal(scene.voxels, expected)


def test_a_stroke_over_a_cliff_does_not_bore_down_it(scene):
    x, _, z = np.moveaxis(POSITIONS, -1, 0)
    scene.voxels[(x > 0) & (z > -10)] = scene.air
    scene.original = scene.voxels.copy()
    scene.camera.ParallelProjectionOn()
    scene.add_tools(radius_mm=3)
    scene.drag((71, 60), (92, 60))
    assert scene.carved()[z > 10].any()
    assert scene.carved()[z < -10].any()
    assert not scene.carved()[abs(z - 3) < 5].any()


def move(volume):
    transform = vtkTransform()
    transform.Translate(6, -3, 10)
    transform.RotateWXYZ(70, 1, 2, 3)
    transform.Scale(0.8, 0.8, -0.8)
    volume.SetUserMatrix(transform.GetMatrix())


@pytest.mark.parametrize("is_parallel", [False, True])
@pytest.mark.parametrize("moves_later", [False, True])
def test_picks_follow_the_actor_the_viewport_and_the_projection(is_parallel, moves_later, scene):
    scene.renderer.SetViewport(0.3, 0.1, 1, 0.9)
    scene.camera.SetParallelProjection(is_parallel)
    if moves_later:
        scene.add_tools()
        move(scene.volume)
    else:
        move(scene.volume)
        scene.add_tools()
    on_surface = np.add((6, -3, 10), np.multiply(0.8 * 18, (0.48, 0.36, 0.8)))
    scene.click_on(on_surface)
    scene.assert_bitten_at(on_surface)


def clip(mapper):
    plane = vtkPlane()
    plane.SetOrigin(0, 0, 5)
    plane.SetNormal(0, 0, -1)
    mapper.AddClippingPlane(plane)


def crop(mapper):
    mapper.CroppingOn()
    mapper.SetCroppingRegionPlanes(-30, 30, -30, 30, -30, 5)


@pytest.mark.parametrize("hide", [clip, crop])
def test_what_is_clipped_is_neither_picked_nor_carved(hide, scene):
    hide(scene.volume.GetMapper())
    scene.add_tools()
    is_shown = IN_BALL & (POSITIONS[..., 2] <= 5)
    scene.drag(MIDDLE)
    scene.assert_bitten_at((0, 0, 5), within=is_shown)
    scene.key("k")
    scene.drag((1, 1), (158, 1), (158, 118), (1, 118))
    np.testing.assert_array_equal(scene.carved(), is_shown)


def test_the_opacity_decides_what_is_picked(scene):
    in_core = np.linalg.norm(POSITIONS, axis=-1) <= 8
    scene.voxels[IN_BALL & ~in_core] = 100
    scene.original = scene.voxels.copy()
    tools = scene.add_tools()
    for shell, surface in [(0.01, 8), (1, 18)]:
        set_opacity(scene.volume, (3, 0), (100, shell), (250, 1))
        scene.drag(MIDDLE)
        scene.assert_bitten_at((0, 0, surface))
        tools.undo()


def test_a_maximum_projection_picks_the_brightest(scene):
    scene.voxels[np.linalg.norm(POSITIONS - (0, 0, -9), axis=-1) > 1.5] //= 2
    scene.original = scene.voxels.copy()
    scene.volume.GetMapper().SetBlendModeToMaximumIntensity()
    scene.add_tools()
    scene.drag(MIDDLE)
    scene.assert_bitten_at((0, 0, -8.5))


def test_an_isosurface_is_picked_behind_opaque_values(scene):
    scene.voxels[IN_BALL & (POSITIONS[..., 2] > 4)] = 150
    scene.original = scene.voxels.copy()
    scene.volume.GetMapper().SetBlendModeToIsoSurface()
    scene.volume.GetProperty().GetIsoSurfaceValues().SetValue(0, 200)
    scene.add_tools()
    scene.drag(MIDDLE)
    scene.assert_bitten_at((0, 0, 4.5))


@pytest.mark.parametrize("is_parallel", [False, True])
def test_scissors_draw_an_outline_and_cut_inside_it(is_parallel, scene):
    scene.renderer.SetViewport(0.1, 0.05, 1, 1)
    scene.camera.SetParallelProjection(is_parallel)
    scene.volume.SetOrientation(10, 20, 30)
    scene.add_tools(tool="scissors")
    before = scene.shown()
    renders = []
    scene.renderer.AddObserver("StartEvent", lambda *_: renders.append(1))
    scene.hold(*SQUARE)
    # A slow render would lose the moves that come meanwhile.
    assert not renders
    assert (scene.shown() != before).any(axis=-1).sum() == len(scene.cursor())
    np.testing.assert_allclose(scene.cursor().min(axis=0), SQUARE[0], atol=1)
    np.testing.assert_allclose(scene.cursor().max(axis=0), SQUARE[2], atol=1)
    assert not scene.carved().any()
    scene.send("LeftButtonReleaseEvent", SQUARE[-1])
    pixels = np.array([scene.pixel_of(point) for point in scene.world()[IN_BALL]])
    margins = np.minimum(pixels - SQUARE[0], SQUARE[2] - pixels).min(axis=1)
    is_clear = abs(margins) > 1e-3
    np.testing.assert_array_equal(scene.carved()[IN_BALL][is_clear], margins[is_clear] > 0)
    assert not scene.shown()[55:75, 75:90].any()
    assert len(scene.cursor()) == 0


@pytest.mark.parametrize("is_parallel", [False, True])
def test_the_ring_has_the_size_of_the_brush(is_parallel, scene):
    scene.camera.SetParallelProjection(is_parallel)
    tools = scene.add_tools(radius_mm=8)
    scene.send("MouseMoveEvent", MIDDLE)
    for key, radius in [("bracketright", 10), ("bracketleft", 8)]:
        scene.key(key)
        assert tools.radius_mm == pytest.approx(radius)
        expected = scene.pixel_of((radius, 0, 18))[0] - scene.pixel_of((0, 0, 18))[0]
        radii = np.linalg.norm(scene.cursor() - MIDDLE, axis=1)
        assert radii.mean() == pytest.approx(expected, abs=0.5)
    scene.send("MouseMoveEvent", CORNER)
    assert len(scene.cursor()) == 0


@pytest.mark.parametrize("tool", ["brush", "scissors"])
def test_escape_cancels_and_the_rest_of_the_drag_does_nothing(tool, scene):
    tools = scene.add_tools(tool=tool)
    scene.hold(*SQUARE)
    scene.send("MouseWheelForwardEvent", MIDDLE)
    scene.key("Escape")
    scene.send("MouseMoveEvent", MIDDLE)
    scene.send("LeftButtonReleaseEvent", MIDDLE)
    np.testing.assert_array_equal(tools.editor.read(), scene.original)
    assert not tools.editor.can_undo
    assert scene.camera.GetPosition() == (0, 0, 110)


def test_the_camera_still_moves(scene):
    tools = scene.add_tools()

    def without_a_tool():
        scene.key("n")
        scene.drag(MIDDLE, (90, 60))

    for move_camera in [
        lambda: scene.drag(CORNER, MIDDLE),
        lambda: scene.drag(MIDDLE, (90, 60), alt=True),
        lambda: scene.send("MouseWheelForwardEvent", MIDDLE),
        without_a_tool,
    ]:
        position = scene.camera.GetPosition()
        move_camera()
        assert scene.camera.GetPosition() != position
        assert len(scene.cursor()) == 0
    assert tools.tool is None
    assert not scene.carved().any()


def test_the_hint_names_the_tool_and_the_keys(scene):
    tools = scene.add_tools(hint=True)
    assert scene.hint().startswith("Brush, radius 5")
    assert all(key in scene.hint() for key in ["D brush", "K scissors", "Ctrl+Z", "Esc"])
    assert (scene.shown()[100:, :, 2] > 200).sum() > 50
    scene.key("k")
    assert tools.tool == "scissors"
    assert scene.hint().startswith("Scissors")


@pytest.mark.parametrize(
    ("nodes", "least", "greatest"),
    [
        ([(3, 1), (250, 0)], 250, 250),
        ([(3, 1), (100, 0), (140, 0), (250, 1)], 115, 125),
        ([(-500, 0), (50, 0), (250, 1)], 3, 3),
    ],
)
def test_the_fill_is_a_hidden_value_of_the_present_opacity(nodes, least, greatest, scene):
    tools = scene.add_tools(tool="scissors")
    set_opacity(scene.volume, *nodes)
    assert least <= tools.fill <= greatest
    scene.drag(*SQUARE)
    assert not scene.shown()[62:68, 80:86].any()
    tools.fill = 77
    scene.drag(*SQUARE)
    assert set(scene.voxels[scene.carved()]) == {77}


def test_a_failure_is_shown_and_leaves_no_half_gesture(scene, caplog, monkeypatch):
    tools = scene.add_tools()
    scene.hold(MIDDLE, (85, 60))
    assert (tools.editor.read() != scene.original).any()

    def run_out(_edit):
        raise MemoryError("no room for 3 GB")

    with monkeypatch.context() as patch:
        patch.setattr(tools.editor, "update", run_out)
        scene.send("MouseMoveEvent", (90, 60))
    scene.send("MouseMoveEvent", (95, 60))
    scene.send("LeftButtonReleaseEvent", (95, 60))
    assert "no room for 3 GB" in scene.hint()
    assert "no room for 3 GB" in caplog.text
    np.testing.assert_array_equal(tools.editor.read(), scene.original)
    assert scene.camera.GetPosition() == (0, 0, 110)
    scene.drag(MIDDLE)
    scene.assert_bitten_at((0, 0, 18))
    assert scene.hint() == ""


def test_an_upload_during_a_drag_loses_only_that_drag(scene):
    tools = scene.add_tools()
    scene.drag(MIDDLE)
    bitten = tools.voxels
    scene.hold((60, 60))
    scene.volume.GetMapper().GetInput().Modified()
    with pytest.warns(voxcarve.vtk.EditsLostWarning):
        scene.send("MouseMoveEvent", (60, 70))
    scene.send("LeftButtonReleaseEvent", (60, 70))
    np.testing.assert_array_equal(tools.editor.read(), bitten)
    scene.drag((60, 60))
    assert (scene.voxels != bitten).any()


@pytest.mark.parametrize("sample_distance", [-1, 0.3])
def test_the_new_mapper_draws_what_the_smart_one_did(sample_distance, scene):
    smart = scene.volume.GetMapper()
    smart.SetSampleDistance(sample_distance)
    smart.SetFinalColorWindow(0.8)
    crop(smart)
    scene.camera.Azimuth(50)
    scene.window.Render()
    before = scene.shown()
    scene.add_tools()
    assert isinstance(scene.volume.GetMapper(), vtkGPUVolumeRayCastMapper)
    np.testing.assert_array_equal(scene.shown(), before)


@pytest.mark.parametrize("notify", [False, True])
def test_the_image_is_marked_at_each_step_or_at_the_end(notify, scene):
    image = scene.volume.GetMapper().GetInput()
    unmarked = image.GetMTime()
    scene.add_tools(notify=notify).close()
    assert image.GetMTime() == unmarked
    tools = scene.add_tools(notify=notify)
    scene.drag(MIDDLE)
    assert (image.GetMTime() > unmarked) == notify
    tools.undo()
    assert not scene.carved().any()
    tools.close()
    assert image.GetMTime() > unmarked


def test_closing_keeps_finished_steps_and_gives_the_window_back(scene):
    tools = scene.add_tools(hint=True)
    scene.drag(MIDDLE)
    scene.hold((60, 60))
    tools.close()
    scene.drag(MIDDLE, (90, 60))
    assert scene.camera.GetPosition() != (0, 0, 110)
    assert scene.renderer.GetViewProps().GetNumberOfItems() == 1
    scene.assert_bitten_at((0, 0, 18))
    np.testing.assert_array_equal(tools.voxels, scene.voxels)
    with pytest.raises(voxcarve.Error, match="closed"):
        tools.undo()


def test_a_window_that_goes_without_notice_loses_nothing_and_stays_closed(scene):
    tools = scene.add_tools()
    scene.drag(MIDDLE)
    scene.window.Finalize()
    renders = []
    scene.window.AddObserver("StartEvent", lambda *_: renders.append(1))
    tools.close()
    scene.assert_bitten_at((0, 0, 18))
    np.testing.assert_array_equal(tools.voxels, scene.voxels)
    assert renders == []


def test_a_hidden_or_removed_volume_is_left_alone(scene, caplog):
    scene.add_tools(tool="scissors")
    scene.volume.VisibilityOff()
    scene.drag(*SQUARE)
    scene.volume.VisibilityOn()
    scene.renderer.RemoveVolume(scene.volume)
    scene.drag(*SQUARE)
    scene.key("z", control=True)
    assert not scene.carved().any()
    assert caplog.text == ""


def test_tools_need_not_be_kept_and_later_ones_replace_them(make_scene, backend):
    scene = make_scene(mapper=vtkGPUVolumeRayCastMapper)
    mapper = scene.volume.GetMapper()
    add_tools(mapper, scene.window, volume=scene.volume, radius_mm=5, backend=backend)
    gc.collect()
    scene.drag(MIDDLE)
    scene.assert_bitten_at((0, 0, 18))
    scene.add_tools(tool=None)
    scene.drag(MIDDLE)
    scene.assert_bitten_at((0, 0, 18))
    assert scene.volume.GetMapper() is mapper


def test_one_of_several_volumes_must_be_chosen(scene):
    others = scene.original.copy(order="F")
    scene.renderer.AddVolume(make_volume(others, vtkSmartVolumeMapper()))
    with pytest.raises(ValueError, match=r"2 volumes.*volume="):
        scene.add_tools()
    scene.add_tools(volume=scene.volume)
    scene.drag(MIDDLE)
    scene.assert_bitten_at((0, 0, 18))
    np.testing.assert_array_equal(others, scene.original)


def test_bad_input_is_named_and_changes_nothing(scene):
    smart = scene.volume.GetMapper()
    for options, kind, cause in [
        ({"tool": "knife"}, ValueError, "knife"),
        ({"radius_mm": 0}, ValueError, "radius_mm"),
        ({"radius_mm": "5"}, TypeError, "radius_mm"),
        ({"fill": float("nan")}, ValueError, "fill"),
        ({"volume": smart}, TypeError, "vtkVolume"),
        ({"volume": vtkVolume()}, ValueError, "not in this window"),
    ]:
        with pytest.raises(kind, match=cause):
            scene.add_tools(**options)
    for arguments in [(scene.renderer,), (smart,), (scene.volume, scene.window)]:
        with pytest.raises(TypeError, match=r"vtkRenderWindow|mapper"):
            add_tools(*arguments)
    with pytest.raises(ValueError, match="interactor"):
        add_tools(vtkEGLRenderWindow())
    set_opacity(scene.volume, (0, 0.5))
    with pytest.raises(ValueError, match="hides no value"):
        scene.add_tools()
    assert scene.volume.GetMapper() is smart
    assert scene.renderer.GetViewProps().GetNumberOfItems() == 1
    scene.renderer.RemoveVolume(scene.volume)
    with pytest.raises(ValueError, match="no volume"):
        scene.add_tools()
