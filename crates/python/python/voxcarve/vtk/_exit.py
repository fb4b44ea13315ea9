"""Tells tools that VTK is about to destroy its own window, while their texture is still there.

An observer of the exit takes over from the interactor, and must end it. So the tools of a window
share one, and it ends the interactor only if the host has no observer, which might refuse.
"""

from collections.abc import Callable
from typing import NamedTuple

from vtkmodules.vtkCommonCore import vtkCommand
from vtkmodules.vtkRenderingCore import vtkRenderWindowInteractor

_BEFORE_THE_HOST = 1.0


class ExitListener(NamedTuple):
    interactor: vtkRenderWindowInteractor
    # The window may be about to go.
    save: Callable[[], None]
    # It is about to go. This must call `stop_listening`.
    close: Callable[[], None]


_listeners: list[ExitListener] = []
_observers: dict[vtkRenderWindowInteractor, int] = {}


def listen(listener: ExitListener) -> None:
    # In a toolkit's window, the keys that exit do nothing.
    if listener.interactor.IsA("vtkXRenderWindowInteractor"):
        _listeners.append(listener)
        _observe(listener.interactor)


def stop_listening(listener: ExitListener) -> None:
    if listener in _listeners:
        _listeners.remove(listener)
        if not _listeners_of(listener.interactor):
            _stop_observing(listener.interactor)


def _on_exit(interactor: vtkRenderWindowInteractor, _event: str) -> None:
    _stop_observing(interactor)
    if interactor.HasObserver(vtkCommand.ExitEvent):
        _observe(interactor)
        for listener in _listeners_of(interactor):
            listener.save()
        return
    try:
        for listener in _listeners_of(interactor):
            listener.close()
    finally:
        interactor.TerminateApp()


def _listeners_of(interactor: vtkRenderWindowInteractor) -> list[ExitListener]:
    return [listener for listener in _listeners if listener.interactor is interactor]


def _observe(interactor: vtkRenderWindowInteractor) -> None:
    if interactor not in _observers:
        observer = interactor.AddObserver(vtkCommand.ExitEvent, _on_exit, _BEFORE_THE_HOST)
        _observers[interactor] = observer


def _stop_observing(interactor: vtkRenderWindowInteractor) -> None:
    if interactor in _observers:
        interactor.RemoveObserver(_observers.pop(interactor))
