"""Names for the parts of a native editor's state."""

from typing import NamedTuple

from . import _native


class EditorState(NamedTuple):
    has_labels: bool
    in_transaction: bool
    undo_count: int
    redo_count: int


def state_of(editor: _native.Editor) -> EditorState:
    return EditorState(*editor.state())
