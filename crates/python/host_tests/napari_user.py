"""A ball in a napari window, and a user who works it with xdotool.

Where a voxel lies on the screen is taken from vispy's own transform, which the plugin does not use.
"""

import subprocess
import time

import numpy as np
from qtpy.QtCore import QPoint
from qtpy.QtWidgets import QApplication, QLabel, QPushButton

SHAPE = (40, 48, 56)
CENTRE = np.array([20, 24, 28])
RADIUS = 15
AIR = -1000
INDICES = np.moveaxis(np.indices(SHAPE), 0, -1)
BALL = np.linalg.norm(INDICES - CENTRE, axis=-1) <= RADIUS
SHEAR = np.array([[1, 0.2, 0, 5], [0, -1, 0.1, -9], [0, 0, 1, 2], [0, 0, 0, 1]])
# A projection is quicker to draw, but does not show a dent.
ISO = {"rendering": "iso", "iso_threshold": 100}
PLACED = {
    "scale": (1.5, 1, 0.8),
    "translate": (30, -20, 7),
    "rotate": (10, 20, 30),
    "affine": SHEAR,
}


def ball(dtype=np.int16, air=AIR):
    return np.where(BALL, 200, air).astype(dtype)


def loop(middle, half):
    return [middle + half * np.array(corner) for corner in [(-1, -1), (1, -1), (1, 1), (-1, 1)]]


class User:
    """Works the window with the mouse and the keyboard."""

    def __init__(self, viewer):
        self.viewer = viewer
        self.canvas = viewer.window._qt_viewer.canvas
        self.dock, self.panel = viewer.window.add_plugin_dock_widget("voxcarve")
        self.form = self.panel._form
        # Every pixel is drawn in software, so the window is kept small.
        viewer.window._qt_viewer.dockLayerControls.hide()
        viewer.window._qt_viewer.dockLayerList.hide()
        self.settle()
        viewer.window.resize(600, 360)
        viewer.window._qt_window.move(0, 0)
        self.xdotool("windowfocus", int(viewer.window._qt_window.winId()))

    def settle(self):
        # napari holds mouse moves back for 5 ms.
        for _ in range(3):
            time.sleep(0.006)
            QApplication.sync()

    def xdotool(self, *words):
        self.settle()
        subprocess.run(["xdotool", *map(str, words)], check=True)
        self.settle()

    def move(self, pixel, widget=None):
        corner = (widget or self.canvas.native).mapToGlobal(QPoint(0, 0))
        self.xdotool("mousemove", corner.x() + round(pixel[0]), corner.y() + round(pixel[1]))

    def press(self, *pixels, widget=None):
        self.move(pixels[0], widget)
        self.xdotool("mousedown", 1)
        for pixel in pixels[1:]:
            self.move(pixel, widget)

    def release(self):
        self.xdotool("mouseup", 1)

    def drag(self, *pixels, widget=None):
        self.press(*pixels, widget=widget)
        self.release()

    def button(self, text):
        (button,) = [b for b in self.panel.findChildren(QPushButton) if b.text() == text]
        return button

    def click(self, text):
        self.settle()
        button = self.button(text)
        assert button.isVisible()
        self.drag((button.width() / 2, button.height() / 2), widget=button)

    def key(self, name):
        self.xdotool("key", name)

    def reads(self):
        return " ".join(label.text() for label in self.panel.findChildren(QLabel))

    def node(self, layer):
        return self.canvas.layer_to_visual[layer].node

    def on_screen(self, layer, voxels):
        """The x and y in pixels, and the depth, at which napari draws these voxels."""
        self.settle()
        axes = np.subtract(self.viewer.dims.displayed[::-1], self.viewer.dims.ndim)
        shown = np.reshape(voxels, (-1, 3))[:, axes].astype(float)
        if self.viewer.dims.ndisplay == 2:
            shown += 0.5
        mapped = self.node(layer).get_transform("visual", "canvas").map(shown)
        return (mapped[:, :3] / mapped[:, 3:]).reshape(np.shape(voxels))

    def pixel(self, layer, voxel=CENTRE):
        return np.round(self.on_screen(layer, voxel)[:2])

    def picture(self):
        return self.viewer.screenshot(flash=False)

    def assert_shows_the_array(self, layer):
        shown = self.picture()
        layer.refresh()
        assert np.array_equal(shown, self.picture())


def add_ball(user, data=None, **options):
    return user.viewer.add_image(ball() if data is None else data, **options)


def add_labels(user, data, **options):
    return user.viewer.add_labels(data, rendering="translucent", **options)


def stroke(user, layer):
    middle = user.pixel(layer)
    return [middle + offset for offset in np.array([(-25, 0), (0, 5), (25, 0)])]
