"""The brush's ring and the scissors' line, drawn by Qt on transparent widgets over the canvas.

napari's own ways to draw them do not work. Adding a Shapes layer uploads every volume again, and
napari 0.10 crashes when a layer is removed while it has the "circle" cursor.
"""

from collections.abc import Callable

from qtpy.QtCore import QEvent, QObject, QPointF, Qt
from qtpy.QtGui import QColor, QCursor, QPainter, QPaintEvent, QPen, QPolygonF
from qtpy.QtWidgets import QApplication, QWidget

_LINE = QColor(255, 200, 0)
_FILL = QColor(255, 200, 0, 40)


def canvas_under_pointer() -> QWidget | None:
    # napari has no public name for its canvas widget.
    widget = QApplication.widgetAt(QCursor.pos())
    return widget if widget is not None and widget.inherits("QOpenGLWidget") else None


class _Overlay(QWidget):
    def __init__(self, canvas: QWidget | None) -> None:
        super().__init__(canvas)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        if canvas is not None:
            self.resize(canvas.size())
            self.show()

    def remove(self) -> None:
        self.hide()
        self.deleteLater()

    def _painter(self) -> QPainter:
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(_LINE, 2))
        return painter


class Outline(_Overlay):
    def __init__(self) -> None:
        super().__init__(canvas_under_pointer())
        self._corners = QPolygonF()

    def add(self, x: float, y: float) -> None:
        self._corners.append(QPointF(x, y))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with self._painter() as painter:
            painter.setBrush(_FILL)
            painter.drawPolygon(self._corners)


class Ring(_Overlay):
    """Follows the pointer for as long as that is over the canvas."""

    def __init__(self, canvas: QWidget, diameter_pixels: Callable[[], float]) -> None:
        super().__init__(canvas)
        self._diameter_pixels = diameter_pixels
        canvas.installEventFilter(self)

    def remove(self) -> None:
        self.parent().removeEventFilter(self)
        super().remove()

    def eventFilter(self, canvas: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseMove:
            self.resize(canvas.size())
            self.show()
            self.update()
        elif event.type() == QEvent.Type.Leave:
            self.hide()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        radius = self._diameter_pixels() / 2
        with self._painter() as painter:
            painter.drawEllipse(QPointF(self.mapFromGlobal(QCursor.pos())), radius, radius)
