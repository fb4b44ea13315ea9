"""Carries labels from one native editor to the next."""

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._changes import Triple
from .._editor_state import state_of
from .._errors import Error
from .._inputs import affine_rows
from ._squeezed import EXACT_TYPES


class LabelCarrier:
    """Knows the labels' texture, and holds their values while there is no editor."""

    def __init__(self) -> None:
        self._texture = 0
        self._is_callers = False
        self._has_labels = False
        self._shape: Triple | None = None
        self._values: NDArray[np.uint8] | None = None

    def note_own_texture(self, texture: int) -> None:
        self._texture = texture
        self._is_callers = False

    def note_callers_texture(self, texture: int) -> None:
        self._texture = texture
        self._is_callers = True

    def take_from(self, editor: _native.Editor, shape: Triple) -> None:
        """Read an editor's labels before it is dropped.

        An editor whose scan's texture is gone can read nothing, so labels that have a texture are
        read through a second editor on that texture.
        """
        self._shape = shape
        self._values = None
        try:
            self._has_labels = bool(self._texture) or state_of(editor).has_labels
            if self._texture:
                # This fails if the context has gone, and the texture's name with it.
                editor.suspend()
                editor = _native.Editor(self._texture, affine_rows(np.eye(4)), 1, 0, "cpu")
            if self._has_labels:
                texels = editor.read_box((0, 0, 0), shape, is_labels=not self._texture)
                self._values = np.frombuffer(texels, np.uint8)
        except Error:
            self._texture = 0

    def give_to(self, editor: _native.Editor) -> bool:
        """Give a new editor the labels. Return False if they are gone or do not fit it."""
        had_labels = self._has_labels
        values = self._values if editor.shape() == self._shape else None
        if values is None:
            self.note_own_texture(0)
        elif self._is_callers and editor.dtype() in EXACT_TYPES:
            editor.attach_labels(self._texture)
        else:
            self.note_own_texture(editor.add_labels(values))
        self._has_labels = False
        self._values = None
        return values is not None or not had_labels
