import ctypes
import signal
import warnings

import numpy as np
import pytest
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkUnsignedCharArray
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkPiecewiseFunction
from vtkmodules.vtkRenderingCore import vtkColorTransferFunction, vtkRenderer, vtkVolume
from vtkmodules.vtkRenderingOpenGL2 import vtkEGLRenderWindow
from vtkmodules.vtkRenderingVolumeOpenGL2 import vtkOpenGLGPUVolumeRayCastMapper

import voxcarve
import voxcarve.vtk

SHAPE, SPACING, ORIGIN, FIRST = (37, 30, 26), (1.0, 1.25, 1.5), (-5.0, 3.0, 11.0), (2, 0, -3)
DIRECTION = np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]])
INDICES = np.moveaxis(np.indices(SHAPE), 0, -1)
WORLD = (INDICES + FIRST) * SPACING @ DIRECTION.T + ORIGIN
BITE_CENTRE = WORLD[21, 15, 21] + 0.1
IN_BITE = np.linalg.norm(WORLD - BITE_CENTRE, axis=-1) <= 9
RANGES = {
    "uint8": (3, 250),
    "int8": (-100, 120),
    "uint16": (24, 60_000),
    "int16": (-1000, 3000),
    "float32": (-2.5, 7.25),
    "float64": (0, 1),
}


class Volume:
    """A ball that is densest in the middle, with the VTK objects that draw it."""

    def __init__(self, dtype):
        self.air, densest = RANGES[dtype]
        density = np.clip(1 - np.linalg.norm(WORLD - WORLD[18, 15, 13], axis=-1) / 18, 0, 1)
        self.voxels = np.asfortranarray(self.air + density * (densest - self.air), dtype)
        self.scalars = numpy_to_vtk(self.voxels.reshape(-1, order="F"))
        self.image = vtkImageData()
        self.image.SetExtent(
            *(end for at, n in zip(FIRST, SHAPE, strict=True) for end in (at, at + n - 1))
        )
        self.image.SetSpacing(SPACING)
        self.image.SetOrigin(ORIGIN)
        self.image.SetDirectionMatrix(DIRECTION.ravel())
        self.image.GetPointData().SetScalars(self.scalars)
        self.mapper = vtkOpenGLGPUVolumeRayCastMapper()
        self.mapper.SetInputData(self.image)
        self.mapper.AutoAdjustSampleDistancesOff()

        colour, opacity = vtkColorTransferFunction(), vtkPiecewiseFunction()
        for value, rgb, alpha in [(self.air, (1, 0.2, 0), 0), (densest, (0, 1, 1), 0.9)]:
            colour.AddRGBPoint(value, *rgb)
            opacity.AddPoint(value, alpha)
        self.actor = vtkVolume()
        self.actor.SetMapper(self.mapper)
        look = self.actor.GetProperty()
        look.SetColor(colour)
        look.SetScalarOpacity(opacity)
        look.SetInterpolationTypeToLinear()
        look.ShadeOn()

    def bite(self):
        ball = {"stroke": {"points_mm": [BITE_CENTRE], "radius_mm": 9}}
        return {"where": ball, "do": {"set": self.air}}

    def bitten(self):
        return np.where(IN_BITE, self.voxels.dtype.type(self.air), self.voxels)


@pytest.fixture
def show():
    windows = []

    def show(*volumes):
        renderer, window = vtkRenderer(), vtkEGLRenderWindow()
        for volume in volumes:
            renderer.AddVolume(volume.actor)
        renderer.ResetCamera()
        window.SetOffScreenRendering(True)
        window.SetMultiSamples(0)
        window.SetSize(96, 80)
        window.AddRenderer(renderer)
        windows.append(window)
        return window

    yield show
    for window in windows:
        window.Finalize()


def shown(window):
    (width, height), pixels = window.GetSize(), vtkUnsignedCharArray()
    window.GetPixelData(0, 0, width - 1, height - 1, 1, pixels, 0)
    return vtk_to_numpy(pixels).reshape(height, width, 3).copy()


def frame(window):
    window.Render()
    return shown(window)


@pytest.mark.parametrize("dtype", ["uint8", "int8", "uint16", "int16", "float32"])
def test_the_next_frame_equals_that_of_the_same_edit_in_numpy(dtype, backend, show):
    volume = Volume(dtype)
    window, expected = show(volume), volume.bitten()
    with voxcarve.vtk.attach(volume.mapper, window, backend=backend) as editor:
        sharing = "staged" if dtype.startswith("int") else "shared"
        assert ("CPU" if backend == "cpu" else sharing) in editor.path
        before = frame(window)
        changes = editor.apply(volume.bite())
        ours = frame(window)
        assert changes.changed == (expected != volume.voxels).sum()
        assert (ours != before).any(axis=-1).sum() > 100
        editor.undo()
        np.testing.assert_array_equal(frame(window), before)
        editor.redo()
        np.testing.assert_array_equal(frame(window), ours)

    volume.voxels[...] = expected
    volume.scalars.Modified()
    np.testing.assert_array_equal(ours, frame(window))


