"""A ball in an offscreen VTK window, with synthetic events for the tools."""

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkUnsignedCharArray
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkPiecewiseFunction
from vtkmodules.vtkInteractionStyle import vtkInteractorStyleTrackballCamera
from vtkmodules.vtkRenderingCore import (
    vtkColorTransferFunction,
    vtkRenderer,
    vtkTextActor,
    vtkVolume,
)
from vtkmodules.vtkRenderingOpenGL2 import vtkEGLRenderWindow
from vtkmodules.vtkRenderingUI import vtkGenericRenderWindowInteractor
from vtkmodules.vtkRenderingVolumeOpenGL2 import vtkSmartVolumeMapper

from voxcarve.vtk import add_tools

SHAPE, SPACING, ORIGIN = (44, 40, 36), (1.0, 1.1, 1.2), (-21.3, -21.4, -21.1)
POSITIONS = np.moveaxis(np.indices(SHAPE), 0, -1) * SPACING + ORIGIN
IN_BALL = np.linalg.norm(POSITIONS, axis=-1) <= 18
# The air and the ball. Wide types get values that float32 cannot hold.
VALUES = {
    "uint8": (3, 250),
    "int16": (-1000, 3000),
    "float32": (-2.5, 7.25),
    "int32": (-1000, 100_001),
    "float64": (0.1, 0.7),
}
MIDDLE, CORNER = (80, 60), (3, 3)
SQUARE = [(70, 50), (95, 50), (95, 80), (70, 80)]


def make_volume(voxels, mapper):
    image = vtkImageData()
    image.SetDimensions(SHAPE)
    image.SetSpacing(SPACING)
    image.SetOrigin(ORIGIN)
    image.GetPointData().SetScalars(numpy_to_vtk(voxels.reshape(-1, order="F")))
    mapper.SetInputData(image)
    mapper.AutoAdjustSampleDistancesOff()
    colour = vtkColorTransferFunction()
    colour.AddRGBPoint(0, 0.2, 0.9, 0.2)
    volume = vtkVolume()
    volume.SetMapper(mapper)
    volume.GetProperty().SetColor(colour)
    volume.GetProperty().SetInterpolationTypeToLinear()
    volume.GetProperty().ShadeOn()
    set_opacity(volume, (voxels.min(), 0), (voxels.max(), 1))
    return volume


def set_opacity(volume, *nodes):
    opacity = vtkPiecewiseFunction()
    for node in nodes:
        opacity.AddPoint(*node)
    volume.GetProperty().SetScalarOpacity(opacity)


class Scene:
    """An opaque ball of radius 18 about the origin, seen from +z, and a hand for the window."""

    def __init__(self, backend, dtype="uint8", mapper=vtkSmartVolumeMapper):
        self.backend = backend
        self.air, self.solid = VALUES[dtype]
        self.voxels = np.asfortranarray(np.where(IN_BALL, self.solid, self.air), dtype)
        self.original = self.voxels.copy()
        self.volume = make_volume(self.voxels, mapper())
        self.renderer = vtkRenderer()
        self.renderer.AddVolume(self.volume)
        self.camera = self.renderer.GetActiveCamera()
        self.camera.SetPosition(0, 0, 110)
        self.camera.SetParallelScale(30)
        self.camera.SetClippingRange(1, 400)
        self.window = vtkEGLRenderWindow()
        self.window.SetOffScreenRendering(True)
        self.window.SetMultiSamples(0)
        self.window.SetSize(160, 120)
        self.window.AddRenderer(self.renderer)
        self.interactor = vtkGenericRenderWindowInteractor()
        self.interactor.SetRenderWindow(self.window)
        self.interactor.SetInteractorStyle(vtkInteractorStyleTrackballCamera())
        self.interactor.Initialize()
        self.tools = None

    def add_tools(self, **options):
        options = {"radius_mm": 5, "hint": False, **options}
        self.tools = add_tools(self.window, backend=self.backend, **options)
        return self.tools

    def send(self, event, pixel, alt=False):
        self.interactor.SetEventInformation(*pixel)
        self.interactor.SetAltKey(alt)
        self.interactor.InvokeEvent(event)

    def hold(self, *pixels, alt=False):
        self.send("MouseMoveEvent", pixels[0], alt)
        self.send("LeftButtonPressEvent", pixels[0], alt)
        for pixel in pixels[1:]:
            self.send("MouseMoveEvent", pixel, alt)

    def drag(self, *pixels, alt=False):
        self.hold(*pixels, alt=alt)
        self.send("LeftButtonReleaseEvent", pixels[-1], alt)

    def key(self, name, control=False, shift=False):
        self.interactor.SetKeyEventInformation(control, shift, "\0", 1, name)
        self.interactor.InvokeEvent("KeyPressEvent")

    def shown(self):
        """What the last render left, as [y, x, colour]."""
        width, height = self.window.GetSize()
        pixels = vtkUnsignedCharArray()
        self.window.GetPixelData(0, 0, width - 1, height - 1, 1, pixels, 0)
        return vtk_to_numpy(pixels).reshape(height, width, 3).astype(int)

    def cursor(self):
        """The cursor's pixels, as rows of x and y."""
        red, green, _ = self.shown().T
        return np.argwhere(red > green + 100)

    def hint(self):
        (text,) = (prop for prop in self.renderer.GetViewProps() if isinstance(prop, vtkTextActor))
        return text.GetInput() if text.GetVisibility() else ""

    def carved(self):
        return self.voxels != self.original

    def world(self):
        matrix = np.reshape(self.volume.GetMatrix().GetData(), (4, 4))
        return POSITIONS @ matrix[:3, :3].T + matrix[:3, 3]

    def pixel_of(self, point):
        self.renderer.SetWorldPoint(*point, 1)
        self.renderer.WorldToDisplay()
        return np.subtract(self.renderer.GetDisplayPoint()[:2], 0.5)

    def click_on(self, point):
        self.drag(np.rint(self.pixel_of(point)).astype(int).tolist())

    def assert_bitten_at(self, point, within=IN_BALL):
        """Picks are good to about a voxel, and the click to half a pixel."""
        distance = np.linalg.norm(self.world() - point, axis=-1)
        sure = within & (distance < 3.3)
        assert sure.any()
        assert self.carved()[sure].all()
        assert not self.carved()[~within | (distance > 6.7)].any()
