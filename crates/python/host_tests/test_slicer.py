"""3D Slicer's own scene, 3D view and slices, from `slicer-core`, in a real window."""

import subprocess
import time

import numpy as np
import pytest
import slicer
import vtk
from vtk.util.numpy_support import numpy_to_vtk, vtk_to_numpy

import voxcarve
import voxcarve.vtk

SHAPE, SPACING, AIR = (64, 56, 30), (1.3, 1.6, 3.0), -1000


def oblique_affine():
    turn = vtk.vtkTransform()
    turn.Translate(40, 55, -130)
    turn.RotateWXYZ(25, 1, 2, 3)
    turn.Scale(-SPACING[0], -SPACING[1], SPACING[2])
    return slicer.util.arrayFromVTKMatrix(turn.GetMatrix())


AFFINE = oblique_affine()
RAS = np.moveaxis(np.indices(SHAPE), 0, -1) @ AFFINE[:3, :3].T + AFFINE[:3, 3]
MIDDLE = RAS[32, 28, 15]
# On the front of the body, which is the side that the camera sees.
CENTRE = np.add(MIDDLE, (4.2, 30.1, -3.3))
# A ball of tissue, with a value of its own for each voxel.
BODY = np.where(
    np.linalg.norm(RAS - MIDDLE, axis=-1) < 38,
    np.random.default_rng(0).integers(200, 300, SHAPE),
    AIR,
)


class Slicer:
    """What the application puts together: a scene, its logic and one 3D view."""

    def __init__(self):
        self.scene = slicer.vtkMRMLScene()
        self.logic = slicer.vtkSlicerApplicationLogic()
        self.logic.SetMRMLScene(self.scene)
        self.colours = slicer.vtkMRMLColorLogic()
        self.colours.SetMRMLScene(self.scene)
        self.logic.SetColorLogic(self.colours)
        self.rendering = slicer.vtkSlicerVolumeRenderingLogic()
        self.rendering.SetMRMLApplicationLogic(self.logic)
        self.rendering.SetMRMLScene(self.scene)

        self.renderer, self.window = vtk.vtkRenderer(), vtk.vtkRenderWindow()
        self.window.SetMultiSamples(0)
        self.window.SetSize(240, 240)
        self.window.SetPosition(0, 0)
        self.window.AddRenderer(self.renderer)
        self.interactor = vtk.vtkRenderWindowInteractor()
        self.interactor.SetRenderWindow(self.window)
        self.interactor.SetInteractorStyle(vtk.vtkInteractorStyleUser())

        factory = slicer.vtkMRMLThreeDViewDisplayableManagerFactory.GetInstance()
        factory.SetMRMLApplicationLogic(self.logic)
        for name in ["Camera", "View", "VolumeRendering"]:
            factory.RegisterDisplayableManager(f"vtkMRML{name}DisplayableManager")
        self.view_logic = slicer.vtkMRMLViewLogic()
        self.view_logic.SetMRMLApplicationLogic(self.logic)
        self.view_logic.SetMRMLScene(self.scene)
        self.view = self.view_logic.AddViewNode("1")
        self.view.SetMappedInLayout(True)
        self.view.SetBoxVisible(False)
        self.view.SetAxisLabelsVisible(False)
        self.managers = slicer.vtkMRMLDisplayableManagerGroup()
        self.managers.Initialize(factory, self.renderer)
        self.managers.SetMRMLDisplayableNode(self.view)
        self.manager = self.managers.GetDisplayableManagerByClassName(
            "vtkMRMLVolumeRenderingDisplayableManager"
        )
        self.style = slicer.vtkMRMLThreeDViewInteractorStyle()
        self.style.SetDisplayableManagers(self.managers)
        self.style.SetInteractor(self.interactor)
        self.interactor.Initialize()

        self.slices = slicer.vtkMRMLSliceLogic()
        self.slices.SetMRMLApplicationLogic(self.logic)
        self.slices.SetMRMLScene(self.scene)
        slicer.vtkMRMLSliceNode.AddDefaultSliceOrientationPresets(self.scene)
        self.slices.AddSliceNode("Red")
        self.slices.ResizeSliceNode(120, 120)

    def load(self, path, method="vtkMRMLGPURayCastVolumeRenderingDisplayNode"):
        node = self.scene.AddNewNodeByClass("vtkMRMLScalarVolumeNode")
        node.AddDefaultStorageNode(str(path))
        assert node.GetStorageNode().ReadData(node)
        node.CreateDefaultDisplayNodes()
        node.GetDisplayNode().AutoWindowLevelOff()
        node.GetDisplayNode().SetWindowLevelMinMax(AIR, 400)
        self.slices.GetSliceCompositeNode().SetBackgroundVolumeID(node.GetID())
        self.slices.GetSliceNode().SetFieldOfView(120, 120, 1)
        self.slices.GetSliceNode().JumpSliceByCentering(*CENTRE)

        look = self.scene.AddNewNodeByClass("vtkMRMLVolumePropertyNode")
        opacity, colour = vtk.vtkPiecewiseFunction(), vtk.vtkColorTransferFunction()
        for value, alpha in [(AIR, 0), (100, 0), (200, 1)]:
            opacity.AddPoint(value, alpha)
            colour.AddRGBPoint(value, 1, 0.8, 0.6)
        look.SetScalarOpacity(opacity)
        look.SetColor(colour)
        look.GetVolumeProperty().ShadeOn()
        look.GetVolumeProperty().SetInterpolationTypeToLinear()
        display = self.scene.AddNewNodeByClass(method)
        display.SetAndObserveVolumePropertyNodeID(look.GetID())
        node.AddAndObserveDisplayNodeID(display.GetID())
        display.SetVisibility(True)
        camera = self.renderer.GetActiveCamera()
        camera.SetPosition(np.add(camera.GetFocalPoint(), (0, 500, 0)))
        camera.SetViewUp(0, 0, 1)
        self.renderer.ResetCamera()
        self.window.Render()
        return node

    # The application's own view has these two.
    def renderWindow(self):
        return self.window

    def displayableManagerByClassName(self, name):
        return self.managers.GetDisplayableManagerByClassName(name)

    def mapper_and_actor(self, node):
        return self.manager.GetVolumeMapper(node), self.manager.GetVolumeActor(node)

    def picture(self):
        self.window.Render()
        grabber = vtk.vtkWindowToImageFilter(input=self.window, read_front_buffer=False)
        return pixels_of(grabber)

    def slice_picture(self):
        return pixels_of(self.slices.GetImageDataConnection().GetProducer())

    def do(self, words):
        """Work the real pointer. Events keep their order, so a last key shows that all are done."""
        keys = []
        observer = self.interactor.AddObserver(
            "KeyPressEvent", lambda *_: keys.append(self.interactor.GetKeySym())
        )
        self.interactor.GetCommand(observer).PassiveObserverOn()
        subprocess.run(["xdotool", *words.split(), "key", "F8"], check=True, timeout=60)
        deadline = time.monotonic() + 60
        while "F8" not in keys:
            assert time.monotonic() < deadline, "the window did not respond"
            self.interactor.ProcessEvents()
            time.sleep(0.005)
        self.interactor.RemoveObserver(observer)

    def drag(self, *points):
        """Over these RAS points."""
        for number, point in enumerate(points):
            self.renderer.SetWorldPoint(*point, 1)
            self.renderer.WorldToDisplay()
            x, y, _ = self.renderer.GetDisplayPoint()
            self.do(f"mousemove {round(x)} {round(self.window.GetSize()[1] - 1 - y)}")
            if number == 0:
                self.do("mousedown 1")
        self.do("mouseup 1")