@pytest.mark.parametrize("dtype", ["uint8", "int8", "uint16", "int16", "float32"])
def test_writing_back_changes_the_edited_voxels_alone(dtype, backend, show):
    volume = Volume(dtype)
    # Inside the bite's box but not the bite; the least integer has no SNORM value of its own.
    volume.voxels[14, 10, 17] = np.nan if dtype == "float32" else np.iinfo(dtype).min
    window, original, expected = show(volume), volume.voxels.copy(), volume.bitten()
    with voxcarve.vtk.attach(volume.mapper, window, backend=backend) as editor:
        editor.apply(volume.bite())
        np.testing.assert_array_equal(volume.voxels, original)
        assert editor.write_back().min <= (14, 10, 17)
        np.testing.assert_array_equal(volume.voxels, expected)
        assert editor.write_back() is None
        window.Render()
        editor.undo()
        editor.write_back()
        np.testing.assert_array_equal(volume.voxels, original)


def test_a_slider_can_go_back_and_the_texture_is_measured(backend, show):
    volume = Volume("int16")

    def cut(level):
        return {"where": {"range": {"min": level}}, "do": {"lower": level}}

    with voxcarve.vtk.attach(volume.mapper, show(volume), backend=backend) as editor:
        with editor.transaction():
            editor.update(cut(0))
            editor.update(cut(2000))
        with pytest.raises(KeyError), editor.transaction():
            editor.update(cut(0))
            raise KeyError
        expected = np.minimum(volume.voxels, 2000)
        np.testing.assert_array_equal(editor.read(), expected)
        assert editor.value_range() == (-1000, 2000)
        counts, _ = np.histogram(expected, 4, (-1000.5, 2999.5))
        np.testing.assert_array_equal(editor.histogram(4, (-1000.5, 2999.5)), counts)
        with pytest.raises(ValueError, match="bins"):
            editor.histogram(5000, (0, 1))
        for region, cause in [("nowhere", "edit 2: .*nowhere"), ({"label": 1}, "label layer")]:
            edits = [cut(0), {"where": region, "do": "median"}]
            with pytest.raises(voxcarve.RecipeError, match=cause):
                editor.apply_recipe({"version": 1, "edits": edits})
        for corners in [((0, 0, 0), (99, 1, 1)), ((-1, 0, 0), (1, 1, 1))]:
            with pytest.raises(ValueError, match="box"):
                editor.read(voxcarve.Box(*corners))
        np.testing.assert_array_equal(editor.read(), expected)
    with pytest.raises(voxcarve.Error, match="closed"):
        editor.undo()


def upload_again(volume, _window):
    volume.scalars.Modified()


def release(volume, window):
    window.MakeCurrent()
    volume.mapper.ReleaseGraphicsResources(window)


def swap_image(volume, _window):
    copy = vtkImageData()
    copy.ShallowCopy(volume.image)
    volume.mapper.SetInputData(copy)


@pytest.mark.parametrize("renders_first", [False, True])
@pytest.mark.parametrize("replace", [upload_again, release, swap_image])
def test_a_new_texture_is_noticed(replace, renders_first, backend, show):
    volume = Volume("uint16")
    window = show(volume)
    with voxcarve.vtk.attach(volume.mapper, window, backend=backend) as editor:
        editor.apply(volume.bite())
        bitten = frame(window)
        replace(volume, window)
        if renders_first:
            window.Render()
        with pytest.warns(voxcarve.vtk.EditsLostWarning):
            assert editor.undo().box is None
        assert editor.apply(volume.bite()).changed > 0
        np.testing.assert_array_equal(frame(window), bitten)

        editor.write_back()
        replace(volume, window)
        with warnings.catch_warnings(action="error"):
            assert editor.apply(volume.bite()).changed == 0


def test_vtk_can_upload_other_voxels_while_an_editor_is_attached(backend, show):
    volume = Volume("uint16")
    window = show(volume)
    with voxcarve.vtk.attach(volume.mapper, window, backend=backend) as editor:
        before = frame(window)
        volume.voxels[...] = volume.bitten()
        volume.scalars.Modified()
        assert (frame(window) != before).any()
        np.testing.assert_array_equal(editor.read(), volume.voxels)

        smaller = np.arange(24, dtype=np.float32)
        volume.image.SetDimensions(2, 3, 4)
        volume.image.GetPointData().SetScalars(numpy_to_vtk(smaller))
        window.Render()
        np.testing.assert_array_equal(editor.read().ravel(order="F"), smaller)


def test_history_survives_a_new_camera_size_and_transfer_function(backend, show):
    volume = Volume("uint8")
    window = show(volume)
    with voxcarve.vtk.attach(volume.mapper, window, backend=backend) as editor:
        changed = editor.apply(volume.bite()).changed
        window.GetRenderers().GetFirstRenderer().GetActiveCamera().Azimuth(40)
        window.SetSize(50, 70)
        volume.actor.GetProperty().GetScalarOpacity().AddPoint(100, 0.1)
        volume.actor.GetProperty().ShadeOff()
        window.Render()
        assert editor.undo().changed == changed


