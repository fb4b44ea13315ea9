"""Carries labels from one native editor to the next."""

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._changes import Triple
from .._errors import Error
from .._inputs import affine_rows
from ._squeezed import EXACT_TYPES


class LabelCarrier:
    """Knows the labels' texture, and holds their values while there is no editor."""

    def __init__(self) -> None:
        self._texture = 0
        self._is_callers = False
        self._has_load = False
        self._shape: Triple | None = None
        self._values: NDArray[np.uint8] | None = None

    def note_own_texture(self, texture: int) -> None:
        self._texture = texture
        self._is_callers = False

    def note_callers_texture(self, texture: int) -> None:
        self._texture = texture
        self._is_callers = True

    def take_from(self, editor: _native.Editor, shape: Triple) -> None:
        """The scan's texture may be gone, and then the editor reads nothing, labels included."""
        self._shape = shape
        self._values = None
        try:
            self._has_load = bool(self._texture) or editor.state()[0]
            if self._texture:
                # This fails if the context has gone, and the texture's name with it.
                editor.suspend()
                editor = _native.Editor(self._texture, affine_rows(np.eye(4)), 1, 0, "cpu")
            if self._has_load:
                texels = editor.read_box((0, 0, 0), shape, not self._texture)
                self._values = np.frombuffer(texels, np.uint8)
        except Error:
            self._texture = 0

    def give_to(self, editor: _native.Editor) -> bool:
        """Return False if there were labels, and they are gone or do not fit."""
        had_labels = self._has_load
        values = self._values if editor.shape() == self._shape else None
        if values is None:
            self.note_own_texture(0)
        elif self._is_callers and editor.dtype() in EXACT_TYPES:
            editor.attach_labels(self._texture)
        else:
            self.note_own_texture(editor.add_labels(values))
        self._has_load = False
        self._values = None
        return values is not None or not had_labels