def pixels_of(algorithm):
    algorithm.Update()
    image = algorithm.GetOutputDataObject(0)
    width, height, _ = image.GetDimensions()
    return vtk_to_numpy(image.GetPointData().GetScalars()).reshape(height, width, -1)[::-1].copy()


def voxels_of(node):
    values = vtk_to_numpy(node.GetImageData().GetPointData().GetScalars())
    return values.reshape(node.GetImageData().GetDimensions(), order="F").copy()


def within(radius, centre):
    return np.linalg.norm(RAS - centre, axis=-1) <= radius


@pytest.fixture(scope="module")
def app():
    app = Slicer()
    yield app
    app.window.Finalize()


@pytest.fixture
def load(app, tmp_path):
    """Reads the body from a file, so that Slicer has nothing to save."""
    nodes = []

    def load(dtype, *method):
        image = vtk.vtkImageData(dimensions=SHAPE)
        image.GetPointData().SetScalars(numpy_to_vtk(BODY.astype(dtype).ravel("F")))
        made, writer = slicer.vtkMRMLScalarVolumeNode(), slicer.vtkMRMLVolumeArchetypeStorageNode()
        made.SetAndObserveImageData(image)
        made.SetIJKToRASMatrix(slicer.util.vtkMatrixFromArray(AFFINE))
        writer.SetFileName(str(tmp_path / "body.nrrd"))
        assert writer.WriteData(made)
        nodes.append(app.load(tmp_path / "body.nrrd", *method))
        assert voxels_of(nodes[-1]).dtype == dtype
        return nodes[-1]

    yield load
    for node in nodes:
        node.RemoveAllDisplayNodeIDs()
        app.scene.RemoveNode(node)