def test_each_mapper_of_each_window_has_its_own_editor(backend, show):
    volumes = [Volume("uint8") for _ in range(3)]
    for index, volume in enumerate(volumes):
        volume.voxels[0, 0, 0] = index
    windows = [show(*volumes[:2])] * 2 + [show(volumes[2])]
    editors = [
        voxcarve.vtk.attach(volume.mapper, window, backend=backend)
        for volume, window in zip(volumes, windows, strict=True)
    ]
    editors[1].apply(volumes[1].bite())
    expected = [volumes[0].voxels, volumes[1].bitten(), volumes[2].voxels]
    for editor, voxels in zip(editors, expected, strict=True):
        np.testing.assert_array_equal(editor.read(), voxels)
        editor.close()


def test_what_cannot_be_edited_is_named(show):
    wide, hidden, split = Volume("float64"), Volume("uint8"), Volume("uint8")
    hidden.actor.VisibilityOff()
    split.mapper.SetPartitions(2, 1, 1)
    window = show(wide, hidden, split)
    for volume, cause in [(wide, "float64"), (hidden, "visible"), (split, "partitions")]:
        with pytest.raises(voxcarve.TextureError, match=cause):
            voxcarve.vtk.attach(volume.mapper, window)
    with pytest.raises(voxcarve.TextureError, match="no input"):
        voxcarve.vtk.attach(vtkOpenGLGPUVolumeRayCastMapper(), window)
    with pytest.raises(TypeError, match="vtkVolume"):
        voxcarve.vtk.attach(wide.actor, window)
    with pytest.raises(TypeError, match="vtkRenderWindow"):
        voxcarve.vtk.attach(wide.mapper, None)
    window.MakeCurrent()
    with pytest.raises(voxcarve.TextureError, match="999"):
        voxcarve.Editor(999, np.eye(4))


def test_an_editor_by_name_reloads_and_needs_its_own_context(backend, show):
    volume = Volume("uint8")
    window, other = show(volume), show(Volume("uint8"))
    texture = voxcarve.vtk._drawn_texture(volume.mapper, window)
    window.MakeCurrent()
    editor = voxcarve.Editor(texture, np.eye(4), backend=backend)
    other.Render()
    other.MakeCurrent()
    for call in (editor.undo, editor.close):
        with pytest.raises(voxcarve.ContextError, match="not the one"):
            call()

    window.MakeCurrent()
    editor.apply({"where": "all", "do": {"set": 1}})
    gl_texture_3d, gl_red, gl_unsigned_byte = 0x806F, 0x1903, 0x1401
    gl = ctypes.CDLL("libOpenGL.so.0")
    gl.glBindTexture(gl_texture_3d, texture)
    gl.glTexSubImage3D(gl_texture_3d, 0, 0, 0, 0, 1, 1, 1, gl_red, gl_unsigned_byte, bytes([9]))
    editor.reload()
    assert editor.value_range() == (1, 9)
    assert editor.undo().box is None
    editor.close()


@pytest.mark.gpu
def test_cuda_draws_into_the_display_framebuffer(show):
    overlay = ctypes.CDLL("liboverlay.so")
    window = show(Volume("uint8"))
    for width, height in [(96, 80), (61, 45)]:
        window.SetSize(width, height)
        expected = frame(window)
        y, x = np.indices((height, width))
        expected[(x - width // 2) ** 2 + (y - height // 2) ** 2 <= (height // 4) ** 2] ^= 255
        assert overlay.draw_overlay(window.GetDisplayFramebuffer().GetFBOIndex()) == 0
        np.testing.assert_array_equal(shown(window), expected)


def test_a_named_volume_masks_the_texture_until_it_is_removed(backend, show):
    volume = Volume("int16")
    affine = np.eye(4)
    affine[:3, :3], affine[:3, 3] = DIRECTION * SPACING, WORLD[0, 0, 0]
    bite = {"where": {"volume": {"name": "bite", "min": 1}}, "do": {"set": volume.air}}
    with voxcarve.vtk.attach(volume.mapper, show(volume), backend=backend) as editor:
        editor.set_volume("bite", IN_BITE, affine)
        editor.apply_recipe({"version": 1, "edits": [bite]})
        np.testing.assert_array_equal(editor.read(), volume.bitten())
        editor.remove_volume("bite")
        with pytest.raises(voxcarve.RecipeError, match="bite"):
            editor.apply_recipe({"version": 1, "edits": [bite]})


def test_ctrl_c_stops_an_edit_on_the_cpu_and_changes_nothing(show):
    volume = Volume("uint8")
    slow = [{"smoothed": {"of": "all", "sigma_mm": 100 + step / 100}} for step in range(4000)]
    with voxcarve.vtk.attach(volume.mapper, show(volume), backend="cpu") as editor:
        earlier = signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.3)
        with pytest.raises(KeyboardInterrupt):
            editor.apply({"where": {"or": slow}, "do": {"set": 1}})
        signal.signal(signal.SIGALRM, earlier)
        np.testing.assert_array_equal(editor.read(), volume.voxels)
        assert editor.apply(volume.bite()).changed > 0
