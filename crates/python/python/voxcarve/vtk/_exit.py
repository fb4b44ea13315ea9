"""Tells tools that VTK is about to destroy its own window, while their texture is still there.

Once `ExitEvent` has an observer, the interactor no longer ends itself, and leaves that to the
observer. So all the tools of a window share one observer. It ends the interactor unless the host
observes the event too, since the host might then refuse to exit.
"""

from collections.abc import Callable
from typing import NamedTuple

from vtkmodules.vtkCommonCore import vtkCommand
from vtkmodules.vtkRenderingCore import vtkRenderWindowInteractor

_BEFORE_THE_HOST = 1.0


class ExitListener(NamedTuple):
    interactor: vtkRenderWindowInteractor
    # Called when the host will decide whether the window closes.
    save: Callable[[], None]
    # Called when the window is sure to close. It must call `stop_listening`.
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