@pytest.mark.parametrize("dtype", ["int16", "int32", "float64"])
def test_the_manuals_ball_is_carved_shown_saved_and_undone(dtype, app, load, documented):
    node = load(dtype)
    whole, whole_slice = app.picture(), app.slice_picture()
    assert not node.GetModifiedSinceRead()
    # At this event the application draws its slice view again.
    redraws = []
    observer = app.slices.AddObserver("ModifiedEvent", lambda *_: redraws.append(True))
    names = {"view": app, "node": node, "centre_ras": CENTRE}
    exec(documented("3D Slicer"), names)  # noqa: S102
    app.slices.RemoveObserver(observer)
    with names["editor"] as editor:
        assert redraws
        carved = np.where(within(20, CENTRE), AIR, BODY)
        np.testing.assert_array_equal(voxels_of(node), carved)
        assert (app.picture() != whole).any(axis=-1).sum() > 500
        # The slice is centred on the ball, with a millimetre to a pixel.
        rows, columns = np.nonzero((app.slice_picture() != whole_slice).any(axis=-1))
        assert len(rows) > 500
        assert np.hypot(rows - 59.5, columns - 59.5).max() < 20 + max(SPACING)
        assert node.GetModifiedSinceRead()
        assert node.GetStorageNode().WriteData(node)
        saved = voxcarve.open(node.GetStorageNode().GetFileName())
        np.testing.assert_array_equal(saved.voxels, carved)
        assert not node.GetModifiedSinceRead()

        editor.undo()
        editor.write_back(notify=True)
        np.testing.assert_array_equal(voxels_of(node), BODY)
        np.testing.assert_array_equal(app.picture(), whole)
        np.testing.assert_array_equal(app.slice_picture(), whole_slice)
        assert node.GetModifiedSinceRead()


def test_the_manuals_lines_for_vtk_carve_and_tell_nobody(app, load, documented):
    node = load("int16")
    # This puts the manual's point at the ball's centre.
    node.SetOrigin(AFFINE[:3, 3] + (40, 20, 60) - CENTRE)
    mapper, actor = app.mapper_and_actor(node)
    modified = node.GetImageData().GetMTime()
    exec(documented("VTK"), {"mapper": mapper, "actor": actor, "window": app.window})  # noqa: S102
    np.testing.assert_array_equal(voxels_of(node), np.where(within(12, CENTRE), AIR, BODY))
    assert node.GetImageData().GetMTime() == modified


def test_positions_follow_a_transform_of_the_node(app, load, backend):
    node = load("int16")
    mapper, actor = app.mapper_and_actor(node)
    with voxcarve.vtk.attach(mapper, app.window, volume=actor, backend=backend) as editor:
        shift = vtk.vtkMatrix4x4()
        shift.SetElement(0, 3, 15)
        transform = app.scene.AddNewNodeByClass("vtkMRMLLinearTransformNode")
        transform.SetMatrixTransformToParent(shift)
        node.SetAndObserveTransformNodeID(transform.GetID())
        editor.apply(
            {"where": {"stroke": {"points_mm": [CENTRE], "radius_mm": 20}}, "do": {"set": AIR}}
        )
        editor.write_back(notify=True)
    carved = np.where(within(20, np.subtract(CENTRE, (15, 0, 0))), AIR, BODY)
    np.testing.assert_array_equal(voxels_of(node), carved)


def test_leaving_the_actor_out_is_warned_of(app, load):
    mapper, _ = app.mapper_and_actor(load("int16"))
    with pytest.warns(UserWarning, match="volume="):
        voxcarve.vtk.attach(mapper, app.window).close()


@pytest.mark.parametrize("dtype", ["int16", "int32"])
def test_a_drag_carves_and_the_slices_follow(dtype, app, load, backend):
    node = load(dtype)
    mapper, actor = app.mapper_and_actor(node)
    whole_slice, camera = app.slice_picture(), app.renderer.GetActiveCamera()
    position = camera.GetPosition()
    start, end = (np.add(CENTRE, (across, 5, 0)) for across in (-16, 8))
    options = {"volume": actor, "radius_mm": 6, "notify": True, "backend": backend}
    # With the manual's observer, the scene is told of each step while the tools are at work.
    node.AddObserver(node.ImageDataModifiedEvent, lambda *_: node.Modified())
    with voxcarve.vtk.add_tools(mapper, app.window, **options):
        app.drag(*np.linspace(start, end, 4))
        changed = voxels_of(node) != BODY
        assert changed.sum() > 100
        near = np.any([within(10, point) for point in np.linspace(start, end, 9)], axis=0)
        assert not (changed & ~near).any()
        assert camera.GetPosition() == position
        assert (app.slice_picture() != whole_slice).any(axis=-1).sum() > 50
        assert node.GetModifiedSinceRead()

        app.do("key ctrl+z")
        np.testing.assert_array_equal(voxels_of(node), BODY)
        np.testing.assert_array_equal(app.slice_picture(), whole_slice)

        # With no tool, Slicer turns its camera as before.
        app.do("key n")
        app.drag(start, end)
        assert camera.GetPosition() != position
        np.testing.assert_array_equal(voxels_of(node), BODY)


def test_the_stand_in_of_multi_volume_rendering_is_refused(app, load):
    mapper, actor = app.mapper_and_actor(load("int16", "vtkMRMLMultiVolumeRenderingDisplayNode"))
    assert mapper.GetInput().GetDimensions() == (2, 2, 2)
    for options in [{}, {"volume": actor}, {"affine": AFFINE}]:
        with pytest.raises(voxcarve.TextureError, match="VTK GPU Ray Casting"):
            voxcarve.vtk.attach(mapper, app.window, **options)
